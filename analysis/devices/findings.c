#include "analysis/devices/devices.h"
#include "base/text.h"

/* A loss below this share of the devices' time is not worth a finding. */
#define NOTABLE_SHARE 0.03
/* Below this, a kernel takes about as long as its launch. */
#define SHORT_KERNEL_NS 20e3
/* Below this, a copy costs mostly its latency. */
#define SMALL_COPY_BYTES (64 << 10)

enum { LONGEST_NAME = 100 };

static const char *const bounds[] = {"device", "host", "copies", "communication", "unknown"};
typedef enum { BY_DEVICE, BY_HOST, BY_COPIES, BY_COMMUNICATION, BY_UNKNOWN } bound;

static const char *subject(const medea_device_usage *usage)
{
    return usage->device_count > 1 ? "the GPUs'" : "the GPU's";
}

static void add_summary(const medea_device_usage *usage, bound limit, medea_result *result)
{
    const medea_device_times *total = &usage->total;
    const struct {
        const char *name;
        double share;
    } shares[] = {{"compute", total->compute_ns / total->span_ns},
                  {"exposed_communication", total->exposed_communication_ns / total->span_ns},
                  {"exposed_memory", total->exposed_memory_ns / total->span_ns},
                  {"idle", total->idle_ns / total->span_ns}};
    medea_result_value(result, "bound_by", medea_string(bounds[limit]), MEDEA_UNIT_NONE);
    for (size_t i = 0; i < MEDEA_COUNT(shares); i++)
        medea_result_value(result, medea_pool_format(&result->pool, "%s_share", shares[i].name),
                           medea_real(shares[i].share), MEDEA_UNIT_SHARE);
    medea_result_value(result, "device_load_balance", medea_real(medea_device_load_balance(usage)),
                       MEDEA_UNIT_SHARE);
}

static void tell_bound(const medea_device_usage *usage, medea_result *result)
{
    static const char *const verdicts[] = {
        "The run is bound by the device: kernels compute",
        "The run is bound by the host: the next kernel has not been launched",
        "The run is bound by copies: they run with no kernel beside them",
        "The run is bound by communication: it runs with no computation beside it",
        "The trace does not show what the run is bound by: nothing runs, for no recorded reason,"};
    const medea_device_times *total = &usage->total;
    const double parts_ns[] = {total->compute_ns, total->reasons_ns[MEDEA_IDLE_HOST],
                               total->exposed_memory_ns, total->exposed_communication_ns,
                               total->reasons_ns[MEDEA_IDLE_UNKNOWN]};
    /* The gaps between kernels that were launched in time are the device's own. */
    const double device_ns = total->compute_ns + total->reasons_ns[MEDEA_IDLE_GAP] +
                             total->reasons_ns[MEDEA_IDLE_STREAM];
    bound limit = BY_DEVICE;
    for (bound other = BY_HOST; other <= BY_UNKNOWN; other++)
        if (parts_ns[other] > (limit == BY_DEVICE ? device_ns : parts_ns[limit]))
            limit = other;
    medea_introduce(result, "%zu GPU%s ran %s %s in %s%s. %s for %s of %s time.%s",
                    usage->device_count, medea_plural(usage->device_count),
                    medea_show_number(total->activity_count),
                    total->activity_count == 1 ? "kernel or copy" : "kernels and copies",
                    medea_show_seconds(total->span_ns / 1e9 / (double)usage->device_count),
                    usage->device_count > 1 ? " per GPU" : "", verdicts[limit],
                    medea_show_share(parts_ns[limit] / total->span_ns), subject(usage),
                    limit == BY_DEVICE
                        ? ""
                        : medea_pool_format(&result->pool, " Kernels compute for %s.",
                                            medea_show_share(total->compute_ns / total->span_ns)));
    add_summary(usage, limit, result);
}

/* The deepest place that has half of the time, or else the root that has most. */
static uint32_t telling_place(const medea_device_answer *answer, double all_ns)
{
    const medea_places *places = answer->usage.pieces->places;
    const double *inclusive_ns = answer->idle.inclusive_ns;
    uint32_t best = places->outside;
    for (uint32_t i = 0; i < places->count; i++)
        if (medea_place_caller(places, i) == MEDEA_NONE && inclusive_ns[i] > inclusive_ns[best])
            best = i;
    for (uint32_t i = 0; i < places->count; i++)
        if (medea_place_caller(places, i) == best && inclusive_ns[i] >= all_ns / 2)
            best = i;
    return best;
}

