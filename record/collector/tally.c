#include "record/collector/tally.h"
#include "record/common/mpi_functions.h"
#include "record/common/source_probe.h"
#include <stdlib.h>

enum { FEWEST_TURNS = 3 };
static const double least_share = 0.25; /* of the run, for a loop to be the main one */
static const double near_best = 0.7;    /* of the longest span, for a candidate to be as good */

static void take_marked(medea_tally *tally, uint32_t id, const medea_raw_event *event)
{
    medea_map_entry *first = medea_entry(&tally->marked, tally->nodes[id].what);
    first->number = first->number ? first->number : id;
    medea_tallied_node *node = &tally->nodes[first->number];
    const uint64_t number = event->words[2];
    if (event->words[0] == MEDEA_MARK_END) {
        if (node->open_marks > 0 && --node->open_marks == 0)
            node->marked_ticks += event->ticks - node->last_turn;
    } else if (node->open_marks++ == 0) {
        node->has_own_numbers =
            number < UINT32_MAX &&
            (node->turns == 0 || (node->has_own_numbers && number > node->last_number));
        node->is_marked = true;
        node->last_number = number;
        node->last_turn = event->ticks;
        node->turns++;
    }
}

static void take_mark(medea_tally *tally, uint32_t id, const medea_raw_event *event)
{
    medea_tallied_node *node = &tally->nodes[id];
    const uint64_t kind = event->words[0], number = event->words[2];
    tally->slice_ticks += event->words[3];
    if (kind == MEDEA_MARK_BEGIN || kind == MEDEA_MARK_END) {
        take_marked(tally, id, event);
    } else if (kind == MEDEA_MARK_TURN) {
        if (node->turns++ == 0)
            node->first_turn = event->ticks;
        node->last_turn = event->ticks;
    } else if (kind == MEDEA_MARK_WITHDRAWN) {
        node->is_withdrawn = true;
        if (number < tally->node_count)
            tally->nodes[number].siblings_in_step++;
    }
}

/* Returns false if the event refers to a node that there is not. */
static bool take(medea_tally *tally, const medea_raw_event *event)
{
    const uint64_t *words = event->words, id = words[event->kind == MEDEA_RAW_MARK];
    if (event->kind == MEDEA_RAW_TEAM_BEGIN) {
        tally->has_team = true;
        tally->team_index = words[1];
        return true;
    }
    if (id >= tally->node_count)
        return false;
    if (event->kind == MEDEA_RAW_NODE) {
        *MEDEA_APPEND(tally->nodes, tally->node_count) = (medea_tallied_node){
            .kind = words[1], .what = words[2], .site = words[3], .parent = (uint32_t)id};
    } else if (event->kind == MEDEA_RAW_VISITS) {
        tally->nodes[id].visits += words[1];
        tally->nodes[id].ticks += words[2];
    } else if (event->kind == MEDEA_RAW_VALUE) {
        tally->nodes[id].skipped += words[1] == MEDEA_VALUE_SKIPPED ? words[2] : 0;
        tally->nodes[id].trips += words[1] == MEDEA_VALUE_TRIPS ? words[2] : 0;
        return words[1] < MEDEA_VALUE_COUNT;
    } else if (event->kind == MEDEA_RAW_MARK) {
        take_mark(tally, (uint32_t)id, event);
    }
    return true;
}

void medea_tally_update(medea_tally *tally, const medea_recorded_thread *thread)
{
    if (tally->node_count == 0)
        MEDEA_APPEND(tally->nodes, tally->node_count)->parent = 0;
    if (tally->is_damaged || tally->position >= thread->header.total_bytes)
        return;
    medea_log_reader reader;
    medea_log_reader_open(&reader, thread->path, &thread->header);
    reader.position = tally->position;
    for (medea_raw_event event; medea_log_read_event(&reader, &event) && take(tally, &event);)
        tally->position = medea_log_reader_place(&reader);
    tally->is_damaged = tally->position < thread->header.total_bytes;
    medea_log_reader_close(&reader);
}

void medea_tally_release(medea_tally *tally)
{
    free(tally->nodes);
    medea_map_clear(&tally->marked);
}

