/* The page: its title, main findings, warnings and contents, then each section. */
#include "base/embedded.h"
#include "plots/escape.h"
#include "plots/files.h"
#include "plots/gallery.h"
#include "plots/html_table.h"
#include "plots/plots.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define GENERATOR "<meta name=\"generator\" content=\"medea"

enum { OPEN_WARNINGS = 4 }; /* more are folded, so that they do not bury the report */

typedef struct {
    medea_result *result;
    const medea_picture *pictures; /* one for each item but the latest warnings */
    bool has_headline, has_section;
    medea_text out;
} page;

static bool is_at_top(const page *report, const medea_item *item)
{
    return item->kind == MEDEA_ITEM_FINDING && (item->headline || !report->has_headline);
}

static const char *heading(const medea_item *section)
{
    return section->text ? section->text : section->name;
}

/* What stands between backticks is a command or an option. */
static void add_sentence(page *report, const char *before, const char *text, const char *after)
{
    medea_pool *pool = &report->result->pool;
    medea_text_add(&report->out, before);
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
         text = close + 1) {
        medea_html_add(&report->out, "", medea_pool_format(pool, "%.*s", (int)(open - text), text),
                       "<code>");
        medea_html_add(&report->out, "",
                       medea_pool_format(pool, "%.*s", (int)(close - open - 1), open + 1),
                       "</code>");
    }
    medea_html_add(&report->out, "", text, after);
}

static void add_link(page *report, const medea_item *section)
{
    medea_html_add(&report->out, "<a href=\"#", section->name, "\">");
    medea_html_add(&report->out, "", heading(section), "</a>");
}

static void add_head(page *report)
{
    medea_text *out = &report->out;
    const char *title = report->result->title ? report->result->title : "Report";
    medea_text_add(
        out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" GENERATOR
             " " MEDEA_VERSION "\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    medea_html_add(out, "<title>", title, "</title>\n");
    medea_text_format(out, "<style>\n%s</style>\n</head>\n<body>\n",
                      medea_embedded("plots/report.css"));
    medea_html_add(out, "<header>\n<h1>", title, "</h1>\n");
    if (report->result->subtitle)
        medea_html_add(out, "<p>", report->result->subtitle, "</p>\n");
    medea_text_add(out, "</header>\n");
}

static void add_findings(page *report)
{
    const medea_item *section = NULL;
    if (!medea_result_find(report->result, MEDEA_ITEM_FINDING, NULL))
        return;
    medea_text_add(&report->out, "<section class=\"findings\">\n<h2>Findings</h2>\n<ul>\n");
    for (size_t i = 0; i < report->result->item_count; i++) {
        const medea_item *item = &report->result->items[i];
        if (item->kind == MEDEA_ITEM_SECTION)
            section = item;
        if (!is_at_top(report, item))
            continue;
        add_sentence(report, "<li>", item->text, " ");
        if (section)
            add_link(report, section);
        medea_text_add(&report->out, "</li>\n");
    }
    medea_text_add(&report->out, "</ul>\n</section>\n");
}

static void add_warnings(page *report)
{
    const medea_result *result = report->result;
    size_t count = 0;
    for (size_t i = 0; i < result->item_count; i++)
        count += result->items[i].kind == MEDEA_ITEM_WARNING;
    if (count == 0)
        return;
    medea_text_format(&report->out,
                      "<details class=\"warnings\"%s><summary>%zu warning%s</summary>\n<ul>\n",
                      count <= OPEN_WARNINGS ? " open" : "", count, medea_plural(count));
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_WARNING)
            medea_html_add(&report->out, "<li>", result->items[i].text, "</li>\n");
    medea_text_add(&report->out, "</ul>\n</details>\n");
}

static void add_contents(page *report)
{
    if (!report->has_section)
        return;
    medea_text_add(&report->out, "<nav aria-label=\"Contents\">\n<h2>Contents</h2>\n<ol>\n");
    for (size_t i = 0; i < report->result->item_count; i++)
        if (report->result->items[i].kind == MEDEA_ITEM_SECTION) {
            medea_text_add(&report->out, "<li>");
            add_link(report, &report->result->items[i]);
            medea_text_add(&report->out, "</li>\n");
        }
    medea_text_add(&report->out, "</ol>\n</nav>\n");
}

static void add_tile(page *report, const medea_item *item)
{
    char name[128];
    snprintf(name, sizeof name, "%s", item->name);
    for (char *at = name; (at = strchr(at, '_')) != NULL;)
        *at = ' ';
    medea_label buffer;
    medea_html_add(&report->out, "<div><dt>", name, "</dt>");
    medea_html_add(&report->out, item->value.type == MEDEA_TEXT ? "<dd class=\"words\">" : "<dd>",
                   item->value.type == MEDEA_NULL
                       ? "unknown"
                       : medea_value_show(item->value, item->unit, &buffer),
                   "</dd></div>\n");
}

