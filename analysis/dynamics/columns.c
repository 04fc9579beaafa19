/* A review of a table's columns, in order of time. */
#include "analysis/dynamics/magnitude.h"
#include "analysis/dynamics/review.h"
#include "base/groups.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/untimed.h"
#include "stats/dynamics/outliers.h"

/* Of a series' magnitude: a smaller change does not matter on a monitor, or in a time. Any other
 * column may count from anywhere, so there it must also be less than the noise. */
static const double least_on_monitor = 0.08, least_change = 0.01;

/* Some of a table's rows, in order. */
typedef struct {
    const char *name; /* NULL if they are all */
    const size_t *rows;
    size_t count;
} part;

static const double *values_of(medea_review *review, const medea_column *column, part rows)
{
    if (!rows.rows && column->type == MEDEA_REAL)
        return column->reals;
    double *values = medea_pool_take(&review->pool, rows.count, sizeof *values);
    for (size_t i = 0; values && i < rows.count; i++)
        values[i] = medea_column_number(column, rows.rows ? rows.rows[i] : i);
    return values;
}

static void check_times(medea_review *review, const double *times, size_t count, const char *column,
                        medea_result *result)
{
    double *steps = medea_pool_take(&review->pool, count, sizeof *steps), usual[2] = {0};
    size_t backwards = 0, longest = 0, gaps = 0;
    for (size_t i = 1; steps && i < count; i++)
        steps[i] = times[i] - times[i - 1];
    if (steps && count > 1)
        medea_rough_quantiles(steps + 1, count - 1, false, (const double[]){0.25, 0.75}, 2, usual);
    for (size_t i = 1; steps && i < count; i++) {
        backwards += steps[i] < 0;
        gaps += usual[1] < 1.5 * usual[0] && steps[i] > 3.5 * usual[1];
        longest = steps[i] > steps[longest] ? i : longest;
    }
    if (backwards > 0)
        medea_warn(result,
                   "'%s' runs backwards %zu time%s; the %ss are taken in the order that they have",
                   column, backwards, medea_plural(backwards), review->noun);
    else if (gaps > 0)
        medea_warn(
            result,
            "'%s' has %zu gap%s, the longest of %s before %s %zu; what happened then is unknown, "
            "and the %ss are taken as if they followed each other",
            column, gaps, medea_plural(gaps), medea_show_seconds(steps[longest]), review->noun,
            longest, review->noun);
}

/* A column that numbers the iterations, such as `iteration` or `step`, names them in sentences. */
static const int64_t *numbers_of(medea_review *review, const medea_table *table, part rows)
{
    const medea_column *column = medea_table_find(table, "iteration");
    column = column ? column : medea_table_find(table, "step");
    const double *values = column ? values_of(review, column, rows) : NULL;
    int64_t *numbers = values ? medea_pool_take(&review->pool, rows.count, sizeof *numbers) : NULL;
    for (size_t i = 0; numbers && i < rows.count; i++) {
        if (!(fabs(values[i]) < 1e18) || values[i] != floor(values[i]) ||
            (i > 0 && values[i] <= values[i - 1]))
            return NULL;
        numbers[i] = (int64_t)values[i];
    }
    return numbers;
}

/* A table gives no units, but these names mean seconds. */
static medea_unit unit_of(const medea_column *column)
{
    static const char *const names[] = {"time",     "seconds", "secs",
                                        "duration", "elapsed", "runtime"};
    const char *last_word = strrchr(column->name, '_');
    if (column->unit != MEDEA_UNIT_NONE)
        return column->unit;
    for (size_t i = 0; i < MEDEA_COUNT(names); i++)
        if (strcasecmp(last_word ? last_word + 1 : column->name, names[i]) == 0)
            return MEDEA_UNIT_SECONDS;
    return last_word && strcasecmp(last_word, "_s") == 0 && !strstr(column->name, "per_")
               ? MEDEA_UNIT_SECONDS
               : MEDEA_UNIT_NONE;
}

/* Puts rows with dates, or whose times only fall, in order of time. Other times that go back may be
 * those of one run after another, each from 0. */
static part in_order_of_time(medea_review *review, const medea_column *clock, part rows,
                             medea_result *result)
{
    const double earliest_date = 1e8; /* 1973 */
    const double *times = values_of(review, clock, rows);
    bool are_dates = true, rises = false, falls = false;
    for (size_t i = 0; times && i < rows.count; i++) {
        are_dates &= times[i] > earliest_date;
        rises |= i > 0 && !(times[i] <= times[i - 1]);
        falls |= i > 0 && times[i] < times[i - 1];
    }
    if (!falls || (rises && !are_dates))
        return rows;
    double *negated = medea_pool_take(&review->pool, rows.count, sizeof *negated);
    size_t *order = medea_pool_take(&review->pool, rows.count, sizeof *order);
    if (!negated || !order)
        return rows;
    for (size_t i = 0; i < rows.count; i++)
        negated[i] = -times[i];
    medea_order_descending(negated, rows.count, order);
    for (size_t i = 0; rows.rows && i < rows.count; i++)
        order[i] = rows.rows[order[i]];
    medea_warn(result, "the %ss were put in the order of '%s', and are counted in that order",
               review->noun, clock->name);
    return (part){rows.name, order, rows.count};
}

