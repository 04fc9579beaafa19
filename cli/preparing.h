/* The options of the commands that trim, transform and scale their columns first. */
#ifndef MEDEA_CLI_PREPARING_H
#define MEDEA_CLI_PREPARING_H
#include "cli/command.h"
#include "study/statistics.h"

/* clang-format off */
#define MEDEA_PREPARE_OPTIONS                                                                      \
    {"scale", MEDEA_OPTION_CHOICE, MEDEA_SCALE_NAMES,                                              \
     .help = "how columns are made comparable; auto takes logarithms of skewed ones "              \
             "(default: zscore)"},                                                                 \
    {"transform", MEDEA_OPTION_CHOICE, MEDEA_TRANSFORM_NAMES,                                      \
     .help = "what is applied to each column before that (default: none)"},                        \
    {"trim", MEDEA_OPTION_REAL, "PERCENT",                                                         \
     "drop the rows in this much of either tail of any column", .min = 0, .max = 50}
/* clang-format on */

medea_prepare_options medea_call_prepare_options(const medea_call *call);

/** Whether the command's `saved_table`, which has a row per row of the source, is asked for. */
bool medea_call_wants_rows(const medea_call *call);

#endif
