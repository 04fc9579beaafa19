/* Records of metrics. In a run, an amount counts for the time before its sample, and a level for
 * the visits on both sides of it. OTF2's other timings are moved to where that gives their
 * interval. */
#include "ingest/otf2/stream.h"
#include <math.h>
#include <string.h>

static double metric_value(OTF2_Type type, OTF2_MetricValue value)
{
    if (type == OTF2_TYPE_DOUBLE)
        return value.floating_point;
    return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

/* Moves the last event back over `count` others. */
static void move_back(otf2_stream *stream, size_t count)
{
    medea_event *first = &stream->events[stream->count - 1 - count];
    const medea_event last = first[count];
    memmove(first + 1, first, count * sizeof *first);
    *first = last;
}

void medea_otf2_pass_levels(otf2_stream *stream)
{
    const size_t last = stream->count - 1;
    if (stream->coming_count > 0 && stream->coming_end == last &&
        stream->events[last - 1].time_ns == stream->events[last].time_ns) {
        move_back(stream, stream->coming_count);
        stream->coming_end++;
    } else {
        stream->coming_count = 0;
    }
}

/* Samples are moved only within the batch. So a flush keeps back the events of the latest time and
 * the one before them. */
static void make_room(otf2_stream *stream, size_t count)
{
    if (stream->count + count <= OTF2_BATCH_SIZE)
        return;
    const size_t total = stream->count,
                 coming = stream->coming_end == total ? stream->coming_count : 0;
    size_t kept = 1;
    while (kept + count < OTF2_BATCH_SIZE &&
           stream->events[total - kept].time_ns == stream->events[total - 1].time_ns)
        kept++;
    stream->count -= kept;
    medea_otf2_flush(stream);
    memmove(stream->events, stream->events + total - kept, kept * sizeof *stream->events);
    stream->count = stream->coming_end = kept;
    stream->coming_count = MEDEA_MIN(coming, kept);
}

static medea_event *add_sample(otf2_stream *stream, uint64_t tick, uint32_t metric, double value)
{
    medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_COUNTER);
    event->metric = metric;
    event->value = value;
    return event;
}

/* A level of the past interval stands a nanosecond early, so that a visit which begins now does not
 * get it. It may pass the other samples of its time, but no other event. */
static void add_past_level(otf2_stream *stream, uint64_t tick, uint32_t metric, double value)
{
    medea_event *event = add_sample(stream, tick, metric, value), *before = event;
    while (before > stream->events && before[-1].kind == MEDEA_EVENT_COUNTER &&
           before[-1].time_ns == event->time_ns)
        before--;
    if (before > stream->events && before[-1].time_ns < event->time_ns) {
        event->time_ns--;
        move_back(stream, (size_t)(event - before));
        stream->coming_end += event > before;
    } else {
        medea_otf2_pass_levels(stream);
    }
}

static void add_coming_level(otf2_stream *stream, uint64_t tick, uint32_t metric, double value)
{
    add_sample(stream, tick, metric, value);
    medea_otf2_pass_levels(stream);
    stream->coming_count++;
    stream->coming_end = stream->count;
}

/* An amount of the interval to come is held until the next sample ends that. */
static bool add_coming_amount(otf2_stream *stream, uint64_t tick, uint32_t metric, double value)
{
    const bool is_first = !medea_map_find(&stream->held_values, metric);
    uint64_t *bits = medea_map_insert(&stream->held_values, metric, 0);
    if (!bits)
        return false;
    if (!is_first) {
        add_sample(stream, tick, metric, 0)->bytes_received = *bits;
        medea_otf2_pass_levels(stream);
    }
    memcpy(bits, &value, sizeof value);
    stream->held_tick = tick;
    return true;
}

static OTF2_CallbackCode on_metric(OTF2_RECORD, uint32_t id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    otf2_stream *stream = data;
    const otf2_definition *metric = medea_otf2_find(stream->archive, OTF2_DEFINES_METRIC, id);
    if (!metric || !metric->metric.counters || metric->metric.count != count)
        return medea_otf2_undefined(stream);
    make_room(stream, (size_t)count + 1); /* for the enter or leave that follows, too */
    for (size_t i = 0; i < count; i++) {
        const otf2_counter *counter = &metric->metric.counters[i];
        const double value = metric_value(types[i], values[i]) * counter->scale;
        if (counter->metric == MEDEA_NONE || !isfinite(value))
            continue;
        if (counter->mode == OTF2_METRIC_ABSOLUTE_LAST) {
            add_past_level(stream, tick, counter->metric, value);
        } else if (counter->mode == OTF2_METRIC_ABSOLUTE_NEXT) {
            add_coming_level(stream, tick, counter->metric, value);
        } else if ((counter->mode & OTF2_METRIC_TIMING_MASK) != OTF2_METRIC_TIMING_NEXT) {
            add_sample(stream, tick, counter->metric, value);
            medea_otf2_pass_levels(stream);
        } else if (!add_coming_amount(stream, tick, counter->metric, value)) {
            return medea_otf2_no_memory(stream);
        }
    }
    return OTF2_CALLBACK_SUCCESS;
}

/* The last interval ends with the location: in the visit that its last event leaves, if that is
 * later than the last sample. */
void medea_otf2_end_counters(otf2_stream *stream)
{
    medea_map *held = &stream->held_values;
    for (uint32_t metric = 0; held->count > 0 && metric < stream->archive->run->metric_count;
         metric++) {
        const uint64_t *bits = medea_map_find(held, metric);
        if (!bits)
            continue;
        make_room(stream, 1);
        medea_event *event = add_sample(stream, stream->held_tick, metric, 0);
        event->bytes_received = *bits;
        if (stream->count > 1 && event[-1].time_ns > event->time_ns) {
            event->time_ns = event[-1].time_ns;
            move_back(stream, event[-1].kind == MEDEA_EVENT_LEAVE);
        }
    }
    medea_map_release(held);
}

void medea_otf2_watch_counters(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetMetricCallback(all, on_metric);
}
