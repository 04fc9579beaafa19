#include "analysis/benchmarks/suite.h"
#include <stdlib.h>
#include <string.h>

/* Neighbouring measurements are alike, as the machine's state drifts. So a long row of them counts
 * as the means of this many stretches, which are nearly independent. */
enum { BATCHES = 20, LEAST_RESULTS = 3 };

bool medea_is_benchmark_run(const medea_run *run)
{
    return run && medea_facts_find(&run->metadata, "benchmark_parameters");
}

static const medea_column *find_any(const medea_table *table, const char *const *names,
                                    bool is_text, const medea_column *except)
{
    for (; *names; names++) {
        const medea_column *column = medea_table_find(table, *names);
        if (column && column != except && (column->type == MEDEA_TEXT) == is_text)
            return column;
    }
    return NULL;
}

static double per_second_of(const char *unit)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    for (size_t i = 0; i < MEDEA_COUNT(units); i++)
        if (strcasecmp(unit, units[i]) == 0)
            return pow(1000, (double)i);
    return strcmp(unit, "µs") == 0 ? 1e6 : NAN;
}

/* By a name such as elapsed, wall_time, time_ms or "time (us)"; NaN for any other. */
static double per_second_in(const medea_column *column)
{
    static const char *const words[] = {"time", "sec", "elapsed", "duration", "latency", "wall"};
    char last[8] = "";
    size_t end = strlen(column->name);
    end -= end > 0 && strchr(")]", column->name[end - 1]);
    size_t first = end;
    while (first > 0 && !strchr("_ ([", column->name[first - 1]))
        first--;
    if (end - first < sizeof last && !strcasestr(column->name, "per_"))
        memcpy(last, column->name + first, end - first);
    double per_second = column->unit == MEDEA_UNIT_SECONDS ? 1 : per_second_of(last);
    for (size_t i = 0; isnan(per_second) && i < MEDEA_COUNT(words); i++)
        per_second =
            strcasestr(column->name, words[i]) && !strcasestr(column->name, "per") ? 1 : NAN;
    return per_second;
}

/* The only column of times, or else the only one of numbers. */
static const medea_column *guess_time(const medea_table *table, const medea_column *by)
{
    const medea_column *time = NULL, *number = NULL;
    size_t times = 0, numbers = 0;
    for (const medea_column *at = table->columns; at < table->columns + table->column_count; at++) {
        if (at == by || at->type == MEDEA_TEXT || at->unit == MEDEA_UNIT_INSTANT ||
            at->unit == MEDEA_UNIT_IDENTIFIER)
            continue;
        numbers++;
        number = at;
        times += !isnan(per_second_in(at));
        time = isnan(per_second_in(at)) ? time : at;
    }
    return times == 1 ? time : numbers == 1 ? number : NULL;
}

medea_status medea_timing_columns_find(const medea_table *table, const char *time,
                                       const medea_column *by, medea_timing_columns *out,
                                       medea_error *err)
{
    static const char *const names[] = {"benchmark", "name", "test", "command", "case", NULL};
    static const char *const times[] = {"real_time", "seconds", "wall_time",
                                        "elapsed",   "time",    NULL};
    const medea_column *column =
        find_any(table, time ? (const char *[]){time, NULL} : times, false, by);
    if (!time && (!column || column->unit == MEDEA_UNIT_INSTANT))
        column = guess_time(table, by);
    if (!column)
        return time ? medea_fail(err, MEDEA_ERR_DATA,
                                 "%s has no column of numbers called '%s'; name one", table->name,
                                 time)
                    : medea_fail(err, MEDEA_ERR_DATA,
                                 "--fail-above cannot tell which column of %s holds the times; "
                                 "name it with --columns",
                                 table->name);
    *out = (medea_timing_columns){
        find_any(table, names, true, by), column,
        find_any(table, (const char *[]){"time_unit", "unit", NULL}, true, by),
        .error = find_any(table, (const char *[]){"error", NULL}, true, by),
        .per_second = per_second_in(column)};
    if (strcmp(column->name, "real_time") == 0) {
        out->sd = medea_table_find(table, "sd");
        out->samples = medea_table_find(table, "samples");
    }
    return MEDEA_OK;
}

static medea_repeated merge(medea_repeated a, medea_repeated b)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    const double m = (double)a.count, n = (double)b.count, step = b.mean - a.mean;
    const double squares = (m > 1 ? a.variance * (m - 1) : 0) + (n > 1 ? b.variance * (n - 1) : 0);
    return (medea_repeated){a.count + b.count, a.mean + step * n / (m + n),
                            (squares + step * step * m * n / (m + n)) / (m + n - 1)};
}

typedef struct {
    size_t rows, seen;
    medea_repeated all, batch, batches;
} benchmark_tally;

static void tally_row(benchmark_tally *tally, medea_repeated row)
{
    tally->all = merge(tally->all, row);
    tally->batch = merge(tally->batch, row);
    tally->seen++;
    if (tally->seen * BATCHES / tally->rows > (tally->seen - 1) * BATCHES / tally->rows) {
        medea_repeated_add(&tally->batches, tally->batch.mean);
        tally->batch = MEDEA_NO_REPETITIONS;
    }
}

