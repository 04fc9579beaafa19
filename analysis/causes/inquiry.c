#include "analysis/causes/inquiry.h"
#include <stdlib.h>
#include <string.h>

bool medea_has_events(const medea_run *run)
{
    for (size_t i = 0; i < run->location_count; i++)
        if (run->locations[i].event_count > 0)
            return true;
    return false;
}

static medea_status unless_short(bool had_memory, medea_error *err)
{
    return had_memory ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status find_waits(medea_inquiry *self, medea_error *err)
{
    medea_status status = medea_catalogue_load(NULL, 0, &self->catalogue, err);
    if (status == MEDEA_OK)
        status = medea_patterns_search(self->store, self->blocks, &self->catalogue, true,
                                       &self->found, err);
    if (status != MEDEA_OK)
        return status;
    return unless_short(medea_stalls_collect(&self->catalogue, &self->found, &self->links,
                                             &self->pieces, &self->stalls),
                        err);
}

static medea_status make(medea_inquiry *self, medea_part part, medea_error *err)
{
    switch (part) {
    case MEDEA_PART_PLACES:
        medea_places_release(&self->places);
        return medea_places_assign(self->run, self->rules, &self->places, err);
    case MEDEA_PART_PIECES:
        medea_pieces_release(&self->pieces);
        return medea_has_events(self->run)
                   ? medea_pieces_cut(self->store, &self->places, &self->pieces, err)
                   : medea_fail(err, MEDEA_ERR_DATA, "%s has no events, and this takes a trace",
                                self->run->name);
    case MEDEA_PART_BLOCKS:
        return medea_blocks_match(self->store, self->run, true, &self->blocks, err);
    case MEDEA_PART_LINKS:
        return unless_short(
            medea_links_find(self->blocks, &self->places, &self->pieces, &self->links), err);
    case MEDEA_PART_GRAPH:
        return unless_short(medea_graph_build(self->blocks, &self->places, &self->pieces,
                                              &self->links, &self->graph),
                            err);
    case MEDEA_PART_WAITS:
        return find_waits(self, err);
    case MEDEA_PART_PATH:
        return unless_short(
            medea_path_find(&self->places, &self->pieces, &self->stalls, &self->path), err);
    default:
        return medea_delay_costs_find(self->blocks, &self->places, &self->pieces, &self->stalls,
                                      &self->costs, err);
    }
}

medea_status medea_inquire(medea_inquiry *inquiry, medea_part part, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (medea_part next = 0; status == MEDEA_OK && next <= part; next++) {
        const bool is_needed =
            next == part || (next != MEDEA_PART_GRAPH && next != MEDEA_PART_PATH);
        if (!is_needed || inquiry->made >> next & 1)
            continue;
        status = make(inquiry, next, err);
        inquiry->made |= (unsigned)(status == MEDEA_OK) << next;
    }
    return status;
}

void medea_inquiry_drop_graph(medea_inquiry *inquiry)
{
    medea_graph_release(&inquiry->graph);
    inquiry->made &= ~(1U << MEDEA_PART_GRAPH);
}

void medea_inquiry_release(medea_inquiry *inquiry)
{
    free(inquiry->costs.items);
    free(inquiry->path.legs);
    medea_stalls_release(&inquiry->stalls);
    medea_found_waits_release(&inquiry->found);
    medea_catalogue_release(&inquiry->catalogue);
    medea_graph_release(&inquiry->graph);
    free(inquiry->links.items);
    medea_blocks_destroy(inquiry->blocks);
    medea_pieces_release(&inquiry->pieces);
    medea_places_release(&inquiry->places);
    *inquiry =
        (medea_inquiry){.store = inquiry->store, .run = inquiry->run, .rules = inquiry->rules};
}

/* A stray message in a thousand is worth a warning, but not the loss of the answer. */
static bool has_gaps(const medea_coverage *coverage)
{
    return coverage->unknown * 1000 > coverage->known;
}

const char *medea_inquiry_blind_spot(const medea_inquiry *inquiry)
{
    const medea_blocks *blocks = inquiry->blocks;
    for (size_t i = 0; i < inquiry->run->location_count; i++)
        if (inquiry->run->locations[i].state != MEDEA_LOCATION_WHOLE &&
            inquiry->run->locations[i].kind == MEDEA_LOCATION_THREAD)
            return "part of the trace is missing";
    if (has_gaps(&blocks->coverage[MEDEA_EVIDENCE_MESSAGES]))
        return "the trace does not tell which receive took each message";
    medea_coverage collectives = {0};
    for (size_t shape = MEDEA_SHAPE_OTHER + 1; shape < MEDEA_SHAPE_FINALIZE; shape++) {
        collectives.known += blocks->coverage[shape].known;
        collectives.unknown += blocks->coverage[shape].unknown;
    }
    if (has_gaps(&collectives))
        return "the trace does not tell who took part in each collective";
    const bool is_matched = collectives.known + blocks->message_count > 0;
    for (uint32_t i = 0; inquiry->run->process_count > 1 && i < inquiry->run->callpath_count; i++) {
        const medea_place *place = &inquiry->places.items[i];
        if (place->use != MEDEA_USE_MPI)
            continue;
        if (place->activity == MEDEA_SYNCHRONIZATION &&
            strcasestr(medea_place_region(&inquiry->places, i), "_win_"))
            return "one-sided communication is not matched";
        if (!is_matched && medea_is_communication(place->activity))
            return "the trace does not tell who communicates with whom";
    }
    return NULL;
}
