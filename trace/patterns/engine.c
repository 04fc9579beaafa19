/* A user's pattern may join whatever it likes, so it runs once, over the whole run. A built-in one
 * reads only the waiting location's rows, so each thread runs those on locations of its own, and
 * holds the instances of just one at a time. */
#include "trace/patterns/engine.h"
#include "base/progress.h"
#include "base/sort.h"
#include "trace/sql/tables.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    const medea_blocks *blocks;
    const medea_catalogue *catalogue;
    medea_found_waits *found;
} search;

/* One thread's share. */
typedef struct {
    const search *task;
    medea_store *reader;
    medea_rows **queries;
    uint32_t *plain_kinds; /* by pattern */
    medea_edges edges;
    medea_matches *lists;
    medea_wait worst[MEDEA_WORST_WAITS];
    size_t worst_count;
    size_t total_capacity, wait_capacity;
} worker;

static bool is_worse(const medea_wait *a, const medea_wait *b)
{
    const int64_t longer_ns = (a->end_ns - a->start_ns) - (b->end_ns - b->start_ns);
    if (longer_ns != 0)
        return longer_ns > 0;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns;
    return medea_pair_key(a->location, a->pattern) < medea_pair_key(b->location, b->pattern);
}

void medea_rank_wait(medea_wait *worst, size_t *count, const medea_wait *wait)
{
    if (*count == MEDEA_WORST_WAITS && !is_worse(wait, &worst[*count - 1]))
        return;
    *count += *count < MEDEA_WORST_WAITS;
    size_t at = *count - 1;
    for (; at > 0 && is_worse(wait, &worst[at - 1]); at--)
        worst[at] = worst[at - 1];
    worst[at] = *wait;
}

/* What a match has within the window. Idling has been counted there to begin with. */
static medea_span part_of(const search *task, uint32_t location, const medea_pattern *pattern,
                          const medea_pattern_match *match)
{
    const medea_span span = {match->start_ns, match->start_ns + match->severity_ns};
    return pattern->loss == MEDEA_LOSS_IDLING || !task->blocks->window
               ? span
               : medea_span_common(span, task->blocks->window->spans[location]);
}

static bool add_totals(worker *self, uint32_t location, uint32_t pattern)
{
    const medea_matches *list = &self->lists[pattern];
    medea_location_waits *out = &self->task->found->locations[location];
    medea_map rows = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const medea_pattern_match *match = &list->items[i];
        const medea_span part =
            part_of(self->task, location, &self->task->catalogue->patterns[pattern], match);
        if (part.end_ns == part.start_ns)
            continue;
        const uint64_t *row = medea_map_insert(&rows, match->callpath, out->total_count);
        ok = row && medea_reserve(out->totals, self->total_capacity, out->total_count + 1);
        if (!ok)
            break;
        if (*row == out->total_count)
            out->totals[out->total_count++] = (medea_wait_total){pattern, match->callpath, 0, 0};
        out->totals[*row].severity_ns += part.end_ns - part.start_ns;
        out->totals[*row].instances += part.start_ns == match->start_ns; /* in one part only */
    }
    medea_map_release(&rows);
    return ok;
}

static bool add_instances(worker *self, uint32_t location, uint32_t index)
{
    const medea_pattern *pattern = &self->task->catalogue->patterns[index];
    const medea_matches *list = &self->lists[index];
    medea_location_waits *out = &self->task->found->locations[location];
    if (pattern->loss == MEDEA_LOSS_IDLING || (pattern->built_in && pattern->parent != MEDEA_NONE))
        return true;
    if (pattern->built_in &&
        !medea_reserve(out->waits, self->wait_capacity, out->wait_count + list->count))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const medea_pattern_match *match = &list->items[i];
        medea_wait wait = {.start_ns = match->start_ns,
                           .end_ns = match->start_ns + match->severity_ns,
                           .cause_ns = match->cause_ns,
                           .cause_location = match->cause_location,
                           .location = location,
                           .callpath = match->callpath,
                           .pattern = (uint16_t)index,
                           .is_scattered = match->start_ns > match->enter_ns};
        if (pattern->built_in)
            out->waits[out->wait_count++] = wait;
        const medea_span part = part_of(self->task, location, pattern, match);
        wait.start_ns = part.start_ns;
        wait.end_ns = part.end_ns;
        if (wait.end_ns > wait.start_ns)
            medea_rank_wait(self->worst, &self->worst_count, &wait);
    }
    return true;
}

static int by_start(const void *left, const void *right)
{
    const medea_wait *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return is_worse(a, b) ? -1 : is_worse(b, a);
}

