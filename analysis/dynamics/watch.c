#include "analysis/dynamics/watch.h"
#include "analysis/dynamics/telling.h"
#include "base/sort.h"
#include <stdlib.h>
#include <string.h>

enum {
    LOOKS = 100,     /* that share the chance of a false alarm */
    SETTLING = 10,   /* iterations, until a step can be told from a peak */
    MOST_LAG = 512,  /* iterations; a location that is further behind is not waited for */
    MOST_KEPT = 1000 /* findings in the result */
};

struct medea_watch {
    const char *rules;
    medea_watch_listener *listener;
    medea_result *result;
    medea_table *changes, *properties, *sentences;

    medea_profile_cell *cells;
    double *numbers;      /* of the cells' iterations; sorted and distinct after each addition */
    medea_map latest;     /* by location: its last iteration's number */
    medea_property *told; /* in the window, or periodic; positions count from the run's start */
    size_t cell_count, cell_capacity, number_count, number_capacity, told_count, told_capacity;
    size_t dropped, seen; /* iterations before numbers[0]; and up to the last look */
    size_t event_count;
};

medea_watch *medea_watch_create(const char *rules, medea_watch_listener *listener,
                                medea_result *result)
{
    medea_watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (medea_watch){rules, listener, result, .changes = medea_change_points_table(result)};
    watch->properties = medea_properties_table(result);
    watch->sentences = medea_table_create("", "sentence:text");
    if (watch->changes && watch->properties && watch->sentences)
        return watch;
    medea_watch_destroy(watch);
    return NULL;
}

void medea_watch_destroy(medea_watch *watch)
{
    if (!watch)
        return;
    medea_table_destroy(watch->sentences);
    medea_map_release(&watch->latest);
    free(watch->cells);
    free(watch->numbers);
    free(watch->told);
    free(watch);
}

void medea_watch_restart(medea_watch *watch)
{
    medea_map_release(&watch->latest);
    watch->cell_count = watch->number_count = watch->told_count = watch->dropped = watch->seen = 0;
    if (watch->event_count > 0)
        watch->listener("Another loop has turned out to be the main one; its iterations are "
                        "counted from here.");
    watch->event_count = 0;
    (void)medea_table_resize(watch->changes, 0);
    (void)medea_table_resize(watch->properties, 0);
    (void)medea_table_resize(watch->sentences, 0);
}

/* How many of the kept iterations have a number up to `number`. */
static size_t count_up_to(const medea_watch *self, uint64_t number)
{
    size_t low = 0, high = self->number_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (self->numbers[middle] <= (double)number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The iterations that every location has got through, but for those that are far behind. */
static size_t count_whole(const medea_watch *self)
{
    size_t whole = self->number_count;
    for (const medea_map_slot *at = self->latest.slots;
         at < self->latest.slots + self->latest.capacity; at++) {
        const size_t reached = at->used ? count_up_to(self, at->value) : self->number_count;
        whole = reached + MOST_LAG >= self->number_count ? MEDEA_MIN(whole, reached) : whole;
    }
    return whole;
}

static void forget_before(medea_watch *self, size_t first)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->cell_count; i++)
        if (self->cells[i].iteration >= self->numbers[first])
            self->cells[kept++] = self->cells[i];
    self->cell_count = kept;
    self->number_count -= first;
    self->dropped += first;
    memmove(self->numbers, self->numbers + first, self->number_count * sizeof *self->numbers);
    kept = 0;
    for (size_t i = 0; i < self->told_count; i++)
        if (self->told[i].to >= self->dropped || self->told[i].kind == MEDEA_PROPERTY_PERIODIC)
            self->told[kept++] = self->told[i];
    self->told_count = kept;
}

static medea_status make_history(const medea_watch *self, size_t count, medea_history *history,
                                 medea_error *err)
{
    const medea_status status = medea_history_start(history, self->rules, err);
    if (status != MEDEA_OK)
        return status;
    medea_history_resize(history, count);
    for (size_t i = 0; i < history->count; i++)
        history->numbers[i] = (int64_t)self->numbers[i];
    size_t index = 0;
    bool is_there = false;
    for (const medea_profile_cell *cell = self->cells; cell < self->cells + self->cell_count;
         cell++) {
        if (cell == self->cells || cell->iteration != cell[-1].iteration ||
            cell->location != cell[-1].location) {
            index = count_up_to(self, cell->iteration) - 1;
            is_there =
                (double)*medea_map_find(&self->latest, cell->location) >= self->numbers[count - 1];
        }
        if (index < history->count && is_there)
            medea_history_add(history, cell, index);
    }
    return medea_history_check(history, err);
}

/* What begins at either end of the window may yet turn out to be something else. */
static bool is_settled(const medea_watch *self, const medea_property *property, size_t count,
                       bool is_last)
{
    const bool is_peak = property->kind == MEDEA_PROPERTY_PEAK;
    if (property->kind == MEDEA_PROPERTY_PERIODIC)
        return true;
    if (self->dropped > 0 && property->from < (size_t)2 * SETTLING &&
        property->kind != MEDEA_PROPERTY_TREND)
        return false;
    return is_last || (is_peak ? property->to : property->from) + SETTLING <= count;
}

