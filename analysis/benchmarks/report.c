#include "analysis/benchmarks/report.h"
#include "analysis/benchmarks/verdicts.h"
#include "base/sort.h"
#include "base/text.h"

enum { TOLD_CHANGES = 5, MOST_BARS = 30, MOST_NAMED = 3 };

static const char *const outcome_names[MEDEA_BENCHMARK_OUTCOMES] = {
    "baseline", "slower", "faster", "unclear", "failed", "new", "missing"};

typedef struct {
    const medea_suite *suite;
    medea_benchmark_verdicts verdicts;
    size_t count;  /* of the verdicts */
    size_t *order; /* of the verdicts: clear changes first, the slowest at the top */
    medea_result *result;
} suite_report;

static const char *name_at(const suite_report *self, size_t index)
{
    return self->suite->names.strings[index / self->suite->side_count];
}

static const char *side_at(const suite_report *self, size_t index)
{
    return self->suite->sides[index % self->suite->side_count];
}

static double rank_of(const medea_benchmark_verdict *verdict)
{
    const double size = fabs(log(verdict->ratio.ratio));
    const double group = verdict->outcome == MEDEA_BENCHMARK_SLOWER || verdict->trips ? 2
                         : verdict->outcome == MEDEA_BENCHMARK_FASTER                 ? 1
                                                                                      : 0;
    return verdict->outcome == MEDEA_BENCHMARK_BASELINE ? NAN : group + 1 - 1 / (1 + size);
}

static void tell_change(const suite_report *self, size_t index, bool is_headline)
{
    const medea_benchmark_verdict *verdict = &self->verdicts.of[index];
    const medea_repeated_ratio ratio = verdict->ratio;
    const medea_unit unit = self->suite->is_unitless ? MEDEA_UNIT_NONE : MEDEA_UNIT_SECONDS;
    const char *interval =
        isnan(ratio.low) ? ""
                         : medea_pool_format(&self->result->pool, " (95%% interval %.3g to %.3g)",
                                             ratio.low, ratio.high);
    (is_headline ? medea_headline : medea_finding)(
        self->result, "%s takes %.3g times as long in %s%s: %s against %s.", name_at(self, index),
        ratio.ratio, side_at(self, index), interval, medea_show(verdict->seconds, unit).text,
        medea_show(self->verdicts.of[index - index % self->suite->side_count].seconds, unit).text);
}

static void tell_changes(const suite_report *self)
{
    size_t counts[MEDEA_BENCHMARK_OUTCOMES] = {0}, ratios = 0, told = 0;
    double logs = 0;
    for (const medea_benchmark_verdict *at = self->verdicts.of;
         at < self->verdicts.of + self->count; at++) {
        const bool has_ratio = at->outcome != MEDEA_BENCHMARK_BASELINE && at->ratio.ratio > 0;
        counts[at->outcome]++;
        ratios += has_ratio;
        logs += has_ratio ? log(at->ratio.ratio) : 0;
    }
    const size_t slower = counts[MEDEA_BENCHMARK_SLOWER], faster = counts[MEDEA_BENCHMARK_FASTER];
    medea_result *result = self->result;
    medea_headline(
        result, "Against %s, %zu of %zu benchmark time%s %s clearly slower and %zu clearly faster.",
        self->suite->sides[0], slower, self->verdicts.compared,
        medea_plural(self->verdicts.compared), slower == 1 ? "is" : "are", faster);
    for (const size_t *i = self->order; i < self->order + self->count && told < TOLD_CHANGES; i++) {
        const medea_benchmark_verdict *verdict = &self->verdicts.of[*i];
        const bool is_clear = verdict->outcome == MEDEA_BENCHMARK_SLOWER ||
                              verdict->outcome == MEDEA_BENCHMARK_FASTER;
        if (is_clear || (verdict->outcome == MEDEA_BENCHMARK_UNCLEAR && verdict->ratio.ratio > 0 &&
                         (isnan(verdict->p_holm) || self->verdicts.compared == 1)))
            tell_change(self, *i, told++ == 0);
    }
    medea_result_value(result, "compared", medea_integer(self->verdicts.compared), MEDEA_UNIT_NONE);
    medea_result_value(result, "slower", medea_integer(slower), MEDEA_UNIT_NONE);
    medea_result_value(result, "faster", medea_integer(faster), MEDEA_UNIT_NONE);
    medea_result_value(result, "geometric_mean_ratio", medea_real(exp(logs / (double)ratios)),
                       MEDEA_UNIT_NONE);
}

