#include "trace/account/lane.h"
#include <stdlib.h>

void medea_lane_add(medea_lane *lane, int64_t start_ns, uint32_t place, unsigned kind)
{
    const int64_t era_ns = start_ns - (uint32_t)start_ns;
    const size_t mark = lane->count / MEDEA_PIECES_PER_MARK;
    lane->failed = lane->failed || !medea_reserve(lane->pieces, lane->capacity, lane->count + 1) ||
                   !medea_reserve(lane->marks, lane->mark_capacity, mark + 1) ||
                   !medea_reserve(lane->eras, lane->era_capacity, lane->era_count + 1);
    if (lane->failed)
        return;
    if (lane->era_count == 0 || lane->eras[lane->era_count - 1].start_ns != era_ns)
        lane->eras[lane->era_count++].start_ns = era_ns;
    if (lane->count % MEDEA_PIECES_PER_MARK == 0)
        lane->marks[mark] = (uint32_t)lane->era_count - 1;
    lane->pieces[lane->count++] = (medea_piece){place, kind, (uint32_t)start_ns};
    lane->eras[lane->era_count - 1].end_piece = lane->count;
}

bool medea_lane_close(medea_lane *lane, int64_t end_ns)
{
    medea_lane_add(lane, end_ns, 0, 0);
    if (lane->failed)
        return false;
    lane->capacity = lane->count--;
    medea_piece *trimmed = realloc(lane->pieces, lane->capacity * sizeof *trimmed);
    lane->pieces = trimmed ? trimmed : lane->pieces;
    return true;
}

void medea_lane_release(medea_lane *lane)
{
    free(lane->pieces);
    free(lane->descheduling.readings);
    free(lane->eras);
    free(lane->marks);
}

size_t medea_lane_find(const medea_lane *lane, int64_t time_ns)
{
    size_t low = 0;
    for (size_t span = lane->count; span > 1; span -= span / 2)
        low += medea_lane_start(lane, low + span / 2) <= time_ns ? span / 2 : 0;
    return low;
}
