/* Which functions were inlined at an address, by the debug information. */
#ifndef MEDEA_RECORD_LOGS_INLINING_H
#define MEDEA_RECORD_LOGS_INLINING_H
#include "record/support/support.h"
#include <elfutils/libdw.h>

enum { MEDEA_DEEPEST_INLINING = 32 };

/** Fills `scopes` with the function at `address` and those inlined there, the outermost first, and
 * returns their number. `known` starts as {0}, and serves all units of one module. */
size_t medea_inlining_find(medea_map *known, Dwarf_Die *unit, Dwarf_Addr address,
                           Dwarf_Die *scopes);

/** The linker's name for a scope if it has one, else the source's; or NULL. */
const char *medea_inlining_name(Dwarf_Die *scope);

#endif
