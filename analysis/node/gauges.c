#include "analysis/node/gauges.h"
#include "base/embedded.h"
#include "base/untimed.h"
#include <stdlib.h>

enum { RANK, HOST, ENTITY, RESOURCE, MEASURE, UNIT, CEILING, STEP, TIME, INTERVAL, VALUE };

static double number_at(const medea_table *rows, size_t column, size_t row)
{
    return medea_column_number(&rows->columns[column], row);
}

static const char *text_at(const medea_table *rows, size_t column, size_t row)
{
    const medea_value value = medea_column_value(&rows->columns[column], row);
    return value.type == MEDEA_TEXT ? value.text : NULL;
}

static bool is_same_gauge(const medea_table *rows, size_t first, size_t row)
{
    return number_at(rows, RANK, row) == number_at(rows, RANK, first) &&
           text_at(rows, HOST, row) == text_at(rows, HOST, first) &&
           text_at(rows, ENTITY, row) == text_at(rows, ENTITY, first);
}

/* A first reading of no known length is often the mean since the machine started. */
static medea_gauge gauge_of(const medea_table *rows, size_t first, size_t end, medea_pool *pool)
{
    medea_gauge gauge = {medea_pool_text(pool, text_at(rows, HOST, first)),
                         medea_pool_text(pool, text_at(rows, ENTITY, first)),
                         medea_pool_text(pool, text_at(rows, RESOURCE, first)),
                         medea_pool_text(pool, text_at(rows, MEASURE, first)),
                         medea_pool_text(pool, text_at(rows, UNIT, first)),
                         number_at(rows, CEILING, first),
                         number_at(rows, STEP, first),
                         .readings = medea_pool_take(pool, end - first, sizeof *gauge.readings)};
    for (size_t row = first; gauge.readings && row < end; row++) {
        const double to = number_at(rows, TIME, row),
                     before = row > first ? number_at(rows, TIME, row - 1) : NAN;
        const double from = fmax(to - number_at(rows, INTERVAL, row), before);
        if (from < to && isfinite(number_at(rows, VALUE, row)))
            gauge.readings[gauge.count++] =
                (medea_gauge_reading){{from, to}, number_at(rows, VALUE, row)};
    }
    return gauge;
}

medea_status medea_gauges_load(const medea_stored_run *series, medea_gauges *gauges,
                               medea_error *err)
{
    medea_table *rows = NULL;
    const medea_value name = medea_string(series->run->name);
    medea_status status = medea_store_execute(
        series->store, medea_embedded("analysis/node/gauges.sql"), &name, 1, &rows, err);
    for (size_t first = 0, end = 0; status == MEDEA_OK && first < rows->row_count; first = end) {
        while (++end < rows->row_count && is_same_gauge(rows, first, end))
            continue;
        medea_gauge gauge = gauge_of(rows, first, end, &gauges->pool);
        gauge.is_untimed = medea_is_untimed(series->run);
        if (gauges->pool.failed ||
            !medea_reserve(gauges->items, gauges->capacity, gauges->count + 1))
            status = medea_fail_memory(err);
        else if (gauge.count > 0)
            gauges->items[gauges->count++] = gauge;
    }
    medea_table_destroy(rows);
    return status;
}

void medea_gauges_release(medea_gauges *gauges)
{
    free(gauges->items);
    medea_pool_release(&gauges->pool);
    *gauges = (medea_gauges){0};
}

/* Stamps are rounded to seconds, so two readings may seem a little apart. More is a gap. */
static bool follows(const medea_gauge_reading *reading)
{
    return reading->period.from - reading[-1].period.to <=
           reading->period.to - reading->period.from;
}

bool medea_gauge_next_episode(const medea_gauge *gauge, size_t *next, medea_full_stretch *out)
{
    const medea_gauge_reading *at = gauge->readings + *next, *end = gauge->readings + gauge->count;
    while (at < end && !(at->value >= gauge->ceiling))
        at++;
    if (at == end)
        return false;
    *out = (medea_full_stretch){.period = at->period, .peak = at->value};
    do {
        out->period.to = at->period.to;
        out->peak = fmax(out->peak, at->value);
    } while (++at < end && at->value >= gauge->ceiling && follows(at));
    const medea_gauge part = {.readings = gauge->readings + *next,
                              .count = (size_t)(at - gauge->readings) - *next};
    out->mean = medea_gauge_mean(&part, &out->period, 1);
    *next = (size_t)(at - gauge->readings);
    return true;
}

double medea_gauge_mean(const medea_gauge *gauge, const medea_period *periods, size_t count)
{
    double sum = 0, seconds = 0;
    for (size_t i = 0, k = 0; i < gauge->count && k < count;) {
        const medea_period read = gauge->readings[i].period;
        const double overlap =
            fmax(fmin(read.to, periods[k].to) - fmax(read.from, periods[k].from), 0);
        sum += overlap * gauge->readings[i].value;
        seconds += overlap;
        if (read.to < periods[k].to)
            i++;
        else
            k++;
    }
    return seconds > 0 ? sum / seconds : NAN;
}
