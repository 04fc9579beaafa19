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

enum { BESIDE_FINDINGS = 620, ON_A_PHONE = 400 }; /* widths in pixels */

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

/* A name that is numbered, or made of a call path, tells less than the title does. */
static const char *telling_name(const medea_item *item)
{
    const char *last = strrchr(item->name, '_');
    const bool is_numbered = last && last[1] && strspn(last + 1, "0123456789") == strlen(last + 1);
    return (is_numbered || strstr(item->name, "__")) && item->text && *item->text ? item->text
                                                                                  : item->name;
}

static const char *free_name(const char *draft, const char *final, const char *wanted,
                             medea_pool *pool)
{
    char stem[72] = "";
    size_t length = 0;
    for (const char *at = wanted; *at && length + 1 < sizeof stem; at++) {
        if (isascii(*at) && isalnum((unsigned char)*at))
            stem[length++] = (char)tolower((unsigned char)*at);
        else if (length > 0 && stem[length - 1] != '_')
            stem[length++] = '_';
    }
    if (length > 0 && stem[length - 1] == '_')
        stem[length - 1] = '\0';
    if (length == 0)
        snprintf(stem, sizeof stem, "figure");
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

static medea_status draw_all(medea_result *result, const char *folder, medea_rendering **renderings,
                             size_t count, medea_pool *pool, medea_error *err)
{
    const size_t processes = count > FIGURES_PER_PROCESS ? PROCESSES : 1;
    batch batches[PROCESSES] = {0};
    for (size_t i = 0; i < processes; i++)
        if (!(batches[i].names = medea_pool_take(pool, count, sizeof(const char *))))
            return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        batch *work = &batches[i % processes];
        work->names[work->count++] = renderings[i]->name;
    }
    medea_status status = MEDEA_OK;
    for (size_t i = 0; i < processes; i++)
        start(&batches[i], folder, result);
    for (size_t i = 0; i < processes; i++)
        if (finish(&batches[i], folder, result, err) != MEDEA_OK)
            status = MEDEA_ERR_INTERRUPTED;
    for (size_t i = 0; i < count; i++) {
        renderings[i]->drawn = is_drawn(folder, renderings[i]->name);
        if (renderings[i]->drawn)
            medea_figure_sharpen(folder, renderings[i]->name);
    }
    return status;
}

const medea_item *medea_gallery_lead(const medea_result *result)
{
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].figure && result->items[i].figure->leads)
            return &result->items[i];
    return medea_result_find(result, MEDEA_ITEM_FIGURE, NULL);
}

static medea_status write_script(const medea_figure *figure, const char *folder, const char *name,
                                 int width, medea_rendering *out, medea_error *err)
{
    medea_canvas canvas = {.medium = MEDEA_SVG, .width = width};
    const medea_status status = medea_script_write(figure, &canvas, folder, name, err);
    *out = (medea_rendering){name, canvas.width, canvas.height, false};
    return status;
}

medea_status medea_gallery_write(medea_result *result, const medea_staging *staging,
                                 medea_picture *pictures, medea_pool *pool, medea_error *err)
{
    const char *folder = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->draft);
    const char *final = medea_pool_format(pool, "%s/" MEDEA_GALLERY_FOLDER, staging->folder);
    medea_rendering **renderings =
        medea_pool_take(pool, 2 * result->item_count, sizeof(medea_rendering *));
    if (pool->failed)
        return medea_fail_memory(err);
    const medea_item *lead = medea_gallery_lead(result);
    if (!lead)
        return MEDEA_OK;
    medea_status status = medea_folder_make(folder, err);
    size_t count = 0;
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++) {
        const medea_item *item = &result->items[i];
        if (item->kind != MEDEA_ITEM_FIGURE)
            continue;
        const char *name = free_name(folder, final, telling_name(item), pool);
        const int width = item == lead && medea_result_find(result, MEDEA_ITEM_FINDING, NULL)
                              ? BESIDE_FINDINGS
                              : 0;
        renderings[count++] = &pictures[i].usual;
        status = write_script(item->figure, folder, name, width, &pictures[i].usual, err);
        if (status != MEDEA_OK || pictures[i].usual.width < BESIDE_FINDINGS)
            continue;
        name = free_name(folder, final, medea_pool_format(pool, "narrow_%s", name), pool);
        renderings[count++] = &pictures[i].narrow;
        status = write_script(item->figure, folder, name, ON_A_PHONE, &pictures[i].narrow, err);
    }
    return status == MEDEA_OK ? draw_all(result, folder, renderings, count, pool, err) : status;
}
