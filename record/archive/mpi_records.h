/* A thread's raw MPI events as OTF2 records, the same that Score-P writes. What OTF2 has no record
 * for goes into attributes. */
#ifndef MEDEA_RECORD_MPI_RECORDS_H
#define MEDEA_RECORD_MPI_RECORDS_H
#include "record/archive/topology.h"
#include "record/logs/log_reader.h"

/** A one-sided transfer that the next synchronization of its window will complete. */
typedef struct {
    uint64_t id;
    OTF2_RmaWinRef window;
    uint32_t target;
} medea_open_transfer;

typedef struct {
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *leave_attributes; /* empty between calls; the call's leave takes them */
    const medea_topology *topology;
    medea_open_transfer *transfers;
    size_t transfer_count, transfer_capacity;
    medea_map open_targets; /* (window, target) to the id that its open transfers share */
    uint64_t transfers_begun;
} medea_mpi_records;

/** Writes `event` if it is about MPI. One of failed polls comes inside their visit. */
void medea_mpi_records_write(medea_mpi_records *records, const medea_raw_event *event,
                             uint64_t time_ns);
void medea_mpi_records_release(medea_mpi_records *records);

#endif
