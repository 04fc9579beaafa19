/* A ranking as tables: by pattern, by call path, by location, and the worst instances. */
#include "analysis/waits/ranking.h"
#include "base/sort.h"

static const medea_pattern *pattern_at(const medea_ranking *self, uint32_t index)
{
    return &self->catalogue->patterns[index];
}

static medea_value seconds_of(int64_t time_ns)
{
    return medea_real((double)time_ns / 1e9);
}

static medea_value share_of(const medea_ranking *self, double seconds)
{
    return medea_real(seconds == 0 ? 0 : seconds / self->thread_seconds);
}

static medea_value instances_of(const medea_pattern_sum *sum)
{
    return sum->known == MEDEA_KNOWN_NOTHING ? medea_null() : medea_integer(sum->instances);
}

static medea_value location_name(const medea_ranking *self, uint32_t location)
{
    return medea_string(location == MEDEA_NONE ? NULL : self->run->locations[location].name);
}

medea_table *medea_ranking_patterns(const medea_ranking *self)
{
    static const char *const knowledge[] = {"all", "part", "nothing"};
    medea_table *table =
        medea_table_create("wait_patterns", "pattern:text parent:text loss:text additive:id "
                                            "seconds:seconds share:share instances:int known:text");
    for (size_t i = 0; i < self->catalogue->count; i++) {
        const medea_pattern *pattern = pattern_at(self, self->order[i]);
        const medea_pattern_sum *sum = &self->sums[self->order[i]];
        MEDEA_ROW(table, medea_string(pattern->name),
                  medea_string(sum->depth > 0 ? pattern_at(self, pattern->parent)->name : NULL),
                  medea_string(medea_loss_word(pattern->loss)),
                  medea_integer(medea_pattern_adds_up(pattern)), medea_real(sum->seconds),
                  share_of(self, sum->seconds), instances_of(sum),
                  medea_string(knowledge[sum->known]));
    }
    return table;
}

medea_table *medea_ranking_cells(const medea_ranking *self)
{
    const medea_run *run = self->run;
    medea_table *table = medea_table_create(
        "waits", "pattern:text loss:text additive:id location:id callpath_id:id callpath:text "
                 "region:text seconds:seconds instances:int");
    for (size_t location = 0; location < self->found->location_count; location++) {
        const medea_location_waits *at = &self->found->locations[location];
        for (size_t i = 0; i < at->total_count; i++) {
            const medea_wait_total *total = &at->totals[i];
            const medea_pattern *pattern = pattern_at(self, total->pattern);
            const uint32_t path = total->callpath;
            const bool inside = path != MEDEA_NONE;
            MEDEA_ROW(table, medea_string(pattern->name),
                      medea_string(medea_loss_word(pattern->loss)),
                      medea_integer(medea_pattern_adds_up(pattern)), medea_integer(location),
                      inside ? medea_integer(path) : medea_null(),
                      medea_string(inside ? self->callpath_texts[path] : NULL),
                      medea_string(inside ? run->regions[run->callpaths[path].region].name : NULL),
                      seconds_of(total->severity_ns), medea_integer(total->instances));
        }
    }
    return table;
}

/* What people read: only what was found or cannot be known, refinements under their parents. */
static void add_ranking(medea_ranking *self, medea_result *result)
{
    static const char *const remarks[] = {"", "at least", "unknown"};
    medea_table *table = medea_result_table(
        result, "ranking", "Time lost by pattern; one after a dot is a part of the one above",
        MEDEA_SHOW_ALL, "pattern:text seconds:seconds share:share instances:int loss:text");
    const bool partial = self->partial[MEDEA_LOSS_WAITING] || self->partial[MEDEA_LOSS_OVERHEAD] ||
                         self->partial[MEDEA_LOSS_IDLING];
    if (partial)
        medea_table_add_column(table, "known", MEDEA_TEXT, MEDEA_UNIT_NONE);
    for (size_t i = 0; table && i < self->catalogue->count; i++) {
        const medea_pattern *pattern = pattern_at(self, self->order[i]);
        const medea_pattern_sum *sum = &self->sums[self->order[i]];
        if (pattern->built_in && !(sum->seconds > 0) &&
            (sum->known == MEDEA_KNOWN_ALL || sum->depth > 0))
            continue;
        const medea_value row[] = {
            medea_string(medea_pattern_label(self->catalogue, self->order[i], &self->pool)),
            medea_real(sum->seconds),
            share_of(self, sum->seconds),
            instances_of(sum),
            medea_string(medea_loss_word(pattern->loss)),
            medea_string(remarks[sum->known])};
        medea_table_append(table, row, MEDEA_COUNT(row) - !partial);
    }
}

