/* What the quick screen for clock violations keeps of a trace. */
#ifndef MEDEA_TRACE_CLOCKS_SCREEN_H
#define MEDEA_TRACE_CLOCKS_SCREEN_H
#include "trace/clocks/correction.h"

/* An end of a message; `channel` is a hash of its sender, communicator and tag. */
typedef struct {
    uint64_t channel;
    int64_t time_ns;
} stamp;

typedef struct {
    stamp *items;
    size_t count, capacity;
} stamps;

typedef struct {
    stamp stamp;
    uint32_t receiver;
} letter;

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t communicator;
    uint8_t shape;
    bool gives, needs, sends, receives;
} member;

typedef struct {
    member *items;
    size_t count, capacity;
} members;

/* Each time is over all members, and over those whose byte counts say that they take part. */
typedef struct {
    int64_t latest_start_ns[2], earliest_end_ns[2];
    int64_t earliest_scan_end_ns;
    bool has_bytes;
} instance;

typedef struct {
    instance *items;
    size_t count, capacity, position;
    uint32_t process; /* whose position that is */
} instances;

typedef struct {
    const medea_run *run;
    medea_role *roles;
    stamps *inboxes, *receipts; /* by receiving process */
    members *members;           /* by process */
    bool *communicates;         /* by process */
    instances *meetings;        /* by communicator */
    bool suspect;
} screen;

/** The instance at `position`, which is added if it is the next. NULL if memory runs out. */
instance *medea_screen_instance(instances *list, size_t position);

/** Of a divided run, gives each rank the sends to its processes, and a part of the instances. */
MEDEA_MUST_USE medea_status medea_screen_exchange(screen *self, medea_error *err);

#endif
