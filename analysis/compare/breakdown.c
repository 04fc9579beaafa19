#include "analysis/compare/breakdown.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double value;
    bool is_present;
} cell;

struct medea_breakdown_run {
    cell *cells; /* by part, as far as the last one that this run has */
    size_t count, capacity;
};

uint32_t medea_breakdown_part(medea_breakdown *breakdown, const char *name)
{
    const uint32_t part = medea_names_add(&breakdown->parts, name, strlen(name));
    breakdown->failed |= part == MEDEA_NONE;
    return part;
}

void medea_breakdown_add(medea_breakdown *breakdown, size_t run, uint32_t part, double value)
{
    if (breakdown->failed || !medea_reserve(breakdown->runs, breakdown->run_capacity, run + 1)) {
        breakdown->failed = true;
        return;
    }
    while (breakdown->run_count <= run)
        breakdown->runs[breakdown->run_count++] = (struct medea_breakdown_run){0};
    struct medea_breakdown_run *row = &breakdown->runs[run];
    if (!medea_reserve(row->cells, row->capacity, (size_t)part + 1)) {
        breakdown->failed = true;
        return;
    }
    while (row->count <= part)
        row->cells[row->count++] = (cell){0};
    row->cells[part] = (cell){row->cells[part].value + value, true};
}

static cell cell_at(const medea_breakdown *breakdown, size_t run, uint32_t part)
{
    return run < breakdown->run_count && part < breakdown->runs[run].count
               ? breakdown->runs[run].cells[part]
               : (cell){0};
}

double medea_breakdown_value(const medea_breakdown *breakdown, size_t run, uint32_t part)
{
    const cell found = cell_at(breakdown, run, part);
    return found.is_present ? found.value : NAN;
}

bool medea_breakdown_is_unknown(const medea_breakdown *breakdown, const medea_side *side,
                                uint32_t part)
{
    for (size_t run = side->first; run < side->first + side->count; run++)
        if (isnan(cell_at(breakdown, run, part).value))
            return true;
    return false;
}

medea_repeated medea_breakdown_of_side(const medea_breakdown *breakdown, const medea_side *side,
                                       uint32_t part)
{
    medea_repeated values = MEDEA_NO_REPETITIONS;
    bool is_present = false;
    for (size_t run = side->first; run < side->first + side->count; run++) {
        const cell found = cell_at(breakdown, run, part);
        is_present |= found.is_present;
        medea_repeated_add(&values, found.value);
    }
    return is_present && !isnan(values.mean) ? values : MEDEA_NO_REPETITIONS;
}

void medea_breakdown_release(medea_breakdown *breakdown)
{
    for (size_t run = 0; run < breakdown->run_count; run++)
        free(breakdown->runs[run].cells);
    free(breakdown->runs);
    medea_names_release(&breakdown->parts);
    *breakdown = (medea_breakdown){0};
}
