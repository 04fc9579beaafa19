/* A ranking in sentences: how much is lost, where most of it is, and what to do. */
#include "analysis/waits/ranking.h"
#include "base/text.h"
#include "trace/regions/kernel_names.h"
#include <string.h>

enum { MOST_FINDINGS = 4, MOST_NAMED = 3 };

/* A pattern gets advice from this share of the threads' time on, and a mention from this share of
 * the waiting. */
static const double least_share = 0.005, least_part = 0.05;
static const double least_overhead = 0.02; /* for the headline */

static void add_main_patterns(const medea_ranking *self, medea_text *text)
{
    const double waiting = self->lost_seconds[MEDEA_LOSS_WAITING];
    uint32_t named[MOST_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < self->catalogue->count && count < MOST_NAMED; i++) {
        const medea_pattern *pattern = &self->catalogue->patterns[self->order[i]];
        if (medea_pattern_adds_up(pattern) && pattern->loss == MEDEA_LOSS_WAITING &&
            self->sums[self->order[i]].seconds >= least_part * waiting)
            named[count++] = self->order[i];
    }
    for (size_t i = 0; i < count; i++) {
        medea_text_add(text, i == 0 ? ": " : "");
        medea_text_add_separator(text, i, count);
        medea_text_format(text, "%s%s %s", medea_show_share(self->sums[named[i]].seconds / waiting),
                          i == 0 ? " of that is" : "", self->catalogue->patterns[named[i]].name);
    }
}

void medea_ranking_add_headline(const medea_ranking *self, bool has_unknown, medea_result *result)
{
    const double waiting = self->lost_seconds[MEDEA_LOSS_WAITING];
    const double overhead = self->lost_seconds[MEDEA_LOSS_OVERHEAD];
    const double idling = self->lost_seconds[MEDEA_LOSS_IDLING];
    const bool partial = self->partial[MEDEA_LOSS_WAITING] || has_unknown;
    if (!self->blocks->has_mpi && !self->blocks->has_openmp && !medea_has_streams(self->run) &&
        waiting == 0) {
        medea_finding(
            result,
            "The trace records no MPI, OpenMP or GPU, which the built-in patterns are about.");
        return;
    }
    medea_text text = {0};
    if (waiting > 0) {
        medea_text_format(&text, "Waiting takes %s%s, %s of the threads' time",
                          partial ? "at least " : "", medea_show_seconds(waiting),
                          medea_show_share(waiting / self->thread_seconds));
        add_main_patterns(self, &text);
    } else {
        medea_text_add(&text, partial ? "How long this run waits cannot be told from its trace"
                                      : "No rank or thread waits for another");
    }
    if (overhead >= least_overhead * self->thread_seconds && overhead > 0)
        medea_text_format(&text, ". Ending collectives and starting or ending teams takes %s",
                          medea_show_share(overhead / self->thread_seconds));
    if (idling >= least_share * self->thread_seconds && idling > 0)
        medea_text_format(&text, ". Threads have no work for %s%s", waiting > 0 ? "a further " : "",
                          medea_show_share(idling / self->thread_seconds));
    medea_headline(result, "%s.", medea_text_string(&text));
    medea_text_release(&text);
}

/* The call and its caller: enough to know it by, where the whole path would fill a line. */
static void add_place(medea_ranking *self, uint32_t callpath, medea_text *text)
{
    const medea_run *run = self->run;
    if (callpath == MEDEA_NONE) {
        medea_text_add(text, "outside every region");
        return;
    }
    const medea_callpath *path = &run->callpaths[callpath];
    const char *source = medea_ranking_source(self, callpath);
    medea_text_format(text, "in %s", medea_region_label(&run->regions[path->region], &self->pool));
    if (strchr(run->regions[path->region].name, '@')) /* an OpenMP construct, with its line */
        return;
    if (path->parent != MEDEA_NONE && !(source && medea_starts_with(source, "in ")))
        medea_text_format(text, " under %s",
                          run->regions[run->callpaths[path->parent].region].name);
    if (source)
        medea_text_format(text, " (%s)", source);
}

static void add_spot(medea_ranking *self, uint32_t pattern, medea_text *text)
{
    const medea_hot_spot *spot = self->spots;
    while (spot->pattern != pattern)
        spot++;
    const char *most = self->run->locations[spot->most_location].name;
    const bool whole = (double)spot->severity_ns / 1e9 == self->sums[pattern].seconds;
    medea_text_format(
        text, " %s of it is ",
        whole ? "All"
              : medea_show_share((double)spot->severity_ns / 1e9 / self->sums[pattern].seconds));
    add_place(self, spot->callpath, text);
    if (spot->location_count == 1)
        medea_text_format(text, ", on %s.", most);
    else
        medea_text_format(text, ", on %s locations, of which %s has the most (%s).",
                          medea_show_number(spot->location_count), most,
                          medea_show_share((double)spot->most_ns / (double)spot->severity_ns));
}

/* The refinement that holds most of a pattern's time knows better what to do. */
static uint32_t best_adviser(const medea_ranking *self, uint32_t pattern)
{
    const double most = self->sums[pattern].seconds / 2;
    for (uint32_t i = pattern + 1; i < self->catalogue->count; i++)
        if (self->catalogue->patterns[i].parent == pattern &&
            self->catalogue->patterns[i].built_in && self->sums[i].seconds > most)
            pattern = i;
    return pattern;
}

static void add_pattern(medea_ranking *self, uint32_t index, medea_result *result)
{
    const medea_pattern *pattern = &self->catalogue->patterns[index];
    const medea_pattern_sum *sum = &self->sums[index];
    if (!(sum->seconds > 0)) {
        medea_finding(result, "%s: %s.", pattern->title,
                      sum->known == MEDEA_KNOWN_ALL ? "none found"
                                                    : "unknown, as the trace lacks what it needs");
        return;
    }
    medea_text text = {0};
    medea_text_format(
        &text, "%s: %s%s (%s).", pattern->title, sum->known == MEDEA_KNOWN_ALL ? "" : "at least ",
        medea_show_seconds(sum->seconds), medea_show_share(sum->seconds / self->thread_seconds));
    add_spot(self, index, &text);
    const medea_pattern *adviser = &self->catalogue->patterns[best_adviser(self, index)];
    if (adviser != pattern)
        medea_text_format(
            &text, " %s is of the kind %s.",
            medea_show_share(self->sums[best_adviser(self, index)].seconds / sum->seconds),
            adviser->name);
    medea_finding(result, "%s%s%s", medea_text_string(&text), *adviser->advice ? " " : "",
                  adviser->advice);
    medea_text_release(&text);
}

void medea_ranking_add_findings(medea_ranking *self, medea_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < self->catalogue->count; i++) {
        const medea_pattern *pattern = &self->catalogue->patterns[self->order[i]];
        const double seconds = self->sums[self->order[i]].seconds;
        const bool matters = medea_pattern_adds_up(pattern) && count < MOST_FINDINGS &&
                             seconds > 0 &&
                             (seconds >= least_share * self->thread_seconds ||
                              (count == 0 && pattern->loss == MEDEA_LOSS_WAITING));
        if (matters || !pattern->built_in)
            add_pattern(self, self->order[i], result);
        count += matters;
    }
}
