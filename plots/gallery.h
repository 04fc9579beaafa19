/* A report's folder of figures: each as SVG, beside its script and data. */
#ifndef MEDEA_PLOTS_GALLERY_H
#define MEDEA_PLOTS_GALLERY_H
#include "base/result.h"

#define MEDEA_GALLERY_FOLDER "figures"

typedef struct {
    const char *name; /* of its files; only letters, digits and underscores */
    int width, height;
    bool drawn;
} medea_picture;

/**
 * Replaces the figures that an earlier report left under `folder` by those of `result`, and leaves
 * other files alone. Fills pictures[i] for each figure items[i], with names from `pool`. A figure
 * that gnuplot cannot draw costs only a warning, which `result` gains.
 */
MEDEA_MUST_USE medea_status medea_gallery_write(medea_result *result, const char *folder,
                                                medea_picture *pictures, medea_pool *pool,
                                                medea_error *err);

#endif
