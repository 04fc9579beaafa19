/* The command line of medea-record. `medea record` passes its options on in this form. */
#ifndef MEDEA_RECORD_OPTIONS_H
#define MEDEA_RECORD_OPTIONS_H
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *folder, *filter_path;
    const char **parameters; /* NAME=VALUE */
    size_t parameter_count;
    bool profiles, finish_only, without_openmp, is_quiet;
    char **command; /* ends in NULL */
} medea_record_options;

/** Exits with status 2 on wrong usage. */
void medea_record_options_parse(medea_record_options *options, int count, char **words);

#endif
