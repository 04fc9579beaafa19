/* What is known of a run as a whole. */
#ifndef MEDEA_RECORD_PROPERTIES_H
#define MEDEA_RECORD_PROPERTIES_H
#include "record/archive/definitions.h"

typedef struct {
    char **lines;
    size_t count;
} medea_lines;

typedef struct {
    medea_lines parameters, metadata; /* NAME=VALUE */
    medea_lines warnings, cuts;
    size_t problem_count; /* the first warnings; the others are remarks for readers */
} medea_properties;

/** The warnings are lent by the recording. */
medea_properties medea_properties_gather(medea_recording *recording);
void medea_properties_release(medea_properties *properties);

/** Says on standard error what went wrong with the "trace" or "profile". */
void medea_properties_say(const medea_properties *properties, const char *what);

/** Sets the archive's MEDEA::PARAMETERS, METADATA, WARNINGS and CUT_OFF, and says so too. */
void medea_properties_write(OTF2_Archive *archive, medea_recording *recording);

#endif
