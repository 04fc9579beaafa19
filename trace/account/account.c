#include "trace/account/account.h"
#include "store/runs.h"
#include <math.h>

static void find_waits(const medea_lane *lane, medea_landmarks *all)
{
    size_t first = 0, end = lane->count;
    while (first < end && lane->pieces[first].kind != MEDEA_TIME_WAITING)
        first++;
    while (first < end && lane->pieces[end - 1].kind != MEDEA_TIME_WAITING)
        end--;
    if (first < end) {
        all->waiting_ns = MEDEA_MIN(all->waiting_ns, medea_lane_start(lane, first));
        all->minus_waited_ns = MEDEA_MIN(all->minus_waited_ns, -medea_lane_start(lane, end));
    }
}

medea_landmarks medea_landmarks_find(const medea_pieces *pieces)
{
    const medea_run *run = medea_whole_run(pieces->places->run);
    medea_landmarks all = {INT64_MAX, 1, pieces->length_ns, INT64_MAX, 0};
    for (size_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        if (lane->count == 0)
            continue;
        if (lane->initialised_ns >= 0)
            all.initialised_ns = MEDEA_MIN(all.initialised_ns, lane->initialised_ns);
        all.minus_finalising_ns = MEDEA_MIN(all.minus_finalising_ns, -lane->finalising_ns);
        if (run->locations[i].state == MEDEA_LOCATION_CUT_OFF)
            all.cut_ns = MEDEA_MIN(all.cut_ns, run->locations[i].last_ns);
        find_waits(lane, &all);
    }
    return all;
}

static void set_spans(const medea_pieces *pieces, const medea_landmarks *landmarks,
                      medea_account *out)
{
    const bool initialises = landmarks->initialised_ns != INT64_MAX;
    const bool finalises = landmarks->minus_finalising_ns <= 0;
    const int64_t start_ns = initialises ? landmarks->initialised_ns : 0;
    const int64_t end_ns = finalises ? -landmarks->minus_finalising_ns : pieces->length_ns;
    out->is_cut = landmarks->cut_ns < MEDEA_MIN(end_ns, pieces->span.end_ns);
    out->from_init = initialises && start_ns >= pieces->span.start_ns;
    out->to_finalize = finalises && !out->is_cut && end_ns <= pieces->span.end_ns;
    out->factor_span = (medea_span){start_ns, MEDEA_MIN(end_ns, landmarks->cut_ns)};
    out->span = (medea_span){MEDEA_MIN(start_ns, landmarks->waiting_ns),
                             MEDEA_MAX(out->factor_span.end_ns, -landmarks->minus_waited_ns)};
}

typedef struct {
    const medea_pieces *pieces;
    medea_account *account;
} accountant;

/* `sums` are by place and kind. */
static void add_lane(void *context, uint32_t location, double *sums)
{
    const accountant *self = context;
    const medea_places *places = self->pieces->places;
    const medea_lane *lane = &self->pieces->lanes[location];
    const medea_span own = medea_pieces_span_at(self->pieces, location);
    const medea_span span = medea_span_common(self->account->span, own);
    const medea_span factor_span = medea_span_common(self->account->factor_span, own);
    int64_t kind_ns[MEDEA_TIME_KIND_COUNT] = {0}, use_ns[MEDEA_USE_NONE + 1] = {0}, paused_ns = 0;
    for (medea_lane_cursor at = medea_lane_within(lane, span); medea_lane_next(&at);) {
        const medea_piece piece = *at.piece;
        const int64_t inside_ns = at.end_ns - at.start_ns;
        const int64_t factor_ns = medea_span_overlap(factor_span, at.start_ns, at.end_ns);
        kind_ns[piece.kind] += inside_ns;
        sums[(size_t)piece.place * MEDEA_TIME_KIND_COUNT + piece.kind] += (double)inside_ns;
        use_ns[places->items[piece.place].use] += factor_ns;
        paused_ns += piece.place == places->paused ? factor_ns : 0;
    }
    medea_location_account *out = &self->account->locations[location];
    for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        out->times.ns[kind] = (double)kind_ns[kind];
    for (size_t use = 0; use < MEDEA_USE_NONE; use++)
        out->use_ns[use] = (double)use_ns[use];
    out->paused_ns = (double)paused_ns;
    out->knows_descheduled = lane->descheduling.count > 0;
    out->descheduled_ns = medea_descheduled_ns(&lane->descheduling, span);
    out->length_ns = (double)(factor_span.end_ns - factor_span.start_ns);
    out->counts = !medea_is_stream(&places->run->locations[location]);
}

static bool allocate(const medea_places *places, medea_account *out)
{
    *out = (medea_account){0};
    out->locations =
        medea_pool_take(&out->pool, places->run->location_count, sizeof *out->locations);
    out->places = medea_pool_take(&out->pool, places->count, sizeof *out->places);
    return !out->pool.failed;
}

