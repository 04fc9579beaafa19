/* Running gnuplot, found on the PATH, without a shell and without the user's ~/.gnuplot. */
#ifndef MEDEA_PLOTS_GNUPLOT_H
#define MEDEA_PLOTS_GNUPLOT_H
#include "base/fail.h"
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    pid_t process;
    FILE *messages;
} medea_gnuplot;

/** Starts one gnuplot in `folder` on `names`[i].gp in turn. It stops at the first that fails. */
MEDEA_MUST_USE medea_status medea_gnuplot_start(medea_gnuplot *gnuplot, const char *folder,
                                                const char *const *names, size_t count,
                                                medea_error *err);

/** Waits for one that has started. If it failed, `err` has its last words. */
MEDEA_MUST_USE medea_status medea_gnuplot_finish(medea_gnuplot *gnuplot, medea_error *err);

#endif
