#include "record/cc/syntax.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t medea_start_of(CXCursor cursor)
{
    return medea_offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

size_t medea_end_of(CXCursor cursor)
{
    return medea_offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

static enum CXChildVisitResult keep_first(CXCursor child, CXCursor parent, CXClientData found)
{
    (void)parent;
    *(CXCursor *)found = child;
    return CXChildVisit_Break;
}

static enum CXChildVisitResult keep_last(CXCursor child, CXCursor parent, CXClientData found)
{
    keep_first(child, parent, found);
    return CXChildVisit_Continue;
}

CXCursor medea_first_child(CXCursor cursor)
{
    CXCursor found = clang_getNullCursor();
    clang_visitChildren(cursor, keep_first, &found);
    return found;
}

CXCursor medea_last_child(CXCursor cursor)
{
    CXCursor found = clang_getNullCursor();
    clang_visitChildren(cursor, keep_last, &found);
    return found;
}

bool medea_is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt;
}

static size_t line_start(const medea_unit *unit, size_t offset)
{
    const char *newline = memrchr(unit->text, '\n', offset);
    return newline ? (size_t)(newline - unit->text) + 1 : 0;
}

size_t medea_code_before(const medea_unit *unit, size_t offset)
{
    for (;;) {
        bool is_earlier_line = false;
        while (offset > 0 && isspace((unsigned char)unit->text[offset - 1]))
            is_earlier_line |= unit->text[--offset] == '\n';
        const size_t start = is_earlier_line ? line_start(unit, offset) : offset;
        if (start == offset || unit->text[start + strspn(unit->text + start, " \t")] != '#')
            return offset;
        offset = start;
    }
}

size_t medea_code_from(const medea_unit *unit, size_t offset)
{
    for (;;) {
        offset += strspn(unit->text + offset, " \t\r\n\f\v");
        if (unit->text[offset] != '#')
            return offset;
        offset += strcspn(unit->text + offset, "\n");
    }
}

/* Where libclang met an error it makes statements up, so every end is checked in the text. */
size_t medea_statement_end(const medea_unit *unit, CXCursor statement)
{
    while (statement.kind == CXCursor_IfStmt || statement.kind == CXCursor_ForStmt ||
           statement.kind == CXCursor_WhileStmt || statement.kind == CXCursor_SwitchStmt ||
           statement.kind == CXCursor_LabelStmt || statement.kind == CXCursor_CaseStmt ||
           statement.kind == CXCursor_DefaultStmt || statement.kind == CXCursor_UnexposedStmt)
        statement = medea_last_child(statement);
    const size_t end = medea_end_of(statement);
    if (clang_Cursor_isNull(statement) || end == 0 || end > unit->size)
        return MEDEA_NOWHERE;
    if (statement.kind == CXCursor_CompoundStmt)
        return unit->text[end - 1] == '}' ? end : MEDEA_NOWHERE;
    const size_t last = statement.kind == CXCursor_NullStmt ? end - 1 : medea_code_from(unit, end);
    return unit->text[last] == ';' ? last + 1 : MEDEA_NOWHERE;
}

/* Returns what follows `word` in a pragma, where it stands outside all parentheses; or NULL. */
static const char *after_word(const char *pragma, const char *word)
{
    int depth = 0;
    for (const char *at = pragma; *at && *at != '\n';) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        if (depth == 0 && length == strlen(word) && strncmp(at, word, length) == 0)
            return at + length;
        depth += (*at == '(') - (*at == ')');
        at += length ? length : 1;
    }
    return NULL;
}

/* The number in a clause such as collapse(2); 1 without one, and 0 if it is no plain number. */
static unsigned clause_number(const char *pragma, const char *clause)
{
    const char *rest = after_word(pragma, clause);
    if (!rest || rest[strspn(rest, " ")] != '(')
        return 1;
    char *end;
    const unsigned long number = strtoul(rest + strspn(rest, " ("), &end, 10);
    return end[strspn(end, " ")] == ')' ? (unsigned)number : 0;
}

/* Returns whether the directive is one of a loop. */
static bool read_openmp(medea_pragmas *pragmas, const char *pragma)
{
    const bool shares = after_word(pragma, "for"), is_vector = after_word(pragma, "simd");
    const bool makes_tasks = after_word(pragma, "taskloop");
    pragmas->is_vector |= is_vector;
    pragmas->is_opaque |= after_word(pragma, "atomic") || after_word(pragma, "untied");
    const char *line_end = pragma + strcspn(pragma, "\n");
    if (after_word(pragma, "loop") || after_word(pragma, "distribute") ||
        after_word(pragma, "tile") || after_word(pragma, "unroll") ||
        after_word(pragma, "nogroup") ||
        memmem(pragma, (size_t)(line_end - pragma), "inscan", strlen("inscan")))
        pragmas->obstacle = "its OpenMP directive allows no counter";
    if (!(shares || is_vector || makes_tasks) || after_word(pragma, "declare") ||
        after_word(pragma, "cancel") || after_word(pragma, "cancellation") ||
        (after_word(pragma, "ordered") && !shares))
        return false;
    const unsigned collapsed = clause_number(pragma, "collapse");
    const unsigned ordered = clause_number(pragma, "ordered");
    pragmas->nested_loops = collapsed > ordered ? collapsed : ordered;
    pragmas->needs_reduction = !shares || after_word(pragma, "parallel");
    if (!collapsed || !ordered)
        pragmas->obstacle = "the number of loops under its OpenMP directive is an expression";
    return true;
}

static bool is_loop_hint(const char *pragma)
{
    static const char *const words[] = {"unroll",         "nounroll",        "ivdep",
                                        "loop",           "novector",        "vector",
                                        "unroll_and_jam", "nounroll_and_jam"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (after_word(pragma, words[i]))
            return true;
    return false;
}

/* Returns what follows "#pragma" on the line, or NULL. */
static const char *pragma_of(const char *line)
{
    line += strspn(line, " \t");
    return strncmp(line, "#pragma ", strlen("#pragma ")) == 0 ? line + strlen("#pragma ") : NULL;
}

medea_pragmas medea_pragmas_before(const medea_unit *unit, size_t offset)
{
    medea_pragmas pragmas = {.start = MEDEA_NOWHERE, .clauses_end = MEDEA_NOWHERE};
    for (size_t at = medea_code_before(unit, offset); at < offset;) {
        const char *newline = memchr(unit->text + at, '\n', offset - at);
        if (!newline)
            break;
        const size_t end = (size_t)(newline - unit->text);
        const char *pragma = pragma_of(unit->text + at);
        const bool is_openmp = pragma && after_word(pragma, "omp");
        const bool binds =
            is_openmp ? read_openmp(&pragmas, pragma) : pragma && is_loop_hint(pragma);
        if (binds && pragmas.start == MEDEA_NOWHERE)
            pragmas.start = at;
        if (binds && is_openmp)
            pragmas.clauses_end = end;
        at = end + 1;
    }
    return pragmas;
}

bool medea_pragmas_offload(const medea_unit *unit, size_t *offset)
{
    for (const char *at = unit->text; (at = strstr(at, "\n#pragma ")); at++) {
        const char *pragma = pragma_of(at + 1);
        if (after_word(pragma, "acc") ||
            (after_word(pragma, "omp") && after_word(pragma, "target"))) {
            *offset = (size_t)(at + 1 - unit->text);
            return true;
        }
    }
    return false;
}
