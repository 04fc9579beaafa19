/* Readable names for C++ symbols. */
#ifndef MEDEA_RECORD_DEMANGLE_H
#define MEDEA_RECORD_DEMANGLE_H

/** Returns a name to free, or NULL if `symbol` is not mangled or no C++ library is loaded. */
char *medea_demangle(const char *symbol);

#endif