static void add_figure(page *report, const medea_figure *figure, const medea_picture *picture)
{
    medea_text *out = &report->out;
    const char *name = picture->name;
    medea_html_add(out, "<figure>\n<h3>", figure->title, "</h3>\n");
    medea_text_format(out,
                      "<div class=\"scroll\"><img src=\"" MEDEA_GALLERY_FOLDER
                      "/%s.svg\" width=\"%d\" height=\"%d\"",
                      name, picture->width, picture->height);
    medea_html_add(out, " alt=\"", figure->title, "\"></div>\n");
    medea_html_add(out, "<figcaption>", figure->caption, " <span class=\"files\">");
    static const char *const files[][2] = {{"svg", "SVG"}, {"gp", "script"}, {"dat", "data"}};
    for (size_t i = 0; i < MEDEA_COUNT(files); i++)
        medea_text_format(out, "<a href=\"" MEDEA_GALLERY_FOLDER "/%s.%s\">%s</a> ", name,
                          files[i][0], files[i][1]);
    medea_text_add(out, "</span></figcaption>\n</figure>\n");
}

/* The findings and values of the items from `first` to `end` come before the rest. */
static void add_summary(page *report, size_t first, size_t end, bool in_section)
{
    const medea_item *items = report->result->items;
    bool has_tiles = false;
    for (size_t i = first; i < end; i++)
        if (items[i].kind == MEDEA_ITEM_FINDING && (in_section || !is_at_top(report, &items[i])))
            add_sentence(report, "<p>", items[i].text, "</p>\n");
    for (size_t i = first; i < end; i++)
        if (items[i].kind == MEDEA_ITEM_SUMMARY) {
            medea_text_add(&report->out, has_tiles ? "" : "<dl class=\"tiles\">\n");
            has_tiles = true;
            add_tile(report, &items[i]);
        }
    medea_text_add(&report->out, has_tiles ? "</dl>\n" : "");
    for (size_t i = first; i < end; i++)
        if (items[i].kind == MEDEA_ITEM_NOTE)
            add_sentence(report, "<p class=\"note\">", items[i].text, "</p>\n");
}

static void add_figures(page *report, size_t first, size_t end)
{
    bool in_grid = false;
    for (size_t i = first; i < end; i++) {
        const medea_figure *figure = report->result->items[i].figure;
        if (!figure || !report->pictures[i].drawn)
            continue;
        if (figure->small != in_grid)
            medea_text_add(&report->out, in_grid ? "</div>\n" : "<div class=\"grid\">\n");
        in_grid = figure->small;
        add_figure(report, figure, &report->pictures[i]);
    }
    medea_text_add(&report->out, in_grid ? "</div>\n" : "");
}

static medea_status add_sections(page *report, medea_error *err)
{
    medea_item *items = report->result->items;
    const size_t count = report->result->item_count;
    medea_status status = MEDEA_OK;
    for (size_t first = 0, end = 0; status == MEDEA_OK && first < count; first = end) {
        for (end = first + 1; end < count && items[end].kind != MEDEA_ITEM_SECTION;)
            end++;
        const bool in_section = items[first].kind == MEDEA_ITEM_SECTION;
        if (in_section) {
            medea_html_add(&report->out, "<section id=\"", items[first].name, "\">\n");
            medea_html_add(&report->out, "<h2>", heading(&items[first]), "</h2>\n");
        }
        add_summary(report, first, end, in_section);
        add_figures(report, first, end);
        for (size_t i = first; status == MEDEA_OK && i < end; i++)
            if (items[i].kind == MEDEA_ITEM_TABLE)
                status = medea_html_table(&report->out, &items[i], err);
        medea_text_add(&report->out, in_section ? "</section>\n" : "");
    }
    return status;
}

static medea_status write_page(medea_result *result, const medea_picture *pictures,
                               const char *path, medea_error *err)
{
    page report = {.result = result, .pictures = pictures};
    report.has_section = medea_result_find(result, MEDEA_ITEM_SECTION, NULL);
    for (size_t i = 0; i < result->item_count; i++)
        report.has_headline |= result->items[i].headline;
    add_head(&report);
    add_findings(&report);
    add_warnings(&report);
    add_contents(&report);
    medea_text_add(&report.out, "<main>\n");
    medea_status status = add_sections(&report, err);
    medea_text_format(&report.out,
                      "</main>\n<footer>Written by medea " MEDEA_VERSION
                      ".</footer>\n<script>\n%s</script>\n</body>\n</html>\n",
                      medea_embedded("plots/report.js"));
    if (status == MEDEA_OK)
        status = medea_file_save(path, &report.out, err);
    medea_text_release(&report.out);
    return status;
}

static medea_status check_replaceable(const char *path, medea_error *err)
{
    medea_text start = {0};
    const bool foreign = medea_file_load(path, 1, &start)
                             ? start.length > 0 && !strstr(medea_text_string(&start), GENERATOR)
                             : access(path, F_OK) == 0;
    medea_text_release(&start);
    if (foreign)
        return medea_fail(err, MEDEA_ERR_IO,
                          "%s is not a report of medea's: remove it, or choose another folder",
                          path);
    return MEDEA_OK;
}

medea_status medea_report_write(medea_result *result, const char *folder, medea_error *err)
{
    medea_staging staging;
    medea_status status = check_replaceable(medea_figure_path(folder, "index", "html").text, err);
    if (status == MEDEA_OK)
        status = medea_staging_open(&staging, folder, err);
    if (status != MEDEA_OK)
        return status;
    medea_picture *pictures = medea_pool_take(&staging.pool, result->item_count, sizeof *pictures);
    status = pictures ? medea_gallery_write(result, &staging, pictures, &staging.pool, err)
                      : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = write_page(result, pictures,
                            medea_figure_path(staging.draft, "index", "html").text, err);
    return medea_staging_close(&staging, status, err);
}
