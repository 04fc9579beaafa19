#include "ingest/bursts/follow.h"
#include "base/progress.h"
#include "study/dynamics.h"
#include "study/internal.h"
#include <time.h>

static const double shortest_pause = 0.05, patience = 5; /* seconds */

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void pause_for(double seconds)
{
    nanosleep(&(struct timespec){(time_t)seconds, (long)(1e9 * fmod(seconds, 1))}, NULL);
}

/* A recording that was started a moment ago may not have its file yet. */
static medea_status open_patiently(const char *path, medea_pool *pool, medea_follower **out,
                                   medea_error *err)
{
    if (medea_is_input(medea_pool_format(pool, "%s/traces.otf2", path)))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "--follow reads the folder of `record --profile`, and %s is a trace",
                          path);
    const double end = now() + patience;
    medea_status status;
    while ((status = medea_follower_open(path, out, err)) == MEDEA_ERR_IO && now() < end &&
           !medea_interrupted())
        pause_for(shortest_pause);
    if (status == MEDEA_ERR_IO)
        medea_error_prefix(err, "--follow reads the folder of `record --profile`");
    return status;
}

/* Looking takes at most a fifth of a core from the program that is being watched. */
static medea_status look_and_pause(medea_watch *watch, const medea_run *run, medea_error *err)
{
    const double start = now();
    const medea_status status = medea_watch_look(watch, run, false, err);
    pause_for(fmax(shortest_pause, 4 * (now() - start)));
    return status;
}

static medea_status read_bursts(medea_follower *follower, medea_watch *watch, medea_result *result,
                                medea_error *err)
{
    medea_burst burst = {0};
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK && burst.state != MEDEA_BURST_ENDED) {
        status = medea_interrupted() ? MEDEA_ERR_INTERRUPTED
                                     : medea_follower_next(follower, &burst, err);
        if (status == MEDEA_OK && burst.state == MEDEA_BURST_READ)
            status = medea_watch_add(watch, burst.run, burst.cells, burst.cell_count, err);
        else if (status == MEDEA_OK && burst.state == MEDEA_BURST_AWAITED)
            status = look_and_pause(watch, burst.run, err);
        else if (status == MEDEA_OK && burst.state == MEDEA_BURST_RESTARTED)
            medea_watch_restart(watch);
    }
    if (status == MEDEA_ERR_INTERRUPTED) { /* how one stops following a run that goes on */
        medea_interrupt(false);
        medea_warn(result, "following was stopped before the run ended");
        return MEDEA_OK;
    }
    if (status != MEDEA_OK)
        return status;
    medea_warn_repairs(result, burst.run);
    return medea_watch_look(watch, burst.run, true, err);
}

medea_status medea_study_follow(const char *path, const medea_follow_options *options,
                                medea_result *result, medea_error *err)
{
    medea_follower *follower = NULL;
    medea_watch *watch = medea_watch_create(options->rules, options->listener, result);
    medea_status status =
        watch ? open_patiently(path, &result->pool, &follower, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = read_bursts(follower, watch, result, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Dynamics", path);
        medea_watch_finish(watch, options->repeats);
    }
    medea_follower_close(follower);
    medea_watch_destroy(watch);
    return status;
}
