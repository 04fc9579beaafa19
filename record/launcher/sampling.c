#include "record/launcher/sampling.h"
#include "record/common/samples.h"
#include "record/support/support.h"
#include <errno.h>
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

/* PAPI's presets that mean the same as one of perf's events. */
static const struct {
    const char *preset, *event;
} presets[] = {{"PAPI_TOT_INS", "instructions"},    {"PAPI_TOT_CYC", "cycles"},
               {"PAPI_REF_CYC", "ref-cycles"},      {"PAPI_BR_INS", "branches"},
               {"PAPI_BR_MSP", "branch-misses"},    {"PAPI_L3_TCM", "cache-misses"},
               {"PAPI_L3_TCA", "cache-references"}, {"PAPI_L1_LDM", "L1-dcache-load-misses"},
               {"PAPI_TLB_DM", "dTLB-load-misses"}};

/* Returns why the counter cannot be had, or NULL. */
static const char *find_counter(const char *name, struct perf_event_attr *event)
{
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++)
        if (strcasecmp(name, presets[i].preset) == 0)
            name = presets[i].event;
    *event = (struct perf_event_attr){.size = sizeof *event};
    pfm_perf_encode_arg_t encoding = {.attr = event, .size = sizeof encoding};
    if (pfm_initialize() != PFM_SUCCESS ||
        pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS)
        return "this machine has none of that name; `perf list` shows what it has";
    if (event->config1 || event->config2)
        return "it needs registers that the recorder does not set";
    if (event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                              event->config == PERF_COUNT_SW_CPU_MIGRATIONS))
        return "counters see only the program's own code, and this happens in the kernel; each "
               "thread's context switches are recorded anyway";
    event->exclude_kernel = event->exclude_hv = true;
    const int file = perf_event_open(event, 0, -1, -1, 0);
    if (file < 0)
        return errno == EACCES || errno == EPERM
                   ? "perf_event_open is not allowed here; see /proc/sys/kernel/perf_event_paranoid"
                   : "this machine cannot count it";
    close(file);
    return NULL;
}

/* The kernel takes some 10 ms over a machine's first event, which the program would wait for. */
static void keep_events_ready(void)
{
    perf_event_open(&(struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                              .size = sizeof(struct perf_event_attr),
                                              .config = PERF_COUNT_SW_TASK_CLOCK,
                                              .disabled = true,
                                              .exclude_kernel = true},
                    0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

char *medea_sampling_request(const medea_record_options *options)
{
    const unsigned hz = MEDEA_CAN_SAMPLE ? options->sample_hz : 0;
    if (hz != options->sample_hz && !options->is_quiet)
        medea_say("warning: no samples are taken, which needs x86-64 and glibc 2.35");
    if (hz == 0 && options->counters)
        medea_die("counters are read at each sample, so --counters needs sampling");
    char *names = medea_text("%s", options->counters ? options->counters
                                   : hz              ? "instructions,cycles"
                                                     : "");
    char *lines = medea_text("%s", ""), *rest = names;
    size_t count = 0;
    for (const char *name; (name = strsep(&rest, ", "));) {
        struct perf_event_attr event;
        if (!name[0] || strcmp(name, "none") == 0)
            continue;
        const char *why_not = find_counter(name, &event);
        if (why_not && options->counters)
            medea_die("cannot read the counter %s: %s", name, why_not);
        if (why_not)
            continue;
        if (++count > MEDEA_MOST_COUNTERS)
            medea_die("--counters takes %d at most", MEDEA_MOST_COUNTERS);
        char *longer = medea_text("%s%" PRIu32 " %" PRIu64 " %s\n", lines, event.type,
                                  (uint64_t)event.config, name);
        free(lines);
        lines = longer;
    }
    char *request = medea_text("%u %zu\n%s", hz, count, lines);
    if (hz > 0)
        keep_events_ready();
    pfm_terminate();
    free(lines);
    free(names);
    return request;
}