/* A region may be called from many places. Returns one of those of the region with most time. */
static uint32_t busiest_region(const medea_device_answer *answer, double *time_ns, medea_pool *pool)
{
    const medea_places *places = answer->usage.pieces->places;
    const medea_run *run = places->run;
    double *sums_ns = medea_pool_take(pool, run->region_count, sizeof *sums_ns);
    uint32_t best = places->outside;
    *time_ns = 0;
    for (uint32_t i = 0; sums_ns && i < places->count; i++) {
        const double own_ns = answer->idle.own_ns[i];
        const double sum_ns =
            i < run->callpath_count ? (sums_ns[run->callpaths[i].region] += own_ns) : own_ns;
        best = sum_ns > *time_ns ? i : best;
        *time_ns = MEDEA_MAX(*time_ns, sum_ns);
    }
    return best;
}

static const char *host_place(const medea_device_answer *answer, double all_ns, medea_pool *pool)
{
    const medea_places *places = answer->usage.pieces->places;
    const uint32_t outer = telling_place(answer, all_ns);
    const double outer_ns = answer->idle.inclusive_ns[outer];
    double region_ns;
    const uint32_t region = busiest_region(answer, &region_ns, pool);
    const bool is_telling = region_ns >= all_ns / 3 || region_ns > outer_ns;
    return medea_pool_format(pool, "the host is in %.*s for %s of it", LONGEST_NAME,
                             medea_place_name(places, is_telling ? region : outer, pool),
                             medea_show_share((is_telling ? region_ns : outer_ns) / all_ns));
}

/* A loss of `time_ns` over all devices, as seconds of one. */
static medea_lead_facts loss_of(const medea_device_usage *usage, double time_ns)
{
    return (medea_lead_facts){.loss_seconds = time_ns / 1e9 / (double)usage->device_count,
                              .loss_share = time_ns / usage->total.span_ns,
                              .figure = "time_by_device"};
}

static void tell_host(const medea_device_answer *answer, medea_result *result)
{
    const medea_device_usage *usage = &answer->usage;
    const double late_ns = usage->total.reasons_ns[MEDEA_IDLE_HOST];
    medea_lead_facts facts = loss_of(usage, late_ns);
    if (facts.loss_share < NOTABLE_SHARE)
        return;
    const double mean_ns = answer->ranking.activity_ns / usage->total.activity_count;
    facts.place = host_place(answer, late_ns, &result->pool);
    facts.remedy =
        mean_ns < SHORT_KERNEL_NS && late_ns / usage->total.activity_count < 10 * SHORT_KERNEL_NS
            ? medea_pool_format(&result->pool,
                                "Kernels last only %s on average. Launch fewer and larger ones: "
                                "fuse them, replay them as a graph, or use larger batches.",
                                medea_show_seconds(mean_ns / 1e9))
            : "Shorten that host work, or launch the device's next work before it.";
    medea_lead(result, &facts, "Late launches leave %s idle for %s of the time.",
               usage->device_count > 1 ? "the GPUs" : "the GPU",
               medea_show_share(facts.loss_share));
}

static void tell_straggler(const medea_device_usage *usage, medea_result *result)
{
    const medea_device_row *worst = usage->devices;
    for (size_t i = 1; i < usage->device_count; i++)
        if (usage->devices[i].times.caused_wait_ns > worst->times.caused_wait_ns)
            worst = &usage->devices[i];
    const double wait_ns = usage->total.partner_wait_ns;
    medea_lead_facts facts = loss_of(usage, wait_ns);
    if (facts.loss_share < NOTABLE_SHARE / 3)
        return;
    const double others = (double)(usage->device_count - 1);
    const medea_device_times *own = &worst->times, *total = &usage->total;
    const double computing_ns = own->compute_ns - (total->compute_ns - own->compute_ns) / others;
    const double starved_ns =
        own->reasons_ns[MEDEA_IDLE_HOST] -
        (total->reasons_ns[MEDEA_IDLE_HOST] - own->reasons_ns[MEDEA_IDLE_HOST]) / others;
    const double longer_ns = MEDEA_MAX(computing_ns, starved_ns);
    facts.place = medea_pool_format(
        &result->pool, "%s comes last for %s of that%s",
        medea_device_name(usage->run, worst->location, &result->pool),
        medea_show_share(own->caused_wait_ns / wait_ns),
        longer_ns < own->caused_wait_ns / others / 4
            ? ""
            : medea_pool_format(&result->pool, ", and %s %s longer than the others",
                                computing_ns > starved_ns ? "computes" : "waits for its host",
                                medea_show_seconds(longer_ns / 1e9)));
    facts.remedy = "Even out the work between the ranks.";
    medea_lead(result, &facts, "The GPUs wait for each other in collectives for %s of their time.",
               medea_show_share(facts.loss_share));
}

