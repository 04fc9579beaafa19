/* The functions that a CPython interpreter is running, read from its memory. */
#ifndef MEDEA_RECORD_PYTHON_H
#define MEDEA_RECORD_PYTHON_H
#include "record/sample/state.h"

/** Looks for an interpreter in the process. Not for a signal handler. */
void medea_python_find(void);

/** Whether the module with this link map is the interpreter. */
bool medea_python_is_module(const void *link_map);

/** Puts the thread's Python functions outside the sampler's frames; in a call, in place of them.
 * Returns false if there are none, or they cannot be read. */
bool medea_python_add_frames(medea_sampler *sampler, bool is_interrupted);

#endif
