/* The probes that have been chosen so far, and the filter file that says so. */
#ifndef MEDEA_RECORD_SELECTION_H
#define MEDEA_RECORD_SELECTION_H
#include "record/budget/call_graph.h"

#define MEDEA_SELECTION_FILE "selection.filter"

typedef struct {
    const char *name;
    char *reason;
} medea_dropped_probe;

/** Starts as {0}. */
typedef struct {
    const char *users_path;         /* of --filter, or NULL */
    const medea_call_graph *guided; /* if only its chosen functions get probes */
    medea_dropped_probe *dropped;
    size_t dropped_count;
} medea_selection;

/** Takes the reason. */
void medea_selection_drop(medea_selection *selection, const char *name, char *reason);

/** Says what was dropped since there were `count`, and why. */
void medea_selection_say(const medea_selection *selection, size_t count);

/** Writes `folder`/selection.filter. Returns its path, to be freed. */
char *medea_selection_write(const medea_selection *selection, const char *folder);
void medea_selection_release(medea_selection *selection);

#endif
