/* Whether libomp can stand in for libgomp. It lacks some of libgomp's functions, such as those for
 * `target` and `detach`, and a program that is served by both at once crashes or miscalculates. */
#ifndef MEDEA_RECORD_OPENMP_IMPORTS_H
#define MEDEA_RECORD_OPENMP_IMPORTS_H

/** Returns the name of a function that loaded code would still take from the open library
 * `libgomp`, or NULL if there is none. */
const char *medea_openmp_import_from(void *libgomp);

#endif
