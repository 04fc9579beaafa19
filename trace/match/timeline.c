#include "trace/match/timeline.h"
#include <stdlib.h>

static int by_time(const void *left, const void *right)
{
    const medea_timed_clue *a = left, *b = right;
    if (a->clue->event.time_ns != b->clue->event.time_ns)
        return a->clue->event.time_ns < b->clue->event.time_ns ? -1 : 1;
    if (a->is_effect != b->is_effect)
        return a->is_effect - b->is_effect;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->clue > b->clue) - (a->clue < b->clue);
}

medea_timed_clue *medea_clues_merge(medea_blocks *blocks, const medea_clues *by_location,
                                    uint32_t process, bool (*is_cause)(const medea_event *),
                                    size_t *count)
{
    const uint32_t *locations = &blocks->by_process[blocks->process_start[process]];
    const uint32_t threads = blocks->process_start[process + 1] - blocks->process_start[process];
    size_t total = *count = 0;
    for (uint32_t thread = 0; thread < threads; thread++)
        total += by_location[locations[thread]].count;
    medea_timed_clue *all = total > 0 ? malloc(total * sizeof *all) : NULL;
    blocks->failed |= total > 0 && !all;
    if (!all)
        return NULL;
    for (uint32_t thread = 0; thread < threads; thread++) {
        const medea_clues *clues = &by_location[locations[thread]];
        bool is_effect = false;
        for (size_t i = 0; i < clues->count; i++) {
            const medea_clue *clue = &clues->items[i];
            is_effect = !is_cause(&clue->event) ||
                        (is_effect && clue[-1].event.time_ns == clue->event.time_ns);
            all[(*count)++] = (medea_timed_clue){clue, locations[thread], thread, is_effect};
        }
    }
    qsort(all, total, sizeof *all, by_time);
    return all;
}
