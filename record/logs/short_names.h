/* C++ names as people say them. */
#ifndef MEDEA_RECORD_LOGS_SHORT_NAMES_H
#define MEDEA_RECORD_LOGS_SHORT_NAMES_H

/** A demangled name without its result and parameters, and with "..." for long arguments of a
 * template. It lasts until the program ends. */
const char *medea_short_name(const char *name);

#endif
