/* The environment that brings the recorder into every process of a command. */
#ifndef MEDEA_RECORD_ENVIRONMENT_H
#define MEDEA_RECORD_ENVIRONMENT_H
#include <stdbool.h>

/** Returns the value for LD_PRELOAD, to be freed. Exits if the recorder's library is unusable. */
char *medea_environment_preload(bool with_openmp);

/** Sets this process's environment, for a command that is to record into `raw_folder`. */
void medea_environment_set(const char *preload, const char *raw_folder);

#endif
