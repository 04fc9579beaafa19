/* A step's measured time is taken apart into waiting, the transfer of what it waited for, and a
 * rest. Replayed, it ends at the last of its new beginning and its needs' new arrivals, plus that
 * rest. Threads run until they need a step that is not yet reached, whose thread then runs. */
#include "trace/replay/replay.h"
#include "base/progress.h"
#include <math.h>

typedef struct {
    medea_replay_cursor cursor; /* at the beginning of its next step */
    uint32_t need;              /* of that step: the first not known to be met */
    size_t goal;                /* the step that it has to reach */
    bool is_stacked;
    bool is_blocked; /* in this round, by another rank */
} runner;

typedef struct {
    medea_replay *replay;
    const medea_graph *graph;
    const medea_scenario *scenario;
    runner *runners;
    uint32_t *stack;
    uint32_t *reached; /* by gathering: so many of its first givers have begun */
    double *latest_ns; /* by giver, as in medea_giver */
    uint64_t steps_done, step_count;
    bool in_rounds;
    bool keeps_network; /* a line, on which handing data over costs what it did */
} replayer;

static double factor_of(const medea_scenario *scenario, uint32_t place, bool is_unknown)
{
    return is_unknown && scenario->keeps_unknown ? 1 : scenario->factors[place];
}

static inline double pace_of(const medea_scenario *scenario, const medea_lane *lane,
                             const float *weights, const medea_piece *piece)
{
    const double factor = factor_of(scenario, piece->place, piece->kind == MEDEA_TIME_UNKNOWN);
    return weights ? factor * weights[piece - lane->pieces] : factor;
}

/* Runs on through computation. */
static void run_until(const medea_replay *replay, medea_replay_cursor *cursor, int64_t time_ns)
{
    const medea_lane *lane = &replay->graph->pieces->lanes[cursor->location];
    const medea_scenario *scenario = replay->scenario;
    const int64_t at_ns = cursor->at_ns;
    time_ns = MEDEA_MIN(time_ns, replay->graph->pieces->length_ns);
    if (at_ns >= time_ns || lane->count == 0)
        return;
    cursor->at_ns = time_ns;
    if (replay->keeps_pace) {
        cursor->new_ns += (double)(time_ns - at_ns);
        return;
    }
    const float *weights = scenario->weights ? scenario->weights[cursor->location] : NULL;
    size_t first = cursor->piece;
    while (medea_lane_start(lane, first + 1) <= at_ns)
        first++;
    double new_ns = cursor->new_ns;
    medea_lane_cursor at = medea_lane_from(lane, first, (medea_span){at_ns, time_ns});
    while (medea_lane_next(&at))
        new_ns += (double)(at.end_ns - at.start_ns) * pace_of(scenario, lane, weights, at.piece);
    cursor->piece = (size_t)(at.next - lane->pieces) - 1;
    cursor->new_ns = new_ns;
}

inline void medea_replay_pass(const medea_replay *replay, medea_replay_cursor *cursor)
{
    cursor->at_ns = replay->graph->rows[cursor->location].steps[cursor->step].to_ns;
    cursor->new_ns = replay->times[cursor->location][cursor->step++].to_ns;
}

double medea_replay_advance(const medea_replay *replay, medea_replay_cursor *cursor,
                            int64_t time_ns)
{
    const medea_row *row = &replay->graph->rows[cursor->location];
    while (cursor->step < row->count && row->steps[cursor->step].to_ns <= time_ns &&
           row->steps[cursor->step].from_ns < time_ns)
        medea_replay_pass(replay, cursor);
    run_until(replay, cursor,
              cursor->step < row->count ? MEDEA_MIN(row->steps[cursor->step].from_ns, time_ns)
                                        : time_ns);
    return cursor->new_ns;
}

