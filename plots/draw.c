/* Single figures, drawn in a temporary folder: gnuplot never sees a name that a user chose. */
#include "plots/files.h"
#include "plots/gnuplot.h"
#include "plots/plots.h"
#include "plots/script.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static medea_status draw(const medea_figure *figure, medea_canvas canvas, medea_text *out,
                         medea_error *err)
{
    const char *name = "figure", *ending = medea_medium_ending(canvas.medium);
    medea_file_path folder = medea_figure_path(medea_temporary_folder(), "medea", "XXXXXX");
    if (!mkdtemp(folder.text))
        return medea_fail(err, MEDEA_ERR_IO, "cannot make a temporary folder: %s", strerror(errno));
    medea_gnuplot gnuplot;
    medea_status status = medea_script_write(figure, &canvas, folder.text, name, err);
    if (status == MEDEA_OK)
        status = medea_gnuplot_start(&gnuplot, folder.text, &name, 1, err);
    if (status == MEDEA_OK)
        status = medea_gnuplot_finish(&gnuplot, err);
    if (status == MEDEA_OK && canvas.medium == MEDEA_SVG)
        medea_figure_sharpen(folder.text, name);
    if (status == MEDEA_OK &&
        !medea_file_load(medea_figure_path(folder.text, name, ending).text, SIZE_MAX, out))
        status = medea_fail(err, MEDEA_ERR_IO, "gnuplot drew nothing");
    medea_figure_remove(folder.text, name, ending);
    rmdir(folder.text);
    return status == MEDEA_OK && out->failed ? medea_fail_memory(err) : status;
}

medea_status medea_draw_file(const medea_figure *figure, const char *path, medea_error *err)
{
    const char *dot = strrchr(path, '.');
    medea_canvas canvas = {.medium = MEDEA_SVG, .titled = true};
    while (dot && canvas.medium < MEDEA_CHARACTERS &&
           strcasecmp(dot + 1, medea_medium_ending(canvas.medium)) != 0)
        canvas.medium++;
    if (!dot || canvas.medium == MEDEA_CHARACTERS)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "%s: the name of a figure must end in .svg, .png or .pdf", path);
    medea_text picture = {0};
    medea_status status = draw(figure, canvas, &picture, err);
    if (status == MEDEA_OK)
        status = medea_file_save(path, &picture, err);
    medea_text_release(&picture);
    return status;
}

medea_status medea_draw_text(const medea_figure *figure, int width, int height, bool colour,
                             medea_text *out, medea_error *err)
{
    const medea_canvas canvas = {MEDEA_CHARACTERS, true, colour,
                                 MEDEA_MIN(MEDEA_MAX(width, 40), 300),
                                 MEDEA_MIN(MEDEA_MAX(height, 10), 100)};
    medea_text picture = {0};
    const medea_status status = draw(figure, canvas, &picture, err);
    const char *line = medea_text_string(&picture);
    while (status == MEDEA_OK && *line) {
        const size_t length = strcspn(line, "\n");
        size_t kept = length;
        while (kept > 0 && line[kept - 1] == ' ')
            kept--;
        medea_text_add_bytes(out, line, kept);
        medea_text_add(out, "\n");
        line += length + (line[length] == '\n');
    }
    medea_text_release(&picture);
    return status == MEDEA_OK && out->failed ? medea_fail_memory(err) : status;
}
