#include "ingest/profile/sums.h"
#include "ingest/mpi_calls.h"
#include <stdlib.h>

void medea_sums_add(medea_sums *sums, uint32_t location, uint32_t callpath, uint32_t metric,
                    double inclusive, double exclusive)
{
    const uint64_t *tree =
        medea_map_insert(&sums->trees, medea_pair_key(location, metric), sums->trees.count);
    const uint64_t *place =
        tree && medea_reserve(sums->cells, sums->capacity, sums->count + 1)
            ? medea_map_insert(&sums->places, medea_pair_key((uint32_t)*tree, callpath),
                               sums->count)
            : NULL;
    if (!place || location == MEDEA_NONE || callpath == MEDEA_NONE || metric == MEDEA_NONE) {
        sums->failed = true;
    } else if (*place == sums->count) {
        sums->cells[sums->count++] =
            (medea_profile_cell){location, callpath, metric, MEDEA_NONE, inclusive, exclusive};
    } else if (!sums->failed) {
        sums->cells[*place].inclusive += inclusive;
        sums->cells[*place].exclusive += exclusive;
    }
}

medea_status medea_sums_end_run(const medea_sums *sums, medea_sink *sink, medea_error *err)
{
    if (sums->failed)
        return medea_fail_memory(err);
    const medea_status status = sink->profile(sink, sums->cells, sums->count, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

void medea_sums_release(medea_sums *sums)
{
    free(sums->cells);
    medea_map_release(&sums->trees);
    medea_map_release(&sums->places);
    *sums = (medea_sums){0};
}

uint32_t medea_profile_region(medea_run *run, medea_field name)
{
    uint32_t region = medea_run_find_region(run, name.text, name.length);
    if (region != MEDEA_NONE)
        return region;
    char *copy = strndup(name.text, name.length);
    if (copy)
        region = medea_mpi_add_region(run, (medea_region){.name = copy});
    else
        run->pool.failed = true;
    free(copy);
    return region;
}

uint32_t medea_profile_whole_program(medea_run *run)
{
    return medea_run_add_location(run, &(medea_location){.name = "program"});
}
