#include "ingest/device_calls.h"
#include "base/text.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *glob, *role;
} naming_rule;

/* The first that fits decides. */
static const naming_rule call_rules[] = {
    {"*LaunchHostFunc*", "wrapper"},
    {"*Get*", "wrapper"},
    {"*Set*Params*", "wrapper"},
    {"*GraphAdd*", "wrapper"},
    {"*Launch*", MEDEA_ROLE_LAUNCH},
    {"clEnqueueNDRangeKernel*", MEDEA_ROLE_LAUNCH},
    {"*Memcpy*Async*", MEDEA_ROLE_COPY_LAUNCH},
    {"*Memset*", MEDEA_ROLE_COPY_LAUNCH},
    {"*MemPrefetch*", MEDEA_ROLE_COPY_LAUNCH},
    {"hsa_amd_memory_async_copy*", MEDEA_ROLE_COPY_LAUNCH},
    {"*Memcpy*", MEDEA_ROLE_BLOCKING_COPY},
    {"clEnqueue*Buffer*", MEDEA_ROLE_BLOCKING_COPY},
    {"*StreamWaitEvent*", MEDEA_ROLE_STREAM_WAIT},
    {"*EventRecord*", MEDEA_ROLE_EVENT_RECORD},
    {"*StreamSynchronize*", MEDEA_ROLE_STREAM_SYNC},
    {"*EventSynchronize*", MEDEA_ROLE_STREAM_SYNC},
    {"*Synchronize*", MEDEA_ROLE_DEVICE_SYNC},
    {"clFinish", MEDEA_ROLE_STREAM_SYNC},
    {"clWaitForEvents", MEDEA_ROLE_STREAM_SYNC},
    {"acc_*enqueue_launch*", MEDEA_ROLE_LAUNCH},
    {"acc_*load*", MEDEA_ROLE_BLOCKING_COPY},
    {"acc_*wait*", MEDEA_ROLE_STREAM_SYNC},
    /* These wait for the device before they free its memory. */
    {"cudaFree", MEDEA_ROLE_STREAM_SYNC},
    {"hipFree", MEDEA_ROLE_STREAM_SYNC},
    {"cuMemFree_v2", MEDEA_ROLE_STREAM_SYNC},
};

static const naming_rule activity_rules[] = {
    {"*Memset*", MEDEA_ROLE_FILL},      {"Fill[BI]*", MEDEA_ROLE_FILL},
    {"*Memcpy*", MEDEA_ROLE_COPY},      {"CopyHostTo*", MEDEA_ROLE_COPY},
    {"CopyDeviceTo*", MEDEA_ROLE_COPY},
};

static const char *role_by(const naming_rule *rules, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(rules[i].glob, name, 0) == 0)
            return rules[i].role;
    return NULL;
}

const char *medea_gpu_paradigm(const char *name)
{
    static const naming_rule prefixes[] = {
        {"cuda", "cuda"}, {"cu", "cuda"}, {"hip", "hip"}, {"__hip", "hip"}, {"cl", "opencl"}};
    for (size_t i = 0; i < MEDEA_COUNT(prefixes); i++)
        if (medea_starts_with(name, prefixes[i].glob) &&
            isupper((unsigned char)name[strlen(prefixes[i].glob)]))
            return prefixes[i].role;
    if (medea_starts_with(name, "hsa_"))
        return "hip";
    return medea_starts_with(name, "acc_") ? "openacc" : NULL;
}

const char *medea_gpu_call_role(const char *name)
{
    const char *role = role_by(call_rules, MEDEA_COUNT(call_rules), name);
    return role ? role : "wrapper";
}

const char *medea_gpu_kernel_role(const char *name)
{
    /* Only the function's own name counts, and not the types of its arguments. */
    const size_t length = strcspn(medea_starts_with(name, "void (") ? "" : name, "<(");
    static const char *const libraries[] = {"nccl", "rccl", "msccl"};
    for (size_t i = 0; i < MEDEA_COUNT(libraries); i++) {
        const char *found = strcasestr(name, libraries[i]);
        if (found && (size_t)(found - name) < length)
            return MEDEA_ROLE_COLLECTIVE_KERNEL;
    }
    return MEDEA_ROLE_KERNEL;
}

const char *medea_gpu_activity_role(const char *name)
{
    const char *role =
        strpbrk(name, "<") ? NULL : role_by(activity_rules, MEDEA_COUNT(activity_rules), name);
    return role ? role : medea_gpu_kernel_role(name);
}

bool medea_gpu_role_is_referred_to(const char *role)
{
    return strcmp(role, MEDEA_ROLE_LAUNCH) == 0 || strcmp(role, MEDEA_ROLE_COPY_LAUNCH) == 0 ||
           strcmp(role, MEDEA_ROLE_BLOCKING_COPY) == 0 ||
           strcmp(role, MEDEA_ROLE_EVENT_RECORD) == 0;
}

static bool take_number(const char **cursor, const char *before, uint32_t *out)
{
    const char *found = strstr(*cursor, before);
    if (!found || !isdigit((unsigned char)found[strlen(before)]))
        return false;
    char *end;
    *out = (uint32_t)strtoul(found + strlen(before), &end, 10);
    *cursor = end;
    return true;
}

bool medea_gpu_stream_named(const char *name, medea_stream_place *out)
{
    const bool has_brackets = strchr(name, '[') != NULL;
    return take_number(&name, has_brackets ? "[" : "-D", &out->device) &&
           take_number(&name, has_brackets ? ":" : ".S", &out->number);
}

uint32_t medea_gpu_device_id(medea_run *run, medea_map *known, uint32_t owner, uint32_t device)
{
    const uint64_t *id = medea_map_insert(known, medea_pair_key(owner, device), known->count + 1);
    run->pool.failed |= !id;
    return id ? (uint32_t)*id : 0;
}

void medea_gpu_note_ranks(medea_run *run, int64_t world_size)
{
    if (world_size <= 0)
        return;
    medea_run_set(run, &run->metadata, "world_size",
                  medea_pool_format(&run->pool, "%lld", (long long)world_size));
}
