/* A lack of cores, in words. */
#include "analysis/cores/cores.h"
#include "base/text.h"

enum { MOST_NAMED = 3 };

static const char *crowd_names(medea_cores *cores, const medea_run *run)
{
    const char *names[MOST_NAMED + 1];
    for (size_t i = 0; i < MEDEA_MIN(cores->crowd_count, MEDEA_COUNT(names)); i++)
        names[i] = run->locations[cores->crowd[i]].name;
    medea_text text = {0};
    medea_text_add_some(&text, names, cores->crowd_count, MOST_NAMED);
    const char *host = run->locations[cores->crowd[0]].host;
    if (host)
        medea_text_format(&text, " on %s", host);
    return medea_text_keep(&text, &cores->pool);
}

static const char *remedy_for(medea_cores *cores, const medea_run *run)
{
    if (cores->verdict == MEDEA_CORES_TAKEN)
        return "Record again on a node that nothing else uses, and without a CPU quota.";
    if (cores->verdict == MEDEA_CORES_TOO_FEW)
        return "Start no more ranks and threads than the node has cores, and record again.";
    if (!cores->is_one_process)
        return "Give each rank its own core, as with `mpirun --bind-to core` or `srun "
               "--cpu-bind=cores`, and record again.";
    if (run->process_count == 1)
        return "Give each thread its own core: check taskset, OMP_PLACES and OMP_PROC_BIND, or "
               "mpirun's --bind-to. Then record again.";
    return medea_pool_format(&cores->pool,
                             "Give each rank a core for each thread, as with `mpirun --map-by "
                             "slot:PE=%zu` or `srun -c %zu`, and record again.",
                             cores->crowd_count, cores->crowd_count);
}

static void tell(medea_cores *cores, const medea_run *run, medea_result *result)
{
    medea_pool *pool = &cores->pool;
    const char *cause = "Other programs, or a CPU quota, took the cores away";
    const char *place =
        medea_pool_format(pool, "%s most, with %s", run->locations[cores->worst].name,
                          medea_show_share(cores->worst_share));
    if (cores->verdict != MEDEA_CORES_TAKEN) {
        place = crowd_names(cores, run);
        cause =
            cores->verdict == MEDEA_CORES_TOO_FEW
                ? medea_pool_format(pool, "%zu busy threads share %zu core%s", cores->crowd_count,
                                    cores->core_count, medea_plural(cores->core_count))
                : medea_pool_format(pool, "%zu busy threads are bound to core%s %s",
                                    cores->crowd_count, medea_plural(cores->core_count),
                                    cores->cores);
    }
    medea_lead(result,
               &(medea_lead_facts){.loss_seconds = cores->lost_seconds,
                                   .loss_share = cores->lost_share,
                                   .place = place,
                                   .remedy = remedy_for(cores, run),
                                   .comes_first = true},
               "%s, so threads were ready but had no core for %s of their time. That inflates this "
               "run's waiting, transfer and computing times.",
               cause, medea_show_share(cores->lost_share));
}

static bool is_told(const medea_result *result)
{
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].lead && result->items[i].lead->comes_first)
            return true;
    return false;
}

medea_status medea_cores_tell(medea_store *store, const medea_run *run, bool lists,
                              medea_result *result, medea_error *err)
{
    medea_cores cores;
    medea_status status = medea_cores_judge(store, run, &cores, err);
    if (status == MEDEA_OK && cores.verdict != MEDEA_CORES_ENOUGH && !is_told(result))
        tell(&cores, run, result);
    if (status == MEDEA_OK && cores.threads && lists &&
        !medea_result_find(result, MEDEA_ITEM_TABLE, "threads")) {
        medea_result_adopt_table(result, "threads",
                                 "Each thread's use of the machine, over its whole life",
                                 MEDEA_SHOW_DETAIL, cores.threads);
        cores.threads = NULL;
    }
    if (status == MEDEA_OK && cores.pool.failed)
        status = medea_fail_memory(err);
    medea_cores_release(&cores);
    return status;
}
