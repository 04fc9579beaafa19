#include "analysis/causes/factors.h"
#include "analysis/replay/replay.h"
#include "base/text.h"
#include "store/runs.h"
#include <stddef.h>
#include <stdlib.h>

#define FIELD(name, member, unit)                                                                  \
    {                                                                                              \
        name, offsetof(medea_factors, member), MEDEA_UNIT_##unit                                   \
    }

static const struct {
    const char *name;
    size_t offset;
    medea_unit unit;
} fields[] = {FIELD("parallel", whole.parallel, SHARE),
              FIELD("load_balance", whole.load_balance, SHARE),
              FIELD("communication", whole.communication, SHARE),
              FIELD("serialisation", whole.serialisation, SHARE),
              FIELD("transfer", whole.transfer, SHARE),
              FIELD("mpi_load_balance", mpi.load_balance, SHARE),
              FIELD("mpi_communication", mpi.communication, SHARE),
              FIELD("seconds", seconds, SECONDS),
              FIELD("ideal_seconds", ideal_seconds, SECONDS),
              FIELD("useful_seconds", useful_seconds, SECONDS),
              FIELD("threads", threads, NONE)};

static double *field_of(medea_factors *factors, size_t field)
{
    return (double *)((char *)factors + fields[field].offset);
}

/* The rest of a hybrid run's factors follow from those that are saved. */
static void derive_hybrid(medea_factors *factors)
{
    const medea_factor_tree *whole = &factors->whole;
    medea_factor_tree *mpi = &factors->mpi;
    mpi->parallel = mpi->load_balance * mpi->communication;
    mpi->transfer = isnan(mpi->parallel) ? NAN : whole->transfer;
    mpi->serialisation = mpi->communication / mpi->transfer;
    factors->openmp = (medea_factor_tree){whole->parallel / mpi->parallel,
                                          whole->load_balance / mpi->load_balance,
                                          whole->communication / mpi->communication, NAN, NAN};
}

static medea_status save(const medea_inquiry *inquiry, medea_factors *factors, medea_result *result,
                         medea_error *err)
{
    medea_table *table = medea_table_create("efficiency", "");
    medea_value values[MEDEA_COUNT(fields)];
    for (size_t i = 0; i < MEDEA_COUNT(fields); i++) {
        medea_table_add_column(table, fields[i].name, MEDEA_REAL, fields[i].unit);
        values[i] = medea_real(*field_of(factors, i));
    }
    medea_table_append(table, values, MEDEA_COUNT(fields));
    medea_error why;
    const medea_status status =
        table && !table->failed
            ? medea_store_save_result(inquiry->store, inquiry->run, "efficiency", table, &why)
            : medea_fail_memory(&why);
    medea_table_destroy(table);
    if (status == MEDEA_ERR_INTERRUPTED)
        return medea_fail(err, status, "%s", why.message);
    if (status != MEDEA_OK)
        medea_warn(result, "the factors were not saved for SQL: %s", why.message);
    return MEDEA_OK;
}

typedef struct {
    int64_t from_ns, to_ns;
    bool from_init, to_finalize;
} window;

static window find_window(const medea_inquiry *inquiry, medea_result *result)
{
    const medea_pieces *pieces = &inquiry->pieces;
    int64_t from_ns = INT64_MAX, to_ns = -1, cut_ns = pieces->length_ns;
    for (size_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        if (lane->initialised_ns >= 0)
            from_ns = MEDEA_MIN(from_ns, lane->initialised_ns);
        to_ns = MEDEA_MAX(to_ns, lane->finalising_ns);
        if (lane->count > 0 && inquiry->run->locations[i].state == MEDEA_LOCATION_CUT_OFF)
            cut_ns = MEDEA_MIN(cut_ns, inquiry->run->locations[i].last_ns);
    }
    window found = {from_ns == INT64_MAX ? 0 : from_ns, to_ns < 0 ? pieces->length_ns : to_ns,
                    from_ns != INT64_MAX, to_ns >= 0};
    if (cut_ns < found.to_ns) {
        medea_warn(
            result,
            "the factors cover only the first %s of the run, after which a location is cut off",
            medea_show_seconds((double)cut_ns / 1e9));
        found.to_ns = cut_ns;
        found.to_finalize = false;
    }
    return found;
}

