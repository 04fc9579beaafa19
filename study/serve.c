#include "study/serve.h"
#include "base/ranks.h"
#include "ingest/ingest.h"
#include "store/runs.h"
#include "study/open.h"
#include "trace/spread/totals.h"

/* A rank's part of the trace passes through a store of its own, and so need not fit its memory. */
static medea_status serve_import(medea_error *err)
{
    medea_pool pool = {0};
    medea_store *store = NULL;
    medea_sink *sink = NULL;
    const char *path = medea_pool_text(&pool, medea_parcel_take_text(medea_ranks_from(0)));
    medea_status status = pool.failed
                              ? medea_fail_memory(err)
                              : medea_trace_store_open(NULL, MEDEA_STORE_TEMPORARY, &store, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    if (status == MEDEA_OK)
        status = medea_store_sink_open(store, &sink, err);
    if (status == MEDEA_OK)
        status = medea_ingest(&path, 1, &(medea_read_options){.format = "otf2"}, sink, err);
    medea_store_sink_close(sink);
    medea_store_close(store);
    medea_pool_release(&pool);
    return status;
}

void medea_study_serve(void)
{
    static medea_status (*const jobs[])(medea_error *) = {
        [MEDEA_JOB_IMPORT] = serve_import, [MEDEA_JOB_TOTALS] = medea_totals_serve};
    for (medea_job job; (job = medea_ranks_await()) != MEDEA_JOB_NONE;) {
        medea_error err = {""};
        const medea_status status = jobs[job](&err);
        if (status != MEDEA_OK)
            medea_error_prefix(&err, "on MPI rank %u", medea_rank());
        medea_ranks_finish(status, &err);
    }
}
