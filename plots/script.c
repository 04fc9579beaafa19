#include "plots/script.h"
#include "base/embedded.h"
#include "plots/drawing.h"
#include "plots/escape.h"
#include "plots/files.h"

const char *medea_medium_ending(medea_medium medium)
{
    static const char *const endings[] = {"svg", "png", "pdf", "txt"};
    return endings[medium];
}

static const char *terminal(medea_drawing *drawing, medea_medium medium)
{
    medea_pool *pool = &drawing->pool;
    const int width = drawing->canvas.width, height = drawing->canvas.height;
    switch (medium) {
    case MEDEA_SVG:
        return medea_pool_format(pool, "svg size %d,%d font \"Arial,12\" background \"white\"",
                                 width, height);
    case MEDEA_PNG:
        return medea_pool_format(
            pool, "pngcairo size %d,%d font \"Arial,9\" fontscale 2 linewidth 2 pointscale 2",
            2 * width, 2 * height);
    case MEDEA_PDF:
        return medea_pool_format(
            pool, "pdfcairo size %.2fin,%.2fin font \"Arial,12\" linewidth 1.2 pointscale 0.6",
            width / 110.0, height / 110.0);
    default:
        return medea_pool_format(pool, "dumb nofeed size %d,%d %s", width, height,
                                 drawing->canvas.colour ? "ansi256" : "mono");
    }
}

static void add_head(medea_drawing *drawing, medea_text *out)
{
    const char *name = drawing->name;
    const medea_medium medium = drawing->canvas.medium;
    medea_text_format(out, MEDEA_SCRIPT_MARK, name);
    medea_text_format(out, "# To redraw it, run `gnuplot %s.gp` in this folder.\n", name);
    medea_text_add(out, "# The data and ranges are in seconds, bytes and shares of 1.\n"
                        "reset\nset encoding utf8\n");
    medea_text_format(out, "set terminal %s noenhanced\nset output \"%s.%s\"\n",
                      terminal(drawing, medium), name, medea_medium_ending(medium));
    medea_text_format(out, "# set terminal %s noenhanced; set output \"%s.pdf\"\n",
                      terminal(drawing, MEDEA_PDF), name);
    medea_text_format(out, "data = \"%s.dat\"\n\n", name);
    medea_text_add(out, medea_in_characters(drawing)
                            ? "set border 3 back\nset tics nomirror scale 0\nset clip two\n"
                              "set key reverse Left samplen 2\n"
                            : medea_embedded("plots/style.gp"));
}

static const char *fitted(medea_drawing *drawing, const char *text, double length)
{
    text = medea_shorten(&drawing->pool, text ? text : "",
                         (size_t)(length / drawing->character_width));
    return medea_gnuplot_string(&drawing->pool, text);
}

/* Characters cannot be turned, so there the y axis is named in the title. */
static void add_title(medea_drawing *drawing, medea_text *out)
{
    const char *title = drawing->figure->title ? drawing->figure->title : "";
    if (medea_in_characters(drawing)) {
        const double width = drawing->canvas.width - 2;
        medea_text_format(out, "set label %s at character 1, %d\n", fitted(drawing, title, width),
                          drawing->canvas.height - 1);
        medea_text_format(out, "set label %s at character 1, %d\n",
                          fitted(drawing, drawing->y.label, width), drawing->canvas.height - 2);
    } else {
        medea_text_format(out, "%sset title %s font \",14\"\n", drawing->canvas.titled ? "" : "# ",
                          fitted(drawing, title, 0.8 * drawing->canvas.width));
    }
}

/* gnuplot would place these by its own guess of the ticks' width, and often off the picture. */
static void add_upright_label(medea_drawing *drawing, const char *label, double x, medea_text *out)
{
    if (*label && !medea_in_characters(drawing))
        medea_text_format(out, "set label %s at screen %.3f, graph 0.5 center rotate by 90\n",
                          fitted(drawing, label, drawing->plot_height + 60),
                          x / drawing->canvas.width);
}

static void add_x_label(medea_drawing *drawing, medea_text *out)
{
    const char *text = fitted(drawing, drawing->x.label, drawing->canvas.width - 2);

    if (medea_in_characters(drawing))
        medea_text_format(out, "set xlabel %s\n", text);
    else
        medea_text_format(out, "set label %s at graph 0.5, screen %.3f center\n", text,
                          (drawing->legend_height + 0.8 * drawing->line_height) /
                              drawing->canvas.height);
}

