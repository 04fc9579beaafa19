/* What a region does in MPI or OpenMP, from its paradigm and role, or failing those its name. */
#ifndef MEDEA_STORE_MATCHING_ROLES_H
#define MEDEA_STORE_MATCHING_ROLES_H
#include "base/event.h"
#include "base/run.h"

/** Who needs whom in a collective operation. */
typedef enum {
    MEDEA_SHAPE_OTHER,
    MEDEA_SHAPE_BARRIER,
    MEDEA_SHAPE_ALL_TO_ALL,
    MEDEA_SHAPE_ONE_TO_ALL,
    MEDEA_SHAPE_ALL_TO_ONE,
    MEDEA_SHAPE_SCAN,
    MEDEA_SHAPE_FINALIZE,
    MEDEA_SHAPE_COUNT
} medea_shape;

typedef struct {
    bool mpi, openmp;
    bool polls;        /* returns without waiting, like MPI_Test */
    bool completes;    /* MPI_Wait and its like */
    bool transfers;    /* an MPI call that sends or receives a message */
    bool sparse;       /* a collective in which a member may need only some of the others */
    bool finalize;     /* MPI_Finalize */
    uint8_t operation; /* of a blocking collective; else MEDEA_OPERATION_OTHER */
    bool parallel, barrier, implicit; /* of OpenMP */
    bool acquires, critical;          /* takes a lock; as a critical section */
} medea_role;

medea_role medea_region_role(const medea_region *region);

/** The role of each region of `run`, to be freed. NULL if memory runs out. */
medea_role *medea_run_roles(const medea_run *run);

medea_shape medea_operation_shape(medea_operation operation);

/** In lower case: "allreduce"; "all_to_all". */
const char *medea_operation_word(medea_operation operation);
const char *medea_shape_word(medea_shape shape);

#endif