/* Remembers a property. False if it is known; then it lasts as long as this one says. */
static bool is_news(medea_watch *self, medea_property property)
{
    property.from += self->dropped;
    property.to += self->dropped;
    for (medea_property *known = self->told; known < self->told + self->told_count; known++) {
        const bool is_same_way = medea_property_size(known) * medea_property_size(&property) > 0;
        const bool starts_together =
            known->from < property.from + SETTLING && property.from < known->from + SETTLING &&
            known->kind != MEDEA_PROPERTY_PEAK && known->kind != MEDEA_PROPERTY_PERIODIC;
        if (is_same_way && (medea_properties_coincide(known, &property, MEDEA_WATCH_WINDOW) ||
                            (starts_together && property.kind == MEDEA_PROPERTY_TREND))) {
            known->to = MEDEA_MAX(known->to, property.to);
            return false;
        }
    }
    if (medea_reserve(self->told, self->told_capacity, self->told_count + 1))
        self->told[self->told_count++] = property;
    else
        self->sentences->failed = true;
    return true;
}

static void tell(medea_watch *self, const medea_review *review, size_t lead)
{
    medea_text text = {0};
    medea_text_format(&text, "After iteration %lld: ",
                      (long long)review->history->numbers[review->history->count - 1]);
    medea_tell_event(review, lead, &text);
    self->listener(medea_text_string(&text));
    if (self->event_count++ < MOST_KEPT) {
        MEDEA_ROW(self->sentences, medea_string(medea_text_string(&text)));
        medea_tabulate_event(review, lead, self->dropped, self->changes, self->properties);
    }
    self->sentences->failed |= text.failed;
    medea_text_release(&text);
}

medea_status medea_watch_look(medea_watch *watch, const medea_run *run, bool is_last,
                              medea_error *err)
{
    const size_t count = count_whole(watch);
    const bool has_news = watch->dropped + count > watch->seen;
    watch->seen = MEDEA_MAX(watch->seen, watch->dropped + count);
    if (count < (is_last ? MEDEA_SHORTEST_SERIES : 3 * SETTLING) || !(has_news || is_last) ||
        medea_run_find_metric(run, "time") == MEDEA_NONE)
        return MEDEA_OK;
    medea_history history = {.run = run};
    medea_review review = {.noun = "iteration"};
    medea_status status = make_history(watch, count, &history, err);
    if (status == MEDEA_OK)
        status = medea_review_run(&review, &history, LOOKS, err);
    for (size_t i = 0; status == MEDEA_OK && i < review.sighting_count; i++) {
        const medea_sighting *sighting = &review.sightings[i];
        if (medea_is_worth_telling(&review, i) &&
            is_settled(watch, &sighting->property, count, is_last) &&
            is_news(watch, sighting->property))
            tell(watch, &review, i);
    }
    medea_review_release(&review);
    medea_history_release(&history);
    if (count > MEDEA_WATCH_WINDOW)
        forget_before(watch, count - MEDEA_WATCH_WINDOW);
    return status == MEDEA_OK && watch->sentences->failed ? medea_fail_memory(err) : status;
}

static bool keep(medea_watch *self, const medea_profile_cell *cell, bool starts_iteration)
{
    if (cell->iteration == MEDEA_NONE || (self->dropped > 0 && cell->iteration < self->numbers[0]))
        return true;
    if (!medea_reserve(self->cells, self->cell_capacity, self->cell_count + 1))
        return false;
    self->cells[self->cell_count++] = *cell;
    if (!starts_iteration)
        return true;
    uint64_t *latest = medea_map_insert(&self->latest, cell->location, 0);
    if (!latest || !medea_reserve(self->numbers, self->number_capacity, self->number_count + 1))
        return false;
    *latest = cell->iteration;
    self->numbers[self->number_count++] = cell->iteration;
    return true;
}

medea_status medea_watch_add(medea_watch *watch, const medea_run *run,
                             const medea_profile_cell *cells, size_t count, medea_error *err)
{
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++)
        if (!keep(watch, cell,
                  cell == cells || cell->iteration != cell[-1].iteration ||
                      cell->location != cell[-1].location))
            return medea_fail_memory(err);
    size_t distinct = 0;
    if (watch->number_count > 0)
        medea_sort(watch->numbers, watch->number_count);
    for (size_t i = 0; i < watch->number_count; i++)
        if (i == 0 || watch->numbers[i] != watch->numbers[i - 1])
            watch->numbers[distinct++] = watch->numbers[i];
    watch->number_count = distinct;
    return watch->dropped + count_whole(watch) >= watch->seen + MEDEA_WATCH_WINDOW / 2
               ? medea_watch_look(watch, run, false, err)
               : MEDEA_OK;
}

void medea_watch_finish(medea_watch *watch, bool repeats)
{
    medea_result *result = watch->result;
    medea_result_value(result, "iterations", medea_integer(watch->seen), MEDEA_UNIT_NONE);
    for (size_t row = 0; repeats && row < watch->sentences->row_count; row++)
        medea_finding(result, "%s", medea_column_value(watch->sentences->columns, row).text);
    if (watch->event_count > MOST_KEPT)
        medea_warn(result, "the tables have the first %d of the %zu findings", MOST_KEPT,
                   watch->event_count);
    if (watch->seen < MEDEA_SHORTEST_SERIES)
        medea_headline(
            result,
            "There are too few iterations to say how they change: %zu, and it takes %d or more.",
            watch->seen, MEDEA_SHORTEST_SERIES);
    else if (watch->event_count == 0)
        medea_finding(result, "The run was steady over its %s iterations.",
                      medea_show_number(watch->seen));
    else
        medea_note(result, "Costs are those up to the moment of each finding. Without --follow, "
                           "`dynamics` weighs the whole run.");
}
