/* The files of figures and reports. */
#ifndef MEDEA_PLOTS_FILES_H
#define MEDEA_PLOTS_FILES_H
#include "base/draft.h"
#include <limits.h>

/** A path by value, like a label. One that is too long stays too long for the system. */
typedef struct {
    char text[PATH_MAX + 1];
} medea_file_path;

/** `folder`/`name`.`ending`. */
medea_file_path medea_figure_path(const char *folder, const char *name, const char *ending);

/** Removes the script, the data and the picture called `name`. */
void medea_figure_remove(const char *folder, const char *name, const char *picture_ending);

/** Browsers blur the image in a large heat map's SVG file unless told not to, which gnuplot cannot
 * do. This tells them, as far as the file allows. */
void medea_figure_sharpen(const char *folder, const char *name);

#endif