static void tell_communication(const medea_device_usage *usage, medea_result *result)
{
    const medea_device_times *total = &usage->total;
    if (total->communication_ns == 0)
        return;
    tell_straggler(usage, result);
    const double hidden = 1 - total->exposed_communication_ns / total->communication_ns;
    /* What is known to be waiting has its own finding. */
    medea_lead_facts facts =
        loss_of(usage, MEDEA_MAX(total->exposed_communication_ns - total->partner_wait_ns, 0));
    facts.remedy = "Overlap it with computation on another stream, or send less.";
    if (facts.loss_share >= NOTABLE_SHARE)
        medea_lead(result, &facts,
                   "Communication%s holds up computation for %s of %s time; kernels hide %s of it.",
                   total->partner_wait_ns > 0 ? ", apart from waiting," : "",
                   medea_show_share(facts.loss_share), subject(usage), medea_show_share(hidden));
}

static void tell_copies(const medea_device_answer *answer, medea_result *result)
{
    medea_lead_facts facts = loss_of(&answer->usage, answer->usage.total.exposed_memory_ns);
    if (facts.loss_share < NOTABLE_SHARE)
        return;
    const medea_copy_row *row = answer->ranking.copies;
    facts.place = answer->usage.run->regions[row->region].name;
    if (!isnan(row->bytes) && row->total_ns > 0)
        facts.place = medea_pool_format(&result->pool, "%s, %s at a time and %s a second",
                                        facts.place, medea_show_bytes(row->bytes / row->count),
                                        medea_show_bytes(1e9 * row->bytes / row->total_ns));
    facts.remedy = row->most_bytes < SMALL_COPY_BYTES
                       ? "Join the small copies into a few large ones."
                       : "Keep the data on the device, or copy from pinned memory on a stream of "
                         "its own while kernels run.";
    medea_lead(result, &facts, "Copies with no kernel beside them take %s of %s time.",
               medea_show_share(facts.loss_share), subject(&answer->usage));
}

static void tell_kernels(const medea_device_answer *answer, medea_result *result)
{
    const medea_device_ranking *ranking = &answer->ranking;
    const medea_kernel_row *top = ranking->kernels, *end = top + ranking->kernel_count;
    double compute_ns = 0;
    for (const medea_kernel_row *row = top; row < end; row++)
        compute_ns += row->use == MEDEA_DEVICE_COMPUTE ? row->total_ns : 0;
    while (top < end && top->use != MEDEA_DEVICE_COMPUTE)
        top++;
    if (compute_ns == 0)
        return;
    medea_headline(result, "The kernel %s does %s of the computing, in %s launch%s of %s%s.",
                   top->name, medea_show_share(top->total_ns / compute_ns),
                   medea_show_number(top->count), top->count == 1 ? "" : "es",
                   medea_show_seconds(top->total_ns / top->count / 1e9),
                   top->count == 1 ? "" : " on average");
    if (ranking->operator_count > 0 && ranking->operators->own_ns > 0)
        medea_finding(result,
                      "%.*s launches the most work: %s of the time of all kernels and copies.",
                      LONGEST_NAME, answer->usage.run->regions[ranking->operators->region].name,
                      medea_show_share(ranking->operators->own_ns / ranking->activity_ns));
}

static void tell_gaps(const medea_device_usage *usage, medea_result *result)
{
    const medea_device_times *total = &usage->total;
    const double world_size = medea_facts_number(&usage->run->metadata, "world_size");
    if (total->partial_ns > 0 && world_size > (double)usage->run->process_count)
        medea_warn(result,
                   "the trace holds %zu of %.0f ranks, so it cannot tell how much of the "
                   "communication is waiting for the other ranks, or which of them is late",
                   usage->run->process_count, world_size);
    else if (total->partial_ns > NOTABLE_SHARE * total->communication_ns)
        medea_warn(result,
                   "%s of the communication is with ranks or kernels that are not in the trace, so "
                   "it cannot tell how much of that is waiting for them",
                   medea_show_share(MEDEA_MIN(total->partial_ns / total->communication_ns, 1)));
    if (total->launched_count == 0 && total->activity_count > 0)
        medea_warn(result,
                   "the trace has only the device's side, so it cannot tell whether the host "
                   "launched late, or what launched each kernel; record the runtime's calls too");
    else if (total->launched_count < (1 - NOTABLE_SHARE) * total->activity_count)
        medea_warn(result,
                   "the launches of %s of %s kernels and copies are not in the trace, so their "
                   "operators are unknown",
                   medea_show_number(total->activity_count - total->launched_count),
                   medea_show_number(total->activity_count));
    for (size_t i = 0; i < usage->work->process_count; i++)
        if (usage->work->processes[i].is_paired_by_order) {
            medea_note(result, "The trace does not say which call launched which kernel, so they "
                               "are paired in their order.");
            break;
        }
}

void medea_devices_tell(const medea_device_answer *answer, medea_result *result)
{
    tell_bound(&answer->usage, result);
    tell_host(answer, result);
    tell_communication(&answer->usage, result);
    tell_copies(answer, result);
    tell_kernels(answer, result);
    tell_gaps(&answer->usage, result);
}
