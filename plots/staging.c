#include "plots/staging.h"
#include "plots/files.h"
#include "plots/gallery.h"
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *from, *to;
} file_move;

typedef struct {
    file_move *items;
    size_t count, capacity;
    medea_pool *pool;
} move_plan;

static void plan_move(move_plan *plan, const char *from, const char *to, const char *name)
{
    if (!medea_reserve(plan->items, plan->capacity, plan->count + 1)) {
        plan->pool->failed = true;
        return;
    }
    plan->items[plan->count++] = (file_move){medea_pool_format(plan->pool, "%s/%s", from, name),
                                             medea_pool_format(plan->pool, "%s/%s", to, name)};
}

static void plan_figures(move_plan *plan, const char *from, const char *to)
{
    DIR *listing = opendir(from);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        const char *dot = strrchr(entry->d_name, '.');
        const int stem = dot ? (int)(dot - entry->d_name) : 0;
        if (dot && (!strcmp(dot, ".gp") || !strcmp(dot, ".dat") || !strcmp(dot, ".svg")) &&
            medea_gallery_owns(from, medea_pool_format(plan->pool, "%.*s", stem, entry->d_name)))
            plan_move(plan, from, to, entry->d_name);
    }
    closedir(listing);
}

/* `*is_undone` is false if a failure left files of the earlier report in the draft. */
static medea_status carry_out(const move_plan *plan, bool *is_undone, medea_error *err)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    size_t done = 0;
    while (done < plan->count && rename(plan->items[done].from, plan->items[done].to) == 0)
        done++;
    const medea_status status =
        done == plan->count
            ? MEDEA_OK
            : medea_fail(err, MEDEA_ERR_IO, "cannot move %s to %s: %s", plan->items[done].from,
                         plan->items[done].to, strerror(errno));
    while (status != MEDEA_OK && done-- > 0)
        *is_undone &= rename(plan->items[done].to, plan->items[done].from) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

/* The old page goes first and the new one comes last, so no page stands beside other figures. */
static medea_status publish(medea_staging *staging, bool *is_undone, medea_error *err)
{
    medea_pool *pool = &staging->pool;
    const char *old = medea_pool_format(pool, "%s/old", staging->draft);
    const char *figures = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->folder);
    const char *drawn = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->draft);
    move_plan plan = {.pool = pool};
    if (access(medea_figure_path(staging->folder, "index", "html").text, F_OK) == 0)
        plan_move(&plan, staging->folder, old, "index.html");
    plan_figures(&plan, figures, old);
    plan_figures(&plan, drawn, figures);
    plan_move(&plan, staging->draft, staging->folder, "index.html");
    medea_status status = pool->failed ? medea_fail_memory(err) : medea_folder_make(old, err);
    if (status == MEDEA_OK && access(drawn, F_OK) == 0)
        status = medea_folder_make(figures, err);
    if (status == MEDEA_OK)
        status = carry_out(&plan, is_undone, err);
    free(plan.items);
    return status;
}

medea_status medea_staging_open(medea_staging *staging, const char *folder, medea_error *err)
{
    *staging = (medea_staging){.folder = folder};
    staging->draft = medea_pool_format(&staging->pool, "%s/.draft-XXXXXX", folder);
    medea_status status =
        staging->pool.failed ? medea_fail_memory(err) : medea_folder_make(folder, err);
    if (status == MEDEA_OK && !mkdtemp((char *)staging->draft))
        status = medea_fail(err, MEDEA_ERR_IO, "cannot write in %s: %s", folder, strerror(errno));
    if (status != MEDEA_OK)
        medea_pool_release(&staging->pool);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

medea_status medea_staging_close(medea_staging *staging, medea_status status, medea_error *err)
{
    enum { OPEN_FOLDERS = 4 };
    bool is_undone = true;
    if (status == MEDEA_OK)
        status = publish(staging, &is_undone, err);
    if (is_undone)
        nftw(staging->draft, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    medea_pool_release(&staging->pool);
    return status;
}