static void add_axis(medea_drawing *drawing, const medea_scale *scale, const char *name,
                     medea_text *out)
{
    const bool across = scale == &drawing->x;
    const bool down = scale == &drawing->y && (scale->axis->reversed || scale->slots > 0);
    if (medea_scale_is_log(scale))
        medea_text_format(out, "set logscale %s\n", name);
    /* With the digits of the data, so that a point on the edge is not rounded out of range. */
    medea_text_format(out, "set %srange [%.14g:%.14g]\n", name, down ? scale->max : scale->min,
                      down ? scale->min : scale->max);
    if (!across)
        add_upright_label(drawing, scale->label,
                          scale == &drawing->y ? 12 : drawing->canvas.width - 14, out);
    else if (*scale->label)
        add_x_label(drawing, out);
    medea_text_format(out, "set %stics %s%s(", name, scale->slots > 0 ? "scale 0 " : "",
                      across && drawing->slanted ? "rotate by 45 right " : "");
    for (size_t i = 0; i < scale->tick_count; i++)
        medea_text_format(out, "%s%s %.14g",
                          i == 0  ? ""
                          : i % 4 ? ", "
                                  : ", \\\n    ",
                          medea_gnuplot_tick_string(&drawing->pool, scale->ticks[i].text),
                          scale->ticks[i].at);
    medea_text_add(out, ")\n");
}

static void add_axes(medea_drawing *drawing, medea_text *out)
{
    add_axis(drawing, &drawing->x, "x", out);
    add_axis(drawing, &drawing->y, "y", out);
    if (medea_in_characters(drawing))
        return;
    if (medea_layer_find(drawing->figure, MEDEA_MARK_HEAT)) {
        add_axis(drawing, &drawing->colour, "cb", out);
        medea_text_format(out, "set colorbox user origin graph 1.02, 0 size graph %.3f, 1\n",
                          14 / drawing->plot_width);
    } else {
        medea_text_format(out, "set grid %s %s back linestyle 100\n",
                          drawing->x.slots ? "noxtics" : "xtics",
                          drawing->y.slots ? "noytics" : "ytics");
    }
}

static void add_margins(medea_drawing *drawing, medea_text *out)
{
    const medea_canvas *canvas = &drawing->canvas;
    const double right = canvas->width - drawing->left_margin - drawing->plot_width;
    if (medea_in_characters(drawing))
        medea_text_format(out, "set margins %g, %g, %g, 2\n", drawing->left_margin, right - 1,
                          drawing->bottom_margin);
    else
        medea_text_format(
            out,
            "set lmargin at screen %.3f\nset rmargin at screen %.3f\nset bmargin at screen %.3f\n",
            drawing->left_margin / canvas->width, 1 - right / canvas->width,
            drawing->bottom_margin / canvas->height);
    if (drawing->legend_count == 0)
        medea_text_add(out, "unset key\n");
    else if (!medea_in_characters(drawing))
        medea_text_add(out, "set key inside # each title below says where its entry stands\n");
    else if (drawing->legend_below)
        medea_text_format(out, "set key at screen 0.5, 0.005 center bottom vertical maxrows %zu\n",
                          drawing->legend_rows);
    else
        medea_text_add(out, "set key at graph 1.02, 1 left top\n");
}

static void add_plot(medea_drawing *drawing, medea_text *out)
{
    medea_text_add(out, medea_text_string(&drawing->settings));
    if (drawing->clauses.length > 0)
        medea_text_format(out, "\nplot %s\n", medea_text_string(&drawing->clauses));
    else if (drawing->settings.length > 0)
        medea_text_add(out, "\nplot NaN notitle\n");
    else
        medea_text_add(out, "set label \"nothing to draw\" at graph 0.5, 0.5 center\n"
                            "unset tics\nunset grid\n\nplot NaN notitle\n");
    medea_text_add(out, "unset output\n");
}

static void compose(medea_drawing *drawing, medea_text *out)
{
    const medea_figure *figure = drawing->figure;
    const bool kiviat = medea_layer_find(figure, MEDEA_MARK_KIVIAT);
    medea_lay_out(drawing);
    add_head(drawing, out);
    add_title(drawing, out);
    add_margins(drawing, out);
    if (kiviat)
        medea_draw_kiviat(drawing);
    else
        add_axes(drawing, out);
    for (size_t i = 0; !kiviat && i < figure->layer_count; i++)
        medea_draw_layer(drawing, &figure->layers[i]);
    add_plot(drawing, out);
    out->failed |= drawing->pool.failed || drawing->settings.failed || drawing->clauses.failed;
}

medea_status medea_script_write(const medea_figure *figure, medea_canvas *canvas,
                                const char *folder, const char *name, medea_error *err)
{
    medea_drawing drawing = {.figure = figure, .name = name, .canvas = *canvas};
    medea_text script = {0};
    compose(&drawing, &script);
    *canvas = drawing.canvas;

    medea_status status = medea_file_save(medea_figure_path(folder, name, "gp").text, &script, err);
    if (status == MEDEA_OK)
        status = medea_file_save(medea_figure_path(folder, name, "dat").text, &drawing.data, err);
    medea_text_release(&script);
    medea_text_release(&drawing.settings);
    medea_text_release(&drawing.clauses);
    medea_text_release(&drawing.data);
    medea_pool_release(&drawing.pool);
    return status;
}
