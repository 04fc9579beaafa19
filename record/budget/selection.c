#include "record/budget/selection.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DROPS_SHOWN = 10 };

void medea_selection_drop(medea_selection *selection, const char *name, char *reason)
{
    *MEDEA_APPEND(selection->dropped, selection->dropped_count) =
        (medea_dropped_probe){name, reason};
}

void medea_selection_say(const medea_selection *selection, size_t count)
{
    for (size_t i = count; i < selection->dropped_count && i < count + DROPS_SHOWN; i++)
        medea_say("  dropped %s: %s", selection->dropped[i].name, selection->dropped[i].reason);
    if (selection->dropped_count > count + DROPS_SHOWN)
        medea_say("  and %zu more, which " MEDEA_SELECTION_FILE " lists",
                  selection->dropped_count - count - DROPS_SHOWN);
}

/* As a pattern for that name alone, as far as a line of a filter can hold it. */
static void write_rule(FILE *file, const char *keyword, const char *name, const char *comment)
{
    fprintf(file, "%s ", keyword);
    for (const char *at = name; *at; at++) {
        if (strchr("*?[\\", *at))
            fputc('\\', file);
        fputc(*at == '#' || (unsigned char)*at < ' ' ? '?' : *at, file);
    }
    fprintf(file, "%s%s\n", comment ? "    # " : "", comment ? comment : "");
}

static void write_chosen(FILE *file, const medea_call_graph *graph, medea_detail detail)
{
    for (size_t i = 0; i < graph->count; i++)
        if (graph->functions[i].detail == detail)
            write_rule(file, "include", graph->functions[i].name, NULL);
}

static void write_guided(FILE *file, const medea_call_graph *graph)
{
    fputs("exclude *\n", file);
    write_chosen(file, graph, MEDEA_DETAIL_TIMED);
    fputs("exclude * @*    # those without their loops and branches, and these with them\n", file);
    write_chosen(file, graph, MEDEA_DETAIL_REFINED);
}

char *medea_selection_write(const medea_selection *selection, const char *folder)
{
    char *path = medea_text("%s/" MEDEA_SELECTION_FILE, folder);
    FILE *file = fopen(path, "we");
    if (!file)
        medea_die("cannot write %s: %s", path, strerror(errno));
    fputs("# From `medea record --budget`. Give it as MEDEA_FILTER, or to --filter.\n", file);
    if (selection->guided)
        write_guided(file, selection->guided);
    if (selection->users_path) {
        char *own = medea_read_file(selection->users_path, &(size_t){0});
        fprintf(file, "%s\n", own);
        free(own);
    }
    for (size_t i = 0; i < selection->dropped_count; i++)
        write_rule(file, "exclude", selection->dropped[i].name, selection->dropped[i].reason);
    if (ferror(file) || fclose(file) != 0)
        medea_die("cannot write %s: %s", path, strerror(errno));
    return path;
}

void medea_selection_release(medea_selection *selection)
{
    for (size_t i = 0; i < selection->dropped_count; i++)
        free(selection->dropped[i].reason);
    free(selection->dropped);
}
