/* Accelerators, as Score-P records them. Kernels are visits on a stream, and a copy is a one-sided
 * transfer there, in a window whose rank 0 is the host. Nothing ties either to its launch. */
#include "ingest/device_calls.h"
#include "ingest/otf2/stream.h"
#include <string.h>

enum { TO_DEVICE, TO_HOST, BETWEEN_DEVICES };

void medea_otf2_place_stream(otf2_archive *archive, medea_map *devices, const char *name,
                             medea_location *location)
{
    if (!medea_gpu_stream_named(name, &location->stream))
        location->stream = (medea_stream_place){.number = location->thread};
    location->stream.device_id =
        medea_gpu_device_id(archive->run, devices, location->process, location->stream.device);
    archive->has_streams = true;
}

const char *medea_otf2_device_role(const medea_region *region)
{
    static const char *const paradigms[] = {"cuda", "hip", "opencl", "openacc"};
    bool is_of_device = false;
    for (size_t i = 0; i < MEDEA_COUNT(paradigms); i++)
        is_of_device |= strcmp(region->paradigm, paradigms[i]) == 0;
    if (!is_of_device || strcmp(region->role, "artificial") == 0)
        return region->role;
    const bool is_call = strcmp(region->role, "wrapper") == 0 || medea_gpu_paradigm(region->name);
    if (strcmp(region->role, "kernel") == 0 || (!is_call && strcmp(region->role, "function") == 0))
        return medea_gpu_kernel_role(region->name);
    const char *role = is_call ? medea_gpu_call_role(region->name) : "wrapper";
    return strcmp(role, "wrapper") == 0 ? region->role : role;
}

void medea_otf2_add_copy_regions(otf2_archive *archive)
{
    static const char *const names[] = {"Memcpy HtoD", "Memcpy DtoH", "Memcpy DtoD"};
    medea_run *run = archive->run;
    const char *paradigm = "cuda";
    for (size_t i = 0; archive->has_streams && i < run->region_count; i++)
        if (strcmp(run->regions[i].role, MEDEA_ROLE_KERNEL) == 0)
            paradigm = run->regions[i].paradigm;
    for (size_t i = 0; archive->has_streams && i < MEDEA_COUNT(names); i++)
        archive->copy_regions[i] = medea_run_add_region(
            run, &(medea_region){names[i], paradigm, MEDEA_ROLE_COPY, NULL, 0});
}

bool medea_otf2_end_copy(otf2_stream *stream, uint64_t tick)
{
    if (!stream->is_copying)
        return false;
    medea_event *leave = medea_otf2_add(stream, tick, MEDEA_EVENT_LEAVE);
    leave->region = MEDEA_NONE;
    leave->extra_visits = -1; /* so that a run's visits are those that Score-P counts */
    stream->is_copying = false;
    return true;
}

bool medea_otf2_begin_copy(otf2_stream *stream, uint64_t tick, uint32_t target, uint64_t sent,
                           uint64_t received)
{
    if (!medea_is_stream(&stream->archive->run->locations[stream->location]))
        return false;
    medea_otf2_end_copy(stream, tick);
    medea_otf2_add(stream, tick, MEDEA_EVENT_ENTER)->region =
        stream->archive->copy_regions[target != 0 ? BETWEEN_DEVICES
                                      : sent      ? TO_HOST
                                                  : TO_DEVICE];
    medea_event *copy = medea_otf2_add(stream, tick, MEDEA_EVENT_ACTIVITY);
    copy->communicator = copy->member_count = MEDEA_NONE;
    copy->bytes = MEDEA_MAX(sent, received);
    copy->request = MEDEA_NO_REQUEST;
    return stream->is_copying = true;
}