bool medea_tallied_is_loop(const medea_tallied_node *node)
{
    return node->kind == MEDEA_RAW_ENTER_PROBE && node->site == MEDEA_PROBE_LOOP;
}

bool medea_tallied_is_branch(const medea_tallied_node *node)
{
    return node->kind == MEDEA_RAW_ENTER_PROBE && node->site == MEDEA_PROBE_BRANCH;
}

bool medea_tallied_is_mpi_setup(const medea_tallied_node *node)
{
    return node->kind == MEDEA_RAW_ENTER_MPI &&
           (node->what == MEDEA_MPI_Init || node->what == MEDEA_MPI_Init_thread ||
            node->what == MEDEA_MPI_Finalize);
}

/* Of phases that the user nests, the outer one takes longest. */
static uint32_t marked_phase(const medea_tally *tally)
{
    uint32_t best = 0;
    for (uint32_t id = 1; id < tally->node_count; id++)
        if (tally->nodes[id].is_marked &&
            (!best || tally->nodes[id].marked_ticks > tally->nodes[best].marked_ticks))
            best = id;
    return best;
}

static double span_ticks(const medea_tallied_node *node)
{
    if (node->is_withdrawn || node->turns < FEWEST_TURNS)
        return 0;
    const double turns = (double)node->turns;
    return (double)(node->last_turn - node->first_turn) * turns / (turns - 1);
}

/* A loop is surer than a repeated region; then the one that more regions keep step with. */
static bool is_better(const medea_tally *tally, const uint64_t *inclusive, uint32_t id,
                      uint32_t best)
{
    const medea_tallied_node *node = &tally->nodes[id], *other = &tally->nodes[best];
    if (medea_tallied_is_loop(node) != medea_tallied_is_loop(other))
        return medea_tallied_is_loop(node);
    if (node->siblings_in_step != other->siblings_in_step)
        return node->siblings_in_step > other->siblings_in_step;
    return inclusive[id] > inclusive[best];
}

static uint32_t detected_phase(const medea_tally *tally)
{
    uint64_t *inclusive = medea_zeroed(tally->node_count, sizeof *inclusive);
    double longest = 0;
    for (size_t id = tally->node_count; id-- > 1;) {
        const medea_tallied_node *node = &tally->nodes[id];
        inclusive[id] += medea_tallied_is_mpi_setup(node) ? 0 : node->ticks;
        inclusive[node->parent] += inclusive[id];
        longest = span_ticks(node) > longest ? span_ticks(node) : longest;
    }
    uint32_t best = 0;
    if (longest > least_share * (double)(inclusive[0] + tally->nodes[0].ticks))
        for (uint32_t id = 1; id < tally->node_count; id++)
            if (span_ticks(&tally->nodes[id]) >= near_best * longest &&
                (!best || is_better(tally, inclusive, id, best)))
                best = id;
    free(inclusive);
    return best;
}

uint32_t medea_tally_phase(const medea_tally *tally)
{
    return tally->marked.count > 0 ? marked_phase(tally) : detected_phase(tally);
}

medea_visit_costs medea_visit_costs_of(const medea_recorded_process *process)
{
    const medea_clock_sample first = process->host->first, last = process->host->last;
    const double ticks = (double)(last.ticks - first.ticks);
    return (medea_visit_costs){
        .hooks = (double)process->probe_cost_ps / 1000,
        .source = (double)medea_first_number(process, "source_cost") / 1000,
        .count = (double)medea_first_number(process, "count_cost") / 1000,
        .call = (double)process->call_cost_ps / 1000,
        .skip = (double)medea_first_number(process, "skip_cost") / 1000,
        .per_tick = ticks > 0 ? (double)(last.steady_ns - first.steady_ns) / ticks : 1};
}

double medea_visit_cost(const medea_visit_costs *costs, const medea_tallied_node *node)
{
    if (medea_tallied_is_branch(node) || node->kind == MEDEA_RAW_COUNTER)
        return costs->count;
    if (node->kind == MEDEA_RAW_ENTER_PROBE)
        return costs->source;
    return node->kind == MEDEA_RAW_ENTER_MPI ? costs->call : node->kind ? costs->hooks : 0;
}
