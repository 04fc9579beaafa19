/* What users can say about a file where its content leaves doubt. NULL means "find out". */
#ifndef MEDEA_BASE_READ_OPTIONS_H
#define MEDEA_BASE_READ_OPTIONS_H

typedef struct {
    const char *format;    /* --format: a name from the table of formats */
    const char *encoding;  /* --encoding: a name that iconv knows; else UTF-8 */
    const char *separator; /* --separator: one character, or "tab" */
    const char *decimal;   /* --decimal: "point" or "comma" */
    const char *dates;     /* --dates: "day-first" or "month-first" */
    const char *header;    /* --header: the number of the line that names the columns, or "none" */
    const char *zone;      /* --time-zone: of stamps in local time; else this machine's */
} medea_read_options;

#endif
