/* A detached task is complete only when its body has ended and its event is fulfilled. */
#ifndef MEDEA_RECORD_DETACH_H
#define MEDEA_RECORD_DETACH_H
#include "record/probe/thread.h"

/** Writes MEDEA_DEPEND_DETACH inside the task, or MEDEA_DEPEND_FULFIL on any thread. */
static inline void medea_openmp_event(medea_dependence what, uint64_t handle)
{
    medea_thread *thread = medea_process_is_recording() ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    MEDEA_WRITE(thread, MEDEA_RAW_TASK_DEPEND, medea_now(), handle, what);
    medea_thread_release();
}

#endif