/* Returns the time for which every process had its recording paused. */
static double sum_pieces(const medea_inquiry *inquiry, window span, medea_thread_use *uses)
{
    double paused = INFINITY;
    for (size_t i = 0; i < inquiry->pieces.lane_count; i++) {
        const medea_lane *lane = &inquiry->pieces.lanes[i];
        int64_t sums_ns[MEDEA_USE_NONE + 1] = {0}, paused_ns = 0;
        for (size_t j = 0; j < lane->count; j++) {
            const int64_t inside_ns = medea_lane_overlap(lane, j, span.from_ns, span.to_ns);
            sums_ns[inquiry->places.items[lane->pieces[j].place].use] += inside_ns;
            paused_ns += lane->pieces[j].place == inquiry->places.paused ? inside_ns : 0;
        }
        uses[i].counts = lane->count > 0;
        for (size_t use = 0; use < MEDEA_USE_NONE; use++)
            uses[i].seconds[use] = (double)sums_ns[use] / 1e9;
        if (uses[i].counts && medea_computes_outside(&inquiry->run->locations[i]))
            paused = fmin(paused, (double)paused_ns / 1e9);
    }
    return isinf(paused) ? 0 : paused;
}

static double replayed_seconds(const medea_replay *replay, window span)
{
    const medea_pieces *pieces = replay->graph->pieces;
    double from_ns = span.from_init ? INFINITY : 0,
           to_ns = span.to_finalize ? 0 : replay->length_ns;
    for (uint32_t i = 0; i < pieces->lane_count; i++) {
        medea_replay_cursor cursor = {.location = i};
        if (pieces->lanes[i].initialised_ns >= 0)
            from_ns = fmin(from_ns,
                           medea_replay_advance(replay, &cursor, pieces->lanes[i].initialised_ns));
        if (pieces->lanes[i].finalising_ns >= 0)
            to_ns =
                fmax(to_ns, medea_replay_advance(replay, &cursor, pieces->lanes[i].finalising_ns));
    }
    return (to_ns - from_ns) / 1e9;
}

static medea_status replay_ideally(medea_inquiry *inquiry, window span, medea_usage *out,
                                   medea_error *err)
{
    medea_scenario scenario = {0};
    medea_replay replay = {0};
    medea_status status = medea_inquire(inquiry, MEDEA_PART_BLOCKS, err);
    if (status != MEDEA_OK || (out->blind_spot = medea_inquiry_blind_spot(inquiry)) != NULL)
        return status;
    status = medea_inquire(inquiry, MEDEA_PART_GRAPH, err);
    if (status == MEDEA_OK && !medea_scenario_init(&inquiry->graph, &scenario))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK) {
        medea_scenario_idealise(&scenario, &inquiry->graph);
        status = medea_replay_run(&inquiry->graph, &scenario, &replay, err);
    }
    if (status == MEDEA_OK)
        out->factors.ideal_seconds = replayed_seconds(&replay, span);
    medea_replay_release(&replay);
    medea_scenario_release(&scenario);
    return status;
}

static medea_status measure_trace(medea_inquiry *inquiry, medea_usage *out, medea_result *result,
                                  medea_error *err)
{
    medea_status status = medea_inquire(inquiry, MEDEA_PART_PIECES, err);
    if (status != MEDEA_OK)
        return status;
    const window span = find_window(inquiry, result);
    const double paused = sum_pieces(inquiry, span, out->uses);
    if (paused > 0)
        medea_warn(result, "the factors leave out %s in which recording was paused",
                   medea_show_seconds(paused));
    out->has_window = span.from_init && span.to_finalize;
    out->factors.seconds = (double)(span.to_ns - span.from_ns) / 1e9 - paused;
    if (!out->has_mpi) {
        out->factors.ideal_seconds = out->factors.seconds;
        return MEDEA_OK;
    }
    status = replay_ideally(inquiry, span, out, err);
    out->factors.ideal_seconds -= paused;
    return status;
}

/* A profile has no clock: the run is taken to last as long as its longest location. */
static medea_status measure_profile(const medea_inquiry *inquiry, medea_usage *out,
                                    medea_error *err)
{
    const medea_run *run = inquiry->run;
    const uint32_t time = medea_run_find_metric(run, "time");
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    const medea_status status = medea_store_load_profile(inquiry->store, run, &cells, &count, err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        const medea_place *place = &inquiry->places.items[cells[i].callpath];
        medea_thread_use *use = &out->uses[cells[i].location];
        if (cells[i].metric != time || !medea_is_present_thread(&run->locations[cells[i].location]))
            continue;
        use->counts = true;
        out->has_window |= place->initialises;
        if (!place->initialises && !place->finalises)
            use->seconds[place->use] += cells[i].exclusive;
        out->factors.seconds =
            fmax(out->factors.seconds, use->seconds[MEDEA_USE_WORK] + use->seconds[MEDEA_USE_MPI] +
                                           use->seconds[MEDEA_USE_THREADING]);
    }
    out->blind_spot = "a profile does not tell the order of events";
    free(cells);
    return status;
}

