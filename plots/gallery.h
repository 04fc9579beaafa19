/* A report's folder of figures: each as SVG, beside its script and data. */
#ifndef MEDEA_PLOTS_GALLERY_H
#define MEDEA_PLOTS_GALLERY_H
#include "base/result.h"
#include "plots/staging.h"

#define MEDEA_GALLERY_FOLDER "figures"

typedef struct {
    const char *name; /* of its files; only letters, digits and underscores */
    int width, height;
    bool drawn;
} medea_rendering;

typedef struct {
    medea_rendering usual;
    medea_rendering narrow; /* for a phone, if the usual one is too wide to read there */
} medea_picture;

/** The figure of a report's first screen: the first that asks to be, or else the first; or NULL. */
const medea_item *medea_gallery_lead(const medea_result *result);

/**
 * Draws the figures of `result` in the draft, under names that no user's file in the report has.
 * Fills pictures[i] for each figure items[i], with names from `pool`. A figure
 * that gnuplot cannot draw costs only a warning, which `result` gains.
 */
MEDEA_MUST_USE medea_status medea_gallery_write(medea_result *result, const medea_staging *staging,
                                                medea_picture *pictures, medea_pool *pool,
                                                medea_error *err);

/** Whether the files called `name` in a folder of figures are a report's, and no user's. */
bool medea_gallery_owns(const char *folder, const char *name);

#endif
