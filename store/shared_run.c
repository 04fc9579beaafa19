/* The root store keeps the runs in use, and the last one asked for. A committed run's id is never
 * used again, so an id is enough to tell that an entry is current. */
#include "store/shared_run.h"
#include "store/callpaths.h"
#include "store/internal.h"
#include "store/runs.h"
#include <stdlib.h>

static void destroy(medea_shared_run *shared)
{
    medea_run_destroy(shared->run);
    free(shared);
}

static void drop_unused(medea_store *root, bool only_stale)
{
    for (medea_shared_run **link = &root->shared_runs; *link;) {
        medea_shared_run *shared = *link;
        if (shared->users == 0 && (shared->stale || !only_stale)) {
            *link = shared->next;
            destroy(shared);
        } else {
            link = &shared->next;
        }
    }
}

static medea_status load(medea_store *root, const char *name, medea_shared_run **out,
                         medea_error *err)
{
    drop_unused(root, false);
    medea_shared_run *shared = calloc(1, sizeof *shared);
    if (!shared)
        return medea_fail_memory(err);
    medea_status status = medea_store_load_run(root, name, &shared->run, err);
    if (status == MEDEA_OK && !shared->run)
        status = medea_fail(err, MEDEA_ERR_STORE, "the run %s has just been removed", name);
    if (status == MEDEA_OK &&
        !(shared->callpath_texts = medea_callpath_texts(shared->run, &shared->run->pool)))
        status = medea_fail_memory(err);
    if (status != MEDEA_OK) {
        destroy(shared);
        return status;
    }
    shared->next = root->shared_runs;
    *out = root->shared_runs = shared;
    return MEDEA_OK;
}

static medea_status find(medea_store *root, const char *name, int64_t after_id,
                         medea_shared_run **out, medea_error *err)
{
    medea_table *found = NULL;
    medea_status status = medea_store_execute(
        root,
        name ? "SELECT id, name FROM medea_runs WHERE events > 0 AND id > ?1 AND name = ?2"
             : "SELECT id, name FROM medea_runs WHERE events > 0 AND id > ?1 ORDER BY id LIMIT 1",
        (medea_value[]){medea_integer(after_id), medea_string(name)}, name ? 2 : 1, &found, err);
    if (status == MEDEA_OK && found->row_count > 0) {
        const int64_t id = medea_column_value(&found->columns[0], 0).integer;
        for (*out = root->shared_runs; *out && ((*out)->stale || (*out)->run->id != id);)
            *out = (*out)->next;
        medea_label buffer;
        if (!*out)
            status =
                load(root, medea_value_text(medea_column_value(&found->columns[1], 0), &buffer),
                     out, err);
    }
    medea_table_destroy(found);
    return status;
}

medea_status medea_shared_run_take(medea_store *store, const char *name, int64_t after_id,
                                   medea_shared_run **out, medea_error *err)
{
    *out = NULL;
    pthread_mutex_lock(&store->root->lock);
    const medea_status status = find(store->root, name, after_id, out, err);
    if (*out)
        (*out)->users++;
    pthread_mutex_unlock(&store->root->lock);
    return status;
}

void medea_shared_run_return(medea_store *store, medea_shared_run *shared)
{
    if (!shared)
        return;
    pthread_mutex_lock(&store->root->lock);
    shared->users--;
    drop_unused(store->root, true);
    pthread_mutex_unlock(&store->root->lock);
}

void medea_shared_runs_forget(medea_store *store)
{
    pthread_mutex_lock(&store->root->lock);
    for (medea_shared_run *shared = store->root->shared_runs; shared; shared = shared->next)
        shared->stale = true;
    drop_unused(store->root, true);
    pthread_mutex_unlock(&store->root->lock);
}
