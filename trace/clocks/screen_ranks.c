/* The screen of a divided run: sends go to the rank that keeps their receiver, and each rank's
 * summary of a collective to a rank that is chosen by its number. */
#include "base/ranks.h"
#include "trace/clocks/screen.h"
#include <stdlib.h>

static void put_sends(screen *self)
{
    for (uint32_t process = 0; process < self->run->process_count; process++) {
        stamps *inbox = &self->inboxes[process];
        if (inbox->count == 0 || medea_keeps_process(self->run, process))
            continue;
        medea_parcel *parcel = medea_ranks_to(self->run->keepers[process]);
        MEDEA_PUT(parcel, process);
        medea_parcel_put_number(parcel, inbox->count);
        medea_parcel_put(parcel, inbox->items, inbox->count * sizeof *inbox->items);
        free(inbox->items);
        *inbox = (stamps){0};
    }
}

static bool take_sends(screen *self, medea_parcel *parcel)
{
    while (medea_parcel_has_more(parcel)) {
        uint32_t process = 0;
        MEDEA_TAKE(parcel, process);
        stamps *inbox = &self->inboxes[process];
        const size_t count = medea_parcel_take_number(parcel);
        if (!medea_reserve(inbox->items, inbox->capacity, inbox->count + count))
            return false;
        medea_parcel_take(parcel, inbox->items + inbox->count, count * sizeof *inbox->items);
        inbox->count += count;
    }
    return true;
}

typedef struct {
    uint32_t communicator, position; /* among the receiver's instances */
    instance part;
} summary;

static void put_instances(screen *self)
{
    const uint32_t ranks = medea_rank_count();
    for (uint32_t i = 0; i < self->run->communicator_count; i++) {
        instances *list = &self->meetings[i];
        for (size_t j = 0; j < list->count; j++) {
            const summary sent = {i, (uint32_t)(j / ranks), list->items[j]};
            MEDEA_PUT(medea_ranks_to((uint32_t)((i + j) % ranks)), sent);
        }
        list->count = 0;
    }
}

/* Ranks come in order, so an instance holds the members of lower rank that a scan needs. */
static bool take_instances(screen *self, medea_parcel *parcel)
{
    while (medea_parcel_has_more(parcel)) {
        summary got;
        MEDEA_TAKE(parcel, got);
        instance *at = medea_screen_instance(&self->meetings[got.communicator], got.position);
        if (!at)
            return false;
        self->suspect |= got.part.earliest_scan_end_ns < at->latest_start_ns[0];
        at->has_bytes |= got.part.has_bytes;
        for (int i = 0; i <= 1; i++) {
            at->latest_start_ns[i] = MEDEA_MAX(at->latest_start_ns[i], got.part.latest_start_ns[i]);
            at->earliest_end_ns[i] = MEDEA_MIN(at->earliest_end_ns[i], got.part.earliest_end_ns[i]);
        }
    }
    return true;
}

static medea_status take_all(screen *self, bool (*take)(screen *, medea_parcel *), medea_error *err)
{
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++)
        if (!take(self, medea_ranks_from(rank)))
            return medea_fail_memory(err);
    return status;
}

medea_status medea_screen_exchange(screen *self, medea_error *err)
{
    put_sends(self);
    const medea_status status = take_all(self, take_sends, err);
    if (status != MEDEA_OK)
        return status;
    put_instances(self);
    return take_all(self, take_instances, err);
}
