/* A run and its nodes' series on one axis, and what the nodes did in its slow iterations. */
#include "analysis/node/node.h"
#include "analysis/node/slowdown.h"
#include "analysis/timeline/timeline.h"
#include "base/text.h"

enum { MOST_NAMED = 3, MOST_DRAWN = 4, MOST_POINTS = 1500 };

typedef struct {
    const medea_run *run;
    double start;
    double from, seconds; /* what is asked about begins and ends so long after that */
    medea_gauges gauges;  /* with times from the run's start */
    medea_slowdown slowdown;
    size_t first_iteration; /* of a window */
    bool names_hosts;
    medea_result *result;
    medea_pool pool;
} beside;

/* One monitor may give the domain too, and the other not. A run that names no host may be any. */
static bool is_runs_host(const medea_run *run, const char *host)
{
    bool has_hosts = false;
    for (size_t i = 0; host && i < run->location_count; i++) {
        const char *own = run->locations[i].host;
        const size_t length = own ? strcspn(own, ".") : 0;
        if (own && length == strcspn(host, ".") && strncasecmp(own, host, length) == 0)
            return true;
        has_hosts |= own != NULL;
    }
    return !has_hosts;
}

static void clip(medea_gauge *gauge, const beside *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < gauge->count; i++) {
        const medea_period period = {
            fmax(gauge->readings[i].period.from - self->start, self->from),
            fmin(gauge->readings[i].period.to - self->start, self->seconds)};
        if (period.from < period.to)
            gauge->readings[kept++] = (medea_gauge_reading){period, gauge->readings[i].value};
    }
    gauge->count = kept;
}

static void say_why_not(const beside *self, const char *name, const medea_gauge *gauge,
                        medea_period watched)
{
    if (!gauge)
        medea_warn(self->result, "%s shows no use of a resource over time, so it is left out",
                   name);
    else if (!medea_is_date(watched.from))
        medea_warn(self->result,
                   "%s has no dates, so it cannot be laid beside the run; `vmstat -t`, `perf stat "
                   "-I -o FILE` and nvidia-smi's field `timestamp` give them",
                   name);
    else if (!is_runs_host(self->run, gauge->host))
        medea_warn(self->result, "%s is of %s, where the run had no process, so it is left out",
                   name, gauge->host);
    else
        medea_warn(self->result,
                   "%s %s %s %s the run, so it is left out; if its times are those of another "
                   "zone, give --time-zone",
                   name, watched.to <= self->start ? "ends" : "begins",
                   medea_show_seconds(
                       fmax(self->start - watched.to, watched.from - self->start - self->seconds)),
                   watched.to <= self->start ? "before" : "after");
}

static medea_status add_series(beside *self, const medea_stored_run *series, medea_error *err)
{
    medea_gauges *gauges = &self->gauges;
    const size_t first = gauges->count;
    const medea_status status = medea_gauges_load(series, gauges, err);
    if (status != MEDEA_OK)
        return status;
    const medea_gauge *sample = first < gauges->count ? &gauges->items[first] : NULL;
    const medea_period watched = sample
                                     ? (medea_period){sample->readings->period.from,
                                                      sample->readings[sample->count - 1].period.to}
                                     : (medea_period){0};
    size_t kept = first;
    for (size_t i = first; i < gauges->count; i++) {
        medea_gauge gauge = gauges->items[i];
        clip(&gauge, self);
        if (gauge.count > 0 && is_runs_host(self->run, gauge.host))
            gauges->items[kept++] = gauge;
    }
    if (kept == first)
        say_why_not(self, series->run->name, sample, watched);
    gauges->count = kept;
    return MEDEA_OK;
}

static const char *changes_phrase(beside *self)
{
    const medea_gauge_contrast *named[MOST_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < self->slowdown.contrast_count && count < MOST_NAMED; i++) {
        const medea_gauge_contrast *contrast = &self->slowdown.contrasts[i];
        bool is_new = contrast->size > 0;
        for (size_t k = 0; k < count; k++)
            is_new &= strcmp(named[k]->gauge->measure, contrast->gauge->measure) != 0;
        if (is_new)
            named[count++] = contrast;
    }
    medea_text text = {0};
    for (size_t i = 0; i < count; i++) {
        const medea_gauge *gauge = named[i]->gauge;
        medea_text_add_separator(&text, i, count);
        medea_text_format(&text, "%s %s from %s to %s",
                          medea_gauge_name(gauge, self->names_hosts, &self->pool),
                          named[i]->slow > named[i]->usual ? "rose" : "fell",
                          medea_gauge_show(gauge, named[i]->usual, &self->pool),
                          medea_gauge_show(gauge, named[i]->slow, &self->pool));
    }
    return count ? medea_text_keep(&text, &self->pool) : NULL;
}

