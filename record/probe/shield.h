/*
 * The recorder's slow paths take locks and open files. A thread that is cancelled there, or that
 * jumps out of a signal handler, would leave a lock held and hang the others. Under a shield it
 * gets neither until the shield is lowered, and errno stays as it was. Shields nest.
 */
#ifndef MEDEA_RECORD_SHIELD_H
#define MEDEA_RECORD_SHIELD_H
#include "record/probe/log.h"

MEDEA_EXPORT void medea_shield_raise(void);
MEDEA_EXPORT void medea_shield_lower(void);

#endif
