/* The parts of a comparison. */
#ifndef MEDEA_ANALYSIS_COMPARE_SECTIONS_H
#define MEDEA_ANALYSIS_COMPARE_SECTIONS_H
#include "analysis/compare/lineup.h"

/* Sentences and figures take this many sides; tables take all. */
enum { MEDEA_DISCUSSED_SIDES = 4, MEDEA_DRAWN_SIDES = 8 };

#define MEDEA_SIGNIFICANCE 0.05

typedef struct {
    const medea_lineup *lineup;
    medea_result *result;
    uint64_t seed;
    bool opens_report; /* two sides, and nothing else in the report, so they get its first screen */
    /* The sides after the baseline, those that differ most from it first. */
    const size_t *ranked;
    size_t discussed;
    medea_pool pool;
} medea_comparison;

/** How one part differs between a side and the baseline. */
typedef struct {
    double seconds, baseline; /* NaN where absent or unknown */
    double change;            /* an absent part counts as 0; NaN if one is unknown */
    double share;             /* of the change in total time */
    double ratio, p;          /* p is adjusted for the number of parts */
    double error; /* of the change, if a single run of each side was sampled; else NaN */
} medea_change;

/** Every part of a view against the baseline. */
typedef struct {
    const medea_breakdown *parts;
    medea_change *items; /* [side][part] */
    double *sizes;       /* by part: its largest change on any side */
    size_t *order;       /* the parts, by size */
    size_t count;        /* of parts that some side has */
} medea_changes;

/** The comparison's pool owns them. There are none if it fails. */
medea_changes medea_changes_find(medea_comparison *comparison, medea_lineup_view view);

static inline const medea_change *medea_change_at(const medea_changes *changes, size_t side,
                                                  size_t part)
{
    return &changes->items[side * changes->parts->parts.count + part];
}

/** Adds the table `name`, with a row per part and side. `noun` names its first column. */
medea_table *medea_changes_table(medea_comparison *comparison, const medea_changes *changes,
                                 const char *name, const char *noun, const char *title,
                                 medea_table_show show);

/** "solve takes 1.2 s more (80% of the difference), ...": a side's main changes; NULL if it has
 * none. */
const char *medea_changes_phrase(medea_comparison *comparison, const medea_changes *changes,
                                 size_t side);

/** A sentence per side, such as "By region, in SIDE: ...". */
void medea_changes_say(medea_comparison *comparison, const medea_changes *changes, const char *lead,
                       bool is_headline);

/** Bars of the parts that changed most, the sides next to each other. */
void medea_changes_draw(medea_comparison *comparison, const medea_changes *changes,
                        const char *name, const char *title);

/** A bar per side, with the parts stacked in their own order. */
void medea_changes_stack(medea_comparison *comparison, const medea_changes *changes,
                         const char *name, const char *title, const char *caption);

/** The side drawn at `position`: the baseline, then the others, as given if all fit. */
size_t medea_drawn_side(const medea_comparison *comparison, size_t position);

static inline size_t medea_drawn_sides(const medea_comparison *comparison)
{
    return MEDEA_MIN(comparison->lineup->side_count, MEDEA_DRAWN_SIDES);
}

static inline const char *medea_side_name(const medea_comparison *comparison, size_t side)
{
    return comparison->lineup->sides[side].name;
}

void medea_compare_totals(medea_comparison *comparison);
void medea_compare_leads(medea_comparison *comparison, const medea_changes *regions,
                         const medea_changes *paths);
/** True if the runs have GPUs, and these did something else. */
bool medea_compare_devices(medea_comparison *self);
void medea_compare_balance(medea_comparison *comparison);
MEDEA_MUST_USE medea_status medea_compare_sketches(medea_comparison *comparison, medea_error *err);
MEDEA_MUST_USE medea_status medea_compare_classes(medea_comparison *comparison, medea_error *err);

#endif
