#include "analysis/series/parameters.h"

static medea_value value_of(const char *text)
{
    int64_t integer;
    double real;
    if (medea_parse_integer(text, strlen(text), &integer) && integer != MEDEA_MISSING_INTEGER)
        return medea_integer(integer);
    return medea_parse_real(text, strlen(text), &real) ? medea_real(real) : medea_string(text);
}

/* A column has its type before its first value, or the version 1.10 beside 2b would become 1.1. */
static void add_columns(medea_table *table, const medea_stored_run *runs, size_t count)
{
    for (size_t run = 0; run < count; run++) {
        const medea_facts *facts = &runs[run].run->parameters;
        for (const medea_fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
            medea_column *column = medea_table_find(table, fact->name);
            if (!column)
                column = medea_table_add_column(table, fact->name, MEDEA_INTEGER, MEDEA_UNIT_NONE);
            if (column)
                column->type = MEDEA_MAX(column->type, value_of(fact->value).type);
        }
    }
}

medea_table *medea_parameter_table(const medea_stored_run *runs, size_t count)
{
    medea_table *table = medea_table_create("parameters", "");
    if (table)
        add_columns(table, runs, count);
    if (!table || !medea_table_resize(table, count)) {
        medea_table_destroy(table);
        return NULL;
    }
    for (size_t run = 0; run < count; run++) {
        const medea_facts *facts = &runs[run].run->parameters;
        for (const medea_fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
            const medea_column *column = medea_table_find(table, fact->name);
            medea_table_set(table, run, (size_t)(column - table->columns),
                            column->type == MEDEA_TEXT ? medea_string(fact->value)
                                                       : value_of(fact->value));
        }
    }
    if (!table->failed)
        return table;
    medea_table_destroy(table);
    return NULL;
}

bool medea_counts_processors(const char *name)
{
    static const char *const names[] = {"ranks",      "rank",  "nranks",  "p",       "np",
                                        "proc",       "procs", "nproc",   "nprocs",  "processes",
                                        "processors", "tasks", "ntasks",  "nodes",   "cores",
                                        "cpus",       "gpus",  "threads", "nthreads"};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return false;
}
