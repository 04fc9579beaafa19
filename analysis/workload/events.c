#include "analysis/workload/events.h"
#include "analysis/fit/fit.h"

enum { MOST_SAMPLED = 100000 }; /* more would not move a fit visibly */

static medea_event_sample start(const char *run, const char *noun, const char *column,
                                uint64_t seed)
{
    medea_table *table = medea_table_create(run, column);
    if (!medea_table_resize(table, MOST_SAMPLED)) {
        medea_table_destroy(table);
        table = NULL;
    }
    return (medea_event_sample){noun, table, .seed = seed, .stream = medea_mix(seed)};
}

static inline void offer(medea_event_sample *sample, double value)
{
    const size_t seen = ++sample->seen;
    const double chance = medea_share_of_bits(medea_mix(sample->stream + seen));
    const size_t place = seen <= MOST_SAMPLED ? seen - 1 : (size_t)(int64_t)(chance * (double)seen);
    if (place < MOST_SAMPLED)
        sample->table->columns->reals[place] = value;
}

medea_event_sample medea_sample_bursts(const medea_pieces *pieces, uint64_t seed)
{
    medea_event_sample sample =
        start(pieces->places->run->name, "burst", "burst_time:seconds", seed);
    for (uint32_t location = 0; sample.table && location < pieces->lane_count; location++) {
        const medea_lane *lane = &pieces->lanes[location];
        const medea_span span = medea_pieces_span_at(pieces, location);
        int64_t burst_ns = 0;
        if (lane->count == 0)
            continue;
        for (medea_lane_cursor at = medea_lane_within(lane, span); medea_lane_next(&at);) {
            if (at.piece->kind == MEDEA_TIME_USEFUL &&
                pieces->places->items[at.piece->place].activity == MEDEA_COMPUTATION) {
                burst_ns += at.end_ns - at.start_ns;
            } else if (burst_ns > 0) {
                offer(&sample, (double)burst_ns / 1e9);
                burst_ns = 0;
            }
        }
        if (burst_ns > 0)
            offer(&sample, (double)burst_ns / 1e9);
    }
    return sample;
}

medea_event_sample medea_sample_sizes(const medea_blocks *blocks, uint64_t seed)
{
    medea_event_sample sample = start(blocks->run->name, "message", "message_size:size", seed);
    for (uint32_t location = 0; sample.table && location < blocks->run->location_count;
         location++) {
        const medea_location_blocks *at = &blocks->locations[location];
        const medea_span span = medea_window_at(blocks->window, location);
        for (size_t i = 0; i < at->send_count; i++)
            if (at->envelopes[at->sends[i].envelope].bytes != MEDEA_UNKNOWN_BYTES &&
                medea_span_holds(span, at->sends[i].time_ns))
                offer(&sample, (double)at->envelopes[at->sends[i].envelope].bytes);
    }
    return sample;
}

medea_status medea_sample_fit(medea_event_sample *sample, const char *run, medea_result *result,
                              medea_error *err)
{
    if (!sample->table)
        return medea_fail_memory(err);
    if (sample->seen == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no %s of a known size", run, sample->noun);
    medea_dataset data = {.table = sample->table, .noun = sample->noun};
    sample->table = NULL;
    data.table->row_count = MEDEA_MIN(sample->seen, MOST_SAMPLED);
    medea_status status = medea_dataset_choose(&data, NULL, NULL, err);
    if (status == MEDEA_OK)
        status = medea_fit(&data, &(medea_fit_options){.quick = true, .seed = sample->seed}, result,
                           err);
    if (status == MEDEA_OK && sample->seen > MOST_SAMPLED)
        medea_note(result, "The fit is to a random %s of the %s %ss.",
                   medea_show_number(MOST_SAMPLED), medea_show_number(sample->seen), sample->noun);
    medea_dataset_release(&data);
    return status;
}
