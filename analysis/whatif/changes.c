#include "analysis/whatif/changes.h"
#include "base/text.h"
#include "trace/regions/kernel_names.h"
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static const double most_factor = 1e6;

typedef struct {
    const char *name;
    double size;
} unit;

static const unit times[] = {{"", 1},      {"s", 1},     {"ms", 1e-3}, {"us", 1e-6},
                             {"µs", 1e-6}, {"μs", 1e-6}, {"ns", 1e-9}, {0}};
static const unit prefixes[] = {
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"k", 1e3},
    {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"", 1},        {0}};
static const unit rates[] = {{"", 1},        {"B", 1},       {"B/s", 1},
                             {"Bps", 1},     {"bit", 0.125}, {"bit/s", 0.125},
                             {"b/s", 0.125}, {"bps", 0.125}, {0}};

/* The number that `text` starts with, or NaN. `*rest` is what follows, without blanks before it. */
static double leading_number(const char *text, const char **rest)
{
    double number = NAN;
    text += strspn(text, " ");
    const size_t length = strspn(text, "+-.0123456789eE");
    *rest = text + length + strspn(text + length, " ");
    return medea_parse_real(text, length, &number) ? number : NAN;
}

static double unit_size(const unit *units, const char *name)
{
    for (; units->name; units++)
        if (strcmp(units->name, name) == 0)
            return units->size;
    return NAN;
}

static double parse_rate(const char *text)
{
    const char *rest;
    const double number = leading_number(text, &rest);
    const unit *prefix = prefixes;
    while (strncasecmp(rest, prefix->name, strlen(prefix->name)) != 0)
        prefix++;
    return strcasecmp(text, "inf") == 0
               ? INFINITY
               : number * prefix->size * unit_size(rates, rest + strlen(prefix->name));
}

static medea_status read_network(medea_whatif_changes *self, medea_error *err)
{
    const medea_whatif_options *options = self->options;
    const char *rest;
    if (options->latency) {
        self->latency_seconds = leading_number(options->latency, &rest);
        self->latency_seconds *= unit_size(times, rest);
        if (!(self->latency_seconds >= 0 && self->latency_seconds <= 1000))
            return medea_fail(
                err, MEDEA_ERR_USAGE,
                "--latency takes a time from 0 to 1000 s, such as 2us or 0.001, not '%s'",
                options->latency);
    }
    if (options->bandwidth) {
        self->byte_seconds = 1 / parse_rate(options->bandwidth);
        if (!(self->byte_seconds >= 0 && self->byte_seconds <= 1))
            return medea_fail(err, MEDEA_ERR_USAGE,
                              "--bandwidth takes bytes a second from 1 up, such as 1e9, 12.5GB/s, "
                              "100Gbit/s or inf, not '%s'",
                              options->bandwidth);
    }
    if (options->ideal + (options->latency || options->bandwidth) + (options->machine != NULL) > 1)
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "give the network in one way: --ideal, --machine, or --latency and --bandwidth");
    if (options->measured_on && !options->machine)
        return medea_fail(err, MEDEA_ERR_USAGE, "--measured-on goes with --machine");
    return MEDEA_OK;
}

/* NaN unless `scale` is REGION=FACTOR. */
static double factor_of(const char *scale)
{
    const char *sign = strrchr(scale, '='), *rest = "";
    const double factor = sign && sign > scale ? leading_number(sign + 1, &rest) : NAN;
    return *rest == '\0' && factor >= 0 && factor <= most_factor ? factor : NAN;
}

medea_status medea_changes_read(const medea_whatif_options *options, medea_whatif_changes *out,
                                medea_error *err)
{
    *out = (medea_whatif_changes){options, NAN, NAN, .machine = MEDEA_NO_MACHINE,
                                  .measured_on = MEDEA_NO_MACHINE};
    out->phrases = medea_pool_take(
        &out->pool, options->scale_count + options->balanced_count + MEDEA_MOST_PHRASES,
        sizeof *out->phrases);
    medea_status status = out->phrases ? read_network(out, err) : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < options->scale_count; i++)
        if (isnan(factor_of(options->scales[i])))
            status = medea_fail(err, MEDEA_ERR_USAGE,
                                "--scale takes REGION=FACTOR, with a factor from 0 to a million: "
                                "solve=0.5 halves its time. '%s' is not that",
                                options->scales[i]);
    if (status == MEDEA_OK && options->machine)
        status = medea_machine_read(options->machine, &out->machine, err);
    if (status == MEDEA_OK && options->measured_on)
        status = medea_machine_read(options->measured_on, &out->measured_on, err);
    return status;
}

