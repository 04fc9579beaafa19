#include "record/cc/loops.h"
#include <stdlib.h>
#include <string.h>

bool medea_is_constant(CXCursor expression)
{
    CXEvalResult value = clang_Cursor_Evaluate(expression);
    const bool is_known = value && clang_EvalResult_getKind(value) != CXEval_UnExposed;
    if (value)
        clang_EvalResult_dispose(value);
    return is_known;
}

/* do { ... } while (0) is how macros make one statement. */
static bool is_mere_block(const medea_unit *unit, CXCursor loop)
{
    const CXCursor condition = medea_last_child(loop);
    CXEvalResult value = loop.kind == CXCursor_DoStmt ? clang_Cursor_Evaluate(condition) : NULL;
    const bool is_false = value && clang_EvalResult_getKind(value) == CXEval_Int &&
                          clang_EvalResult_getAsLongLong(value) == 0;
    if (value)
        clang_EvalResult_dispose(value);
    return is_false ||
           clang_Location_isInSystemHeader(medea_unit_location(unit, medea_start_of(loop)));
}

static CXCursor body_of(CXCursor loop)
{
    return loop.kind == CXCursor_DoStmt ? medea_first_child(loop) : medea_last_child(loop);
}

/* The body of the innermost of `count` perfectly nested loops, or a null cursor. */
static CXCursor innermost_body(CXCursor loop, unsigned count)
{
    CXCursor body = body_of(loop);
    for (; count > 1; count--) {
        while (body.kind == CXCursor_CompoundStmt &&
               medea_start_of(medea_first_child(body)) == medea_start_of(medea_last_child(body)))
            body = medea_first_child(body);
        if (body.kind != CXCursor_ForStmt)
            return clang_getNullCursor();
        body = body_of(body);
    }
    return body;
}

static bool is_arithmetic(CXCursor call)
{
    const CXCursor callee = clang_getCursorReferenced(call);
    CXString file;
    clang_getPresumedLocation(clang_getCursorLocation(callee), &file, NULL, NULL);
    char *path = medea_take_string(file), *name = medea_take_string(clang_getCursorSpelling(call));
    const bool is_so = strstr(path, "/bits/mathcalls") || strstr(name, "__builtin_") == name;
    free(name);
    free(path);
    return is_so;
}

static enum CXChildVisitResult find_work(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    return medea_is_loop(cursor) || (cursor.kind == CXCursor_CallExpr && !is_arithmetic(cursor))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

/* Reporting each trip keeps a loop from being vectorised, so only one that may be the main loop
 * does: an outer one, with calls or loops in it, or the one that the rules name. */
static void choose_kind(const medea_walk *walk, CXCursor loop, medea_source_probe *probe)
{
    if (medea_rules_judge(walk->unit->rules, probe->name, NULL).is_phase ||
        (!walk->is_in_loop && clang_visitChildren(loop, find_work, NULL)))
        probe->kind = MEDEA_PROBE_LOOP;
}

/* A probe before pragmas takes a line of its own, which a line marker makes up for. */
static void open_visit(medea_unit *unit, CXCursor loop, const medea_pragmas *pragmas, size_t probe)
{
    const bool has_pragmas = pragmas->start != MEDEA_NOWHERE;
    const size_t start = has_pragmas ? pragmas->start : medea_start_of(loop);
    medea_unit_insert(unit, start,
                      "{__medea_visit __medea_loop%zu __attribute__((__cleanup__(__medea_leave)))"
                      " = __medea_enter(%zu);",
                      probe, probe);
    if (pragmas->clauses_end != MEDEA_NOWHERE)
        medea_unit_insert(unit, start, "unsigned long __medea_trips%zu = 0;", probe);
    if (has_pragmas)
        medea_unit_insert(unit, start, "\n# %u\n", medea_unit_line(unit, start));
    if (pragmas->needs_reduction)
        medea_unit_insert(unit, pragmas->clauses_end, "reduction(+:__medea_trips%zu)", probe);
}

/* OpenMP needs the counter to be a plain variable, and lets nothing leave its loops early. */
static void count_trips(medea_unit *unit, CXCursor body, bool is_openmp, size_t probe)
{
    const size_t start = medea_code_before(unit, medea_start_of(body));
    if (is_openmp)
        medea_unit_insert(unit, start, "{__medea_trips%zu++;", probe);
    else if (unit->probes[probe].kind == MEDEA_PROBE_LOOP)
        medea_unit_insert(unit, start, "{__medea_trip(&__medea_loop%zu);", probe);
    else
        medea_unit_insert(unit, start, "{__medea_loop%zu.__trips++;", probe);
}

static const char *obstacle_of(const medea_walk *walk, CXCursor loop, CXCursor body)
{
    const medea_unit *unit = walk->unit;
    const size_t end = medea_statement_end(unit, loop);
    if (end == MEDEA_NOWHERE || clang_Cursor_isNull(body) ||
        medea_statement_end(unit, body) == MEDEA_NOWHERE ||
        !strchr(")o", unit->text[medea_code_before(unit, medea_start_of(body)) - 1]))
        return "libclang does not understand all of it";
    if (walk->jumps->has_unknown_jumps)
        return "its function has a computed goto or a setjmp";
    return medea_jumps_enter(walk->jumps, loop, end) ? "a jump leads into it" : NULL;
}

static void walk_inside(const medea_walk *walk, CXCursor loop, CXCursor body,
                        const medea_pragmas *pragmas)
{
    medea_walk inner = *walk;
    inner.is_in_loop = true;
    inner.is_in_block = false;
    if (pragmas->clauses_end == MEDEA_NOWHERE)
        medea_walk_children(&inner, loop);
    else if (!pragmas->is_vector && !clang_Cursor_isNull(body))
        medea_walk_cursor(&inner, body);
}

void medea_walk_loop(const medea_walk *walk, CXCursor loop, const medea_pragmas *pragmas)
{
    medea_unit *unit = walk->unit;
    if (is_mere_block(unit, loop)) {
        medea_walk_children(walk, loop);
        return;
    }
    const size_t start = medea_start_of(loop);
    const CXCursor body = innermost_body(loop, pragmas->nested_loops);
    const char *obstacle = pragmas->obstacle ? pragmas->obstacle : obstacle_of(walk, loop, body);
    const size_t probe =
        medea_unit_add_probe(unit, MEDEA_PROBE_INNER_LOOP, "loop", walk->function, start);
    if (obstacle && probe != MEDEA_NO_PROBE)
        medea_unit_omit(unit, start, "a loop, because %s", obstacle);
    if (obstacle || probe == MEDEA_NO_PROBE) {
        if (!pragmas->obstacle)
            walk_inside(walk, loop, body, pragmas);
        return;
    }
    const bool is_openmp = pragmas->clauses_end != MEDEA_NOWHERE;
    if (!is_openmp)
        choose_kind(walk, loop, &unit->probes[probe]);
    open_visit(unit, loop, pragmas, probe);
    count_trips(unit, body, is_openmp, probe);
    walk_inside(walk, loop, body, pragmas);
    medea_unit_insert(unit, medea_statement_end(unit, body), "}");
    const size_t end = medea_statement_end(unit, loop);
    if (is_openmp)
        medea_unit_insert(unit, end, "__medea_loop%zu.__trips = __medea_trips%zu;", probe, probe);
    medea_unit_insert(unit, end, "}");
}