/* "a, b and 5 others", of the verdicts of a side (or of any, for SIZE_MAX) that `is_wanted`. */
static size_t list_names(const suite_report *self, size_t side,
                         bool (*is_wanted)(const medea_benchmark_verdict *), const char **out)
{
    const char *names[MOST_NAMED + 1];
    size_t count = 0;
    for (const size_t *i = self->order; i < self->order + self->count; i++) {
        if ((side != SIZE_MAX && *i % self->suite->side_count != side) ||
            !is_wanted(&self->verdicts.of[*i]))
            continue;
        if (count < MEDEA_COUNT(names))
            names[count] = name_at(self, *i);
        count++;
    }
    medea_text text = {0};
    medea_text_add_some(&text, names, count, MOST_NAMED);
    *out = medea_text_keep(&text, &self->result->pool);
    return count;
}

static bool trips(const medea_benchmark_verdict *verdict)
{
    return verdict->trips;
}

static bool may_be_noise(const medea_benchmark_verdict *verdict)
{
    return verdict->is_over && !verdict->trips;
}

static bool is_missing(const medea_benchmark_verdict *verdict)
{
    return verdict->outcome == MEDEA_BENCHMARK_MISSING;
}

static void tell_gate(const suite_report *self, double percent)
{
    const char *names;
    const size_t count = list_names(self, SIZE_MAX, trips, &names);
    self->result->gate_tripped |= count > 0;
    if (count > 0)
        medea_headline(self->result, "The gate tripped: %s %s over %g%% slower than in %s.", names,
                       count == 1 ? "is" : "are", percent, self->suite->sides[0]);
    else
        medea_finding(self->result,
                      "The gate passed: no benchmark is clearly over %g%% slower than in %s.",
                      percent, self->suite->sides[0]);
    if (list_names(self, SIZE_MAX, may_be_noise, &names) > 0)
        medea_warn(
            self->result,
            "%s took over %g%% longer, but that could be noise, so the gate ignores it; more "
            "repetitions would tell",
            names, percent);
}

static void warn_of_failures(const medea_suite *suite, medea_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < suite->names.count * suite->side_count; i++) {
        const medea_timings *timings = &suite->timings[i];
        if (timings->failures > 0 && count++ < MOST_NAMED)
            medea_warn(result, "%s failed in %s (%s)%s",
                       suite->names.strings[i / suite->side_count],
                       suite->sides[i % suite->side_count], timings->error,
                       timings->pooled.count ? ", and only its other measurements count"
                                             : ", and has no time there");
    }
    if (count > MOST_NAMED)
        medea_warn(result, "%s failed", medea_show_count(count - MOST_NAMED, "more benchmark"));
}

static void warn_of_gaps(const suite_report *self)
{
    const medea_benchmark_verdicts *verdicts = &self->verdicts;
    const char *names;
    for (size_t side = 0; side < self->suite->side_count; side++)
        if (list_names(self, side, is_missing, &names) > 0)
            medea_warn(self->result, "%s lacks %s", self->suite->sides[side], names);
    warn_of_failures(self->suite, self->result);
    if (verdicts->unrepeated > 0)
        medea_warn(
            self->result, "%zu of the benchmarks ran once a side, so they have no interval, and %s",
            verdicts->unrepeated,
            isnan(verdicts->shared_noise)
                ? "noise cannot be told from change"
                : medea_pool_format(&self->result->pool,
                                    "the spread of their ratios (%s) is taken as their noise",
                                    medea_show_share(expm1(verdicts->shared_noise))));
}

static void add_rows(const suite_report *self, medea_table *table, size_t first)
{
    for (size_t i = first; i < first + self->suite->side_count; i++) {
        const medea_benchmark_verdict *verdict = &self->verdicts.of[i];
        if (verdict->outcome != MEDEA_BENCHMARK_MISSING)
            MEDEA_ROW(table, medea_string(name_at(self, i)), medea_string(side_at(self, i)),
                      medea_real(self->suite->is_unitless ? NAN : verdict->seconds),
                      medea_real(verdict->ratio.ratio), medea_real(verdict->ratio.low),
                      medea_real(verdict->ratio.high),
                      medea_string(outcome_names[verdict->outcome]), medea_real(verdict->p_holm),
                      medea_integer(medea_timings_repeated(&self->suite->timings[i]).count));
    }
}

static void add_table(const suite_report *self)
{
    const size_t sides = self->suite->side_count;
    bool *is_listed =
        medea_pool_take(&self->result->pool, self->suite->names.count, sizeof *is_listed);
    medea_table *table =
        medea_result_table(self->result, "benchmarks", "Benchmarks", MEDEA_SHOW_HEAD,
                           "benchmark:text run:text seconds:seconds ratio:real low:real high:real "
                           "verdict:text p_holm:real n:int");
    for (const size_t *i = self->order; is_listed && i < self->order + self->count; i++) {
        if (!is_listed[*i / sides])
            add_rows(self, table, *i - *i % sides);
        is_listed[*i / sides] = true;
    }
}