static void tell_slowdown(beside *self, const medea_period *iterations)
{
    const medea_slowdown *found = &self->slowdown;
    const char *slow = medea_pool_format(
        &self->pool, "%s slow iteration%s (%s%s, usually %s)", medea_show_number(found->slow_count),
        medea_plural(found->slow_count), medea_show_seconds(found->slow_seconds),
        found->slow_count > 1 ? " each" : "", medea_show_seconds(found->usual_seconds));
    const char *changes = changes_phrase(self);
    const double lost = (found->slow_seconds - found->usual_seconds) * (double)found->slow_count;
    const char *place = medea_pool_format(&self->pool, "iterations %zu to %zu, from %s to %s",
                                          self->first_iteration + found->first_slow,
                                          self->first_iteration + found->last_slow,
                                          medea_show_seconds(iterations[found->first_slow].from),
                                          medea_show_seconds(iterations[found->last_slow].to));
    if (changes)
        medea_lead(self->result,
                   &(medea_lead_facts){.loss_seconds = lost,
                                       .loss_share = lost / (self->seconds - self->from),
                                       .place = place,
                                       .figure = "iterations_beside_node"},
                   "During the %s, %s.", slow, changes);
    else
        medea_headline(self->result,
                       "The monitors show nothing different during the %s. The cause lies in the "
                       "program, or lasts less than a monitor's interval.",
                       slow);
    medea_table *table = medea_result_table(
        self->result, "node", "The node during the slow iterations, and during the others",
        MEDEA_SHOW_HEAD, "measure:text host:text entity:text unit:text slow:real usual:real");
    for (const medea_gauge_contrast *at = found->contrasts;
         at < found->contrasts + found->contrast_count; at++)
        MEDEA_ROW(table, medea_string(at->gauge->measure), medea_string(at->gauge->host),
                  medea_string(at->gauge->entity), medea_string(at->gauge->unit),
                  medea_real(at->slow), medea_real(at->usual));
}

/* Slow iterations that a picture cannot tell apart are one box. */
static medea_layer shading(beside *self)
{
    const medea_slowdown *found = &self->slowdown;
    double *from = medea_pool_take(&self->pool, found->slow_count, sizeof *from);
    double *to = medea_pool_take(&self->pool, found->slow_count, sizeof *to);
    const double *zeros = medea_pool_take(&self->pool, found->slow_count, sizeof *zeros);
    size_t count = 0;
    for (size_t i = 0; !self->pool.failed && i < found->slow_count; i++) {
        if (count == 0 || found->slow[i].from - to[count - 1] > self->seconds / MOST_POINTS)
            from[count++] = found->slow[i].from;
        to[count - 1] = found->slow[i].to;
    }
    return (medea_layer){MEDEA_MARK_BOXES, .colour = MEDEA_COLOUR_LIGHT,
                         .count = count,   .x = from,
                         .x2 = to,         .y = zeros};
}

static void draw_iterations(beside *self, const medea_period *iterations, size_t count)
{
    const size_t width = count / MOST_POINTS + 1;
    double x[MOST_POINTS], y[MOST_POINTS] = {0};
    size_t points = 0;
    for (size_t first = 0; first < count; first += width, points++) {
        const size_t end = MEDEA_MIN(first + width, count);
        x[points] = (iterations[first].from + iterations[end - 1].to) / 2;
        for (size_t i = first; i < end; i++)
            y[points] += (iterations[i].to - iterations[i].from) / (double)(end - first);
    }
    medea_figure_add(
        medea_result_figure(
            self->result,
            &(medea_figure){.name = "iterations_beside_node",
                            .title = "The length of each iteration",
                            .caption = "The figures of the node below have the same time axis.",
                            .x = {"time since the start", MEDEA_UNIT_SECONDS, .min = self->from,
                                  .max = self->seconds},
                            .y = {"length", MEDEA_UNIT_SECONDS, .from_zero = true}}),
        &(medea_layer){MEDEA_MARK_POINTS, .count = points, .x = x, .y = y});
}

/* Of very many readings, the highest of each few. */
static void add_to_timeline(beside *self, const medea_gauge *gauge)
{
    medea_table *track = medea_timeline_track(
        self->result, medea_gauge_name(gauge, self->names_hosts, &self->pool), gauge->unit);
    const size_t width = gauge->count / MOST_POINTS + 1;
    for (size_t first = 0; track && first < gauge->count; first += width) {
        const size_t end = MEDEA_MIN(first + width, gauge->count);
        double highest = NAN;
        for (size_t i = first; i < end; i++)
            highest = fmax(highest, gauge->readings[i].value);
        MEDEA_ROW(track, medea_integer(1e9 * gauge->readings[first].period.from),
                  medea_integer(1e9 * gauge->readings[end - 1].period.to), medea_real(highest));
    }
}

