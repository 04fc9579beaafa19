/* The command line of medea-record. `medea record` passes its options on in this form. */
#ifndef MEDEA_RECORD_OPTIONS_H
#define MEDEA_RECORD_OPTIONS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { MEDEA_STRATEGY_TOTAL, MEDEA_STRATEGY_REGION, MEDEA_STRATEGY_GUIDED } medea_strategy;

typedef struct {
    const char *folder, *filter_path;
    const char **parameters; /* NAME=VALUE */
    size_t parameter_count;
    bool profiles, finish_only, without_openmp, is_quiet;
    double budget_percent; /* 0 without a budget */
    unsigned sample_hz;
    const char *counters; /* between commas; NULL for the usual ones */
    const char *build;
    medea_strategy strategy;
    bool has_strategy, traces;
    char **command; /* ends in NULL */
} medea_record_options;

/** Exits with status 2 on wrong usage. */
void medea_record_options_parse(medea_record_options *options, int count, char **words);

static inline uint64_t medea_budget_ppm(const medea_record_options *options)
{
    return (uint64_t)(options->budget_percent * 10000);
}

#endif