/* If every thread is within a step, the one that began last is taken to be evenly stretched. */
double medea_replay_moment(const medea_replay *replay, int64_t time_ns)
{
    const medea_graph *graph = replay->graph;
    if (time_ns <= 0 || time_ns >= replay->busy_ns)
        return time_ns <= 0 ? 0 : replay->length_ns - (double)(graph->pieces->length_ns - time_ns);
    double working_ns = NAN, stepping_ns = (double)time_ns;
    int64_t last_begun_ns = -1;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const medea_lane *lane = &graph->pieces->lanes[i];
        if (lane->count == 0 || lane->is_bystander ||
            lane->pieces[medea_lane_find(lane, time_ns)].place == graph->places->idle)
            continue;
        medea_replay_cursor cursor = {.location = i};
        const double new_ns = medea_replay_advance(replay, &cursor, time_ns);
        if (cursor.at_ns == time_ns) {
            working_ns = fmax(working_ns, new_ns);
        } else if (cursor.step < graph->rows[i].count && cursor.at_ns > last_begun_ns) {
            const medea_step *step = &graph->rows[i].steps[cursor.step];
            last_begun_ns = cursor.at_ns;
            stepping_ns = new_ns + (replay->times[i][cursor.step].to_ns - new_ns) *
                                       ((double)(time_ns - step->from_ns) /
                                        (double)(step->to_ns - step->from_ns));
        }
    }
    return isnan(working_ns) ? stepping_ns : working_ns;
}

static inline void reach_next_step(const replayer *self, runner *at)
{
    medea_replay_cursor *cursor = &at->cursor;
    const medea_row *row = &self->graph->rows[cursor->location];
    if (cursor->step == row->count)
        return;
    medea_new_times *times = &self->replay->times[cursor->location][cursor->step];
    times->from_ns = cursor->new_ns += times->to_ns;
    at->need = row->steps[cursor->step].first_need;
}

static inline bool has_begun(const replayer *self, medea_ref step)
{
    return self->in_rounds ? !isnan(self->replay->times[step.location][step.index].from_ns)
                           : self->runners[step.location].cursor.step >= step.index;
}

/* Steps can need each other in a circle only if all are at one instant. Such a need is dropped. */
static double new_beginning_ns(const replayer *self, medea_ref step)
{
    return has_begun(self, step) ? self->replay->times[step.location][step.index].from_ns : 0;
}

static bool can_be_reached(const replayer *self, medea_ref step)
{
    return !has_begun(self, step) && (self->in_rounds || !self->runners[step.location].is_stacked);
}

/* A step that has to begin before `need` is met, or MEDEA_NO_REF. */
static medea_ref find_obstacle(const replayer *self, const medea_need *need)
{
    if (need->kind == MEDEA_NEED_BUFFER)
        return MEDEA_NO_REF;
    if (!medea_need_gathers(need))
        return can_be_reached(self, need->source) ? need->source : MEDEA_NO_REF;
    const size_t first = self->graph->gatherings[need->gathering].first_giver;
    for (uint32_t *reached = &self->reached[need->gathering]; *reached < need->giver_count;
         ++*reached) {
        const size_t giver = first + *reached;
        const medea_ref step = self->graph->givers[giver].step;
        if (can_be_reached(self, step))
            return step;
        self->latest_ns[giver] =
            fmax(new_beginning_ns(self, step), *reached ? self->latest_ns[giver - 1] : 0);
    }
    return MEDEA_NO_REF;
}

static double new_met_ns(const replayer *self, const medea_need *need)
{
    if (!medea_need_gathers(need))
        return new_beginning_ns(self, need->source);
    return self
        ->latest_ns[self->graph->gatherings[need->gathering].first_giver + need->giver_count - 1];
}

static medea_transfer adjusted(const medea_scenario *scenario, medea_transfer transfer)
{
    transfer.new_ns += scenario->withheld * (transfer.old_ns - transfer.new_ns);
    transfer.new_ns +=
        scenario->bias * MEDEA_MIN(transfer.new_ns, fabs(transfer.new_ns - transfer.old_ns));
    return transfer;
}

/* The messages that one step receives, on a network where they hold each other up. */
typedef struct {
    double first_ns;                 /* the earliest new arrival, were each alone */
    medea_transfer gaps, first_gaps; /* of all, and of that one */
} crowd;

static void join_crowd(const medea_scenario *scenario, const medea_need *need, double arrival_ns,
                       crowd *all)
{
    const medea_transfer gaps = adjusted(
        scenario, (medea_transfer){1e9 * medea_gap_seconds(&scenario->measured, need->bytes),
                                   1e9 * medea_gap_seconds(&scenario->network, need->bytes)});
    all->gaps.old_ns += gaps.old_ns;
    all->gaps.new_ns += gaps.new_ns;
    if (arrival_ns < all->first_ns) {
        all->first_ns = arrival_ns;
        all->first_gaps = gaps;
    }
}

