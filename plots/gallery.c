#include "plots/gallery.h"
#include "plots/files.h"
#include "plots/gnuplot.h"
#include "plots/script.h"
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Starting gnuplot costs as much as drawing several figures, so each one gets many. */
enum { PROCESSES = 2, FIGURES_PER_PROCESS = 4 };

typedef struct {
    const char **names;
    size_t count;
    medea_gnuplot gnuplot;
    bool running;
} batch;

/* A user's copy of a script has another name than its first line gives, and so is not ours. */
bool medea_gallery_owns(const char *folder, const char *name)
{
    medea_text start = {0}, mark = {0};
    medea_text_format(&mark, MEDEA_SCRIPT_MARK, name);
    const bool ours = medea_file_load(medea_figure_path(folder, name, "gp").text, 1, &start) &&
                      !mark.failed && medea_starts_with(medea_text_string(&start), mark.data);
    medea_text_release(&start);
    medea_text_release(&mark);
    return ours;
}

static bool is_taken(const char *folder, const char *name)
{
    struct stat found;
    return lstat(medea_figure_path(folder, name, "gp").text, &found) == 0 ||
           lstat(medea_figure_path(folder, name, "dat").text, &found) == 0 ||
           lstat(medea_figure_path(folder, name, "svg").text, &found) == 0;
}

static const char *free_name(const char *draft, const char *final, const char *wanted,
                             medea_pool *pool)
{
    char stem[80];
    snprintf(stem, sizeof stem, "%s", wanted && *wanted ? wanted : "figure");
    for (char *at = stem; *at; at++)
        if (!isascii(*at) || !isalnum((unsigned char)*at))
            *at = '_';
    const char *name = medea_pool_text(pool, stem);
    for (int number = 2;
         !pool->failed &&
         (is_taken(draft, name) || (is_taken(final, name) && !medea_gallery_owns(final, name)));
         number++)
        name = medea_pool_format(pool, "%s_%d", stem, number);
    return name;
}

static bool is_drawn(const char *folder, const char *name)
{
    char end[33] = "";
    FILE *file = fopen(medea_figure_path(folder, name, "svg").text, "r");
    if (!file)
        return false;
    const bool read = fseek(file, -32, SEEK_END) == 0 && fread(end, 1, 32, file) == 32;
    fclose(file);
    return read && strstr(end, "</svg>");
}

static void start(batch *work, const char *folder, medea_result *result)
{
    medea_error cause;
    if (work->count == 0)
        return;
    work->running =
        medea_gnuplot_start(&work->gnuplot, folder, work->names, work->count, &cause) == MEDEA_OK;
    if (!work->running)
        medea_warn(result, "the report has no figures, because %s", cause.message);
}

static void draw_alone(const char *name, const char *folder, medea_result *result)
{
    medea_gnuplot gnuplot;
    medea_error cause;
    if (medea_gnuplot_start(&gnuplot, folder, &name, 1, &cause) == MEDEA_OK &&
        medea_gnuplot_finish(&gnuplot, &cause) == MEDEA_OK)
        return;
    unlink(medea_figure_path(folder, name, "svg").text);
    medea_warn(result, "the figure %s is missing, because %s", name, cause.message);
}

/* A failure lies in the last figure that got a file, or in the next. Those two are tried alone, and
 * another gnuplot goes on with the rest. */
static medea_status finish(batch *work, const char *folder, medea_result *result, medea_error *err)
{
    while (work->running) {
        medea_error cause;
        const medea_status status = medea_gnuplot_finish(&work->gnuplot, &cause);
        work->running = false;
        if (status == MEDEA_OK)
            break;
        if (status == MEDEA_ERR_INTERRUPTED)
            return medea_fail(err, status, "%s", cause.message);
        size_t done = 0;
        while (done + 1 < work->count &&
               access(medea_figure_path(folder, work->names[done + 1], "svg").text, F_OK) == 0)
            done++;
        for (int suspects = 0; suspects < 2 && done < work->count; suspects++)
            draw_alone(work->names[done++], folder, result);
        work->names += done;
        work->count -= done;
        start(work, folder, result);
    }
    return MEDEA_OK;
}

static medea_status draw_all(medea_result *result, const char *folder, medea_picture *pictures,
                             size_t figure_count, medea_pool *pool, medea_error *err)
{
    const size_t item_count = result->item_count; /* warnings will follow */
    const size_t processes = figure_count > FIGURES_PER_PROCESS ? PROCESSES : 1;
    batch batches[PROCESSES] = {0};
    for (size_t i = 0; i < processes; i++)
        if (!(batches[i].names = medea_pool_take(pool, figure_count, sizeof(const char *))))
            return medea_fail_memory(err);
    for (size_t i = 0, turn = 0; i < item_count; i++)
        if (pictures[i].name) {
            batch *work = &batches[turn++ % processes];
            work->names[work->count++] = pictures[i].name;
        }
    medea_status status = MEDEA_OK;
    for (size_t i = 0; i < processes; i++)
        start(&batches[i], folder, result);
    for (size_t i = 0; i < processes; i++)
        if (finish(&batches[i], folder, result, err) != MEDEA_OK)
            status = MEDEA_ERR_INTERRUPTED;
    for (size_t i = 0; i < item_count; i++) {
        pictures[i].drawn = pictures[i].name && is_drawn(folder, pictures[i].name);
        if (pictures[i].drawn)
            medea_figure_sharpen(folder, pictures[i].name);
    }
    return status;
}

medea_status medea_gallery_write(medea_result *result, const medea_staging *staging,
                                 medea_picture *pictures, medea_pool *pool, medea_error *err)
{
    const char *folder = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->draft);
    const char *final = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->folder);
    if (pool->failed)
        return medea_fail_memory(err);
    if (!medea_result_find(result, MEDEA_ITEM_FIGURE, NULL))
        return MEDEA_OK;
    medea_status status = medea_folder_make(folder, err);
    size_t figure_count = 0;
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++) {
        const medea_item *item = &result->items[i];
        if (item->kind != MEDEA_ITEM_FIGURE)
            continue;
        medea_canvas canvas = {.medium = MEDEA_SVG};
        const char *name = free_name(folder, final, item->name, pool);
        status = medea_script_write(item->figure, &canvas, folder, name, err);
        pictures[i] = (medea_picture){name, canvas.width, canvas.height, false};
        figure_count++;
    }
    return status == MEDEA_OK ? draw_all(result, folder, pictures, figure_count, pool, err)
                              : status;
}
