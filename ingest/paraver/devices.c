/* Extrae's events of CUDA, HIP, OpenCL and OpenACC. A stream is a thread that the .row file names
 * as one. The types were renumbered in Extrae 4, so their labels count for more than their numbers.
 */
#include "ingest/device_calls.h"
#include "ingest/paraver/trace.h"
#include <fnmatch.h>

enum {
    CUDA = 63000000,
    HIP = 63500000,
    OPENCL = 64000000,
    OPENCL_ON_DEVICE = 64100000,
    OPENCL_KERNEL = 64200000,
    OPENCL_END = 65000000,
    OPENACC = 66000000,
    OPENACC_LAST = 66000002
};

typedef enum { IGNORED, CALL, KERNEL, COPY, SIZE } meaning;

static const char *paradigm_of(uint32_t type)
{
    if (type >= CUDA && type < OPENCL_END)
        return type < HIP ? "cuda" : type < OPENCL ? "hip" : "opencl";
    return type >= OPENACC && type <= OPENACC_LAST ? "openacc" : NULL;
}

static meaning meaning_by_number(uint32_t type)
{
    if (type >= OPENCL)
        return type == OPENCL_KERNEL                                           ? KERNEL
               : type == OPENCL || type == OPENCL_ON_DEVICE || type >= OPENACC ? CALL
                                                                               : IGNORED;
    const uint32_t place = type - (type < HIP ? CUDA : HIP);
    return place <= 1 ? CALL : place == 2 ? SIZE : place == 6 || place == 19 ? KERNEL : IGNORED;
}

static meaning meaning_of(paraver_trace *trace, uint32_t type)
{
    static const struct {
        const char *glob;
        meaning meaning;
    } labels[] = {{"*@(source|line|instantiation|pointer|block|grid)*", IGNORED},
                  {"*@(memory|transfer|cudaMemcpy) size*", SIZE},
                  {"*memory transfer*", COPY},
                  {"* kernel?( execution)", KERNEL}};
    uint64_t *known = medea_paraver_slot(trace, &trace->device_types, type, UINT64_MAX);
    const paraver_type *labelled = *known == UINT64_MAX ? medea_paraver_type(trace, type) : NULL;
    for (size_t i = 0; labelled && i < MEDEA_COUNT(labels) && *known == UINT64_MAX; i++)
        if (fnmatch(labels[i].glob, labelled->label, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            *known = labels[i].meaning;
    if (*known == UINT64_MAX)
        *known = meaning_by_number(type);
    return (meaning)*known;
}

/* On a stream, the events of a call mark its copy, or a wait, which is no activity. */
static uint32_t add_region(paraver_trace *trace, uint32_t type, int64_t value, bool on_stream)
{
    medea_region region = {medea_paraver_name(trace, type, value), paradigm_of(type), "", NULL, 0};
    const meaning its = meaning_of(trace, type);
    if (!on_stream)
        region.role = medea_gpu_call_role(region.name);
    else if (its == KERNEL)
        region.role = medea_gpu_kernel_role(region.name);
    else if (strcasestr(region.name, "memset"))
        region = (medea_region){"Memset", region.paradigm, MEDEA_ROLE_FILL, NULL, 0};
    else if (its == COPY || strcasestr(region.name, "memcpy") || strstr(region.name, "Buffer"))
        region = (medea_region){"Memcpy", region.paradigm, MEDEA_ROLE_COPY, NULL, 0};
    else
        return MEDEA_NONE;
    return medea_run_add_region(trace->run, &region);
}

static void visit(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    medea_paraver_leave(trace, thread, type);
    trace->has_regions = trace->has_devices = true;
    if (value == 0)
        return;
    uint64_t *region = medea_paraver_slot(
        trace, &trace->regions, medea_mix(medea_paraver_key(type, value)) + thread->is_stream,
        UINT64_MAX);
    if (*region == UINT64_MAX)
        *region = add_region(trace, type, value, thread->is_stream);
    if (*region != MEDEA_NONE)
        medea_paraver_enter(trace, thread, type, (uint32_t)*region);
}

bool medea_paraver_device(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                          int64_t value)
{
    if (!paradigm_of(type))
        return false;
    const meaning its = meaning_of(trace, type);
    /* A host names the kernel that it launches too, but inside the launching call. */
    thread->is_stream |= its == KERNEL && !thread->label && !thread->has_device_calls &&
                         thread > &trace->threads[trace->processes[thread->process].first_thread];
    thread->has_device_calls |= its == CALL;
    if (its == SIZE && thread->is_stream && value > 0)
        thread->notes.copied_bytes = (uint64_t)value;
    else if (its == CALL || ((its == KERNEL || its == COPY) && thread->is_stream))
        visit(trace, thread, type, value);
    return true;
}

void medea_paraver_find_streams(paraver_trace *trace)
{
    for (size_t i = 0; i < trace->thread_count; i++) {
        const char *label = trace->threads[i].label;
        trace->threads[i].is_stream =
            label && fnmatch("@(CUDA|GPU|HIP|OpenCL)*", label, FNM_EXTMATCH) == 0;
    }
}