/* On a slower network a transfer takes the difference longer. On a faster one it shrinks in
 * proportion, and so does the rest. */
static double new_end_ns(const replayer *self, const medea_row *row, const medea_step *step,
                         double begin_ns)
{
    if (step->only_spins)
        return begin_ns;
    const medea_scenario *scenario = self->scenario;
    const double factor = factor_of(scenario, step->place, step->is_blind);
    double rest_ns = (double)(step->to_ns - step->from_ns), ready_ns = begin_ns, all_old_ns = 0,
           all_new_ns = 0;
    if (self->keeps_network && step[1].first_need == step->first_need + 1 &&
        row->needs[step->first_need].kind == MEDEA_NEED_BUFFER)
        return begin_ns + factor * rest_ns;
    double busy_ns = 0; /* the least that its messages cost the thread itself */
    crowd all = {.first_ns = INFINITY};
    for (const medea_need *need = row->needs + step->first_need;
         need < row->needs + step[1].first_need; need++) {
        const int64_t met_ns =
            need->kind == MEDEA_NEED_BUFFER ? step->to_ns : medea_need_met_ns(self->graph, need);
        const double since_ns = (double)(step->to_ns - met_ns);
        medea_transfer transfer =
            medea_transfer_of(&scenario->measured, &scenario->network, self->graph, need, since_ns);
        if (transfer.new_ns != transfer.old_ns)
            transfer = adjusted(scenario, transfer);
        const double old_ns = transfer.old_ns, new_ns = transfer.new_ns;
        all_old_ns += old_ns;
        all_new_ns += new_ns;
        if ((need->kind == MEDEA_NEED_BUFFER || need->kind == MEDEA_NEED_MESSAGE) &&
            !self->keeps_network)
            busy_ns += 1e9 * medea_overhead_seconds(&scenario->network, need->bytes);
        if (need->kind == MEDEA_NEED_BUFFER)
            continue;
        const double transfer_ns = MEDEA_MIN(old_ns, since_ns);
        rest_ns = MEDEA_MIN(rest_ns, since_ns - transfer_ns);
        const double arrival_ns =
            new_met_ns(self, need) + factor * (new_ns < old_ns ? transfer_ns * new_ns / old_ns
                                                               : transfer_ns + new_ns - old_ns);
        if (!(scenario->dropped >> need->kind & 1))
            ready_ns = MEDEA_MAX(ready_ns, arrival_ns);
        if (need->kind == MEDEA_NEED_MESSAGE && scenario->network.gaps.count > 0)
            join_crowd(scenario, need, arrival_ns, &all);
    }
    if (all.first_ns < INFINITY) {
        ready_ns =
            MEDEA_MAX(ready_ns, all.first_ns + factor * (all.gaps.new_ns - all.first_gaps.new_ns));
        rest_ns = MEDEA_MAX(rest_ns - (all.gaps.old_ns - all.first_gaps.old_ns), 0);
    }
    rest_ns *= all_new_ns < all_old_ns ? all_new_ns / all_old_ns : 1;
    return MEDEA_MAX(ready_ns + factor * rest_ns,
                     begin_ns + factor * (1 - scenario->withheld) * (1 + scenario->bias) * busy_ns);
}

/* Runs a thread to its goal, or else to an obstacle, which it returns. */
static medea_ref run_thread(replayer *self, runner *at)
{
    medea_replay_cursor *cursor = &at->cursor;
    const medea_row *row = &self->graph->rows[cursor->location];
    while (cursor->step < at->goal) {
        const medea_step *step = &row->steps[cursor->step];
        /* Threads take turns so often that the processor does not see how each goes on. */
        const size_t later = MEDEA_MIN(cursor->step + MEDEA_LOOKAHEAD, row->count);
        __builtin_prefetch(row->steps + later);
        __builtin_prefetch(self->replay->times[cursor->location] + later);
        for (; at->need < step[1].first_need; at->need++) {
            __builtin_prefetch(row->needs + at->need + 2 * MEDEA_LOOKAHEAD);
            const medea_ref obstacle = find_obstacle(self, &row->needs[at->need]);
            if (obstacle.index != MEDEA_NONE)
                return obstacle;
        }
        self->replay->times[cursor->location][cursor->step].to_ns =
            new_end_ns(self, row, step, cursor->new_ns);
        medea_replay_pass(self->replay, cursor);
        reach_next_step(self, at);
        self->steps_done++;
    }
    return MEDEA_NO_REF;
}

