/* Writing an instrumented file: the table of its probes, their functions, and the changed text. */
#ifndef MEDEA_CC_PRELUDE_H
#define MEDEA_CC_PRELUDE_H
#include "record/cc/unit.h"

/** `output` is the file that it will be compiled to. Exits on failure. */
void medea_unit_write(medea_unit *unit, const char *path, const char *output);

#endif