static void draw(const suite_report *self)
{
    const char *names[MOST_BARS];
    double places[MOST_BARS], ratios[MOST_BARS], lows[MOST_BARS], highs[MOST_BARS];
    size_t count = 0;
    for (const size_t *i = self->order; i < self->order + self->count && count < MOST_BARS; i++) {
        const medea_benchmark_verdict *verdict = &self->verdicts.of[*i];
        if (verdict->outcome == MEDEA_BENCHMARK_BASELINE || !(verdict->ratio.ratio > 0))
            continue;
        names[count] = self->suite->side_count == 2
                           ? name_at(self, *i)
                           : medea_pool_format(&self->result->pool, "%s in %s", name_at(self, *i),
                                               side_at(self, *i));
        places[count] = (double)count;
        ratios[count] = verdict->ratio.ratio;
        lows[count] = verdict->ratio.low;
        highs[count++] = verdict->ratio.high;
    }
    medea_figure *figure = medea_result_figure(
        self->result,
        &(medea_figure){.name = "benchmark_ratios",
                        .title = "Each benchmark's time over the baseline's",
                        .caption = "Right of the dashed line is slower. Lines are 95% intervals.",
                        .x = {"ratio", .log = true},
                        .y = {.categories = names, .category_count = count},
                        .leads = true});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, .colour = MEDEA_COLOUR_GREY,
                                            .dashed = true, .count = 2, .x = (double[]){1, 1},
                                            .y = (double[]){-0.5, (double)count - 0.5}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_SEGMENTS, .count = count, .x = lows,
                                            .y = places, .x2 = highs, .y2 = places});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_POINTS, .count = count, .x = ratios, .y = places});
}

medea_status medea_suite_compare(const medea_suite *suite, double gate_percent,
                                 medea_result *result, medea_error *err)
{
    suite_report self = {suite, .count = suite->names.count * suite->side_count, .result = result};
    double *ranks = medea_pool_take(&result->pool, self.count, sizeof *ranks);
    self.order = medea_pool_take(&result->pool, self.count, sizeof *self.order);
    if (!ranks || !self.order || suite->pool.failed)
        return medea_fail_memory(err);
    const medea_status status =
        medea_suite_judge(suite, 1 + gate_percent / 100, &result->pool, &self.verdicts, err);
    if (status != MEDEA_OK)
        return status;
    if (self.verdicts.compared == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no benchmark has a time in both %s and %s",
                          suite->sides[0],
                          suite->side_count == 2 ? suite->sides[1] : "another side");
    for (size_t i = 0; i < self.count; i++)
        ranks[i] = rank_of(&self.verdicts.of[i]);
    medea_order_descending(ranks, self.count, self.order);
    if (!isnan(gate_percent))
        tell_gate(&self, gate_percent);
    tell_changes(&self);
    warn_of_gaps(&self);
    add_table(&self);
    draw(&self);
    medea_note(result,
               "A ratio is of mean real times. Verdicts are after Holm's correction for the "
               "number of benchmarks; low and high are each one's own 95%% interval.");
    return MEDEA_OK;
}

static void list_means(const medea_suite *suite, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "benchmarks", "Benchmarks", MEDEA_SHOW_HEAD,
        "benchmark:text seconds:seconds low:seconds high:seconds n:int error:text");
    size_t slowest = 0, noisiest = 0;
    double most_seconds = 0, most_noise = 0;
    for (size_t i = 0; i < suite->names.count; i++) {
        const medea_repeated own = suite->timings[i].pooled;
        const double margin = medea_repeated_margin(own);
        MEDEA_ROW(table, medea_string(suite->names.strings[i]), medea_real(own.mean),
                  medea_real(own.mean - MEDEA_MIN(own.mean, margin)), medea_real(own.mean + margin),
                  medea_integer(own.count), medea_string(suite->timings[i].error));
        slowest = own.mean > most_seconds ? i : slowest;
        noisiest = margin / own.mean > most_noise ? i : noisiest;
        most_seconds = fmax(most_seconds, own.mean);
        most_noise = fmax(most_noise, margin / own.mean);
    }
    medea_introduce(result, "The file holds the results of %zu benchmark%s.", suite->names.count,
                    medea_plural(suite->names.count));
    if (most_seconds > 0)
        medea_headline(result, "%s takes longest: %s.", suite->names.strings[slowest],
                       medea_show_seconds(most_seconds));
    if (most_noise > 0)
        medea_headline(result, "The noisiest is %s, whose mean is known to within %s.",
                       suite->names.strings[noisiest], medea_show_share(most_noise));
}

medea_status medea_suite_describe(const medea_table *table, medea_result *result, medea_error *err)
{
    medea_suite suite = {1, .sides = &table->name};
    medea_timing_columns columns;
    medea_status status = medea_timing_columns_find(table, NULL, NULL, &columns, err);
    if (status == MEDEA_OK) {
        medea_suite_add(&suite, 0, table, &columns, NULL);
        status = suite.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    }
    if (status == MEDEA_OK) {
        list_means(&suite, result);
        warn_of_failures(&suite, result);
    }
    medea_suite_release(&suite);
    return status;
}