static void add_courses(medea_review *review, const medea_dataset *data, part rows,
                        medea_result *result)
{
    const medea_column *clock = NULL;
    for (size_t i = data->table->column_count; i-- > 0;)
        clock =
            data->table->columns[i].unit == MEDEA_UNIT_INSTANT ? &data->table->columns[i] : clock;
    rows = clock ? in_order_of_time(review, clock, rows, result) : rows;
    const double *times =
        clock && !medea_is_untimed(data->run) ? values_of(review, clock, rows) : NULL;
    const int64_t *numbers = numbers_of(review, data->table, rows);
    if (numbers)
        review->noun = "iteration";
    if (times)
        check_times(review, times, rows.count, clock->name, result);
    for (size_t i = 0; i < data->chosen_count; i++) {
        const medea_column *column = data->chosen[i];
        const char *name =
            rows.name ? medea_pool_format(&review->pool, "%s of %s", column->name, rows.name)
                      : column->name;
        medea_review_add_course(
            review, (medea_course){name, name, MEDEA_COURSE_COLUMN, unit_of(column),
                                   values_of(review, column, rows), rows.count, numbers, times,
                                   .callpath = MEDEA_NONE, .metric = column->name});
    }
}

static double least_size(const medea_course *course, bool is_monitor)
{
    const double magnitude =
        medea_series_magnitude(is_monitor ? course->metric : NULL, course->values, course->count);
    return is_monitor ? least_on_monitor * magnitude
           : course->unit == MEDEA_UNIT_SECONDS
               ? least_change * magnitude
               : fmin(least_change * magnitude, course->behaviour.noise / 2);
}

/* Keeps the properties and changes that are large enough to matter. */
static void add_sightings(medea_review *review, size_t index, bool is_monitor)
{
    medea_course *course = &review->courses[index];
    medea_behaviour *found = &course->behaviour;
    const double least = least_size(course, is_monitor);
    double total = 0;
    for (size_t t = 0; t < course->count; t++)
        total +=
            isfinite(course->values[t]) ? fmax(fabs(course->values[t]), is_monitor ? least : 0) : 0;
    for (size_t i = 0; i < found->property_count; i++)
        if (fabs(medea_property_size(&found->properties[i])) >= least)
            medea_review_add_sighting(
                review, (medea_sighting){found->properties[i], index,
                                         .weight = found->properties[i].area / total});
    size_t kept = 0;
    for (size_t i = 0; i < found->change_count; i++)
        if (found->changes[i].size >= least)
            found->changes[kept++] = found->changes[i];
    found->change_count = kept;
}

static void warn_of_missing(const medea_review *review, medea_result *result)
{
    const medea_course *worst = NULL;
    size_t most = 0, others = 0;
    for (const medea_course *at = review->courses; at < review->courses + review->course_count;
         at++) {
        const size_t missing = at->count - at->behaviour.known;
        others += worst && missing > 0;
        worst = missing > most ? at : worst;
        most = MEDEA_MAX(missing, most);
    }
    if (worst)
        medea_warn(
            result, "%s has gaps: %zu of its %zu values are missing, and nothing is said of them%s",
            worst->name, most, worst->count,
            others ? medea_pool_format(&result->pool, " (nor of those of %zu more series)", others)
                   : "");
}

/* Unless the user names a column, the rows of different hosts or runs are different series. */
static medea_status find_divider(const medea_dataset *data, const char *by, medea_column **out,
                                 medea_error *err)
{
    static const char *const names[] = {"run", "host"};
    *out = NULL;
    if (by)
        return medea_dataset_column(data, by, out, err);
    for (size_t i = 0; i < MEDEA_COUNT(names) && !*out; i++) {
        medea_column *column = medea_table_find(data->table, names[i]);
        if (column && column->words.count > 1 &&
            column->words.count * MEDEA_SHORTEST_SERIES <= data->table->row_count)
            *out = column;
    }
    return MEDEA_OK;
}

medea_status medea_review_columns(medea_review *review, const medea_dataset *data, const char *by,
                                  medea_result *result, medea_error *err)
{
    medea_column *divider;
    medea_status status = find_divider(data, by, &divider, err);
    if (status != MEDEA_OK)
        return status;
    const medea_groups groups =
        divider ? medea_groups_find(data->table, divider, &review->pool) : (medea_groups){0};
    review->is_divided = divider != NULL;
    if (!divider)
        add_courses(review, data, (part){.count = data->table->row_count}, result);
    else if (groups.ungrouped > 0)
        medea_warn(result, "%zu %ss have no %s, and are left out", groups.ungrouped, data->noun,
                   divider->name);
    for (const medea_group *group = groups.items; divider && group < groups.items + groups.count;
         group++) {
        const char *name = medea_pool_format(&review->pool, "%s %s", divider->name, group->name);
        add_courses(review, data, (part){name, group->rows, group->row_count}, result);
    }
    status = medea_review_examine(review, 1, err);
    for (size_t i = 0; status == MEDEA_OK && i < review->course_count; i++)
        add_sightings(review, i, strcmp(data->noun, "interval") == 0);
    if (status == MEDEA_OK)
        warn_of_missing(review, result);
    medea_review_rank(review);
    return status == MEDEA_OK && review->pool.failed ? medea_fail_memory(err) : status;
}
