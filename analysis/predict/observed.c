#include "analysis/predict/observed.h"
#include "analysis/predict/predict.h"
#include "base/progress.h"
#include "base/text.h"
#include "store/runs.h"
#include "trace/inquiry.h"
#include <stdlib.h>

/* How the recorder hands over gcov's counts: the metadata `executions:FILE:LINE` of the busiest
 * lines, summed over all threads, and `executions` of all. */
#define LINE_FACT "executions:"

/* A machine was busy if a thread had no core for more than both. MPI's start alone loses less. */
#define BUSY_SHARE 0.1
#define BUSY_SECONDS 0.03

static const char *const metric_names[MEDEA_SEEN_COUNT] = {"time",          "visits",
                                                           "trips",         "taken",
                                                           "messages_sent", "messages_received",
                                                           "bytes_sent",    "bytes_received",
                                                           "probe_time",    "descheduled"};

/* One run on its way into the tree. */
typedef struct {
    medea_observed *all;
    const medea_run *run;
    size_t number;
    bool is_trace;
    uint32_t first_master;
    medea_inquiry inquiry;
    uint32_t *node_of; /* by place */
    bool *is_folded;   /* by place: only its time counts, as its caller's */
    uint32_t metrics[MEDEA_SEEN_COUNT];
    double (*sums)[MEDEA_SEEN_COUNT]; /* by node, of the process at hand */
    medea_pool pool;
} intake;

/* Node 0 if memory runs out, with the pool failed. */
static uint32_t find_node(medea_observed *all, medea_node wanted)
{
    const uint32_t name = medea_names_add(&all->names, wanted.name, strlen(wanted.name));
    const uint64_t *node =
        name == MEDEA_NONE ? NULL
                           : medea_map_insert(&all->children, medea_pair_key(wanted.parent, name),
                                              all->node_count);
    if (node && *node < all->node_count)
        return (uint32_t)*node;
    wanted.readings = medea_pool_take(&all->pool, all->run_count, sizeof *wanted.readings);
    if (!node || !wanted.readings ||
        !medea_reserve(all->nodes, all->node_capacity, all->node_count + 1)) {
        all->pool.failed = true;
        return 0;
    }
    wanted.name = all->names.strings[name];
    wanted.region = medea_pool_text(&all->pool, wanted.region);
    all->nodes[all->node_count] = wanted;
    return (uint32_t)all->node_count++;
}

static medea_node_kind kind_of(const medea_places *places, uint32_t index)
{
    const medea_place *place = &places->items[index];
    if (place->initialises || place->finalises || index == places->idle || index == places->gap)
        return MEDEA_NODE_STARTUP;
    const bool is_parallel = place->use == MEDEA_USE_THREADING ||
                             (place->use == MEDEA_USE_MPI && place->activity != MEDEA_IO);
    return is_parallel ? MEDEA_NODE_PARALLEL : MEDEA_NODE_WORK;
}

static const medea_role *role_of(const intake *self, uint32_t place)
{
    static const medea_role none;
    return place < self->run->callpath_count
               ? &self->inquiry.regions.roles[self->run->callpaths[place].region]
               : &none;
}

static bool only_starts(const intake *self, uint32_t place)
{
    const medea_role *role = role_of(self, place);
    const medea_activity activity = self->inquiry.places.items[place].activity;
    return role->mpi && !role->can_block && !role->polls && medea_is_communication(activity) &&
           activity != MEDEA_RECEIVE;
}

/* Whether a transfer is under way after a place, given whether one was before it. */
static bool is_under_way(const intake *self, uint32_t place, bool was)
{
    return only_starts(self, place) || (was && !role_of(self, place)->completes);
}

/* A sampled function has too few samples in a small run for a formula of its own, and a file has
 * another name in each run. */
static bool is_detail(const intake *self, uint32_t index, uint32_t caller, uint32_t parent)
{
    const medea_places *places = &self->inquiry.places;
    if (role_of(self, index)->sampled)
        return kind_of(places, index) == self->all->nodes[parent].kind;
    return places->items[index].activity == MEDEA_IO && caller != MEDEA_NONE &&
           places->items[caller].activity == MEDEA_IO;
}

/* Calls of one MPI function from two lines may differ in size, so they stay apart. A recursion
 * is folded, since a larger run goes to depths that no measured one has. */
