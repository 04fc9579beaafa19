#include "analysis/efficiency/factors.h"
#include "trace/spread/totals.h"
#include <stddef.h>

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
              FIELD("threads", threads, NONE),
              FIELD("unknown_seconds", unknown_seconds, SECONDS)};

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

typedef struct {
    double sum, most, count;
} loads;

static void add_load(loads *all, double ns)
{
    *all = (loads){all->sum + ns / 1e9, fmax(all->most, ns / 1e9), all->count + 1};
}

/* The longest location's, less the time in which no process was recording. */
static void measure_length(const medea_inquiry *inquiry, medea_factors *out)
{
    double length_ns = 0, paused_ns = NAN;
    for (size_t i = 0; i < inquiry->run->location_count; i++) {
        const medea_location_account *at = &inquiry->account.locations[i];
        length_ns = fmax(length_ns, at->length_ns);
        if (at->counts && medea_computes_outside(&inquiry->run->locations[i]))
            paused_ns = fmin(paused_ns, at->paused_ns);
    }
    out->paused_seconds = fmax(paused_ns, 0) / 1e9;
    out->seconds = (length_ns - fmax(paused_ns, 0)) / 1e9;
}

/* `most` takes what else was paused for useful. `ideal` is the least and the most that it can be.
 */
static void find_ranges(loads least, loads most, const double ideal[2], medea_factors *out)
{
    const double seconds = out->seconds, mean = least.sum / least.count;
    const medea_factor_tree low = out->low =
        (medea_factor_tree){mean / seconds, mean / most.most, least.most / seconds,
                            least.most / ideal[1], ideal[0] / seconds};
    const medea_factor_tree high = out->high = (medea_factor_tree){
        most.sum / most.count / seconds, MEDEA_MIN(1, most.sum / most.count / least.most),
        most.most / seconds, MEDEA_MIN(1, most.most / ideal[0]), ideal[1] / seconds};
    out->ideal_seconds = high.transfer - low.transfer <= MEDEA_WIDEST_RANGE ? ideal[0] : NAN;
    out->whole = (medea_factor_tree){low.parallel, mean / least.most, low.communication,
                                     least.most / out->ideal_seconds, out->ideal_seconds / seconds};
}

static void compute(const medea_inquiry *inquiry, medea_factors *out)
{
    const medea_run *run = inquiry->run;
    const bool has_mpi = medea_inquiry_communicates(inquiry);
    loads useful = {0}, with_paused = {0}, outside_mpi = {0};
    for (size_t i = 0; i < run->location_count; i++) {
        const medea_location_account *at = &inquiry->account.locations[i];
        if (!at->counts)
            continue;
        add_load(&useful, at->use_ns[MEDEA_USE_WORK]);
        add_load(&with_paused, at->use_ns[MEDEA_USE_WORK] +
                                   fmax(at->paused_ns - round(1e9 * out->paused_seconds), 0));
        if (run->locations[i].thread == 0)
            add_load(&outside_mpi, at->use_ns[MEDEA_USE_WORK] + at->use_ns[MEDEA_USE_THREADING]);
    }
    const double shares[2] = {inquiry->ideal.low, inquiry->ideal.high};
    double ideal[2];
    for (size_t i = 0; i < 2; i++) {
        const double replayed =
            shares[i] * (out->seconds + out->paused_seconds) - out->paused_seconds;
        ideal[i] = !medea_has_events(run) ? NAN
                   : has_mpi              ? fmax(replayed, useful.most)
                                          : out->seconds;
    }
    out->useful_seconds = useful.sum;
    out->unknown_seconds = medea_account_total(&inquiry->account, run).ns[MEDEA_TIME_UNKNOWN] / 1e9;
    out->threads = useful.count;
    find_ranges(useful, with_paused, ideal, out);
    const bool is_hybrid = has_mpi && useful.count > outside_mpi.count;
    out->mpi.load_balance =
        is_hybrid ? outside_mpi.sum / outside_mpi.count / outside_mpi.most : NAN;
    out->mpi.communication = is_hybrid ? outside_mpi.most / out->seconds : NAN;
    derive_hybrid(out);
}

