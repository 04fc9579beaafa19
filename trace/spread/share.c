#include "trace/spread/share.h"
#include "store/internal.h"
#include "store/runs.h"
#include "trace/spread/shipping.h"

static medea_status divide(medea_share *self, const medea_run *run, medea_error *err)
{
    uint64_t *weights = medea_pool_take(&self->pool, run->location_count, sizeof *weights);
    for (size_t i = 0; weights && i < run->location_count; i++)
        weights[i] = run->locations[i].event_count;
    self->run = *run;
    return weights && medea_run_divide(&self->run, weights, &self->pool) ? MEDEA_OK
                                                                         : medea_fail_memory(err);
}

/* Tells a run from another of its name, in a file that only has the same path. */
static uint64_t fingerprint(const medea_run *run)
{
    uint64_t print = medea_mix(run->callpath_count);
    for (size_t i = 0; i < run->location_count; i++)
        print =
            medea_mix(print + run->locations[i].event_count) + (uint64_t)run->locations[i].last_ns;
    return print;
}

medea_status medea_share_offer(medea_job job, medea_store *store, const medea_run *run,
                               const char *const *arguments, size_t argument_count,
                               medea_share *out, medea_error *err)
{
    *out = (medea_share){.store = store};
    const char *path = sqlite3_db_filename(store->db, "main");
    const bool is_readable = path && *path && store->depth == 0;
    medea_parcel *orders = medea_ranks_to_all();
    medea_parcel_put_text(orders, is_readable ? path : NULL);
    medea_parcel_put_text(orders, run->name);
    medea_parcel_put_number(orders, fingerprint(run));
    medea_parcel_put_number(orders, argument_count);
    for (size_t i = 0; i < argument_count; i++)
        medea_parcel_put_text(orders, arguments[i]);
    medea_status status = medea_ranks_summon(job, err);
    if (status == MEDEA_OK)
        status = divide(out, run, err);
    return status == MEDEA_OK && !is_readable ? medea_ship_run_out(store, &out->run, err) : status;
}

static medea_status open_store(medea_share *self, const char *path, medea_error *err)
{
    medea_status status = medea_store_open(
        path, path ? MEDEA_STORE_EXISTING : MEDEA_STORE_TEMPORARY, &self->opened, err);
    self->store = self->opened;
    if (status != MEDEA_OK || path)
        return status;
    status = medea_store_begin(self->store, err);
    return status == MEDEA_OK ? medea_ship_run_out(self->store, NULL, err)
                              : status; /* never committed */
}

medea_status medea_share_accept(medea_share *out, medea_error *err)
{
    *out = (medea_share){0};
    medea_parcel *orders = medea_ranks_from(0);
    const char *path = medea_pool_text(&out->pool, medea_parcel_take_text(orders));
    const char *name = medea_pool_text(&out->pool, medea_parcel_take_text(orders));
    const uint64_t print = medea_parcel_take_number(orders);
    out->argument_count = medea_parcel_take_number(orders);
    out->arguments = medea_pool_take(&out->pool, out->argument_count, sizeof *out->arguments);
    for (size_t i = 0; out->arguments && i < out->argument_count; i++)
        out->arguments[i] = medea_pool_text(&out->pool, medea_parcel_take_text(orders));
    medea_status status = out->pool.failed ? medea_fail_memory(err) : open_store(out, path, err);
    if (status == MEDEA_OK)
        status = medea_store_load_run(out->store, name, &out->loaded, err);
    if (status == MEDEA_OK && (!out->loaded || fingerprint(out->loaded) != print))
        return medea_fail(err, MEDEA_ERR_STORE,
                          "%s does not hold the run %s here; all ranks must see the same store",
                          out->store->path, name);
    return status == MEDEA_OK ? divide(out, out->loaded, err) : status;
}

void medea_share_release(medea_share *share)
{
    medea_run_destroy(share->loaded);
    medea_store_close(share->opened);
    medea_pool_release(&share->pool);
    *share = (medea_share){0};
}
