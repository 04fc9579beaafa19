/* The one input loop's work on each line: gather a command or SQL statement, then run it. */
#ifndef MEDEA_CLI_LINES_H
#define MEDEA_CLI_LINES_H
#include "cli/dot_commands.h"

typedef struct {
    medea_session session;
    const char *name;        /* of the script, for messages */
    bool numbers_lines;      /* errors name their line */
    size_t line, first_line; /* the latest, and the first of what is pending */
    medea_text pending;      /* a statement that is not yet complete */
    int exit_status;         /* 1 after any failure, else 3 after a tripped gate */
} medea_lines;

/** Takes a line without its end. NULL is the end of input, which runs what is pending. */
void medea_lines_take(medea_lines *lines, const char *line);

/** Ends the session, and returns its exit status. */
int medea_lines_finish(medea_lines *lines);

/** Whether `text` starts with the first word of an SQL statement. */
bool medea_is_sql(const char *text);

#endif
