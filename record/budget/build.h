/* Running the user's build so that it takes up a new selection, though no source has changed. */
#ifndef MEDEA_RECORD_BUILD_H
#define MEDEA_RECORD_BUILD_H
#include "record/budget/call_graph.h"

typedef struct {
    const char *command; /* for the shell */
    const char *folder;  /* absolute; for the journal and the output */
    const char *filter;  /* absolute */
    char *preload;       /* during the first build */
    bool has_run;
} medea_build;

/** Returns the wait status. The build's output is shown only if it fails. */
int medea_build_run(medea_build *build);

/** Reads the journal of the last build. Returns whether that compiled through `medea cc`. */
bool medea_build_read_graph(const medea_build *build, medea_call_graph *graph);

/** Has the program that is about to record into `raw` name its instrumented files. Afterwards they
 * are added to the journal. */
void medea_build_ask_program(const char *raw);
void medea_build_take_answer(const medea_build *build, const char *raw);

#endif
