#include "record/cc/walk.h"
#include "record/cc/journal.h"
#include "record/cc/loops.h"
#include <stdlib.h>
#include <string.h>

#define VISIT "__medea_visit %s __attribute__((__cleanup__(__medea_leave))) = __medea_enter(%zu);"

static bool mentions(const medea_unit *unit, size_t start, size_t end, const char *word)
{
    return end > start && memmem(unit->text + start, end - start, word, strlen(word));
}

static bool is_users(const medea_unit *unit, CXCursor cursor)
{
    return !clang_Location_isInSystemHeader(medea_unit_location(unit, medea_start_of(cursor)));
}

static void walk_if(const medea_walk *walk, CXCursor statement)
{
    medea_unit *unit = walk->unit;
    const CXCursor condition = medea_first_child(statement);
    const size_t start = medea_start_of(condition), end = medea_end_of(condition);
    const size_t opening = medea_code_from(unit, medea_start_of(statement) + strlen("if"));
    const bool can_count = is_users(unit, statement) && unit->text[opening] == '(' &&
                           medea_code_from(unit, opening + 1) == start && end > start &&
                           unit->text[medea_code_from(unit, end)] == ')' &&
                           !medea_is_constant(condition) &&
                           !mentions(unit, start, end, "__builtin_constant_p") &&
                           !mentions(unit, start, end, "setjmp");
    const size_t probe = can_count ? medea_unit_add_probe(unit, MEDEA_PROBE_BRANCH, "if",
                                                          walk->function, medea_start_of(statement))
                                   : MEDEA_NO_PROBE;
    if (probe != MEDEA_NO_PROBE)
        medea_unit_insert(unit, start, "__medea_count(%zu, !!(", probe);
    medea_walk_children(walk, statement);
    if (probe != MEDEA_NO_PROBE)
        medea_unit_insert(unit, end, "))");
}

static bool is_case(CXCursor cursor)
{
    return cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
}

/* Labels that follow each other are counted as the last of them. */
static void walk_case(const medea_walk *walk, CXCursor label)
{
    medea_unit *unit = walk->unit;
    const CXCursor statement = medea_last_child(label);
    const size_t start = medea_code_before(unit, medea_start_of(statement));
    if (walk->is_in_block && !is_case(statement) && start > 0 && unit->text[start - 1] == ':') {
        const size_t probe = medea_unit_add_probe(unit, MEDEA_PROBE_BRANCH, "case", walk->function,
                                                  medea_start_of(label));
        if (probe != MEDEA_NO_PROBE)
            medea_unit_insert(unit, start, "__medea_count(%zu, 1);", probe);
    }
    medea_walk_cursor(walk, statement);
}

static enum CXChildVisitResult find_literal(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    return cursor.kind == CXCursor_CompoundLiteralExpr ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static size_t probe_of_call(const medea_walk *walk, CXCursor call, const char *name)
{
    medea_unit *unit = walk->unit;
    if (!medea_rules_judge(unit->rules, name, NULL).is_timed_call)
        return MEDEA_NO_PROBE;
    if (!clang_visitChildren(call, find_literal, NULL))
        return medea_unit_add_probe(unit, MEDEA_PROBE_CALL, name, name, medea_start_of(call));
    medea_unit_omit(unit, medea_start_of(call),
                    "a call of %s, whose compound literal would not outlive a probe", name);
    return MEDEA_NO_PROBE;
}

/* A longjmp runs no cleanups, so the visits that it has left are ended where it lands. */
static void walk_call(const medea_walk *walk, CXCursor call)
{
    medea_unit *unit = walk->unit;
    char *name = medea_take_string(clang_getCursorSpelling(call));
    const bool lands = medea_returns_twice(name);
    const size_t probe = lands || !name[0] ? MEDEA_NO_PROBE : probe_of_call(walk, call, name);
    if (lands && walk->has_probe)
        medea_unit_insert(unit, medea_start_of(call), "__extension__({int __medea_landed = ");
    else if (probe != MEDEA_NO_PROBE)
        medea_unit_insert(unit, medea_start_of(call), "__extension__({" VISIT, "__medea_call",
                          probe);
    medea_walk_children(walk, call);
    if (lands && walk->has_probe)
        medea_unit_insert(unit, medea_end_of(call),
                          "; __medea_resume(&__medea_function); __medea_landed;})");
    else if (probe != MEDEA_NO_PROBE)
        medea_unit_insert(unit, medea_end_of(call), ";})");
    free(name);
}

static bool is_new(const medea_walk *walk, CXCursor cursor)
{
    const uint64_t key = medea_hash_number(medea_start_of(cursor), medea_end_of(cursor));
    return medea_entry(walk->seen, key)->number++ == 0;
}

void medea_walk_cursor(const medea_walk *walk, CXCursor cursor)
{
    const medea_pragmas pragmas = medea_pragmas_before(walk->unit, medea_start_of(cursor));
    const bool has_place = medea_is_loop(cursor) || is_case(cursor) ||
                           cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_CallExpr;
    const bool is_static =
        cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) == CX_SC_Static;
    if (pragmas.is_opaque || is_static || (has_place && !is_new(walk, cursor)))
        return;
    if (medea_is_loop(cursor))
        medea_walk_loop(walk, cursor, &pragmas);
    else if (cursor.kind == CXCursor_IfStmt)
        walk_if(walk, cursor);
    else if (is_case(cursor))
        walk_case(walk, cursor);
    else if (cursor.kind == CXCursor_CallExpr)
        walk_call(walk, cursor);
    else
        medea_walk_children(walk, cursor);
}

