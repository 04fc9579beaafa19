#include "trace/match/meetings.h"
#include <stdlib.h>

/* The meetings under one key, and how far the latest participant has come. */
struct medea_series {
    uint32_t *meetings;
    size_t count, capacity, position;
    uint32_t participant;
};

static struct medea_series *series_of(medea_grouping *grouping, uint64_t key)
{
    if (!medea_reserve(grouping->series, grouping->series_capacity, grouping->series_count + 1))
        return NULL;
    const uint64_t *index = medea_map_insert(&grouping->keys, key, grouping->series_count);
    if (!index)
        return NULL;
    if (*index == grouping->series_count)
        grouping->series[grouping->series_count++] = (struct medea_series){0};
    return &grouping->series[*index];
}

static bool add_meeting(medea_grouping *grouping, struct medea_series *series)
{
    medea_meetings *meetings = grouping->meetings;
    if (!medea_reserve(series->meetings, series->capacity, series->count + 1) ||
        !medea_reserve(meetings->items, grouping->meeting_capacity, meetings->count + 1))
        return false;
    meetings->items[meetings->count] = (medea_meeting){.first_enter_ns = INT64_MAX,
                                                       .last_enter_ns = MEDEA_NEVER,
                                                       .first_leave_ns = INT64_MAX,
                                                       .last = MEDEA_NO_REF,
                                                       .root = MEDEA_NO_REF,
                                                       .first_sender = MEDEA_NO_REF,
                                                       .number = (uint32_t)series->count};
    series->meetings[series->count++] = (uint32_t)meetings->count++;
    return true;
}

uint32_t medea_grouping_join(medea_grouping *grouping, uint64_t key, uint32_t participant)
{
    struct medea_series *series = series_of(grouping, key);
    if (series && series->participant != participant) {
        series->participant = participant;
        series->position = 0;
    }
    if (!series || (series->position == series->count && !add_meeting(grouping, series))) {
        grouping->failed = true;
        return MEDEA_NONE;
    }
    const uint32_t meeting = series->meetings[series->position++];
    grouping->meetings->items[meeting].member_count++;
    return meeting;
}

bool medea_grouping_close(medea_grouping *grouping)
{
    for (size_t i = 0; i < grouping->series_count; i++)
        free(grouping->series[i].meetings);
    free(grouping->series);
    medea_map_release(&grouping->keys);
    medea_meetings *meetings = grouping->meetings;
    size_t total = 0;
    for (size_t i = 0; i < meetings->count; i++) {
        meetings->items[i].first_member = (uint32_t)total;
        total += meetings->items[i].member_count;
        meetings->items[i].member_count = 0;
    }
    meetings->members = total < MEDEA_NONE ? calloc(total + 1, sizeof *meetings->members) : NULL;
    return meetings->members && !grouping->failed;
}

void medea_meetings_place(medea_meetings *meetings, uint32_t index, medea_ref member,
                          int64_t enter_ns, int64_t leave_ns, bool counts)
{
    medea_meeting *meeting = &meetings->items[index];
    meetings->members[meeting->first_member + meeting->member_count++] = member;
    meeting->first_enter_ns = MEDEA_MIN(meeting->first_enter_ns, enter_ns);
    meeting->first_leave_ns = MEDEA_MIN(meeting->first_leave_ns, leave_ns);
    if (counts && enter_ns > meeting->last_enter_ns) {
        meeting->last_enter_ns = enter_ns;
        meeting->last = member;
    }
}

static int by_time(const void *left, const void *right)
{
    const medea_timed_ref *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    const uint64_t first = medea_pair_key(a->ref.location, a->ref.index);
    const uint64_t second = medea_pair_key(b->ref.location, b->ref.index);
    return (first > second) - (first < second);
}

void medea_timed_refs_sort(medea_timed_ref *items, size_t count)
{
    if (count > 1)
        qsort(items, count, sizeof *items, by_time);
}
