#include "analysis/jobs/log.h"
#include "base/groups.h"
#include "base/sort.h"
#include <string.h>

enum { SIZE_CLASSES = 12 };

bool medea_is_job_log(const medea_table *table)
{
    static const char *const needed[] = {"submit_time", "run_time", "processors"};
    for (size_t i = 0; i < MEDEA_COUNT(needed); i++) {
        const medea_column *column = medea_table_find(table, needed[i]);
        if (!column || (column->type == MEDEA_TEXT && column->words.count > 0))
            return false;
    }
    return true;
}

double *medea_job_numbers(const medea_table *table, const char *name, medea_pool *pool)
{
    const medea_column *column = medea_table_find(table, name);
    double *numbers = medea_pool_take(pool, table->row_count, sizeof *numbers);
    for (size_t row = 0; numbers && row < table->row_count; row++)
        numbers[row] = medea_job_number(column, row);
    return numbers;
}

/* Jobs of one instant keep the log's order. */
static medea_job_stream in_order(medea_job_stream stream, medea_pool *pool)
{
    medea_pool scratch = {0};
    const size_t count = stream.count;
    double *keys = medea_pool_take(&scratch, count, sizeof *keys);
    size_t *order = medea_pool_take(&scratch, count, sizeof *order);
    const medea_rigid_job *jobs = medea_pool_copy(&scratch, stream.jobs, count, sizeof *jobs);
    const size_t *rows = medea_pool_copy(&scratch, stream.rows, count, sizeof *rows);
    if (keys && order && jobs && rows) {
        for (size_t i = 0; i < count; i++)
            keys[i] = -jobs[i].submit;
        medea_order_descending(keys, count, order);
        for (size_t i = 0; i < count; i++) {
            stream.jobs[i] = jobs[order[i]];
            stream.rows[i] = rows[order[i]];
        }
    } else {
        pool->failed = true;
        stream.count = 0;
    }
    medea_pool_release(&scratch);
    return stream;
}

medea_job_stream medea_job_stream_of(const medea_table *table, medea_pool *pool)
{
    const medea_column *submit = medea_table_find(table, "submit_time"),
                       *run = medea_table_find(table, "run_time"),
                       *limit = medea_table_find(table, "requested_time"),
                       *processors = medea_table_find(table, "processors");
    medea_job_stream stream = {medea_pool_take(pool, table->row_count, sizeof *stream.jobs),
                               .rows = medea_pool_take(pool, table->row_count, sizeof(size_t))};
    bool is_sorted = true;
    for (size_t row = 0; stream.jobs && stream.rows && row < table->row_count; row++) {
        medea_rigid_job *job = &stream.jobs[stream.count];
        if (!medea_job_make(medea_job_number(submit, row), medea_job_number(run, row),
                            medea_job_number(limit, row), medea_job_number(processors, row), job))
            continue;
        is_sorted &= stream.count == 0 || job[-1].submit <= job->submit;
        stream.rows[stream.count++] = row;
    }
    return is_sorted ? stream : in_order(stream, pool);
}

double medea_job_stream_demand(const medea_job_stream *stream)
{
    double work = 0;
    for (size_t i = 0; i < stream->count; i++)
        work += stream->jobs[i].run * stream->jobs[i].processors;
    const double span =
        stream->count ? stream->jobs[stream->count - 1].submit - stream->jobs[0].submit : 0;
    return span > 0 ? work / span : NAN;
}

/* 0 if no job has a start. Ends come first in `times`, so that they go before starts that tie. */
static double peak_in_use(const medea_table *table, const medea_job_stream *stream,
                          medea_pool *pool)
{
    const medea_column *wait = medea_table_find(table, "wait_time");
    const size_t count = stream->count;
    double *times = medea_pool_take(pool, 2 * count, sizeof *times), in_use = 0, peak = 0;
    size_t *order = medea_pool_take(pool, 2 * count, sizeof *order);
    if (!times || !order)
        return 0;
    for (size_t i = 0; i < count; i++) {
        times[count + i] = -(stream->jobs[i].submit + medea_job_number(wait, stream->rows[i]));
        times[i] = times[count + i] - stream->jobs[i].run;
    }
    medea_order_descending(times, 2 * count, order);
    for (size_t i = 0; i < 2 * count && !isnan(times[order[i]]); i++) {
        in_use += order[i] < count ? -stream->jobs[order[i]].processors
                                   : stream->jobs[order[i] - count].processors;
        peak = fmax(peak, in_use);
    }
    return peak;
}

