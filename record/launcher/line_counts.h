/* The arc counters of a program that gcc, g++ or gfortran built with --coverage. They go to a
 * folder of this run's own, and gcov turns them into counts of lines. */
#ifndef MEDEA_RECORD_LINE_COUNTS_H
#define MEDEA_RECORD_LINE_COUNTS_H
#include <stdio.h>

/** In the command's process, before it starts. Does nothing if the user has set GCOV_PREFIX. */
void medea_line_counts_prepare(const char *raw_folder);

/** After it: notes the facts `executions` and, for the busiest lines, `executions:FILE:LINE`. */
void medea_line_counts_note(const char *raw_folder, FILE *notes);

#endif