/* One gauge of each measure, of those that changed or were in use. */
static void draw_gauges(beside *self)
{
    const medea_period whole = {self->from, self->seconds};
    const medea_layer shaded = shading(self);
    const medea_gauge *drawn[MOST_DRAWN];
    size_t count = 0;
    for (size_t i = 0; i < self->gauges.count && count < MOST_DRAWN; i++) {
        const bool tells =
            i < self->slowdown.contrast_count && self->slowdown.contrasts[i].size > 0;
        const medea_gauge *gauge = self->slowdown.contrast_count ? self->slowdown.contrasts[i].gauge
                                                                 : &self->gauges.items[i];
        bool is_wanted = tells || medea_gauge_mean(gauge, &whole, 1) >= gauge->step;
        for (size_t k = 0; k < count; k++)
            is_wanted &= strcmp(drawn[k]->measure, gauge->measure) != 0;
        if (is_wanted) {
            drawn[count++] = gauge;
            add_to_timeline(self, gauge);
            medea_gauge_draw(
                gauge,
                medea_pool_format(&self->pool, "The node's %s",
                                  medea_gauge_name(gauge, self->names_hosts, &self->pool)),
                whole, &shaded, self->result);
        }
    }
}

/* A profile has no clock, so nothing is known of when its iterations were. */
static medea_status find_times(beside *self, medea_inquiry *inquiry, medea_period **iterations,
                               size_t *count, medea_error *err)
{
    const medea_run *run = self->run;
    if (!medea_has_events(run)) {
        medea_table *listed = NULL;
        const medea_value id = medea_integer(run->id);
        const medea_status status = medea_store_execute(
            inquiry->store, "SELECT seconds FROM medea_runs WHERE id = ?1", &id, 1, &listed, err);
        self->seconds =
            status == MEDEA_OK && listed->row_count ? medea_column_number(listed->columns, 0) : NAN;
        medea_table_destroy(listed);
        return status;
    }
    for (size_t i = 0; i < run->location_count; i++)
        self->seconds = fmax(self->seconds, (double)run->locations[i].last_ns / 1e9);
    self->from = run->window ? fmax((double)run->window->span.start_ns / 1e9, 0) : 0;
    const medea_status status = medea_inquire(inquiry, MEDEA_PART_ITERATIONS, err);
    const medea_loop *loop = &inquiry->iterations.loop;
    *iterations =
        status == MEDEA_OK ? medea_pool_take(&self->pool, loop->count, sizeof **iterations) : NULL;
    for (*count = 0; *iterations && *count < loop->count; ++*count)
        (*iterations)[*count] = (medea_period){(double)loop->spans[*count].start_ns / 1e9,
                                               (double)loop->spans[*count].end_ns / 1e9};
    self->first_iteration = inquiry->iterations.first;
    return status;
}

medea_status medea_node_during(medea_inquiry *inquiry, const medea_stored_run *series,
                               size_t series_count, medea_result *result, medea_error *err)
{
    const medea_run *run = inquiry->run;
    beside self = {run, medea_facts_number(&run->metadata, "start_time"), .result = result};
    if (isnan(self.start))
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "%s does not say when it started, so no monitor's series can be laid beside it",
            run->name);
    medea_period *iterations = NULL;
    size_t iteration_count = 0;
    medea_status status = find_times(&self, inquiry, &iterations, &iteration_count, err);
    for (size_t i = 0; status == MEDEA_OK && i < series_count; i++)
        status = add_series(&self, &series[i], err);
    if (status == MEDEA_OK && self.gauges.count > 0) {
        self.names_hosts = medea_gauges_have_hosts(&self.gauges);
        self.slowdown = medea_slowdown_find(iterations, iteration_count, &self.gauges, &self.pool);
        if (self.slowdown.slow_count > 0)
            tell_slowdown(&self, iterations);
        else if (iteration_count > 0)
            medea_finding(result, "No iteration was markedly slower than the others.");
        if (!medea_saturation_tell(&self.gauges, false, result))
            medea_finding(result,
                          "No resource that the monitors show was saturated during the run.");
        if (iteration_count > 0)
            draw_iterations(&self, iterations, iteration_count);
        draw_gauges(&self);
    }
    medea_gauges_release(&self.gauges);
    return medea_pool_finish(&self.pool, status, err);
}
