#include "record/logs/timeline.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Less blocked time than this cannot be told from the errors of the kernel's clocks. */
enum { FEWEST_BLOCKED_PERIODS = 2 };

typedef struct medea_log_place {
    uint64_t position;
    uint64_t ticks, cpu_ns, ready_ns, sleeps; /* of the last reading */
    uint64_t timed_ticks, silent_timed_ticks; /* of sleeps and I/O since that, and since a sample */
} log_place;

/* What is neither CPU time nor waiting for a core is blocked time. */
static void take_reading(medea_timeline *timeline, const medea_sample_log *log, log_place *place,
                         medea_raw_event *reading, double ns_per_tick)
{
    uint64_t *used = reading->words;
    const bool knows_ready = used[MEDEA_USED_READY_NS] != UINT64_MAX;
    const uint64_t ready_ns = knows_ready && used[MEDEA_USED_READY_NS] > place->ready_ns
                                  ? used[MEDEA_USED_READY_NS] - place->ready_ns
                                  : 0;
    const uint64_t from_ticks =
        used[MEDEA_USED_COUNT] > place->ticks ? used[MEDEA_USED_COUNT] : place->ticks;
    const double timed_ns = (double)place->timed_ticks * ns_per_tick;
    const double blocked_ns = ((double)reading->ticks - (double)place->ticks) * ns_per_tick -
                              timed_ns - (double)ready_ns -
                              ((double)used[MEDEA_USED_CPU_NS] - (double)place->cpu_ns);
    const double silent_ns =
        ((double)reading->ticks - (double)from_ticks - (double)place->silent_timed_ticks) *
        ns_per_tick;
    if (log->period_ns && knows_ready && used[MEDEA_USED_VOLUNTARY] != place->sleeps &&
        fmin(blocked_ns, silent_ns) > FEWEST_BLOCKED_PERIODS * (double)log->period_ns)
        *MEDEA_APPEND(timeline->silences, timeline->silence_count) =
            (medea_silence){from_ticks, reading->ticks, fmin(blocked_ns / silent_ns, 1),
                            fmin((double)ready_ns, fmax(silent_ns - blocked_ns, 0))};
    *place = (log_place){place->position, reading->ticks, used[MEDEA_USED_CPU_NS],
                         place->ready_ns + ready_ns, .sleeps = used[MEDEA_USED_VOLUNTARY]};
    timeline->ready_ns += ready_ns;
    if (knows_ready)
        used[MEDEA_USED_READY_NS] = timeline->ready_ns;
}

/* A sleep or I/O is written at its end, so a sample in it may have come first. */
static void insert(medea_timeline *timeline, const medea_raw_event *record)
{
    enum { FURTHEST_BACK = 64 };
    if (timeline->count == timeline->capacity)
        MEDEA_APPEND(timeline->records, timeline->capacity)->ticks = 0;
    size_t at = timeline->count++;
    for (; at > 0 && timeline->count - at < FURTHEST_BACK &&
           timeline->records[at - 1].ticks > record->ticks;
         at--)
        timeline->records[at] = timeline->records[at - 1];
    timeline->records[at] = *record;
}

static void read_log(medea_timeline *timeline, const medea_sample_log *log, log_place *place,
                     double ns_per_tick)
{
    medea_log_reader reader;
    medea_log_reader_open(&reader, log->path, &log->header);
    reader.position = place->position;
    for (medea_raw_event record;
         place->position < log->position && medea_log_read_event(&reader, &record);) {
        const medea_samples_kind kind = medea_samples_kind_of(&record);
        place->position = medea_log_reader_place(&reader);
        if (kind == MEDEA_SAMPLES_SAMPLE) {
            place->silent_timed_ticks = 0;
        } else if (kind == MEDEA_SAMPLES_SLEEP || kind == MEDEA_SAMPLES_IO) {
            place->timed_ticks += record.words[2];
            place->silent_timed_ticks += record.words[2];
        } else if (kind == MEDEA_SAMPLES_USAGE) {
            take_reading(timeline, log, place, &record, ns_per_tick);
        } else if (kind != MEDEA_SAMPLES_COUNTS) {
            continue;
        }
        insert(timeline, &record);
    }
    medea_log_reader_close(&reader);
}

void medea_timeline_read(medea_timeline *timeline, const medea_recorded_thread *thread,
                         double ns_per_tick)
{
    if (timeline->next > timeline->count / 2) {
        timeline->count -= timeline->next;
        memmove(timeline->records, timeline->records + timeline->next,
                timeline->count * sizeof *timeline->records);
        timeline->next = 0;
    }
    size_t index = 0;
    for (const medea_sample_log *log = thread->samples; log; log = log->next, index++) {
        if (index == timeline->place_count)
            MEDEA_APPEND(timeline->places, timeline->place_count)->ticks = log->first_ticks;
        if (timeline->places[index].position < log->position)
            read_log(timeline, log, &timeline->places[index], ns_per_tick);
    }
}

void medea_timeline_release(medea_timeline *timeline)
{
    free(timeline->records);
    free(timeline->silences);
    free(timeline->places);
}

const medea_silence *medea_timeline_silence(medea_timeline *timeline, uint64_t ticks)
{
    size_t *next = &timeline->next_silence;
    while (*next < timeline->silence_count && timeline->silences[*next].to_ticks < ticks)
        ++*next;
    return *next < timeline->silence_count && timeline->silences[*next].from_ticks < ticks
               ? &timeline->silences[*next]
               : NULL;
}