static uint32_t place_node(intake *self, uint32_t index)
{
    const medea_places *places = &self->inquiry.places;
    const medea_place *place = &places->items[index];
    const bool is_callpath = index < self->run->callpath_count;
    const uint32_t caller = is_callpath ? self->run->callpaths[index].parent : place->callpath;
    if (index == places->outside || (place->next != MEDEA_NONE && !self->is_trace))
        return 0;
    const uint32_t parent = caller == MEDEA_NONE ? 0 : self->node_of[caller];
    self->is_folded[index] = is_detail(self, index, caller, parent);
    if (self->is_folded[index])
        return parent;
    const char *name = is_callpath && place->use == MEDEA_USE_MPI
                           ? medea_place_call(places, index, &self->pool)
                           : medea_place_name(places, index, &self->pool);
    for (uint32_t above = parent; above != 0; above = self->all->nodes[above].parent)
        if (strcmp(self->all->nodes[above].name, name) == 0)
            return above;
    return find_node(self->all, (medea_node){name, medea_place_region(places, index), parent,
                                             .kind = kind_of(places, index),
                                             .only_starts = only_starts(self, index)});
}

static bool is_master(const medea_location *location)
{
    return medea_is_present_thread(location) && location->thread == 0;
}

static void end_process(intake *self)
{
    const double processes = self->all->runs[self->number].processes;
    for (size_t node = 0; node < self->all->node_count; node++)
        for (size_t seen = 0; seen < MEDEA_SEEN_COUNT; seen++) {
            medea_reading *reading = &self->all->nodes[node].readings[self->number][seen];
            reading->mean += self->sums[node][seen] / processes;
            reading->peak = fmax(reading->peak, self->sums[node][seen]);
            self->sums[node][seen] = 0;
        }
}

/* A profile has no order of events, but its call paths are in the order of their first visits. */
static void add_profile_overlap(intake *self, const medea_profile_cell *cells, size_t count)
{
    double *seconds = medea_pool_take(&self->pool, self->run->callpath_count, sizeof *seconds);
    medea_observed_run *run = &self->all->runs[self->number];
    bool under_way = false;
    for (const medea_profile_cell *cell = cells; seconds && cell < cells + count; cell++)
        seconds[cell->callpath] +=
            cell->metric == self->metrics[MEDEA_SEEN_TIME] ? fmax(cell->exclusive, 0) : 0;
    for (uint32_t i = 0; seconds && i < self->run->callpath_count; i++) {
        under_way = is_under_way(self, i, under_way);
        if (under_way && kind_of(&self->inquiry.places, i) == MEDEA_NODE_WORK)
            run->overlapped_seconds += seconds[i];
    }
}

/* The computation before a call happens as often as the call. */
static void add_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    intake *self = context;
    if (!is_master(&self->run->locations[cells->location]))
        return;
    if (!self->is_trace && cells->location == self->first_master)
        add_profile_overlap(self, cells, count);
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++)
        for (size_t seen = self->is_trace ? MEDEA_SEEN_VISITS : MEDEA_SEEN_TIME;
             seen < MEDEA_SEEN_COUNT; seen++) {
            if (cell->metric != self->metrics[seen] || !(cell->exclusive > 0) ||
                (seen == MEDEA_SEEN_VISITS && self->is_folded[cell->callpath]))
                continue;
            const uint32_t before = self->inquiry.places.before[cell->callpath];
            self->sums[self->node_of[cell->callpath]][seen] += cell->exclusive;
            if (self->is_trace && seen == MEDEA_SEEN_VISITS &&
                self->inquiry.places.items[before].next == cell->callpath)
                self->sums[self->node_of[before]][seen] += cell->exclusive;
        }
    end_process(self);
}

/* A trace also knows the time between its calls. */
static medea_status add_pieces(intake *self, medea_error *err)
{
    const medea_pieces *pieces = &self->inquiry.pieces;
    const medea_status status = medea_inquire(&self->inquiry, MEDEA_PART_CUT, err);
    for (size_t i = 0; status == MEDEA_OK && i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        if (!is_master(&self->run->locations[i]))
            continue;
        for (size_t j = 0; j < lane->count; j++)
            self->sums[self->node_of[lane->pieces[j].place]][MEDEA_SEEN_TIME] +=
                (double)medea_lane_overlap(lane, j, pieces->span.start_ns, pieces->span.end_ns) /
                1e9;
        end_process(self);
    }
    return status;
}

static medea_status add_trace_overlap(intake *self, medea_error *err)
{
    medea_observed_run *run = &self->all->runs[self->number];
    const medea_graph *graph = &self->inquiry.graph;
    bool any = false;
    for (uint32_t i = 0; i < self->run->callpath_count; i++)
        any |= only_starts(self, i);
    const medea_status status =
        any ? medea_inquire(&self->inquiry, MEDEA_PART_GRAPH, err) : MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < graph->row_count; i++) {
        const medea_step *steps = graph->rows[i].steps;
        bool under_way = false;
        for (size_t j = 1; is_master(&self->run->locations[i]) && j < graph->rows[i].count; j++) {
            under_way = is_under_way(self, steps[j - 1].place, under_way);
            if (under_way)
                run->overlapped_seconds +=
                    (double)(steps[j].from_ns - steps[j - 1].to_ns) / 1e9 / run->processes;
        }
    }
    return status;
}

