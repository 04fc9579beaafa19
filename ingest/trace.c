#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>

uint32_t medea_trace_add_location(medea_run *run, medea_names *taken, medea_location location)
{
    medea_pool scratch = {0};
    while (!scratch.failed &&
           medea_names_find(taken, location.name, strlen(location.name)) != MEDEA_NONE)
        location.name = medea_pool_format(&scratch, "%s #%zu", location.name, run->location_count);
    if (scratch.failed ||
        medea_names_add(taken, location.name, strlen(location.name)) == MEDEA_NONE)
        run->pool.failed = true;
    const uint32_t index = medea_run_add_location(run, &location);
    medea_pool_release(&scratch);
    return index;
}

uint32_t medea_trace_add_counter(medea_run *run, medea_metric metric)
{
    if (strcmp(metric.name, "time") == 0)
        metric.name = "time counter";
    else if (strcmp(metric.name, "visits") == 0)
        metric.name = "visits counter";
    return medea_run_add_metric(run, &metric);
}

uint32_t medea_trace_add_world(medea_run *run, size_t count)
{
    uint32_t *members = medea_pool_take(&run->pool, count, sizeof *members);
    if (!members)
        return MEDEA_NONE;
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)i;
    return medea_run_add_communicator(
        run,
        &(medea_communicator){"MPI_COMM_WORLD", MEDEA_COMMUNICATOR_PROCESSES, members, count, 0});
}

void medea_trace_set_size(medea_run *run)
{
    uint32_t *threads = medea_pool_take(&run->pool, run->process_count, sizeof *threads);
    size_t ranks = 0, most = 0;
    for (size_t i = 0; threads && i < run->location_count; i++) {
        if (run->locations[i].kind != MEDEA_LOCATION_THREAD)
            continue;
        const uint32_t count = ++threads[run->locations[i].process];
        ranks += count == 1;
        most = MEDEA_MAX(most, count);
    }
    if (ranks == 0)
        return;
    medea_run_set(run, &run->parameters, "ranks", medea_pool_format(&run->pool, "%zu", ranks));
    medea_run_set(run, &run->parameters, "threads", medea_pool_format(&run->pool, "%zu", most));
}
