/* The probes of loops: a visit round the loop, and a count of trips in its body. */
#ifndef MEDEA_CC_LOOPS_H
#define MEDEA_CC_LOOPS_H
#include "record/cc/syntax.h"
#include "record/cc/walk.h"

void medea_walk_loop(const medea_walk *walk, CXCursor loop, const medea_pragmas *pragmas);

/** Whether the compiler knows the expression's value, and so may drop the code that it guards. */
bool medea_is_constant(CXCursor expression);

#endif
