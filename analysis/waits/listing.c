#include "analysis/waits/listing.h"
#include <string.h>

static medea_table *add_table(medea_result *result)
{
    return medea_result_table(result, "patterns", "Patterns", MEDEA_SHOW_NONE,
                              "pattern:text parent:text title:text group:text loss:text "
                              "description:text advice:text query:text");
}

static void add_row(const medea_catalogue *catalogue, const medea_pattern *pattern,
                    medea_table *table)
{
    MEDEA_ROW(table, medea_string(pattern->name),
              medea_string(
                  pattern->parent == MEDEA_NONE ? NULL : catalogue->patterns[pattern->parent].name),
              medea_string(pattern->title), medea_string(pattern->group),
              medea_string(medea_loss_word(pattern->loss)), medea_string(pattern->description),
              medea_string(pattern->advice), medea_string(pattern->query));
}

/* The file's own lines and nothing else, so that the output can start a new pattern. */
static void show(const medea_catalogue *catalogue, const medea_pattern *pattern,
                 medea_result *result)
{
    add_row(catalogue, pattern, add_table(result));
    for (const char *line = pattern->text; *line;) {
        medea_note(result, "%.*s", (int)strcspn(line, "\r\n"), line);
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
}

/* The first refinement of `parent` from `from` on, or the count. */
static uint32_t next_child(const medea_catalogue *catalogue, uint32_t parent, uint32_t from)
{
    while (from < catalogue->count && catalogue->patterns[from].parent != parent)
        from++;
    return from;
}

static void list(const medea_catalogue *catalogue, medea_result *result)
{
    medea_table *table = add_table(result);
    medea_table *tree =
        medea_result_table(result, "hierarchy", "Patterns; one after a dot refines the one above",
                           MEDEA_SHOW_ALL, "pattern:text loss:text description:text");
    uint32_t parent = MEDEA_NONE, at = next_child(catalogue, MEDEA_NONE, 0);
    while (at < catalogue->count || parent != MEDEA_NONE) {
        if (at == catalogue->count) {
            at = next_child(catalogue, catalogue->patterns[parent].parent, parent + 1);
            parent = catalogue->patterns[parent].parent;
            continue;
        }
        const medea_pattern *pattern = &catalogue->patterns[at];
        add_row(catalogue, pattern, table);
        MEDEA_ROW(tree, medea_string(medea_pattern_label(catalogue, at, &result->pool)),
                  medea_string(medea_loss_word(pattern->loss)), medea_string(pattern->description));
        parent = at;
        at = next_child(catalogue, parent, parent + 1);
    }
    medea_note(result, "`medea patterns NAME` shows how one is defined, and what to do about it.");
}

medea_status medea_catalogue_list(const medea_catalogue *catalogue, const char *name,
                                  medea_result *result, medea_error *err)
{
    const uint32_t index = medea_catalogue_find(catalogue, name);
    if (name && index == MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "there is no pattern called %s; `medea patterns` lists them", name);
    if (name)
        show(catalogue, &catalogue->patterns[index], result);
    else
        list(catalogue, result);
    return MEDEA_OK;
}