static void add_callpaths(medea_ranking *self, medea_result *result)
{
    medea_table *table =
        medea_result_table(result, "callpaths", "Time lost by call path", MEDEA_SHOW_HEAD,
                           "pattern:text seconds:seconds share:share instances:int source:text "
                           "most_on:text callpath:text");
    for (size_t i = 0; i < self->spot_count; i++) {
        const medea_hot_spot *spot = &self->spots[i];
        const medea_pattern *pattern = pattern_at(self, spot->pattern);
        if (pattern->built_in && pattern->parent != MEDEA_NONE)
            continue;
        MEDEA_ROW(table, medea_string(pattern->name), seconds_of(spot->severity_ns),
                  share_of(self, (double)spot->severity_ns / 1e9), medea_integer(spot->instances),
                  medea_string(medea_ranking_source(self, spot->callpath)),
                  location_name(self, spot->most_location),
                  medea_string(medea_ranking_callpath(self, spot->callpath)));
    }
}

typedef struct {
    int64_t lost_ns[MEDEA_LOSS_IDLING + 1];
    uint32_t main_pattern;
} location_sum;

/* A location's totals are in order of pattern. */
static location_sum sum_location(const medea_ranking *self, size_t location)
{
    const medea_location_waits *at = &self->found->locations[location];
    location_sum sum = {.main_pattern = MEDEA_NONE};
    int64_t pattern_ns = 0, most_ns = 0;
    for (size_t i = 0; i < at->total_count; i++) {
        const medea_wait_total *total = &at->totals[i];
        const medea_pattern *pattern = pattern_at(self, total->pattern);
        if (!medea_pattern_adds_up(pattern))
            continue;
        sum.lost_ns[pattern->loss] += total->severity_ns;
        pattern_ns =
            (i > 0 && total[-1].pattern == total->pattern ? pattern_ns : 0) + total->severity_ns;
        if (pattern_ns > most_ns) {
            most_ns = pattern_ns;
            sum.main_pattern = total->pattern;
        }
    }
    return sum;
}

static medea_value lost_value(const medea_ranking *self, const location_sum *sum, medea_loss loss)
{
    return sum->lost_ns[loss] == 0 && self->partial[loss] ? medea_null()
                                                          : seconds_of(sum->lost_ns[loss]);
}

static void add_locations(medea_ranking *self, medea_result *result)
{
    const size_t count = self->run->location_count;
    medea_table *table = medea_result_table(
        result, "locations", "Time lost by location, with the share of its time in which it waits",
        MEDEA_SHOW_HEAD,
        "location:id name:text waiting:seconds share:share overhead:seconds idling:seconds "
        "mostly:text");
    double *waiting = medea_pool_take(&self->pool, count, sizeof *waiting);
    size_t *order = medea_pool_take(&self->pool, count, sizeof *order);
    if (!waiting || !order)
        return;
    for (size_t i = 0; i < count; i++)
        waiting[i] = (double)sum_location(self, i).lost_ns[MEDEA_LOSS_WAITING];
    medea_order_descending(waiting, count, order);
    for (size_t i = 0; i < count; i++) {
        const uint32_t location = (uint32_t)order[i];
        if (self->run->locations[location].kind != MEDEA_LOCATION_THREAD &&
            !medea_is_stream(&self->run->locations[location]))
            continue;
        const location_sum sum = sum_location(self, location);
        const medea_value waits = lost_value(self, &sum, MEDEA_LOSS_WAITING);
        MEDEA_ROW(
            table, medea_integer(location), location_name(self, location), waits,
            medea_real(medea_value_number(waits) /
                       (medea_times_sum_ns(&self->account->locations[location].times) / 1e9)),
            lost_value(self, &sum, MEDEA_LOSS_OVERHEAD), lost_value(self, &sum, MEDEA_LOSS_IDLING),
            medea_string(
                sum.main_pattern == MEDEA_NONE ? NULL : pattern_at(self, sum.main_pattern)->name));
    }
}

static void add_worst(medea_ranking *self, medea_result *result)
{
    medea_table *table =
        medea_result_table(result, "worst", "The longest single instances", MEDEA_SHOW_HEAD,
                           "pattern:text seconds:seconds start:instant location:text "
                           "waits_for:text source:text callpath:text");
    for (size_t i = 0; i < self->found->worst_count; i++) {
        const medea_wait *wait = &self->found->worst[i];
        MEDEA_ROW(table, medea_string(pattern_at(self, wait->pattern)->name),
                  seconds_of(wait->end_ns - wait->start_ns), seconds_of(wait->start_ns),
                  location_name(self, wait->location), location_name(self, wait->cause_location),
                  medea_string(medea_ranking_source(self, wait->callpath)),
                  medea_string(medea_ranking_callpath(
                      self, medea_ranking_shared_path(self, wait->callpath))));
    }
}

void medea_ranking_add_tables(medea_ranking *self, medea_result *result)
{
    medea_result_adopt_table(result, "patterns", "Every pattern", MEDEA_SHOW_NONE,
                             medea_ranking_patterns(self));
    add_ranking(self, result);
    add_callpaths(self, result);
    add_locations(self, result);
    add_worst(self, result);
}
