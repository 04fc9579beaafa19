/* The tags of MEDEA_EVENT_TASK_DEPEND. */
#ifndef MEDEA_BASE_TASK_CLAUSES_H
#define MEDEA_BASE_TASK_CLAUSES_H

enum {
    MEDEA_TASK_READS,
    MEDEA_TASK_WRITES,
    /* In these two the address is an event's handle. Either may come first. */
    MEDEA_TASK_DETACHES, /* the running task is not complete until the event is fulfilled */
    MEDEA_TASK_FULFILS
};

#endif
