#include "trace/patterns/matches.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCATION, CALLPATH, ENTER, LEAVE, SEVERITY, START, CAUSE_LOCATION, CAUSE_TIME, FIELD_COUNT };
static const char *const fields[FIELD_COUNT] = {"location",       "callpath_id", "enter",
                                                "leave",          "severity",    "start",
                                                "cause_location", "cause_time"};

/* Rows beyond this many for each event are no waits, but a join gone wrong. */
enum { ROWS_PER_EVENT = 8, ROWS_ANYWAY = 1000000 };
static const double latest_seconds = 4e9;

static medea_status find_fields(const medea_table *shape, size_t *positions, medea_error *err)
{
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const medea_column *column = medea_table_find(shape, fields[field]);
        positions[field] = column ? (size_t)(column - shape->columns) : SIZE_MAX;
        if (!column && field <= SEVERITY)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "the SELECT gives no column called %s; it needs location, "
                              "callpath_id, enter, leave and severity",
                              fields[field]);
    }
    return MEDEA_OK;
}

/* Fills `numbers`, with NaN for null. */
static medea_status read_fields(const medea_value *row, const size_t *positions,
                                const medea_run *run, double *numbers, medea_error *err)
{
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const medea_value value =
            positions[field] == SIZE_MAX ? medea_null() : row[positions[field]];
        if (value.type == MEDEA_TEXT)
            return medea_fail(err, MEDEA_ERR_DATA, "%s must be a number, not '%.40s'",
                              fields[field], value.text);
        const double number = numbers[field] = medea_value_number(value);
        const bool is_location = field == LOCATION || field == CAUSE_LOCATION;
        const double ids = (double)(is_location ? run->location_count : run->callpath_count);
        if (is_location || field == CALLPATH ? number < 0 || number >= ids
                                             : field != SEVERITY && fabs(number) > latest_seconds)
            return medea_fail(err, MEDEA_ERR_DATA, "%s is %g, which this run does not have",
                              fields[field], number);
    }
    return MEDEA_OK;
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9 + (seconds < 0 ? -0.5 : 0.5));
}

static uint32_t index_or_none(double number)
{
    return isnan(number) ? MEDEA_NONE : (uint32_t)number;
}

static bool add(medea_matches *list, const double *numbers)
{
    const int64_t enter_ns = nanoseconds(numbers[ENTER]), leave_ns = nanoseconds(numbers[LEAVE]);
    const int64_t severity_ns =
        MEDEA_MIN(nanoseconds(MEDEA_MIN(numbers[SEVERITY], latest_seconds)), leave_ns - enter_ns);
    if (severity_ns <= 0)
        return true;
    if (!medea_reserve(list->items, list->capacity, list->count + 1))
        return false;
    const int64_t start_ns = isnan(numbers[START]) ? enter_ns : nanoseconds(numbers[START]);
    list->items[list->count++] = (medea_pattern_match){
        .enter_ns = enter_ns,
        .start_ns = MEDEA_MIN(MEDEA_MAX(start_ns, enter_ns), leave_ns - severity_ns),
        .severity_ns = severity_ns,
        .cause_ns = isnan(numbers[CAUSE_TIME]) ? MEDEA_NEVER : nanoseconds(numbers[CAUSE_TIME]),
        .callpath = index_or_none(numbers[CALLPATH]),
        .cause_location = index_or_none(numbers[CAUSE_LOCATION])};
    return true;
}

static uint64_t row_limit(const medea_run *run, uint32_t location)
{
    if (location != MEDEA_NONE)
        return UINT64_MAX;
    uint64_t limit = ROWS_ANYWAY;
    for (size_t i = 0; i < run->location_count; i++)
        limit += ROWS_PER_EVENT * run->locations[i].event_count;
    return limit;
}

medea_status medea_matches_read(medea_rows *rows, const medea_run *run, uint32_t location,
                                medea_matches *lists, medea_error *err)
{
    size_t positions[FIELD_COUNT];
    medea_status status = find_fields(rows->shape, positions, err);
    const uint64_t limit = row_limit(run, location);
    for (uint64_t count = 0; status == MEDEA_OK; count++) {
        const medea_value *row = NULL;
        double numbers[FIELD_COUNT];
        status = rows->next(rows, &row, err);
        if (status != MEDEA_OK || !row)
            break;
        if (count == limit)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "the SELECT gives more than %s rows, far more than there are calls",
                              medea_show_number(limit));
        status = read_fields(row, positions, run, numbers, err);
        if (status != MEDEA_OK || !(numbers[SEVERITY] > 0) ||
            isnan(numbers[LOCATION] + numbers[ENTER] + numbers[LEAVE]))
            continue;
        if (!add(location == MEDEA_NONE ? &lists[(size_t)numbers[LOCATION]] : lists, numbers))
            status = medea_fail_memory(err);
    }
    return status;
}

static int compare_calls(const medea_pattern_match *a, const medea_pattern_match *b)
{
    if (a->enter_ns != b->enter_ns)
        return a->enter_ns < b->enter_ns ? -1 : 1;
    return (a->callpath > b->callpath) - (a->callpath < b->callpath);
}

static int by_call(const void *left, const void *right)
{
    return compare_calls(left, right);
}

