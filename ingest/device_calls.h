/* What the names of accelerators' calls and kernels tell, as the roles of base/device_roles.h. */
#ifndef MEDEA_INGEST_DEVICE_CALLS_H
#define MEDEA_INGEST_DEVICE_CALLS_H
#include "base/device_roles.h"
#include "base/run.h"

/** The paradigm of a name such as cudaMalloc, hipFree, clFinish or acc_wait; NULL for any other. */
const char *medea_gpu_paradigm(const char *name);

/** The role of a host's call of CUDA, HIP, HSA, OpenCL or OpenACC. */
const char *medea_gpu_call_role(const char *name);

/** The role of what ran on a stream, where the monitor says no more than its name. */
const char *medea_gpu_activity_role(const char *name);

/** The role of a kernel: NCCL's and RCCL's communicate. */
const char *medea_gpu_kernel_role(const char *name);

/** Whether activities or waits may refer to a call of this role. */
bool medea_gpu_role_is_referred_to(const char *role);

/** Reads "CUDA[0:7]" and "HIP[0:7]" of Score-P, or "CUDA-D1.S2-host" and "GPU-D1.S2" of Extrae.
 * Leaves device_id alone. */
bool medea_gpu_stream_named(const char *name, medea_stream_place *out);

/** Gives each pair of an owner, such as a process, and its device number a device_id. */
uint32_t medea_gpu_device_id(medea_run *run, medea_map *known, uint32_t owner, uint32_t device);

/** Notes that the job had `world_size` ranks; the run may hold fewer. */
void medea_gpu_note_ranks(medea_run *run, int64_t world_size);

#endif