bool medea_has_counts(const medea_run *run)
{
    return medea_facts_find(&run->metadata, "executions") ||
           medea_run_find_metric(run, "trips") != MEDEA_NONE ||
           medea_run_find_metric(run, "taken") != MEDEA_NONE;
}

static void describe_run(const medea_run *run, medea_observed_run *out)
{
    out->is_whole = true;
    for (const medea_location *at = run->locations; at < run->locations + run->location_count;
         at++) {
        out->processes += is_master(at);
        out->threads += medea_is_present_thread(at);
        out->is_whole &= at->state == MEDEA_LOCATION_WHOLE;
    }
    out->is_crowded = out->threads > medea_facts_number(&run->metadata, "cores");
    out->is_bare = run->location_count == 1 && run->locations->event_count == 2;
    out->has_counts = medea_has_counts(run);
}

static medea_status add_places(intake *self, medea_store *store, medea_error *err)
{
    self->node_of = medea_pool_take(&self->pool, self->inquiry.places.count, sizeof *self->node_of);
    self->is_folded = medea_pool_take(&self->pool, self->inquiry.places.count, sizeof(bool));
    while (self->first_master < self->run->location_count &&
           !is_master(&self->run->locations[self->first_master]))
        self->first_master++;
    for (uint32_t i = 0; self->node_of && self->is_folded && i < self->inquiry.places.count; i++)
        self->node_of[i] = place_node(self, i);
    self->sums = medea_pool_take(&self->pool, self->all->node_count, sizeof *self->sums);
    if (self->pool.failed || self->all->pool.failed)
        return medea_fail_memory(err);
    for (size_t seen = 0; seen < MEDEA_SEEN_COUNT; seen++)
        self->metrics[seen] = medea_run_find_metric(self->run, metric_names[seen]);
    self->all->has_messages |= self->metrics[MEDEA_SEEN_MESSAGES_SENT] != MEDEA_NONE;
    if (self->metrics[MEDEA_SEEN_TIME] == MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no times; `scaling` models other metrics",
                          self->run->name);
    const medea_status status = medea_store_scan_profile(store, self->run, add_cells, self, err);
    return status == MEDEA_OK && self->is_trace ? add_pieces(self, err) : status;
}

/* The threads' time without a core. */
typedef struct {
    double share;   /* NaN if unknown */
    bool was_quiet; /* by that share */
    bool is_booked; /* to call paths, as in a trace */
} loss;

/* Takes the time without a core off each kind of node. It is read only now and then, so that
 * some is booked to the next node. No kind therefore loses more than the threads did on the whole.
 */
static void sum_times(medea_observed *all, size_t number, loss whole)
{
    medea_observed_run *run = &all->runs[number];
    double lost[MEDEA_COUNT(run->seconds)] = {0}, kept[MEDEA_COUNT(run->seconds)];
    for (const medea_node *node = all->nodes; node < all->nodes + all->node_count; node++) {
        run->seconds[node->kind] += node->readings[number][MEDEA_SEEN_TIME].mean;
        lost[node->kind] += node->readings[number][MEDEA_SEEN_DESCHEDULED].mean;
    }
    for (size_t kind = 0; kind < MEDEA_COUNT(lost); kind++)
        lost[kind] = fmin(lost[kind], whole.share * run->seconds[kind]);
    if (!whole.is_booked && !whole.was_quiet && whole.share > 0 && !run->is_crowded) {
        lost[MEDEA_NODE_WORK] = whole.share * run->seconds[MEDEA_NODE_WORK];
        lost[MEDEA_NODE_PARALLEL] = whole.share * run->seconds[MEDEA_NODE_PARALLEL];
    }
    if (run->threads > 1 && !whole.was_quiet) /* a partner waited for as long */
        lost[MEDEA_NODE_PARALLEL] += lost[MEDEA_NODE_PARALLEL] + lost[MEDEA_NODE_WORK];
    for (size_t kind = 0; kind < MEDEA_COUNT(kept); kind++) {
        kept[kind] = lost[kind] > 0 && run->seconds[kind] > 0
                         ? 1 - fmin(lost[kind] / run->seconds[kind], 1)
                         : 1;
        run->seconds[kind] *= kept[kind];
    }
    run->overlapped_seconds *= kept[MEDEA_NODE_WORK];
    for (const medea_node *node = all->nodes; node < all->nodes + all->node_count; node++) {
        node->readings[number][MEDEA_SEEN_TIME].mean *= kept[node->kind];
        node->readings[number][MEDEA_SEEN_TIME].peak *= kept[node->kind];
    }
}

