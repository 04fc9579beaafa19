#include "record/cc/jumps.h"
#include "record/cc/syntax.h"
#include <stdlib.h>
#include <string.h>

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

bool medea_returns_twice(const char *function)
{
    function += strspn(function, "_");
    return is(function, "setjmp") || is(function, "sigsetjmp") || is(function, "builtin_setjmp") ||
           is(function, "vfork") || is(function, "getcontext");
}

/* What passes for a label may be part of a conditional expression, which does no harm. */
static void take_pair(medea_jumps *jumps, const char *first, const char *second, size_t offset)
{
    if (is(first, "goto")) {
        *MEDEA_APPEND(jumps->gotos, jumps->goto_count) =
            (medea_mention){medea_hash_text(second), offset};
        jumps->has_unknown_jumps |=
            is(second, "*") || is(second, "(") || strstr(second, "volatile");
    } else if (is(second, ":")) {
        *MEDEA_APPEND(jumps->labels, jumps->label_count) =
            (medea_mention){medea_hash_text(first), offset};
    } else if (is(second, "(")) {
        jumps->has_unknown_jumps |= medea_returns_twice(first);
        jumps->begins_regions |=
            is(first, "medea_region_begin") || is(first, "medea_iteration_begin");
        jumps->ends_regions |= is(first, "medea_region_end") || is(first, "medea_iteration_end");
    }
}

medea_jumps medea_jumps_find(const medea_unit *unit, CXCursor body)
{
    medea_jumps jumps = {0};
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit->parsed, clang_getCursorExtent(body), &tokens, &count);
    char *previous = medea_text("%s", "");
    size_t code_start = 0;
    for (unsigned i = 0; i < count; i++) {
        const size_t offset = medea_offset_of(clang_getTokenLocation(unit->parsed, tokens[i]));
        if (unit->text[offset] == '#') /* a line marker may stand between any two tokens */
            code_start = medea_code_from(unit, offset);
        if (offset < code_start)
            continue;
        char *word = medea_take_string(clang_getTokenSpelling(unit->parsed, tokens[i]));
        take_pair(&jumps, previous, word, offset);
        free(previous);
        previous = word;
    }
    free(previous);
    clang_disposeTokens(unit->parsed, tokens, count);
    return jumps;
}

void medea_jumps_release(medea_jumps *jumps)
{
    free(jumps->gotos);
    free(jumps->labels);
}

static enum CXChildVisitResult find_stray_case(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    if (cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt)
        return CXChildVisit_Break;
    return cursor.kind == CXCursor_SwitchStmt || !clang_isStatement(cursor.kind)
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

bool medea_jumps_enter(const medea_jumps *jumps, CXCursor loop, size_t end)
{
    const size_t start = medea_start_of(loop);
    for (const medea_mention *label = jumps->labels; label < jumps->labels + jumps->label_count;
         label++) {
        if (label->offset < start || label->offset >= end)
            continue;
        for (size_t i = 0; i < jumps->goto_count; i++)
            if (jumps->gotos[i].name == label->name &&
                (jumps->gotos[i].offset < start || jumps->gotos[i].offset >= end))
                return true;
    }
    return clang_visitChildren(loop, find_stray_case, NULL);
}