medea_status medea_factors_find(medea_inquiry *inquiry, medea_factors *out, medea_error *err)
{
    medea_status status = medea_inquire(inquiry, MEDEA_PART_PLACES, err);
    if (status == MEDEA_OK)
        status = medea_inquire_totals(
            inquiry, medea_has_events(inquiry->run) && medea_inquiry_communicates(inquiry), err);
    if (status != MEDEA_OK)
        return status;
    measure_length(inquiry, out);
    if (!(out->seconds > 0) && inquiry->run->window) {
        const medea_factor_tree unknown = {NAN, NAN, NAN, NAN, NAN};
        compute(inquiry, out);
        out->whole = out->low = out->high = out->mpi = out->openmp = unknown;
        out->ideal_seconds = NAN;
        return MEDEA_OK;
    }
    if (!(out->seconds > 0) && out->paused_seconds > 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the recording of %s was paused for all of this time",
                          inquiry->run->name);
    if (!(out->seconds > 0))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has no times of ranks or threads to find an efficiency from",
                          inquiry->run->name);
    compute(inquiry, out);
    return MEDEA_OK;
}

medea_table *medea_account_table(const medea_inquiry *inquiry)
{
    enum { FIRST_KIND = 3 };
    medea_table *table = medea_table_create(
        "account", "location:id name:text seconds:seconds useful:seconds waiting:seconds "
                   "transfer:seconds overhead:seconds idle:seconds unknown:seconds "
                   "descheduled:seconds");
    for (size_t i = 0; i < inquiry->run->location_count; i++) {
        const medea_location_account *at = &inquiry->account.locations[i];
        const double seconds = medea_times_sum_ns(&at->times) / 1e9;
        medea_value row[FIRST_KIND + MEDEA_TIME_KIND_COUNT + 1] = {
            medea_integer(i), medea_string(inquiry->run->locations[i].name), medea_real(seconds)};
        for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
            row[FIRST_KIND + kind] = medea_real(at->times.ns[kind] / 1e9);
        row[FIRST_KIND + MEDEA_TIME_KIND_COUNT] =
            medea_real(at->knows_descheduled ? at->descheduled_ns / 1e9 : NAN);
        if (at->counts || seconds > 0)
            medea_table_append(table, row, MEDEA_COUNT(row));
    }
    return table;
}

medea_status medea_factors_save(const medea_inquiry *inquiry, const medea_factors *factors,
                                medea_error *err)
{
    if (inquiry->rules)
        return MEDEA_OK;
    medea_factors copy = *factors;
    medea_table *table = medea_table_create("efficiency", "");
    medea_value values[MEDEA_COUNT(fields)];
    for (size_t i = 0; i < MEDEA_COUNT(fields); i++) {
        medea_table_add_column(table, fields[i].name, MEDEA_REAL, fields[i].unit);
        values[i] = medea_real(*field_of(&copy, i));
    }
    medea_table_append(table, values, MEDEA_COUNT(fields));
    medea_table *const tables[] = {table, medea_account_table(inquiry)};
    const medea_status status =
        medea_store_save_results(inquiry->store, inquiry->run, tables, MEDEA_COUNT(tables), err);
    medea_table_destroy(tables[0]);
    medea_table_destroy(tables[1]);
    return status;
}

/* False for what an earlier release saved, which lacks a column and took unknown time for known. */
static bool read_saved(const medea_table *saved, medea_factors *out)
{
    for (size_t i = 0; i < MEDEA_COUNT(fields); i++) {
        const medea_column *column = saved ? medea_table_find(saved, fields[i].name) : NULL;
        if (!column || saved->row_count == 0)
            return false;
        *field_of(out, i) = medea_column_number(column, 0);
    }
    derive_hybrid(out);
    return true;
}

medea_status medea_factors_load(medea_store *store, const medea_run *run, medea_factors *out,
                                medea_error *err)
{
    medea_table *saved = NULL;
    medea_inquiry inquiry = {.store = store, .run = run};
    medea_factors factors = {0};
    medea_status status = medea_store_load_result(store, run, "efficiency", &saved, err);
    if (status == MEDEA_OK && !read_saved(saved, &factors)) {
        status = medea_factors_find(&inquiry, &factors, err);
        /* The answer is worth having even where the store cannot keep it. */
        if (status == MEDEA_OK &&
            medea_factors_save(&inquiry, &factors, err) == MEDEA_ERR_INTERRUPTED)
            status = MEDEA_ERR_INTERRUPTED;
    }
    if (status == MEDEA_OK)
        *out = factors;
    medea_inquiry_release(&inquiry);
    medea_table_destroy(saved);
    return status;
}
