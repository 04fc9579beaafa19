#include "analysis/causes/factors.h"
#include "analysis/causes/window.h"
#include "base/text.h"
#include "store/runs.h"
#include "store/spread/share.h"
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

static medea_status measure(medea_inquiry *inquiry, medea_usage *out, medea_result *result,
                            medea_error *err)
{
    const medea_run *run = inquiry->run;
    *out = (medea_usage){.factors.ideal_seconds = NAN};
    out->uses = calloc(run->location_count + 1, sizeof *out->uses);
    if (!out->uses)
        return medea_fail_memory(err);
    medea_status status = medea_inquire(inquiry, MEDEA_PART_PLACES, err);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < run->callpath_count; i++) {
        out->has_mpi |= inquiry->places.items[i].use == MEDEA_USE_MPI;
        out->has_openmp |= inquiry->places.items[i].is_parallel;
    }
    return medea_has_events(run) ? medea_window_measure(inquiry, out, result, err)
                                 : measure_profile(inquiry, out, err);
}

medea_status medea_usage_serve(medea_error *err)
{
    medea_share share;
    medea_usage usage = {0};
    medea_status status = medea_share_accept(&share, err);
    medea_inquiry inquiry = {.store = share.store,
                             .run = &share.run,
                             .rules = status == MEDEA_OK ? share.arguments[0] : NULL};
    if (status == MEDEA_OK)
        status = measure(&inquiry, &usage, NULL, err);
    free(usage.uses);
    medea_inquiry_release(&inquiry);
    medea_share_release(&share);
    return status;
}

medea_status medea_usage_measure(medea_inquiry *inquiry, medea_usage *out, medea_result *result,
                                 medea_error *err)
{
    const medea_run *run = inquiry->run;
    medea_status status = measure(inquiry, out, result, err);
    if (run->keepers)
        status = medea_ranks_finish(status, err);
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