typedef struct {
    double sum, most, count;
} loads;

static void add_load(loads *all, double seconds)
{
    *all = (loads){all->sum + seconds, fmax(all->most, seconds), all->count + 1};
}

static void compute_factors(const medea_run *run, medea_usage *usage)
{
    loads useful = {0}, outside_mpi = {0};
    for (size_t i = 0; i < run->location_count; i++) {
        const double *seconds = usage->uses[i].seconds;
        if (usage->uses[i].counts)
            add_load(&useful, seconds[MEDEA_USE_WORK]);
        if (usage->uses[i].counts && run->locations[i].thread == 0)
            add_load(&outside_mpi, seconds[MEDEA_USE_WORK] + seconds[MEDEA_USE_THREADING]);
    }
    medea_factors *factors = &usage->factors;
    factors->useful_seconds = useful.sum;
    factors->threads = useful.count;
    factors->whole = (medea_factor_tree){
        useful.sum / useful.count / factors->seconds, useful.sum / useful.count / useful.most,
        useful.most / factors->seconds, useful.most / factors->ideal_seconds,
        factors->ideal_seconds / factors->seconds};
    const bool is_hybrid = usage->has_mpi && useful.count > outside_mpi.count;
    factors->mpi.load_balance =
        is_hybrid ? outside_mpi.sum / outside_mpi.count / outside_mpi.most : NAN;
    factors->mpi.communication = is_hybrid ? outside_mpi.most / factors->seconds : NAN;
    derive_hybrid(factors);
}

static void warn_of_missing(const medea_run *run, medea_result *result)
{
    size_t missing = 0;
    for (size_t i = 0; i < run->location_count; i++)
        missing += run->locations[i].kind == MEDEA_LOCATION_THREAD &&
                   run->locations[i].state == MEDEA_LOCATION_MISSING;
    if (missing > 0)
        medea_warn(result, "the factors leave out %zu missing location%s", missing,
                   medea_plural(missing));
}

medea_status medea_usage_measure(medea_inquiry *inquiry, medea_usage *out, medea_result *result,
                                 medea_error *err)
{
    const medea_run *run = inquiry->run;
    *out = (medea_usage){.factors.ideal_seconds = NAN,
                         .uses = calloc(run->location_count + 1, sizeof *out->uses)};
    if (!out->uses)
        return medea_fail_memory(err);
    medea_status status = medea_inquire(inquiry, MEDEA_PART_PLACES, err);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < run->callpath_count; i++) {
        out->has_mpi |= inquiry->places.items[i].use == MEDEA_USE_MPI;
        out->has_openmp |= inquiry->places.items[i].is_parallel;
    }
    status = medea_has_events(run) ? measure_trace(inquiry, out, result, err)
                                   : measure_profile(inquiry, out, err);
    if (status != MEDEA_OK)
        return status;
    if (!(out->factors.seconds > 0))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has no times of ranks or threads to find an efficiency from",
                          run->name);
    compute_factors(run, out);
    warn_of_missing(run, result);
    return inquiry->rules ? MEDEA_OK : save(inquiry, &out->factors, result, err);
}

medea_status medea_factors_load(medea_store *store, const medea_run *run, medea_factors *out,
                                medea_error *err)
{
    medea_table *saved = NULL;
    medea_inquiry inquiry = {.store = store, .run = run};
    medea_usage usage = {0};
    medea_status status = medea_store_load_result(store, run, "efficiency", &saved, err);
    if (status == MEDEA_OK && saved && saved->row_count > 0) {
        for (size_t i = 0; i < MEDEA_COUNT(fields); i++) {
            const medea_column *column = medea_table_find(saved, fields[i].name);
            *field_of(&usage.factors, i) = column ? medea_column_number(column, 0) : NAN;
        }
        derive_hybrid(&usage.factors);
    } else if (status == MEDEA_OK) {
        status = medea_usage_measure(&inquiry, &usage, NULL, err);
    }
    if (status == MEDEA_OK)
        *out = usage.factors;
    free(usage.uses);
    medea_inquiry_release(&inquiry);
    medea_table_destroy(saved);
    return status;
}