#define SAY(self, ...)                                                                             \
    ((self)->phrases[(self)->phrase_count++] = medea_pool_format(&(self)->pool, __VA_ARGS__))

/* "solve" also names the C++ function "double solve(int)", and "!$omp for" the loops at any line.
 */
static bool is_short_for(const char *pattern, const char *name)
{
    const size_t length = strlen(pattern);
    for (const char *at = name; length > 0 && (at = strstr(at, pattern)) != NULL; at++)
        if ((at == name || at[-1] == ' ' || at[-1] == ':') &&
            (at[length] == '(' || at[length] == '\0' || strncmp(at + length, " @", 2) == 0))
            return true;
    return fnmatch(pattern, name, 0) == 0;
}

/* A kernel also goes by the name that `devices` shows, with or without its operation. */
static bool is_kernel_for(medea_whatif_changes *self, const medea_places *places, uint32_t place,
                          const char *pattern)
{
    if (place >= places->run->callpath_count)
        return false;
    const medea_region *region = &places->run->regions[places->run->callpaths[place].region];
    const char *label = medea_region_label(region, &self->pool);
    return label != region->name &&
           (strcmp(label, pattern) == 0 || fnmatch(pattern, label, 0) == 0 ||
            (medea_starts_with(label, pattern) && label[strlen(pattern)] == '<'));
}

/* The places of the regions that `pattern` names, with the work in all that they call. */
static medea_status choose(medea_whatif_changes *self, const medea_places *places,
                           const char *pattern, bool **out, medea_error *err)
{
    const medea_run *run = places->run;
    const bool is_exact = medea_run_find_region(run, pattern, strlen(pattern)) != MEDEA_NONE;
    bool *within = medea_pool_take(&self->pool, places->count, sizeof *within);
    bool *chosen = *out = medea_pool_take(&self->pool, places->count, sizeof *chosen),
         found = false;
    if (!within || !chosen)
        return medea_fail_memory(err);
    for (uint32_t i = 0; i < places->count; i++) {
        const char *name = medea_place_region(places, i);
        const uint32_t caller =
            i < run->callpath_count ? run->callpaths[i].parent : places->items[i].callpath;
        const bool is_named = places->items[i].use != MEDEA_USE_NONE &&
                              (strcmp(name, pattern) == 0 ||
                               (!is_exact && (is_short_for(pattern, name) ||
                                              is_kernel_for(self, places, i, pattern))));
        within[i] = is_named || (caller != MEDEA_NONE && within[caller]);
        chosen[i] = is_named || (within[i] && places->items[i].use == MEDEA_USE_WORK);
        found |= is_named;
    }
    return found ? MEDEA_OK
                 : medea_fail(err, MEDEA_ERR_DATA,
                              "%s visits no region '%s'; `profile` lists its regions", run->name,
                              pattern);
}

/* Workers enter a parallel region as a root, without their master's callers. */
static void follow_into_teams(const medea_places *places, bool *chosen, bool *entered)
{
    const medea_run *run = places->run;
    for (size_t i = 0; i < run->callpath_count; i++)
        entered[run->callpaths[i].region] |= chosen[i] && places->items[i].is_parallel;
    bool *within = entered + run->region_count;
    for (size_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        within[i] = path->parent == MEDEA_NONE ? entered[path->region] : within[path->parent];
        chosen[i] |= within[i] && places->items[i].use == MEDEA_USE_WORK;
    }
}

