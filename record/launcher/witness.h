/*
 * A signal for the whole process group, or for every process of a job, reaches the command by
 * itself. One for medea-record alone must be passed on. The kernel does not say which it was, so an
 * idle process of the same group bears witness: nobody has a reason to signal it alone.
 */
#ifndef MEDEA_RECORD_WITNESS_H
#define MEDEA_RECORD_WITNESS_H
#include <stdbool.h>

/** Starts it, unless it runs already. It ends with this process. */
void medea_witness_start(void);

/** Whether the witness has had the signal too, since it was last asked. False if there is none. */
bool medea_witness_saw(int signal_number);

#endif