static medea_status finish_thread(replayer *self, uint32_t location, medea_error *err)
{
    medea_status status = MEDEA_OK;
    medea_ref goal = {location, (uint32_t)self->graph->rows[location].count};
    size_t depth = 0, turns = 0;
    do {
        if (goal.index != MEDEA_NONE &&
            (self->runners[goal.location].is_blocked || self->runners[goal.location].is_stacked)) {
            while (depth-- > 0) {
                self->runners[self->stack[depth]].is_stacked = false;
                self->runners[self->stack[depth]].is_blocked = true;
            }
            break;
        }
        if (goal.index != MEDEA_NONE) {
            self->stack[depth++] = goal.location;
            self->runners[goal.location].goal = goal.index;
            self->runners[goal.location].is_stacked = true;
        }
        goal = run_thread(self, &self->runners[self->stack[depth - 1]]);
        if (goal.index == MEDEA_NONE)
            self->runners[self->stack[--depth]].is_stacked = false;
        if (++turns % (1 << 18) == 0)
            status = medea_progress("replaying",
                                    (double)self->steps_done / (double)self->step_count, err);
    } while (depth > 0 && status == MEDEA_OK);
    return status;
}

/* Threads that only idle, and devices, end as long after the last worker as they did. */
static void measure_length(const replayer *self)
{
    const medea_graph *graph = self->graph;
    medea_replay *replay = self->replay;
    int64_t last_ns = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const medea_lane *lane = &graph->pieces->lanes[i];
        size_t busy = lane->count;
        while (busy > 0 && lane->pieces[busy - 1].place == graph->places->idle)
            busy--;
        if (busy == 0 || lane->is_bystander)
            continue;
        run_until(replay, &self->runners[i].cursor, medea_lane_start(lane, busy));
        replay->ends_ns[i] = self->runners[i].cursor.new_ns;
        replay->length_ns = fmax(replay->length_ns, replay->ends_ns[i]);
        last_ns = MEDEA_MAX(last_ns, self->runners[i].cursor.at_ns);
    }
    replay->busy_ns = last_ns;
    replay->length_ns += (double)(graph->pieces->length_ns - last_ns);
    replay->part_ns = fmax(medea_replay_moment(replay, graph->pieces->span.end_ns) -
                               medea_replay_moment(replay, graph->pieces->span.start_ns),
                           0);
}

/* The time between steps needs no other thread. Each step's `to_ns` holds that before it, until it
 * is replayed. */
static void time_gaps(const replayer *self, uint32_t location)
{
    const medea_row *row = &self->graph->rows[location];
    const medea_lane *lane = &self->graph->pieces->lanes[location];
    const medea_scenario *scenario = self->scenario;
    const float *weights = scenario->weights ? scenario->weights[location] : NULL;
    const bool by_piece = !self->replay->keeps_pace && lane->count > 0;
    medea_lane_cursor at =
        by_piece ? medea_lane_from(lane, 0, MEDEA_ALL_TIME) : (medea_lane_cursor){0};
    medea_new_times *times = self->replay->times[location];
    for (size_t i = 0; i < row->count; i++) {
        int64_t at_ns = i > 0 ? row->steps[i - 1].to_ns : 0;
        const int64_t until_ns = MEDEA_MIN(row->steps[i].from_ns, self->graph->pieces->length_ns);
        double gap_ns = !by_piece && lane->count > 0 ? (double)MEDEA_MAX(until_ns - at_ns, 0) : 0;
        while (at_ns < until_ns && ((at.piece && at.end_ns > at_ns) || medea_lane_next(&at))) {
            if (at.end_ns <= at_ns)
                continue;
            const int64_t end_ns = MEDEA_MIN(at.end_ns, until_ns);
            gap_ns += (double)(end_ns - at_ns) * pace_of(scenario, lane, weights, at.piece);
            at_ns = end_ns;
        }
        times[i] = (medea_new_times){NAN, gap_ns};
    }
    self->runners[location].cursor.piece = at.piece ? (size_t)(at.piece - lane->pieces) : 0;
}

