/* The roles that importers give to the regions of accelerators. The paradigm is "cuda", "hip",
 * "opencl" or "openacc". */
#ifndef MEDEA_BASE_DEVICE_ROLES_H
#define MEDEA_BASE_DEVICE_ROLES_H

/* Activities, on a stream. */
#define MEDEA_ROLE_KERNEL "kernel"
#define MEDEA_ROLE_COLLECTIVE_KERNEL "collective_kernel" /* of NCCL or RCCL */
#define MEDEA_ROLE_COPY "data_transfer"
#define MEDEA_ROLE_FILL "fill"

/* Calls of the host. Those that only ask or manage have the role "wrapper". */
#define MEDEA_ROLE_LAUNCH "launch"               /* queues a kernel or a graph */
#define MEDEA_ROLE_COPY_LAUNCH "copy_launch"     /* queues a copy or a fill, and seldom waits */
#define MEDEA_ROLE_BLOCKING_COPY "blocking_copy" /* queues a copy and waits for it */
#define MEDEA_ROLE_DEVICE_SYNC "device_sync"     /* waits for all streams of a device */
#define MEDEA_ROLE_STREAM_SYNC "stream_sync"     /* waits for one stream, or an event in it */
#define MEDEA_ROLE_EVENT_RECORD "event_record"   /* marks a place in a stream, to be waited for */
#define MEDEA_ROLE_STREAM_WAIT "stream_wait"     /* makes one stream wait for another */

#endif