bool medea_account_of_pieces(const medea_pieces *pieces, const medea_landmarks *landmarks,
                             medea_account *out)
{
    const medea_run *run = medea_whole_run(pieces->places->run);
    if (!allocate(pieces->places, out))
        return false;
    set_spans(pieces, landmarks, out);
    if (!medea_pieces_sum(pieces, add_lane, &(accountant){pieces, out}, (double *)out->places,
                          pieces->places->count * MEDEA_TIME_KIND_COUNT))
        return false;
    for (uint32_t i = 0; i < pieces->lane_count; i++) {
        const medea_span span = medea_span_common(out->span, medea_pieces_span_at(pieces, i));
        const bool is_lost = run->locations[i].kind == MEDEA_LOCATION_THREAD &&
                             run->locations[i].state == MEDEA_LOCATION_MISSING;
        if (pieces->lanes[i].count == 0 && is_lost && medea_is_kept(run, i)) {
            out->locations[i].times.ns[MEDEA_TIME_UNKNOWN] = (double)(span.end_ns - span.start_ns);
            out->places[pieces->places->paused].ns[MEDEA_TIME_UNKNOWN] +=
                (double)(span.end_ns - span.start_ns);
        }
    }
    out->span = medea_span_common(out->span, pieces->span);
    out->factor_span = medea_span_common(out->factor_span, pieces->span);
    return true;
}

typedef struct {
    const medea_places *places;
    medea_account *account;
    uint32_t time; /* the metric */
} profile_reader;

static void add_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    const profile_reader *self = context;
    medea_location_account *out = &self->account->locations[cells->location];
    if (!medea_is_present_thread(&self->places->run->locations[cells->location]))
        return;
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++) {
        const medea_place *place = &self->places->items[cell->callpath];
        const medea_time_kind kind = place->may_wait ? MEDEA_TIME_UNKNOWN : place->kind;
        if (cell->metric != self->time)
            continue;
        out->counts = true;
        self->account->from_init |= place->initialises;
        if (place->initialises || place->finalises)
            continue;
        out->times.ns[kind] += 1e9 * cell->exclusive;
        out->use_ns[place->use] += 1e9 * cell->exclusive;
        self->account->places[cell->callpath].ns[kind] += 1e9 * cell->exclusive;
    }
}

static medea_status add_descheduled(medea_store *store, const medea_run *run,
                                    medea_account *account, medea_error *err)
{
    medea_table *totals = NULL;
    const medea_status status = medea_descheduled_totals(store, run, &totals, err);
    for (size_t row = 0; status == MEDEA_OK && row < totals->row_count; row++) {
        medea_location_account *at =
            &account->locations[(size_t)medea_column_number(&totals->columns[0], row)];
        at->knows_descheduled = true;
        at->descheduled_ns = fmin(1e9 * medea_column_number(&totals->columns[1], row),
                                  medea_times_sum_ns(&at->times));
    }
    medea_table_destroy(totals);
    return status;
}

medea_status medea_account_of_profile(medea_store *store, const medea_places *places,
                                      medea_account *out, medea_error *err)
{
    const medea_run *run = places->run;
    profile_reader reader = {places, out, medea_run_find_metric(run, "time")};
    if (!allocate(places, out))
        return medea_fail_memory(err);
    const medea_status status = medea_store_scan_profile(store, run, add_cells, &reader, err);
    double longest_ns = 0;
    for (size_t i = 0; i < run->location_count; i++)
        longest_ns = fmax(longest_ns, medea_times_sum_ns(&out->locations[i].times));
    for (medea_location_account *at = out->locations; at < out->locations + run->location_count;
         at++) {
        if (!at->counts)
            continue;
        at->length_ns = longest_ns;
        at->times.ns[MEDEA_TIME_IDLE] = longest_ns - medea_times_sum_ns(&at->times);
        out->places[places->idle].ns[MEDEA_TIME_IDLE] += at->times.ns[MEDEA_TIME_IDLE];
    }
    out->to_finalize = out->from_init;
    return status == MEDEA_OK ? add_descheduled(store, run, out, err) : status;
}

void medea_account_release(medea_account *account)
{
    medea_pool_release(&account->pool);
    *account = (medea_account){0};
}

medea_times medea_account_total(const medea_account *account, const medea_run *run)
{
    medea_times total = {0};
    for (size_t i = 0; i < run->location_count; i++)
        for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
            total.ns[kind] += account->locations[i].times.ns[kind];
    return total;
}

double medea_account_blind_ns(const medea_account *account, const medea_places *places)
{
    double blind_ns = 0;
    for (size_t i = 0; i < places->count; i++)
        blind_ns += i == places->paused ? 0 : account->places[i].ns[MEDEA_TIME_UNKNOWN];
    return blind_ns;
}

medea_times medea_lane_times(const medea_lane *lane, medea_span span, size_t *guess)
{
    int64_t ns[MEDEA_TIME_KIND_COUNT] = {0};
    medea_lane_cursor at =
        medea_lane_from(lane, medea_lane_find_near(lane, span.start_ns, *guess), span);
    while (medea_lane_next(&at))
        ns[at.piece->kind] += at.end_ns - at.start_ns;
    *guess = at.piece ? (size_t)(at.piece - lane->pieces) : *guess;
    medea_times times;
    for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        times.ns[kind] = (double)ns[kind];
    return times;
}