static enum CXChildVisitResult walk_child(CXCursor cursor, CXCursor parent, CXClientData walk)
{
    (void)parent;
    medea_walk_cursor(walk, cursor);
    return CXChildVisit_Continue;
}

void medea_walk_children(const medea_walk *walk, CXCursor cursor)
{
    medea_walk inner = *walk;
    inner.is_in_block = cursor.kind == CXCursor_CompoundStmt ||
                        (cursor.kind == CXCursor_LabelStmt && walk->is_in_block);
    clang_visitChildren(cursor, walk_child, &inner);
}

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent, CXClientData function)
{
    (void)parent;
    if (cursor.kind == CXCursor_DeclRefExpr &&
        clang_getCursorReferenced(cursor).kind == CXCursor_FunctionDecl) {
        char *name = medea_take_string(clang_getCursorSpelling(cursor));
        medea_journal_add("uses", function, name);
        free(name);
    }
    return CXChildVisit_Recurse;
}

/* These may lie in an earlier declaration. */
static enum CXChildVisitResult find_refusal(CXCursor cursor, CXCursor parent, CXClientData unit)
{
    (void)parent;
    const size_t start = medea_start_of(cursor), end = medea_end_of(cursor);
    return clang_isAttribute(cursor.kind) &&
                   (mentions(unit, start, end, "no_instrument_function") ||
                    mentions(unit, start, end, "naked"))
               ? CXChildVisit_Break
               : CXChildVisit_Continue;
}

static bool open_function(const medea_walk *walk, CXCursor function, CXCursor body)
{
    medea_unit *unit = walk->unit;
    const size_t place = medea_offset_of(clang_getCursorLocation(function));
    const size_t probe = unit->wants_functions
                             ? medea_unit_add_probe(unit, MEDEA_PROBE_FUNCTION, walk->function,
                                                    walk->function, place)
                             : MEDEA_NO_PROBE;
    if (probe == MEDEA_NO_PROBE)
        return false;
    if (walk->jumps->begins_regions != walk->jumps->ends_regions) {
        medea_unit_omit(unit, place, "%s, because a region of yours reaches beyond it",
                        walk->function);
        return false;
    }
    medea_unit_insert(unit, medea_start_of(body), "{" VISIT, "__medea_function", probe);
    return true;
}

static void walk_function(medea_unit *unit, CXCursor function, CXCursor body, const char *name)
{
    medea_jumps jumps = medea_jumps_find(unit, body);
    medea_map seen = {0};
    medea_walk walk = {.unit = unit, .function = name, .jumps = &jumps, .seen = &seen};
    walk.has_probe = open_function(&walk, function, body);
    if (unit->wants_statements && jumps.begins_regions == jumps.ends_regions)
        medea_walk_children(&walk, body);
    if (walk.has_probe)
        medea_unit_insert(unit, medea_end_of(body), "}");
    medea_map_clear(&seen);
    medea_jumps_release(&jumps);
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data)
{
    (void)parent;
    medea_unit *unit = data;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    const CXCursor body = medea_last_child(cursor);
    if (body.kind != CXCursor_CompoundStmt || !is_users(unit, body) ||
        unit->text[medea_start_of(body)] != '{' ||
        medea_statement_end(unit, body) == MEDEA_NOWHERE ||
        clang_visitChildren(cursor, find_refusal, unit))
        return CXChildVisit_Continue;
    char *name = medea_take_string(clang_getCursorSpelling(cursor));
    if (medea_journal_is_kept()) {
        medea_journal_add("function", name, NULL);
        clang_visitChildren(body, note_use, name);
    }
    if (medea_pragmas_before(unit, medea_start_of(cursor)).is_vector)
        medea_unit_omit(unit, medea_start_of(cursor), "%s, because it is declared simd", name);
    else
        walk_function(unit, cursor, body, name);
    free(name);
    return CXChildVisit_Continue;
}

/* The compiler has accepted the file, so these are things that libclang lacks. */
static void note_first_error(medea_unit *unit)
{
    bool is_noted = false;
    for (unsigned i = 0; !is_noted && i < clang_getNumDiagnostics(unit->parsed); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->parsed, i);
        const size_t offset = medea_offset_of(clang_getDiagnosticLocation(diagnostic));
        is_noted = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
                   !clang_Location_isInSystemHeader(medea_unit_location(unit, offset));
        if (is_noted) {
            char *message = medea_take_string(clang_getDiagnosticSpelling(diagnostic));
            medea_unit_omit(unit, offset, "code that libclang does not understand, from here (%s)",
                            message);
            free(message);
        }
        clang_disposeDiagnostic(diagnostic);
    }
}

void medea_walk_unit(medea_unit *unit)
{
    size_t offset;
    if (medea_pragmas_offload(unit, &offset)) {
        medea_unit_omit(unit, offset, "the whole file, because it has code for an accelerator");
        return;
    }
    note_first_error(unit);
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), visit_declaration, unit);
}
