/* The environment that brings the recorder into every process of a command. */
#ifndef MEDEA_RECORD_ENVIRONMENT_H
#define MEDEA_RECORD_ENVIRONMENT_H

/** Returns the value for LD_PRELOAD that adds one of medea's libraries, to be freed. It may lead
 * through a link in `raw_folder`. Exits if the library is unusable. */
char *medea_environment_preload(const char *library, const char *raw_folder);

/** Makes the commands that this process starts load `preload`. */
void medea_environment_set_preload(const char *preload);

/** Sets this process's environment, for a command that is to record into `raw_folder`. */
void medea_environment_set(const char *preload, const char *raw_folder);

#endif