static void start_threads(const replayer *self)
{
    medea_replay *replay = self->replay;
#pragma omp parallel for schedule(dynamic) if (medea_is_worth_threads(self->graph->places->run))
    for (uint32_t i = 0; i < self->graph->row_count; i++)
        time_gaps(self, i);
    for (uint32_t i = 0; i < self->graph->row_count; i++) {
        self->runners[i].cursor.location = i;
        self->runners[i].is_blocked = !medea_is_kept(self->graph->places->run, i);
        if (self->runners[i].is_blocked)
            continue;
        replay->first_row = replay->end_row == 0 ? i : replay->first_row;
        replay->end_row = i + 1;
        reach_next_step(self, &self->runners[i]);
    }
}

static medea_status run_round(replayer *self, bool *is_done, medea_error *err)
{
    const medea_run *run = self->graph->places->run;
    medea_status status = MEDEA_OK;
    for (uint32_t i = self->replay->first_row; status == MEDEA_OK && i < self->replay->end_row; i++)
        status = finish_thread(self, i, err);
    *is_done = true;
    for (uint32_t i = self->replay->first_row; i < self->replay->end_row; i++) {
        *is_done &= !self->runners[i].is_blocked || !medea_is_kept(run, i);
        self->runners[i].is_blocked = !medea_is_kept(run, i);
    }
    return status;
}

static bool is_same_line(const medea_network *a, const medea_network *b)
{
    return a->latency_seconds == b->latency_seconds && a->byte_seconds == b->byte_seconds &&
           a->messages.count + a->overheads.count + a->collective_count == 0 &&
           b->messages.count + b->overheads.count + b->collective_count == 0;
}

medea_status medea_replay_run(const medea_graph *graph, const medea_scenario *scenario,
                              medea_replay *out, medea_error *err)
{
    return medea_replay_in_rounds(graph, scenario, NULL, NULL, out, err);
}

medea_status medea_replay_in_rounds(const medea_graph *graph, const medea_scenario *scenario,
                                    medea_replay_pause *pause, void *context, medea_replay *out,
                                    medea_error *err)
{
    const size_t count = graph->row_count;
    medea_pool scratch = {0};
    replayer self = {
        out,
        graph,
        scenario,
        .runners = medea_pool_take(&scratch, count, sizeof *self.runners),
        .stack = medea_pool_take(&scratch, count, sizeof *self.stack),
        .reached = medea_pool_take(&scratch, graph->gathering_count, sizeof *self.reached),
        .latest_ns = medea_pool_take(&scratch, graph->giver_count, sizeof *self.latest_ns),
        .in_rounds = pause != NULL,
        .keeps_network = is_same_line(&scenario->measured, &scenario->network)};
    *out = (medea_replay){.graph = graph, .scenario = scenario, .keeps_pace = !scenario->weights};
    for (size_t i = 0; i < graph->places->count; i++)
        out->keeps_pace &= scenario->factors[i] == 1;
    out->ends_ns = medea_pool_take(&out->pool, count, sizeof *out->ends_ns);
    out->times = medea_pool_take(&out->pool, count, sizeof(medea_new_times *));
    for (size_t i = 0; out->times && i < count; i++) {
        out->times[i] = medea_pool_take(&out->pool, graph->rows[i].count, sizeof(medea_new_times));
        self.step_count += graph->rows[i].count;
    }
    medea_status status =
        out->times && !out->pool.failed && !scratch.failed ? MEDEA_OK : medea_fail_memory(err);
    if (status == MEDEA_OK)
        start_threads(&self);
    bool is_done = false;
    for (bool goes_on = true; status == MEDEA_OK && goes_on;) {
        status = run_round(&self, &is_done, err);
        goes_on = false;
        if (status == MEDEA_OK && pause)
            status = pause(context, out, is_done, &goes_on, err);
    }
    if (status == MEDEA_OK && is_done)
        measure_length(&self);
    medea_pool_release(&scratch);
    return status;
}

void medea_replay_release(medea_replay *replay)
{
    medea_pool_release(&replay->pool);
    *replay = (medea_replay){0};
}
