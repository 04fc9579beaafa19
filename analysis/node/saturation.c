/* Which resources were saturated and when, in words and as a table. */
#include "analysis/node/node.h"
#include <time.h>

enum { MOST_TOLD = 5, MOST_DRAWN_STEPS = 1500 };

/* A resource that was saturated for less of the time is in the table only. */
static const double least_share = 0.02;

typedef struct {
    const medea_gauge *gauge;
    double seconds, watched_seconds;
    medea_full_stretch longest;
    size_t episodes;
} saturated;

const char *medea_gauge_name(const medea_gauge *gauge, bool names_host, medea_pool *pool)
{
    names_host &= gauge->host != NULL;
    return medea_pool_format(pool, "%s%s%s%s%s", gauge->measure, gauge->entity ? " of " : "",
                             gauge->entity ? gauge->entity : "", names_host ? " on " : "",
                             names_host ? gauge->host : "");
}

const char *medea_gauge_show(const medea_gauge *gauge, double value, medea_pool *pool)
{
    if (gauge->unit[0] == '%')
        return medea_pool_text(pool, medea_show_share(value / 100));
    if (strcmp(gauge->unit, "KiB/s") == 0)
        return medea_pool_format(pool, "%s/s", medea_show_bytes(value * 1024));
    return medea_pool_format(pool, "%s%s", medea_show_roughly(value), gauge->unit);
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool medea_gauges_have_hosts(const medea_gauges *gauges)
{
    const char *first = NULL;
    for (size_t i = 0; i < gauges->count; i++) {
        first = first ? first : gauges->items[i].host;
        if (gauges->items[i].host && !is_same_text(gauges->items[i].host, first))
            return true;
    }
    return false;
}

static const char *show_period(const medea_gauge *gauge, medea_period period, medea_pool *pool)
{
    if (gauge->is_untimed)
        return medea_pool_format(pool, "from sample %.0f to %.0f", period.from + 1, period.to);
    if (!medea_is_date(period.from) || period.to > 1e11)
        return medea_pool_format(pool, "from %s to %s", medea_show_seconds(period.from),
                                 medea_show_seconds(period.to));
    struct tm from, to;
    gmtime_r(&(time_t){(time_t)period.from}, &from);
    gmtime_r(&(time_t){(time_t)period.to}, &to);
    char start[32], end[32];
    strftime(start, sizeof start, "%Y-%m-%d %H:%M:%S", &from);
    strftime(end, sizeof end, from.tm_yday == to.tm_yday ? "%H:%M:%S" : "%Y-%m-%d %H:%M:%S", &to);
    return medea_pool_format(pool, "from %s to %s UTC", start, end);
}

static saturated list_episodes(const medea_gauge *gauge, medea_table *table)
{
    saturated found = {.gauge = gauge};
    for (size_t i = 0; i < gauge->count; i++)
        found.watched_seconds += gauge->readings[i].period.to - gauge->readings[i].period.from;
    medea_full_stretch episode;
    for (size_t next = 0; medea_gauge_next_episode(gauge, &next, &episode); found.episodes++) {
        const double seconds = episode.period.to - episode.period.from;
        MEDEA_ROW(table, medea_string(gauge->resource), medea_string(gauge->host),
                  medea_string(gauge->entity), medea_string(gauge->measure),
                  medea_real(episode.period.from), medea_real(episode.period.to),
                  medea_real(gauge->is_untimed ? NAN : seconds), medea_real(episode.mean),
                  medea_real(episode.peak));
        found.seconds += seconds;
        if (seconds > found.longest.period.to - found.longest.period.from)
            found.longest = episode;
    }
    return found;
}

static const char *remedy_for(const medea_gauge *gauge)
{
    static const struct {
        const char *resource, *remedy;
    } remedies[] = {{"memory", "Run fewer or smaller processes on this node."},
                    {"disk", "Read and write less, in larger pieces, or on a faster disk."},
                    {"network", "Send less, or place the processes that talk most on one node."},
                    {"GPU memory", "Use smaller batches, or more GPUs."}};
    for (size_t i = 0; i < MEDEA_COUNT(remedies); i++)
        if (strcmp(gauge->resource, remedies[i].resource) == 0)
            return remedies[i].remedy;
    return NULL;
}

static void tell(const saturated *found, bool leads, medea_result *result)
{
    medea_pool *pool = &result->pool;
    const medea_gauge *gauge = found->gauge;
    const char *place =
        gauge->entity ? medea_pool_format(pool, " (%s%s%s)", gauge->entity,
                                          gauge->host ? " on " : "", gauge->host ? gauge->host : "")
        : gauge->host ? medea_pool_format(pool, " of %s", gauge->host)
                      : "";
    const char *sentence = medea_pool_format(
        pool, "The %s%s was saturated for %s (%s of the time), %s%s, when %s was %s.",
        gauge->resource, place,
        gauge->is_untimed ? medea_pool_format(pool, "%.0f of the samples", found->seconds)
                          : medea_show_seconds(found->seconds),
        medea_show_share(fmin(found->seconds / found->watched_seconds, 1)),
        found->episodes > 1 ? "longest " : "", show_period(gauge, found->longest.period, pool),
        gauge->measure, medea_gauge_show(gauge, found->longest.mean, pool));
    if (leads)
        medea_lead(result, &(medea_lead_facts){.remedy = remedy_for(gauge)}, "%s", sentence);
    else
        medea_finding(result, "%s", sentence);
}

/* Of one resource on one host the longest is told, and of equals the whole before a part. */
static void keep(saturated *told, size_t *count, saturated found)
{
    size_t at = 0;
    while (at < *count && !(is_same_text(told[at].gauge->host, found.gauge->host) &&
                            is_same_text(told[at].gauge->resource, found.gauge->resource)))
        at++;
    if (at < *count) {
        const bool is_part = found.gauge->entity && !told[at].gauge->entity;
        if (found.seconds > (is_part ? 2 : 1) * told[at].seconds)
            told[at] = found;
    } else if (*count < MOST_TOLD) {
        told[(*count)++] = found;
    }
}

bool medea_saturation_tell(const medea_gauges *gauges, bool leads, medea_result *result)
{
    medea_table *table = medea_table_create(
        "saturation", "resource:text host:text entity:text measure:text from:instant to:instant "
                      "seconds:seconds mean:real peak:real");
    saturated told[MOST_TOLD];
    size_t count = 0;
    for (size_t i = 0; i < gauges->count; i++) {
        const saturated found = list_episodes(&gauges->items[i], table);
        if (found.seconds > least_share * found.watched_seconds)
            keep(told, &count, found);
    }
    for (size_t i = 0; i < count; i++)
        tell(&told[i], leads, result);
    medea_result_adopt_table(result, "saturation", "When each resource was saturated",
                             table && table->row_count ? MEDEA_SHOW_DETAIL : MEDEA_SHOW_NONE,
                             table);
    return count > 0;
}

void medea_gauge_draw(const medea_gauge *gauge, const char *title, medea_period range,
                      const medea_layer *shaded, medea_result *result)
{
    const size_t width = gauge->count / MOST_DRAWN_STEPS + 1;
    double x[MOST_DRAWN_STEPS + 1], y[MOST_DRAWN_STEPS + 1], highest = 0;
    size_t count = 0;
    for (size_t first = 0; first < gauge->count; first += width) {
        const medea_gauge part = {.readings = gauge->readings + first,
                                  .count = MEDEA_MIN(width, gauge->count - first)};
        const medea_period period = {part.readings->period.from,
                                     part.readings[part.count - 1].period.to};
        x[count] = fmax(period.from, range.from);
        y[count] = medea_gauge_mean(&part, &period, 1);
        highest = fmax(highest, y[count++]);
        x[count] = fmin(period.to, range.to);
        y[count] = y[count - 1];
    }
    highest = gauge->unit[0] == '%' ? 100 : 1.1 * fmax(highest, gauge->step);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = gauge->measure,
            .title = title,
            .caption = shaded && shaded->count ? "The slow iterations are shaded." : NULL,
            .x = {gauge->is_untimed ? "sample" : "time since the start",
                  gauge->is_untimed ? MEDEA_UNIT_NONE : MEDEA_UNIT_SECONDS, .min = range.from,
                  .max = range.to},
            .y = {gauge->unit[0] ? gauge->unit : gauge->measure, .min = 0, .max = 1.02 * highest}});
    if (figure && shaded && shaded->count) {
        medea_layer boxes = *shaded;
        double *tops = medea_pool_take(&result->pool, boxes.count, sizeof *tops);
        for (size_t i = 0; tops && i < boxes.count; i++)
            tops[i] = 1.02 * highest;
        boxes.y2 = tops;
        if (tops)
            medea_figure_add(figure, &boxes);
    }
    medea_figure_add(
        figure, &(medea_layer){MEDEA_MARK_STEPS, .count = count ? count + 1 : 0, .x = x, .y = y});
}