medea_job_machine medea_job_machine_of(const medea_dataset *data, const medea_job_stream *stream,
                                       medea_pool *pool)
{
    const double stated = data->run ? medea_facts_number(&data->run->metadata, "processors") : NAN;
    if (stated >= 1)
        return (medea_job_machine){fmin(floor(stated), MEDEA_MOST_PROCESSORS),
                                   MEDEA_MACHINE_STATED};
    medea_pool scratch = {0};
    const double peak = peak_in_use(data->table, stream, &scratch);
    pool->failed |= scratch.failed;
    medea_pool_release(&scratch);
    double widest = 1;
    for (size_t i = 0; i < stream->count; i++)
        widest = fmax(widest, stream->jobs[i].processors);
    /* Nodes stand for processors only if the jobs fit on them. */
    const double nodes = data->run ? medea_facts_number(&data->run->metadata, "MaxNodes") : NAN;
    if (nodes >= fmax(peak, widest) && nodes <= MEDEA_MOST_PROCESSORS)
        return (medea_job_machine){nodes, MEDEA_MACHINE_STATED};
    return peak >= widest ? (medea_job_machine){peak, MEDEA_MACHINE_PEAK}
                          : (medea_job_machine){widest, MEDEA_MACHINE_WIDEST};
}

static medea_job_classes by_size(const medea_column *column, size_t rows, uint32_t *of,
                                 medea_pool *pool)
{
    const char *names[SIZE_CLASSES] = {"1"};
    for (unsigned i = 1; i < SIZE_CLASSES; i++)
        names[i] = medea_pool_format(pool, "%s to %s", medea_show_number((1U << 2 * (i - 1)) + 1),
                                     i + 1 < SIZE_CLASSES ? medea_show_number(1U << 2 * i) : "any");
    for (size_t row = 0; row < rows; row++) {
        const double processors = medea_job_number(column, row);
        while (of[row] + 1 < SIZE_CLASSES && processors > (double)(1U << 2 * of[row]))
            of[row]++;
        of[row] = processors > 0 ? of[row] : MEDEA_NONE;
    }
    return (medea_job_classes){
        "processors", medea_pool_copy(pool, names, SIZE_CLASSES, sizeof *names), SIZE_CLASSES, of};
}

static medea_job_classes by_length(const medea_column *column, size_t rows, uint32_t *of)
{
    static const char *const names[] = {"under 1 min", "1 to 10 min", "10 min to 1 h", "1 to 6 h",
                                        "over 6 h"};
    for (size_t row = 0; row < rows; row++) {
        const double seconds = medea_job_number(column, row);
        of[row] = isnan(seconds) ? MEDEA_NONE
                                 : (uint32_t)((seconds >= 60) + (seconds >= 600) +
                                              (seconds >= 3600) + (seconds > 21600));
    }
    return (medea_job_classes){"run_time", names, MEDEA_COUNT(names), of};
}

/* A CSV file may number its users. */
static medea_job_classes by_number(const medea_table *table, const medea_column *column,
                                   uint32_t *of, medea_pool *pool)
{
    const medea_groups groups = medea_groups_find(table, column, pool);
    const char **names = medea_pool_take(pool, groups.count, sizeof *names);
    memset(of, 0xff, table->row_count * sizeof *of);
    for (size_t i = 0; names && i < groups.count; i++) {
        names[i] = groups.items[i].name;
        for (size_t j = 0; j < groups.items[i].row_count; j++)
            of[groups.items[i].rows[j]] = (uint32_t)i;
    }
    return (medea_job_classes){column->name, names, groups.count, of};
}

medea_job_classes medea_job_classes_by(const medea_table *table, const char *by, medea_pool *pool)
{
    static const char *const all[] = {"all"};
    const medea_column *column = medea_table_find(table, by);
    if (column && column->type == MEDEA_TEXT)
        return (medea_job_classes){by, column->words.strings, column->words.count, column->codes};
    const bool is_all = strcmp(by, "all") == 0;
    uint32_t *of = column || is_all ? medea_pool_take(pool, table->row_count, sizeof *of) : NULL;
    if (!of)
        return (medea_job_classes){.by = by};
    const medea_job_classes classes =
        is_all                          ? (medea_job_classes){by, all, 1, of}
        : strcmp(by, "processors") == 0 ? by_size(column, table->row_count, of, pool)
        : strcmp(by, "run_time") == 0   ? by_length(column, table->row_count, of)
                                        : by_number(table, column, of, pool);
    return pool->failed ? (medea_job_classes){.by = by} : classes;
}
