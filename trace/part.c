#include "trace/part.h"
#include "store/runs.h"
#include "trace/inquiry.h"
#include "trace/walk/copy.h"
#include <stdlib.h>
#include <string.h>

/* Either side may be empty, and is then NaN. */
static medea_status parse_range(const char *option, const char *text, bool is_whole,
                                double range[2], medea_error *err)
{
    const char *colon = strchr(text, ':');
    range[0] = range[1] = NAN;
    bool ok = colon && (colon == text || medea_parse_real(text, (size_t)(colon - text), range)) &&
              (!colon[1] || medea_parse_real(colon + 1, strlen(colon + 1), range + 1));
    for (size_t i = 0; i < 2; i++)
        ok = ok && !(range[i] < 0) && !(is_whole && range[i] > floor(range[i]));
    if (!ok)
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s takes A:B, two %s from 0; not '%s'", option,
                          is_whole ? "whole numbers" : "numbers of seconds", text);
    if (range[1] <= fmax(range[0], 0))
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s %s is empty: B must be above A", option,
                          text);
    return MEDEA_OK;
}

static int64_t length_of(const medea_run *run)
{
    int64_t length_ns = 0;
    for (size_t i = 0; i < run->location_count; i++)
        length_ns = MEDEA_MAX(length_ns, run->locations[i].last_ns);
    return length_ns;
}

static medea_status choose_time(const medea_run *run, const char *text, medea_window *window,
                                medea_span *spans, medea_error *err)
{
    const double seconds = (double)length_of(run) / 1e9;
    double range[2];
    const medea_status status = parse_range("window", text, false, range, err);
    if (status != MEDEA_OK)
        return status;
    if (range[0] >= seconds)
        return medea_fail(err, MEDEA_ERR_DATA, "--window %s begins after the end of %s, at %s",
                          text, run->name, medea_show_seconds(seconds));
    window->span = (medea_span){range[0] > 0 ? llround(range[0] * 1e9) : MEDEA_ALL_TIME.start_ns,
                                range[1] < seconds ? llround(range[1] * 1e9) : INT64_MAX};
    for (size_t i = 0; i < run->location_count; i++)
        spans[i] = window->span;
    return MEDEA_OK;
}

/* What lies between two iterations goes with the earlier, so that the parts leave no gap. */
static int64_t border_of(const medea_span *spans, size_t count, size_t iteration)
{
    return iteration < count ? spans[iteration].start_ns : spans[count - 1].end_ns;
}

/* The run as a whole reaches a border when the last of its locations does. */
static void span_iterations(const medea_iterations *found, size_t location_count, size_t first,
                            size_t end, medea_window *window, medea_span *spans)
{
    window->span = (medea_span){0, 0};
    for (size_t i = 0; i < location_count; i++) {
        const medea_span *own = found->spans[i] ? found->spans[i] : found->loop.spans;
        spans[i] = (medea_span){border_of(own, found->loop.count, first),
                                border_of(own, found->loop.count, end)};
        window->span.start_ns = MEDEA_MAX(window->span.start_ns, spans[i].start_ns);
        window->span.end_ns = MEDEA_MAX(window->span.end_ns, spans[i].end_ns);
    }
}

static medea_status choose_iterations(medea_store *store, const medea_part_choice *choice,
                                      medea_window *window, medea_span *spans, medea_error *err)
{
    const medea_run *run = window->whole;
    medea_inquiry inquiry = {store, run, choice->rules, .iteration = choice->iteration};
    double range[2];
    medea_status status = parse_range("iterations", choice->iterations, true, range, err);
    if (status == MEDEA_OK)
        status = medea_inquire(&inquiry, MEDEA_PART_ITERATIONS, err);
    const double count = (double)inquiry.iterations.loop.count;
    if (status == MEDEA_OK && count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "no iterations were found in %s; name their region with --iteration, "
                            "or choose a time with --window",
                            run->name);
    else if (status == MEDEA_OK && range[0] >= count)
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "--iterations %s begins after the last of the %s "
                            "iterations of %s",
                            choice->iterations, medea_show_number(count), run->name);
    if (status == MEDEA_OK)
        span_iterations(&inquiry.iterations, run->location_count, (size_t)fmax(range[0], 0),
                        (size_t)fmin(range[1], count), window, spans);
    medea_inquiry_release(&inquiry);
    return status;
}

