/* Readable names for the symbols of C++ and of Fortran modules. */
#ifndef MEDEA_RECORD_DEMANGLE_H
#define MEDEA_RECORD_DEMANGLE_H

/** Returns a name to free, or NULL if `symbol` is not mangled, or is C++ and no C++ library is
 * loaded. */
char *medea_demangle(const char *symbol);

#endif
