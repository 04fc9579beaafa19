#include "trace/account/lane.h"
#include <stdlib.h>

bool medea_lane_prepare(medea_lane *lane, int64_t start_ns)
{
    lane->failed = lane->failed || !medea_reserve(lane->pieces, lane->capacity, lane->count + 1) ||
                   !medea_reserve(lane->eras, lane->era_capacity, lane->era_count + 1);
    if (!lane->failed && start_ns >= lane->next_era_ns) {
        if (lane->era_count > 0)
            lane->eras[lane->era_count - 1].end_piece = lane->count;
        lane->eras[lane->era_count++] = (medea_era){SIZE_MAX, start_ns - (uint32_t)start_ns};
        lane->next_era_ns = (start_ns | UINT32_MAX) + 1;
    }
    return !lane->failed;
}

bool medea_lane_close(medea_lane *lane, int64_t end_ns)
{
    medea_lane_add(lane, end_ns, 0, 0);
    const size_t mark_count = lane->count / MEDEA_PIECES_PER_MARK + 1;
    lane->marks = lane->failed ? NULL : malloc(mark_count * sizeof *lane->marks);
    if (!lane->marks)
        return false;
    for (size_t mark = 0, era = 0; mark < mark_count; mark++) {
        while (lane->eras[era].end_piece <= mark * MEDEA_PIECES_PER_MARK)
            era++;
        lane->marks[mark] = (uint32_t)era;
    }
    lane->capacity = lane->count--;
    medea_trim(lane->pieces, lane->capacity);
    return true;
}

void medea_lane_release(medea_lane *lane)
{
    free(lane->pieces);
    free(lane->descheduling.readings);
    free(lane->eras);
    free(lane->marks);
}

/* Among `span` pieces from `low` on. */
static size_t bisect(const medea_lane *lane, size_t low, size_t span, int64_t time_ns)
{
    for (; span > 1; span -= span / 2)
        low += medea_lane_start(lane, low + span / 2) <= time_ns ? span / 2 : 0;
    return low;
}

size_t medea_lane_find(const medea_lane *lane, int64_t time_ns)
{
    return bisect(lane, 0, lane->count, time_ns);
}

size_t medea_lane_find_near(const medea_lane *lane, int64_t time_ns, size_t guess)
{
    size_t low = guess, high = guess + 1;
    for (size_t leap = 8; low > 0 && medea_lane_start(lane, low) > time_ns; leap *= 4) {
        high = low;
        low -= MEDEA_MIN(leap, low);
    }
    for (size_t leap = 8; high < lane->count && medea_lane_start(lane, high) <= time_ns;
         leap *= 4) {
        low = high;
        high = MEDEA_MIN(high + leap, lane->count);
    }
    return bisect(lane, low, high - low, time_ns);
}
