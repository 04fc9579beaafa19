/* A figure as a gnuplot script and its data. Users' text is only ever in the script, escaped. */
#ifndef MEDEA_PLOTS_SCRIPT_H
#define MEDEA_PLOTS_SCRIPT_H
#include "base/figure.h"
#include "base/text.h"

typedef enum { MEDEA_SVG, MEDEA_PNG, MEDEA_PDF, MEDEA_CHARACTERS } medea_medium;

typedef struct {
    medea_medium medium;
    bool titled; /* a report has the title in its page instead */
    bool colour; /* of characters */
    /* In characters, and then given; or else in pixels, and chosen to suit the figure, but for a
     * width that is given. */
    int width, height;
} medea_canvas;

/** The first line of every script, with its name: it tells our files from users' own. */
#define MEDEA_SCRIPT_MARK "# %s.gp, written by medea\n"

/** "svg", "png", "pdf" or "txt". */
const char *medea_medium_ending(medea_medium medium);

/**
 * Writes `name`.gp and `name`.dat into `folder`, and sets the size of `canvas`. Run there, the
 * script draws `name` with the medium's ending. `name` has only letters, digits and underscores.
 */
MEDEA_MUST_USE medea_status medea_script_write(const medea_figure *figure, medea_canvas *canvas,
                                               const char *folder, const char *name,
                                               medea_error *err);

#endif