static medea_status find_built_in(worker *self, uint32_t location, uint32_t index, medea_error *err)
{
    const medea_blocks *blocks = self->task->blocks;
    const medea_pattern *pattern = &self->task->catalogue->patterns[index];
    const medea_coverage *coverage = &blocks->stock.coverage[pattern->needs];
    /* A window counts only what starts in it, and a wait in it may be for what starts outside. */
    if ((!blocks->window && coverage->known + coverage->unknown == 0) ||
        (pattern->parent != MEDEA_NONE && self->lists[pattern->parent].count == 0))
        return MEDEA_OK;
    if (self->plain_kinds[index] != MEDEA_NONE)
        return medea_matches_of_edges(blocks, location, self->plain_kinds[index], &self->edges,
                                      &self->lists[index])
                   ? MEDEA_OK
                   : medea_fail_memory(err);
    medea_rows **rows = &self->queries[index];
    const medea_status status =
        *rows ? MEDEA_OK
              : medea_block_rows_open(self->reader, blocks->run, pattern->query, rows, err);
    if (status != MEDEA_OK)
        return status;
    medea_number_rows_restart(*rows, location);
    return medea_matches_read(*rows, blocks->run, location, &self->lists[index], err);
}

static void forget(medea_matches *list)
{
    free(list->items);
    *list = (medea_matches){0};
}

static medea_status find(worker *self, uint32_t location, uint32_t index, medea_error *err)
{
    const medea_pattern *pattern = &self->task->catalogue->patterns[index];
    medea_matches *list = &self->lists[index];
    medea_status status = MEDEA_OK;
    if (pattern->built_in) {
        status = find_built_in(self, location, index, err);
    } else {
        forget(list);
        *list = self->task->found->own[index][location];
        self->task->found->own[index][location] = (medea_matches){0};
    }
    medea_matches_settle(list);
    if (pattern->parent != MEDEA_NONE)
        medea_matches_within(list, &self->lists[pattern->parent]);
    if (pattern->unless != MEDEA_NONE)
        medea_matches_without(list, &self->lists[pattern->unless]);
    return status;
}

static bool is_waiting(const medea_pattern *pattern)
{
    return medea_pattern_adds_up(pattern) && pattern->loss == MEDEA_LOSS_WAITING;
}

/* One call can wait for a message and a collective at once. Only the longest wait counts. */
static medea_status find_waiting(worker *self, uint32_t location, medea_error *err)
{
    const medea_catalogue *catalogue = self->task->catalogue;
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; status == MEDEA_OK && i < catalogue->count; i++) {
        if (!is_waiting(&catalogue->patterns[i]))
            continue;
        status = find(self, location, i, err);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (is_waiting(&catalogue->patterns[earlier]))
                medea_matches_contest(&self->lists[earlier], &self->lists[i]);
    }
    return status;
}

static medea_status search_location(worker *self, uint32_t location, medea_error *err)
{
    const medea_catalogue *catalogue = self->task->catalogue;
    const medea_found_waits *found = self->task->found;
    medea_location_waits *out = &found->locations[location];
    medea_status status =
        medea_progress("searching for patterns", location / (double)found->location_count, err);
    if (status == MEDEA_OK)
        status = find_waiting(self, location, err);
    self->total_capacity = self->wait_capacity = 0;
    for (uint32_t i = 0; status == MEDEA_OK && i < catalogue->count; i++) {
        if (!is_waiting(&catalogue->patterns[i]))
            status = find(self, location, i, err);
        if (status == MEDEA_OK &&
            !(add_totals(self, location, i) && add_instances(self, location, i)))
            status = medea_fail_memory(err);
    }
    for (uint32_t i = 0; i < catalogue->count; i++)
        self->lists[i].count = 0;
    if (out->wait_count > 1) {
        medea_sort_stretches(out->waits, out->wait_count, sizeof *out->waits, by_start);
        medea_trim(out->waits, out->wait_count);
    }
    return status;
}

static medea_status start_worker(worker *self, medea_store *store, medea_error *err)
{
    self->queries = calloc(self->task->catalogue->count, sizeof *self->queries);
    self->lists = calloc(self->task->catalogue->count, sizeof *self->lists);
    self->plain_kinds = calloc(self->task->catalogue->count, sizeof *self->plain_kinds);
    if (!self->queries || !self->lists || !self->plain_kinds)
        return medea_fail_memory(err);
    for (size_t i = 0; i < self->task->catalogue->count; i++)
        self->plain_kinds[i] = medea_matches_plain_kind(self->task->catalogue->patterns[i].query);
    return medea_block_reader_open(store, &self->reader, err);
}

static void end_worker(worker *self)
{
    medea_found_waits *found = self->task->found;
    for (size_t i = 0; i < self->worst_count; i++)
        medea_rank_wait(found->worst, &found->worst_count, &self->worst[i]);
    for (size_t i = 0; self->queries && self->lists && i < self->task->catalogue->count; i++) {
        medea_rows_close(self->queries[i]);
        forget(&self->lists[i]);
    }
    free(self->queries);
    free(self->plain_kinds);
    free(self->edges.items);
    free(self->lists);
    medea_store_close(self->reader);
}

