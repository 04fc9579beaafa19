/* The event types of PICL and MPICL, under the names of the MPI calls that mean the same. */
#ifndef MEDEA_INGEST_PICL_CALLS_H
#define MEDEA_INGEST_PICL_CALLS_H
#include <stdint.h>

/* With the data fields of the entry and of the exit. */
typedef enum {
    PICL_BLOCK,          /* not a call: it may hold calls */
    PICL_PLAIN,          /* */
    PICL_SEND,           /* bytes, tag, destination */
    PICL_SEND_BEGIN,     /* the same; request */
    PICL_SEND_END,       /* request */
    PICL_RECEIVE,        /* ; bytes, tag, source */
    PICL_RECEIVE_BEGIN,  /* ; request */
    PICL_RECEIVE_END,    /* request; bytes, tag, source */
    PICL_SEND_CANCEL,    /* request */
    PICL_RECEIVE_CANCEL, /* request */
    PICL_COLLECTIVE      /* bytes (not in a barrier), root (if it has one), subset */
} picl_kind;

enum { PICL_TRACING = -901 };

typedef struct {
    int type;
    picl_kind kind;
    const char *name, *paradigm, *role;
} picl_call;

/** A type that is not known, such as a user's, is a block without a name. */
const picl_call *medea_picl_call(int64_t type);

#endif