/* A total order, so that the choice does not depend on the order of the rows. */
static bool is_worse(const medea_pattern_match *a, const medea_pattern_match *b)
{
    if (a->severity_ns != b->severity_ns)
        return a->severity_ns > b->severity_ns;
    if (a->cause_ns != b->cause_ns)
        return a->cause_ns > b->cause_ns;
    return a->cause_location < b->cause_location;
}

/* Appends a match, unless the last is of the same call. Returns the new count. */
static inline size_t keep_worse(medea_pattern_match *items, size_t count,
                                const medea_pattern_match *match)
{
    if (count == 0 || compare_calls(&items[count - 1], match) != 0)
        items[count++] = *match;
    else if (is_worse(match, &items[count - 1]))
        items[count - 1] = *match;
    return count;
}

uint32_t medea_matches_plain_kind(const char *query)
{
    char name[32];
    int length = -1;
    sscanf(
        query,
        " SELECT location, callpath_id, enter, leave, min(cause_time, leave) - enter AS severity,"
        " cause_location, cause_time FROM edges"
        " WHERE kind = '%31[a-z_]' AND cause_time > enter AND can_wait %n",
        name, &length);
    for (uint32_t kind = 0; length > 0 && query[length] == '\0' && kind < MEDEA_EDGE_KIND_COUNT;
         kind++)
        if (strcmp(name, medea_edge_kinds[kind].name) == 0)
            return kind;
    return MEDEA_NONE;
}

bool medea_matches_of_edges(const medea_blocks *blocks, uint32_t location, uint32_t kind,
                            medea_edges *scratch, medea_matches *list)
{
    if (!medea_edges_list(blocks, location, UINT64_C(1) << kind, scratch))
        return false;
    for (size_t i = 0; i < scratch->count; i++) {
        const medea_edge *edge = &scratch->items[i];
        const medea_edge *later =
            &scratch->items[MEDEA_MIN(i + MEDEA_LOOKAHEAD, scratch->count - 1)];
        __builtin_prefetch(medea_blocks_call(blocks, location, later->call));
        __builtin_prefetch(medea_blocks_call(blocks, later->cause.location, later->cause.index));
        const medea_block_call *call = medea_blocks_call(blocks, location, edge->call);
        if (edge->cause.index == MEDEA_NONE || !call->can_wait)
            continue;
        const int64_t cause_ns = medea_blocks_at(blocks, calls, edge->cause)->enter_ns;
        const medea_pattern_match match = {
            call->enter_ns, call->enter_ns, MEDEA_MIN(cause_ns, call->leave_ns) - call->enter_ns,
            cause_ns,       call->callpath, edge->cause.location};
        if (match.severity_ns <= 0)
            continue;
        if (!medea_reserve(list->items, list->capacity, list->count + 1))
            return false;
        list->count = keep_worse(list->items, list->count, &match);
    }
    return true;
}

void medea_matches_settle(medea_matches *matches)
{
    medea_pattern_match *items = matches->items;
    size_t ordered = 1, kept = 0;
    while (ordered < matches->count && compare_calls(&items[ordered - 1], &items[ordered]) <= 0)
        ordered++;
    if (ordered < matches->count)
        qsort(items, matches->count, sizeof *items, by_call);
    for (size_t i = 0; i < matches->count; i++)
        kept = keep_worse(items, kept, &items[i]);
    matches->count = kept;
}

static void filter(medea_matches *matches, const medea_matches *other, bool keeps_shared)
{
    size_t kept = 0, at = 0;
    for (size_t i = 0; i < matches->count; i++) {
        medea_pattern_match match = matches->items[i];
        while (at < other->count && compare_calls(&other->items[at], &match) < 0)
            at++;
        const bool shared = at < other->count && compare_calls(&other->items[at], &match) == 0;
        if (shared)
            match.severity_ns = MEDEA_MIN(match.severity_ns, other->items[at].severity_ns);
        if (shared && match.cause_location == MEDEA_NONE) {
            match.cause_location = other->items[at].cause_location;
            match.cause_ns = other->items[at].cause_ns;
        }
        if (shared == keeps_shared)
            matches->items[kept++] = match;
    }
    matches->count = kept;
}

void medea_matches_within(medea_matches *matches, const medea_matches *parent)
{
    filter(matches, parent, true);
}

void medea_matches_without(medea_matches *matches, const medea_matches *other)
{
    filter(matches, other, false);
}

static void drop_emptied(medea_matches *matches)
{
    size_t kept = 0;
    for (size_t i = 0; i < matches->count; i++)
        if (matches->items[i].severity_ns > 0)
            matches->items[kept++] = matches->items[i];
    matches->count = kept;
}

void medea_matches_contest(medea_matches *first, medea_matches *second)
{
    bool has_losers = false;
    for (size_t i = 0, j = 0; i < first->count && j < second->count;) {
        medea_pattern_match *a = &first->items[i], *b = &second->items[j];
        const int order = compare_calls(a, b);
        if (order == 0)
            (b->severity_ns > a->severity_ns ? a : b)->severity_ns = 0;
        has_losers |= order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    if (has_losers) {
        drop_emptied(first);
        drop_emptied(second);
    }
}
