#include "analysis/waits/gaps.h"
#include "base/text.h"

enum { MOST_NAMED = 4 };

/* Shares of the threads' time from which unknown time is told, and from which it leads. */
static const double least_told = 0.001, least_headline = 0.02;

static size_t warn_of_unrecorded(const medea_blocks *blocks, medea_result *result)
{
    const char *names[MOST_NAMED];
    size_t count = 0;
    for (size_t region = 0; region < blocks->run->region_count; region++)
        if (blocks->roles[region].transfers && blocks->uses[region].silent_visits > 0 &&
            blocks->uses[region].recorded_visits == 0 && count++ < MOST_NAMED)
            names[count - 1] = blocks->run->regions[region].name;
    if (count == 0)
        return 0;
    medea_text text = {0};
    for (size_t i = 0; i < MEDEA_MIN(count, MOST_NAMED); i++) {
        medea_text_add_separator(&text, i, MEDEA_MIN(count, MOST_NAMED + 1));
        medea_text_add(&text, names[i]);
    }
    medea_warn(result, "the trace has no messages for %s%s, so waiting there is unknown",
               medea_text_string(&text), count > MOST_NAMED ? " and others" : "");
    medea_text_release(&text);
    return 1;
}

static size_t warn_of_messages(const medea_blocks *blocks, medea_result *result)
{
    if (blocks->stock.unmatched_sends > 0)
        medea_warn(result, "%s of %s sends have no known receive%s, so waiting for them is unknown",
                   medea_show_number(blocks->stock.unmatched_sends),
                   medea_show_number(blocks->stock.message_count),
                   blocks->stock.unfinished_receives > 0
                       ? " (the trace does not say how non-blocking receives ended)"
                       : "");
    if (blocks->stock.unmatched_receives > 0)
        medea_warn(result, "%s receive%s no known send, so waiting there is unknown",
                   medea_show_number(blocks->stock.unmatched_receives),
                   blocks->stock.unmatched_receives == 1 ? " has" : "s have");
    const uint64_t open = blocks->stock.coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].unknown -
                          blocks->stock.coverage[MEDEA_EVIDENCE_MESSAGES].unknown;
    if (open > 0)
        medea_warn(result,
                   "the trace does not say how %s non-blocking send%s ended, so waiting for "
                   "the receiver is unknown there",
                   medea_show_number(open), medea_plural(open));
    return (size_t)(blocks->stock.unmatched_sends > 0) + (blocks->stock.unmatched_receives > 0) +
           (open > 0);
}

static size_t warn_of_collectives(const medea_blocks *blocks, medea_result *result)
{
    uint64_t unknown = 0, all = 0;
    for (size_t shape = MEDEA_SHAPE_OTHER + 1; shape < MEDEA_SHAPE_COUNT; shape++) {
        unknown += blocks->stock.coverage[shape].unknown;
        all += blocks->stock.coverage[shape].unknown + blocks->stock.coverage[shape].known;
    }
    if (unknown > 0)
        medea_warn(result,
                   "%s of %s collective calls lack some partner in the trace, so they may "
                   "wait for longer than is known",
                   medea_show_number(unknown), medea_show_number(all));
    if (blocks->stock.assumed_collectives > 0)
        medea_warn(result,
                   "%s collective calls name no communicator, and were taken to span all ranks",
                   medea_show_number(blocks->stock.assumed_collectives));
    return (size_t)(unknown > 0) + (blocks->stock.assumed_collectives > 0);
}

static size_t warn_of_threads(const medea_blocks *blocks, medea_result *result)
{
    static const struct {
        medea_evidence kind;
        const char *what;
    } kinds[] = {{MEDEA_EVIDENCE_BARRIERS, "waiting at OpenMP barriers"},
                 {MEDEA_EVIDENCE_LOCKS, "contention for locks"},
                 {MEDEA_EVIDENCE_TEAMS, "the overhead and idling of OpenMP teams"}};
    size_t count = 0;
    for (size_t i = 0; i < MEDEA_COUNT(kinds); i++) {
        const medea_coverage *coverage = &blocks->stock.coverage[kinds[i].kind];
        if (coverage->unknown == 0)
            continue;
        medea_warn(result, "the trace does not tell all that threads did together, so %s %s",
                   kinds[i].what,
                   coverage->known > 0 ? "may be more than is known" : "cannot be known");
        count++;
    }
    return count;
}

static size_t warn_of_devices(const medea_blocks *blocks, medea_result *result)
{
    const medea_coverage *waits = &blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_WAITS];
    const medea_coverage *kernels = &blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_COLLECTIVES];
    if (waits->unknown > 0)
        medea_warn(result,
                   "of some process the trace has only the host's side or only the device's, "
                   "so how they waited for each other is unknown");
    if (kernels->unknown > 0)
        medea_warn(result,
                   "waiting is unknown in %s collective kernel%s: some rank is not in the trace, "
                   "or its clock is off",
                   medea_show_number(kernels->unknown), medea_plural(kernels->unknown));
    return (size_t)(waits->unknown > 0) + (kernels->unknown > 0);
}

size_t medea_warn_of_gaps(const medea_blocks *blocks, medea_result *result)
{
    size_t count = warn_of_messages(blocks, result);
    count += warn_of_unrecorded(blocks, result);
    count += warn_of_collectives(blocks, result);
    count += warn_of_devices(blocks, result);
    return count + warn_of_threads(blocks, result);
}

bool medea_tell_unknown(const medea_inquiry *inquiry, medea_result *result)
{
    const medea_places *places = &inquiry->places;
    const medea_times *times = inquiry->account.places;
    const medea_times total = medea_account_total(&inquiry->account, inquiry->run);
    const double blind_ns = medea_account_blind_ns(&inquiry->account, places);
    const double share = blind_ns / medea_times_sum_ns(&total);
    if (!(share >= least_told))
        return false;
    uint32_t most = 0;
    for (uint32_t i = 0; i < inquiry->run->callpath_count; i++)
        most = times[i].ns[MEDEA_TIME_UNKNOWN] > times[most].ns[MEDEA_TIME_UNKNOWN] ? i : most;
    (share >= least_headline && inquiry->blocks ? medea_headline : medea_finding)(
        result,
        "%s of the threads' time (%s) is in calls such as %s, whose partners the %s does not "
        "show. How much of that is waiting is unknown.",
        medea_show_share(share), medea_show_seconds(blind_ns / 1e9),
        medea_place_region(places, most), inquiry->blocks ? "trace" : "profile");
    return true;
}