static medea_status choose_everywhere(medea_whatif_changes *self, const medea_places *places,
                                      const char *pattern, bool **out, medea_error *err)
{
    bool *scratch = medea_pool_take(
        &self->pool, places->run->region_count + places->run->callpath_count, sizeof *scratch);
    const medea_status status =
        scratch ? choose(self, places, pattern, out, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        follow_into_teams(places, *out, scratch);
    return status;
}

static medea_status change_regions(medea_whatif_changes *self, const medea_graph *graph,
                                   medea_error *err)
{
    const medea_whatif_options *options = self->options;
    medea_status status = MEDEA_OK;
    bool *chosen = NULL;
    for (size_t i = 0; status == MEDEA_OK && i < options->scale_count; i++) {
        const char *scale = options->scales[i];
        const char *region =
            medea_pool_format(&self->pool, "%.*s", (int)(strrchr(scale, '=') - scale), scale);
        status = choose_everywhere(self, graph->places, region, &chosen, err);
        if (status == MEDEA_OK)
            medea_scenario_scale(&self->scenario, graph, chosen, factor_of(scale));
        SAY(self, "%s taking %g times as long", region, factor_of(scale));
    }
    for (size_t i = 0; status == MEDEA_OK && i < options->balanced_count; i++) {
        status = choose_everywhere(self, graph->places, options->balanced[i], &chosen, err);
        for (size_t j = 0; status == MEDEA_OK && j < graph->places->count; j++)
            chosen[j] &= graph->places->items[j].use == MEDEA_USE_WORK;
        if (status == MEDEA_OK && !medea_scenario_balance(&self->scenario, graph, chosen))
            status = medea_fail_memory(err);
        SAY(self, "the work in %s shared evenly", options->balanced[i]);
    }
    return status;
}

static void change_speed(medea_whatif_changes *self, const medea_places *places,
                         medea_result *result)
{
    double speed = self->options->speed > 0 ? self->options->speed : 1;
    const bool is_calibrated = !isnan(self->measured_on.compute_rate);
    const double own_rate = is_calibrated
                                ? self->measured_on.compute_rate
                                : medea_facts_number(&places->run->metadata, "compute_rate");
    speed *= medea_machine_speed(&self->machine, own_rate, is_calibrated);
    if (isnan(own_rate) && !isnan(self->machine.compute_rate) && !(self->options->speed > 0))
        medea_warn(result, "the processors' speed is left as measured: to change it, give the "
                           "compute rate of the trace's own machine with --measured-on");
    if (speed == 1)
        return;
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i].use == MEDEA_USE_WORK && places->items[i].activity != MEDEA_IO)
            self->scenario.factors[i] /= speed;
    SAY(self, "processors %.4g times as fast", speed);
}

static void change_line(medea_whatif_changes *self, medea_result *result)
{
    medea_network *network = &self->scenario.network;
    if (!isnan(self->latency_seconds)) {
        network->latency_seconds = self->latency_seconds;
        SAY(self, "a latency of %s", medea_show_seconds(self->latency_seconds));
    }
    if (!isnan(self->byte_seconds)) {
        network->byte_seconds = self->byte_seconds;
        SAY(self, "a bandwidth of %s",
            self->byte_seconds > 0
                ? medea_pool_format(&self->pool, "%s/s", medea_show_bytes(1 / self->byte_seconds))
                : "no limit");
    }
    if (self->fit.sample_count > 0 && !self->fit.is_separable &&
        !isnan(self->latency_seconds) != !isnan(self->byte_seconds))
        medea_warn(result,
                   "the trace's messages are too alike in size to tell latency from bandwidth, so "
                   "all their time is "
                   "taken for %s; give both --latency and --bandwidth",
                   self->fit.network.byte_seconds > 0 ? "bandwidth" : "latency");
}

static medea_status change_network(medea_whatif_changes *self, const medea_graph *graph,
                                   medea_result *result, medea_error *err)
{
    medea_scenario *scenario = &self->scenario;
    const bool has_curves = self->machine.network.messages.count > 0;
    if (self->options->ideal) {
        medea_scenario_idealise(scenario, graph);
        SAY(self, "a perfect network");
        return MEDEA_OK;
    }
    /* Needed even if it stays: a message that came early may be awaited once its receiver is
     * faster. */
    if (self->measured_on.network.messages.count > 0)
        scenario->measured = self->measured_on.network;
    else if (medea_network_estimate(graph, self->machine.network.gaps.count > 0, &self->fit))
        scenario->measured = self->fit.network;
    else
        return medea_fail_memory(err);
    scenario->network = has_curves ? self->machine.network : scenario->measured;
    if (has_curves)
        SAY(self, "the network of %s", self->options->machine);
    else
        change_line(self, result);
    if ((has_curves || !isnan(self->byte_seconds)) && scenario->measured.collective_count == 0 &&
        medea_network_lacks_sizes(graph))
        medea_warn(result,
                   "the trace does not tell the sizes of its collectives, so what the new "
                   "bandwidth does to them is left out; "
                   "with --machine and --measured-on, their sizes are inferred from their times");
    return MEDEA_OK;
}

medea_status medea_changes_apply(medea_whatif_changes *changes, const medea_graph *graph,
                                 medea_result *result, medea_error *err)
{
    if (!medea_scenario_init(graph, &changes->scenario))
        return medea_fail_memory(err);
    medea_status status = change_regions(changes, graph, err);
    change_speed(changes, graph->places, result);
    if (status == MEDEA_OK)
        status = change_network(changes, graph, result, err);
    return status == MEDEA_OK && changes->pool.failed ? medea_fail_memory(err) : status;
}

void medea_changes_release(medea_whatif_changes *changes)
{
    medea_scenario_release(&changes->scenario);
    medea_machine_release(&changes->machine);
    medea_machine_release(&changes->measured_on);
    medea_pool_release(&changes->pool);
}