static medea_status read_usage(const medea_stored_run *stored, medea_observed_run *run, loss *lost,
                               medea_error *err)
{
    const medea_value id = medea_integer(stored->run->id);
    medea_table *table = NULL;
    const medea_status status =
        medea_store_execute(stored->store,
                            "SELECT avg(peak_memory), sum(descheduled) / sum(cpu_time + "
                            "descheduled), sum(page_faults), avg(descheduled) "
                            "FROM medea_thread_usage WHERE run_id = ?1",
                            &id, 1, &table, err);
    run->page_faults =
        status == MEDEA_OK ? medea_column_number(table->columns + 2, 0) / run->processes : NAN;
    run->peak_bytes = status == MEDEA_OK ? medea_column_number(table->columns, 0) : NAN;
    lost->share = status == MEDEA_OK ? medea_column_number(table->columns + 1, 0) : NAN;
    lost->was_quiet =
        status == MEDEA_OK &&
        (lost->share <= BUSY_SHARE || medea_column_number(table->columns + 3, 0) <= BUSY_SECONDS);
    medea_table_destroy(table);
    return status;
}

static medea_status add_run(medea_observed *all, const medea_stored_run *stored, size_t number,
                            const char *rules, medea_error *err)
{
    intake self = {all, stored->run, number, medea_is_trace(stored),
                   .inquiry = {stored->store, stored->run, .rules = rules}};
    describe_run(stored->run, &all->runs[number]);
    medea_status status = medea_inquire(&self.inquiry, MEDEA_PART_PLACES, err);
    if (status == MEDEA_OK)
        status = add_places(&self, stored->store, err);
    if (status == MEDEA_OK && self.is_trace)
        status = add_trace_overlap(&self, err);
    loss lost = {NAN, .is_booked = self.metrics[MEDEA_SEEN_DESCHEDULED] != MEDEA_NONE};
    if (status == MEDEA_OK)
        status = read_usage(stored, &all->runs[number], &lost, err);
    sum_times(all, number, lost);
    medea_inquiry_release(&self.inquiry);
    medea_pool_release(&self.pool);
    return status;
}

/* Returns whether the run lists all lines that ran. */
static bool add_lines(medea_observed *all, const medea_facts *facts, size_t number)
{
    double listed = 0;
    for (const medea_fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        const double count =
            medea_starts_with(fact->name, LINE_FACT) ? medea_facts_number(facts, fact->name) : NAN;
        if (!(count > 0))
            continue;
        const uint32_t node = find_node(
            all, (medea_node){fact->name + strlen(LINE_FACT), "", 0, .kind = MEDEA_NODE_LINE});
        const double mean = count / all->runs[number].threads;
        all->nodes[node].readings[number][MEDEA_SEEN_VISITS] = (medea_reading){mean, mean};
        all->has_lines = true;
        listed += count;
    }
    return !(listed < medea_facts_number(facts, "executions"));
}

static void add_all_lines(medea_observed *all, const medea_grid *grid)
{
    bool *is_complete = medea_pool_take(&all->pool, all->run_count, sizeof *is_complete);
    for (size_t i = 0; is_complete && i < all->run_count; i++)
        is_complete[i] = add_lines(all, &grid->runs[i].run->metadata, i);
    for (const medea_node *node = all->nodes; is_complete && node < all->nodes + all->node_count;
         node++)
        for (size_t i = 0; node->kind == MEDEA_NODE_LINE && i < all->run_count; i++)
            if (!is_complete[i] && node->readings[i][MEDEA_SEEN_VISITS].mean == 0)
                node->readings[i][MEDEA_SEEN_VISITS] = (medea_reading){NAN, NAN};
}

medea_status medea_observe(const medea_grid *grid, const char *rules, medea_observed *out,
                           medea_error *err)
{
    out->run_count = grid->run_count;
    out->runs = medea_pool_take(&out->pool, grid->run_count, sizeof *out->runs);
    find_node(out, (medea_node){"the program", "", MEDEA_NONE, .kind = MEDEA_NODE_WORK});
    medea_status status = out->runs && !out->pool.failed ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < grid->run_count; i++) {
        status = medea_progress("reading runs", (double)i / (double)grid->run_count, err);
        if (status == MEDEA_OK)
            status = add_run(out, &grid->runs[i], i, rules, err);
    }
    if (status == MEDEA_OK)
        add_all_lines(out, grid);
    return status == MEDEA_OK && out->pool.failed ? medea_fail_memory(err) : status;
}

void medea_observed_release(medea_observed *observed)
{
    free(observed->nodes);
    medea_names_release(&observed->names);
    medea_map_release(&observed->children);
    medea_pool_release(&observed->pool);
}