/* The part's events go through a scratch store, which tallies them as it does those of any trace.
 */
static medea_status tally(medea_store *store, medea_run *view, medea_window *window,
                          medea_pool *pool, medea_error *err)
{
    medea_store *scratch = NULL;
    medea_run *copy = NULL;
    medea_profile_cell *cells = NULL;
    medea_status status = medea_store_open(NULL, MEDEA_STORE_TEMPORARY, &scratch, err);
    if (status == MEDEA_OK)
        status = medea_trace_copy(store, view, scratch, &(medea_copy_options){.name = "part"}, err);
    if (status == MEDEA_OK)
        status = medea_store_load_run(scratch, "part", &copy, err);
    if (status == MEDEA_OK)
        status = medea_store_load_profile(scratch, copy, &cells, &window->cell_count, err);
    /* A store of release 0.1 has no call paths for paused time. */
    size_t kept = 0;
    for (size_t i = 0; status == MEDEA_OK && i < window->cell_count; i++)
        if (cells[i].callpath < view->callpath_count)
            cells[kept++] = cells[i];
    window->cell_count = kept;
    window->cells = medea_pool_copy(pool, cells, kept, sizeof *cells);
    for (size_t i = 0; status == MEDEA_OK && i < view->location_count; i++)
        view->locations[i].event_count = copy->locations[i].event_count;
    free(cells);
    medea_run_destroy(copy);
    medea_store_close(scratch);
    return status == MEDEA_OK && pool->failed ? medea_fail_memory(err) : status;
}

static void tell(const medea_run *view, const medea_part_choice *choice, medea_result *result)
{
    const int64_t length_ns = length_of(view->window->whole);
    const medea_span span = medea_span_common(view->window->span, (medea_span){0, length_ns});
    medea_note(
        result, "This is the part of %s from %s to %s of its %s%s%s.", view->name,
        medea_show_seconds((double)span.start_ns / 1e9),
        medea_show_seconds((double)span.end_ns / 1e9), medea_show_seconds((double)length_ns / 1e9),
        choice->iterations ? ": iterations " : "", choice->iterations ? choice->iterations : "");
}

medea_status medea_part_choose(medea_store *store, const medea_run *run,
                               const medea_part_choice *choice, medea_pool *pool,
                               medea_result *result, const medea_run **out, medea_error *err)
{
    if (choice->window && choice->iterations)
        return medea_fail(err, MEDEA_ERR_USAGE, "give --window or --iterations, not both");
    if (!medea_has_events(run))
        return medea_fail(err, MEDEA_ERR_DATA, "--%s needs a trace, and %s has no events",
                          choice->window ? "window" : "iterations", run->name);
    medea_run *view = medea_pool_copy(pool, run, 1, sizeof *run);
    medea_location *locations =
        medea_pool_copy(pool, run->locations, run->location_count, sizeof *locations);
    medea_span *spans = medea_pool_take(pool, run->location_count, sizeof *spans);
    medea_window *window = medea_pool_take(pool, 1, sizeof *window);
    if (!view || !locations || !spans || !window)
        return medea_fail_memory(err);
    *window = (medea_window){run, .spans = spans};
    view->locations = locations;
    view->window = window;
    medea_status status = choice->window ? choose_time(run, choice->window, window, spans, err)
                                         : choose_iterations(store, choice, window, spans, err);
    for (size_t i = 0; status == MEDEA_OK && i < run->location_count; i++) {
        const medea_span own = spans[i];
        locations[i].first_ns =
            MEDEA_MIN(MEDEA_MAX(locations[i].first_ns, own.start_ns), own.end_ns);
        locations[i].last_ns = MEDEA_MIN(MEDEA_MAX(locations[i].last_ns, own.start_ns), own.end_ns);
    }
    if (status == MEDEA_OK)
        status = tally(store, view, window, pool, err);
    if (status != MEDEA_OK)
        return status;
    tell(view, choice, result);
    *out = view;
    return MEDEA_OK;
}
