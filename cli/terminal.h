/* Writing for people: text that cannot steer the terminal, wrapping, messages and progress. */
#ifndef MEDEA_CLI_TERMINAL_H
#define MEDEA_CLI_TERMINAL_H
#include "base/text.h"
#include <stdio.h>

/** From now on no stream counts as a terminal. */
void medea_terminal_ignore(void);

/** The columns of the terminal that `stream` goes to, or 0 if it goes elsewhere. */
int medea_terminal_width(FILE *stream);
bool medea_terminal_has_colour(FILE *stream);

/** Adds `text` with control characters and stray bytes spelled out, as \n or \x1b. */
void medea_add_printable(medea_text *out, const char *text);

/** The columns that printable `text` takes. */
int medea_text_width(const char *text);

/** Prints `text` and a line end. `column` is where the line stands; later lines start at `indent`.
 * Lines are broken only on a terminal, so that files and pipes get a sentence a line. */
void medea_print_wrapped(FILE *stream, const char *text, int column, int indent);

void medea_print_heading(FILE *stream, const char *text);

/** Prints "medea: KIND: TEXT" on standard error. */
void medea_print_message(const char *kind, const char *text);

/** Shows the progress of work that lasts, if standard error is a terminal; and wipes it. */
void medea_progress_show(void);
void medea_progress_hide(void);

#endif