static void tell_nearest(const medea_gauges *gauges, medea_result *result)
{
    const medea_gauge *nearest = NULL;
    double peak = 0;
    for (const medea_gauge *gauge = gauges->items; gauge < gauges->items + gauges->count; gauge++) {
        for (size_t i = 0; i < gauge->count; i++) {
            if (gauge->readings[i].value / gauge->ceiling >
                (nearest ? peak / nearest->ceiling : -1)) {
                nearest = gauge;
                peak = gauge->readings[i].value;
            }
        }
    }
    if (nearest)
        medea_headline(result,
                       "No resource that the monitor shows was saturated for long. The nearest was "
                       "%s, at up to %s.",
                       medea_gauge_name(nearest, medea_gauges_have_hosts(gauges), &result->pool),
                       medea_gauge_show(nearest, peak, &result->pool));
}

medea_status medea_saturation(const medea_stored_run *series, medea_result *result,
                              medea_error *err)
{
    medea_gauges gauges = {0};
    const medea_status status = medea_gauges_load(series, &gauges, err);
    bool has_ceiling = false;
    for (size_t i = 0; i < gauges.count; i++)
        has_ceiling |= !isnan(gauges.items[i].ceiling);
    if (status == MEDEA_OK && has_ceiling && !medea_saturation_tell(&gauges, true, result))
        tell_nearest(&gauges, result);
    if (status == MEDEA_OK && has_ceiling)
        medea_levels_draw(&gauges, result);
    medea_gauges_release(&gauges);
    return status;
}