static medea_repeated row_timing(const medea_timing_columns *columns, size_t row)
{
    const char *unit = columns->unit ? medea_column_value(columns->unit, row).text : NULL;
    const double own = unit ? per_second_of(unit) : NAN;
    const double per_second = !isnan(own)                  ? own
                              : isnan(columns->per_second) ? 1
                                                           : columns->per_second;
    const double time = medea_column_number(columns->time, row) / per_second;
    const double sd = columns->sd ? medea_column_number(columns->sd, row) / per_second : NAN;
    const double samples = columns->samples ? medea_column_number(columns->samples, row) : NAN;
    if (!(time >= 0 && isfinite(time)))
        return MEDEA_NO_REPETITIONS;
    return sd >= 0 && samples >= 2 && samples < 1e15
               ? (medea_repeated){(size_t)samples, time, sd * sd}
               : (medea_repeated){1, time, NAN};
}

/* MEDEA_NONE if the row has no name, or memory runs out. */
static uint32_t benchmark_of(medea_suite *suite, const medea_timing_columns *columns, size_t row)
{
    const char *name =
        columns->name ? medea_column_value(columns->name, row).text : columns->time->name;
    const size_t known = suite->names.count;
    if (!name)
        return MEDEA_NONE;
    const bool has_room =
        medea_reserve(suite->timings, suite->capacity, (known + 1) * suite->side_count);
    const uint32_t id = has_room ? medea_names_add(&suite->names, name, strlen(name)) : MEDEA_NONE;
    suite->pool.failed |= id == MEDEA_NONE;
    for (size_t side = 0; id == known && side < suite->side_count; side++)
        suite->timings[id * suite->side_count + side] =
            (medea_timings){MEDEA_NO_REPETITIONS, .results = MEDEA_NO_REPETITIONS};
    return id;
}

static void note_failure(medea_suite *suite, medea_timings *timings,
                         const medea_timing_columns *columns, size_t row)
{
    const char *error = columns->error ? medea_column_value(columns->error, row).text : NULL;
    if (timings->failures++ == 0)
        timings->error = medea_pool_text(&suite->pool, error ? error : "no time is given");
}

void medea_suite_add(medea_suite *suite, size_t side, const medea_table *table,
                     const medea_timing_columns *columns, const medea_group *group)
{
    medea_pool pool = {0};
    const size_t count = group ? group->row_count : table->row_count;
    uint32_t *ids = medea_pool_take(&pool, count, sizeof *ids);
    for (size_t i = 0; ids && i < count; i++)
        ids[i] = benchmark_of(suite, columns, group ? group->rows[i] : i);
    benchmark_tally *tallies = medea_pool_take(&pool, suite->names.count, sizeof *tallies);
    for (size_t pass = 0; ids && tallies && pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            const size_t row = group ? group->rows[i] : i;
            const medea_repeated timing = row_timing(columns, row);
            if (ids[i] == MEDEA_NONE)
                continue;
            if (pass == 0)
                tallies[ids[i]].rows += timing.count > 0;
            else if (timing.count > 0)
                tally_row(&tallies[ids[i]], timing);
            else
                note_failure(suite, &suite->timings[ids[i] * suite->side_count + side], columns,
                             row);
        }
    }
    for (size_t id = 0; tallies && id < suite->names.count; id++) {
        const benchmark_tally *tally = &tallies[id];
        medea_timings *timings = &suite->timings[id * suite->side_count + side];
        if (tally->seen == 0)
            continue;
        timings->pooled = merge(timings->pooled, tally->rows < 2 * (size_t)BATCHES
                                                     ? tally->all
                                                     : (medea_repeated){BATCHES, tally->all.mean,
                                                                        tally->batches.variance});
        medea_repeated_add(&timings->results, tally->all.mean);
    }
    suite->is_unitless |= isnan(columns->per_second) && !columns->unit;
    suite->pool.failed |= pool.failed;
    medea_pool_release(&pool);
}

bool medea_suite_pair_lone(medea_suite *suite)
{
    const size_t sides = suite->side_count;
    if (suite->names.count != sides || sides < 2)
        return false;
    for (size_t i = 0; i < sides * sides; i++)
        if ((suite->timings[i].pooled.count + suite->timings[i].failures > 0) !=
            (i / sides == i % sides))
            return false;
    const char *name = medea_pool_text(&suite->pool, suite->names.strings[0]);
    for (size_t side = 1; side < sides; side++)
        suite->timings[side] = *medea_suite_at(suite, side, side);
    medea_names_release(&suite->names);
    suite->pool.failed |= medea_names_add(&suite->names, name, strlen(name)) == MEDEA_NONE;
    return true;
}

void medea_suite_release(medea_suite *suite)
{
    free(suite->timings);
    medea_names_release(&suite->names);
    medea_pool_release(&suite->pool);
    *suite = (medea_suite){0};
}

medea_repeated medea_timings_repeated(const medea_timings *timings)
{
    return timings->results.count >= LEAST_RESULTS ? timings->results : timings->pooled;
}
