/* A user's pattern may join whatever it likes, so it runs once, over the whole run. A built-in one
 * reads only the waiting location's rows, so each thread runs those on locations of its own, and
 * holds the instances of just one at a time. */
#include "analysis/patterns/engine.h"
#include "analysis/patterns/gather.h"
#include "base/progress.h"
#include "store/matching/tables.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    const medea_blocks *blocks;
    const medea_catalogue *catalogue;
    medea_matches **own; /* of each user's pattern, by location */
    size_t *last_use;    /* of each pattern: the last one that names it */
    bool keep_waits;
    medea_found_waits *found;
} search;

/* One thread's share. */
typedef struct {
    const search *task;
    medea_store *reader;
    medea_rows **queries;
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

static bool add_totals(worker *self, medea_location_waits *out, uint32_t pattern)
{
    const medea_matches *list = &self->lists[pattern];
    medea_map rows = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const medea_match *match = &list->items[i];
        const uint64_t *row = medea_map_insert(&rows, match->callpath, out->total_count);
        ok = row && medea_reserve(out->totals, self->total_capacity, out->total_count + 1);
        if (!ok)
            break;
        if (*row == out->total_count)
            out->totals[out->total_count++] = (medea_wait_total){pattern, match->callpath, 0, 0};
        out->totals[*row].severity_ns += match->severity_ns;
        out->totals[*row].instances++;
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
    const bool keeps = self->task->keep_waits && pattern->built_in;
    if (keeps && !medea_reserve(out->waits, self->wait_capacity, out->wait_count + list->count))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const medea_match *match = &list->items[i];
        const medea_wait wait = {.start_ns = match->start_ns,
                                 .end_ns = match->start_ns + match->severity_ns,
                                 .cause_ns = match->cause_ns,
                                 .cause_location = match->cause_location,
                                 .location = location,
                                 .callpath = match->callpath,
                                 .pattern = index};
        medea_rank_wait(self->worst, &self->worst_count, &wait);
        if (keeps)
            out->waits[out->wait_count++] = wait;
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

/* One call can wait for a message and a collective at once. */
static void put_in_order(medea_location_waits *out)
{
    if (out->wait_count > 1)
        qsort(out->waits, out->wait_count, sizeof *out->waits, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < out->wait_count; i++) {
        medea_wait wait = out->waits[i];
        if (kept > 0)
            wait.start_ns = MEDEA_MAX(wait.start_ns, out->waits[kept - 1].end_ns);
        if (wait.start_ns < wait.end_ns)
            out->waits[kept++] = wait;
    }
    out->wait_count = kept;
}

static medea_status find_built_in(worker *self, uint32_t location, uint32_t index, medea_error *err)
{
    const medea_blocks *blocks = self->task->blocks;
    const medea_pattern *pattern = &self->task->catalogue->patterns[index];
    const medea_coverage *coverage = &blocks->coverage[pattern->needs];
    if (coverage->known + coverage->unknown == 0 ||
        (pattern->parent != MEDEA_NONE && self->lists[pattern->parent].count == 0))
        return MEDEA_OK;
    medea_rows **rows = &self->queries[index];
    const medea_status status =
        *rows ? MEDEA_OK
              : medea_block_rows_open(self->reader, blocks->run, pattern->query, rows, err);
    if (status != MEDEA_OK)
        return status;
    medea_block_rows_restart(*rows, location);
    return medea_matches_read(*rows, blocks->run, location, &self->lists[index], err);
}

static void forget(medea_matches *list)
{
    free(list->items);
    *list = (medea_matches){0};
}

static medea_status search_pattern(worker *self, uint32_t location, uint32_t index,
                                   medea_error *err)
{
    const search *task = self->task;
    const medea_pattern *pattern = &task->catalogue->patterns[index];
    medea_matches *list = &self->lists[index];
    if (pattern->built_in) {
        const medea_status status = find_built_in(self, location, index, err);
        if (status != MEDEA_OK)
            return status;
    } else {
        *list = task->own[index][location];
        task->own[index][location] = (medea_matches){0};
    }
    medea_matches_settle(list);
    if (pattern->parent != MEDEA_NONE)
        medea_matches_within(list, &self->lists[pattern->parent]);
    if (pattern->unless != MEDEA_NONE)
        medea_matches_without(list, &self->lists[pattern->unless]);
    if (!add_totals(self, &task->found->locations[location], index) ||
        !add_instances(self, location, index))
        return medea_fail_memory(err);
    for (size_t earlier = 0; earlier <= index; earlier++)
        if (task->last_use[earlier] == index)
            forget(&self->lists[earlier]);
    return MEDEA_OK;
}

static medea_status search_location(worker *self, uint32_t location, medea_error *err)
{
    const medea_found_waits *found = self->task->found;
    medea_status status =
        medea_progress("searching for patterns", location / (double)found->location_count, err);
    const medea_location_blocks *at = &self->task->blocks->locations[location];
    found->locations[location].master = at->idling_count > 0 ? at->idlings[0].master : location;
    self->total_capacity = self->wait_capacity = 0;
    for (uint32_t index = 0; status == MEDEA_OK && index < self->task->catalogue->count; index++)
        status = search_pattern(self, location, index, err);
    put_in_order(&found->locations[location]);
    return status;
}

static medea_status start_worker(worker *self, medea_store *store, medea_error *err)
{
    self->queries = calloc(self->task->catalogue->count, sizeof *self->queries);
    self->lists = calloc(self->task->catalogue->count, sizeof *self->lists);
    if (!self->queries || !self->lists)
        return medea_fail_memory(err);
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
    task->own[index] = calloc(run->location_count + 1, sizeof *task->own[index]);
    if (!task->own[index])
        return medea_fail_memory(err);
    medea_rows *rows = NULL;
    medea_status status = medea_run_query(store, run, pattern->query, &rows, err);
    if (status == MEDEA_OK)
        status = medea_matches_read(rows, run, MEDEA_NONE, task->own[index], err);
    medea_rows_close(rows);
    if (status == MEDEA_OK && run->keepers)
        return medea_matches_deliver(run, task->own[index], err);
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

static medea_status search_all(medea_store *store, const search *task, medea_error *err)
{
    medea_blocks_loan loan;
    medea_blocks_lend(&loan, store, task->blocks);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < task->catalogue->count; i++) {
        const medea_pattern *pattern = &task->catalogue->patterns[i];
        task->last_use[i] = i;
        if (pattern->parent != MEDEA_NONE)
            task->last_use[pattern->parent] = i;
        if (pattern->unless != MEDEA_NONE)
            task->last_use[pattern->unless] = i;
        if (!pattern->built_in)
            status = find_own(store, task, i, err);
    }
    if (status == MEDEA_OK)
        status = search_locations(store, task, err);
    medea_blocks_recall(&loan);
    find_master_paths(task->blocks, task->found);
    const medea_run *run = task->blocks->run;
    return status == MEDEA_OK && run->keepers ? medea_found_waits_gather(run, task->found, err)
                                              : status;
}

medea_status medea_patterns_search(medea_store *store, const medea_blocks *blocks,
                                   const medea_catalogue *catalogue, bool keep_waits,
                                   medea_found_waits *out, medea_error *err)
{
    const size_t location_count = blocks->run->location_count;
    *out = (medea_found_waits){.locations = calloc(location_count + 1, sizeof *out->locations),
                               .master_paths =
                                   calloc(blocks->run->callpath_count + 1, sizeof(uint32_t))};
    out->location_count = out->locations ? location_count : 0;
    const search task = {.blocks = blocks,
                         .catalogue = catalogue,
                         .own = calloc(catalogue->count, sizeof *task.own),
                         .last_use = calloc(catalogue->count, sizeof *task.last_use),
                         .keep_waits = keep_waits,
                         .found = out};
    const medea_status status = out->locations && out->master_paths && task.own && task.last_use
                                    ? search_all(store, &task, err)
                                    : medea_fail_memory(err);
    for (size_t i = 0; task.own && i < catalogue->count; i++) {
        for (size_t location = 0; task.own[i] && location < location_count; location++)
            free(task.own[i][location].items);
        free(task.own[i]);
    }
    free(task.own);
    free(task.last_use);
    return status;
}

void medea_found_waits_release(medea_found_waits *found)
{
    for (size_t i = 0; i < found->location_count; i++) {
        free(found->locations[i].totals);
        free(found->locations[i].waits);
    }
    free(found->locations);
    free(found->master_paths);
    *found = (medea_found_waits){0};
}
