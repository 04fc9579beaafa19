/*
 * What `medea cc` tells `medea record --build`, in the file that the variable names. Each line has
 * fields between tabs:
 *
 *   output PATH        a file that depends on the selection
 *   function NAME      that could get a probe; a symbol for C++ and Fortran
 *   uses NAME OTHER    the first function calls the other, or takes its address
 */
#ifndef MEDEA_RECORD_JOURNAL_H
#define MEDEA_RECORD_JOURNAL_H

#define MEDEA_JOURNAL_VARIABLE "MEDEA_CC_JOURNAL"

/* For the first build: compiled files up to this date, in nanoseconds, count as out of date. */
#define MEDEA_STALE_VARIABLE "MEDEA_STALE_UNTIL"

#endif