static medea_status search_locations(medea_store *store, const search *task, medea_error *err)
{
    medea_status status = MEDEA_OK;
#pragma omp parallel if (medea_is_worth_threads(task->blocks->run))
    {
        worker self = {.task = task};
        medea_error own_error;
        medea_status own = MEDEA_OK;
#pragma omp for schedule(dynamic)
        for (uint32_t location = 0; location < task->found->location_count; location++) {
            if (!medea_is_kept(task->blocks->run, location))
                continue;
            if (own == MEDEA_OK && !self.reader) {
#pragma omp critical(medea_search)
                own = start_worker(&self, store, &own_error);
            }
            if (own == MEDEA_OK)
                own = search_location(&self, location, &own_error);
        }
#pragma omp critical(medea_search)
        {
            if (own != MEDEA_OK)
                status = medea_fail(err, own, "%s", own_error.message);
            end_worker(&self);
        }
    }
    return status;
}

static medea_status find_own(medea_store *store, const search *task, size_t index, medea_error *err)
{
    const medea_pattern *pattern = &task->catalogue->patterns[index];
    const medea_run *run = task->blocks->run;
    medea_matches *lists = task->found->own[index] = calloc(run->location_count + 1, sizeof *lists);
    if (!lists)
        return medea_fail_memory(err);
    medea_rows *rows = NULL;
    medea_status status = medea_run_query(store, run, pattern->query, &rows, err);
    if (status == MEDEA_OK)
        status = medea_matches_read(rows, run, MEDEA_NONE, lists, err);
    medea_rows_close(rows);
    if (status == MEDEA_OK || status == MEDEA_ERR_INTERRUPTED || status == MEDEA_ERR_NOMEM)
        return status;
    if (err && strstr(err->message, "syntax error"))
        medea_error_prefix(err, "a pattern is one SELECT, and can only read");
    medea_error_prefix(err, "%s: the query from line %zu", pattern->file, pattern->query_line);
    return MEDEA_ERR_DATA;
}

static void find_master_paths(const medea_blocks *blocks, medea_found_waits *found)
{
    const medea_run *run = blocks->run;
    const medea_meetings *teams = &blocks->parallels;
    memset(found->master_paths, 0xff, run->callpath_count * sizeof *found->master_paths);
    for (size_t i = 0; i < teams->count; i++) {
        const medea_meeting *team = &teams->items[i];
        if (team->root.index == MEDEA_NONE)
            continue;
        const uint32_t masters = medea_blocks_at(blocks, parallels, team->root)->callpath;
        for (size_t j = 0; masters != MEDEA_NONE && j < team->member_count; j++) {
            const uint32_t own =
                medea_blocks_at(blocks, parallels, teams->members[team->first_member + j])
                    ->callpath;
            if (own != MEDEA_NONE && run->callpaths[own].region == run->callpaths[masters].region)
                medea_note_master_path(found, own, masters);
        }
    }
}

medea_status medea_patterns_begin(medea_store *store, const medea_blocks *blocks,
                                  const medea_catalogue *catalogue, medea_found_waits *out,
                                  medea_error *err)
{
    const medea_run *run = blocks->run;
    *out = (medea_found_waits){.locations = calloc(run->location_count + 1, sizeof *out->locations),
                               .master_paths = calloc(run->callpath_count + 1, sizeof(uint32_t)),
                               .own = calloc(catalogue->count, sizeof *out->own)};
    if (!out->locations || !out->master_paths || !out->own)
        return medea_fail_memory(err);
    out->location_count = run->location_count;
    out->pattern_count = catalogue->count;
    medea_blocks_loan loan;
    medea_blocks_lend(&loan, store, blocks);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < catalogue->count; i++)
        if (!catalogue->patterns[i].built_in)
            status = find_own(store, &(search){blocks, catalogue, out}, i, err);
    medea_blocks_recall(&loan);
    return status;
}

medea_status medea_patterns_search(medea_store *store, const medea_blocks *blocks,
                                   const medea_catalogue *catalogue, medea_found_waits *found,
                                   medea_error *err)
{
    medea_blocks_loan loan;
    medea_blocks_lend(&loan, store, blocks);
    const medea_status status = search_locations(store, &(search){blocks, catalogue, found}, err);
    medea_blocks_recall(&loan);
    find_master_paths(blocks, found);
    return status;
}

void medea_found_waits_release(medea_found_waits *found)
{
    for (size_t i = 0; i < found->location_count; i++) {
        free(found->locations[i].totals);
        free(found->locations[i].waits);
    }
    for (size_t i = 0; i < found->pattern_count; i++) {
        for (size_t location = 0; found->own[i] && location < found->location_count; location++)
            free(found->own[i][location].items);
        free(found->own[i]);
    }
    free(found->own);
    free(found->locations);
    free(found->master_paths);
    *found = (medea_found_waits){0};
}
