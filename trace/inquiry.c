#include "trace/inquiry.h"
#include "trace/account/marks.h"
#include <stdlib.h>

/* Below this, blocks and graph together take little memory, and both are kept. */
enum { MANY_EVENTS = 2000000 };

enum { WALKED = MEDEA_PART_ITERATIONS | MEDEA_PART_CUT | MEDEA_PART_SCAN };

static medea_status unless_short(bool had_memory, medea_error *err)
{
    return had_memory ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status need_time(const medea_inquiry *self, medea_error *err)
{
    return medea_pieces_seconds(&self->pieces) > 0
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "no time passes in the threads of %s",
                            self->run->name);
}

static medea_status make_places(medea_inquiry *self, medea_error *err)
{
    const medea_status status = medea_regions_classify(self->run, self->rules, &self->regions, err);
    return status == MEDEA_OK
               ? unless_short(medea_places_assign(self->run, &self->regions, &self->places), err)
               : status;
}

/* The one pass over the events, for those of `parts` that need it. */
static medea_status walk(medea_inquiry *self, unsigned parts, medea_error *err)
{
    const medea_run *whole = medea_whole_run(self->run);
    medea_consumer consumers[MEDEA_MOST_CONSUMERS];
    size_t count = 0;
    medea_status status = MEDEA_OK;
    if (parts & MEDEA_PART_ITERATIONS) {
        medea_iterations_release(&self->iterations);
        status = medea_iterations_begin(self->store, whole, &self->regions, self->iteration,
                                        &self->iterations, err);
        consumers[count++] = medea_iterations_finder(&self->iterations);
    }
    if (status == MEDEA_OK && parts & MEDEA_PART_CUT) {
        status = unless_short(medea_pieces_begin(&self->places, &self->pieces), err);
        consumers[count++] = medea_pieces_cutter(&self->pieces);
    }
    if (status == MEDEA_OK && parts & MEDEA_PART_SCAN) {
        medea_blocks_destroy(self->blocks);
        self->blocks = NULL;
        status = medea_blocks_begin(self->run, &self->regions, &self->blocks, err);
        if (status == MEDEA_OK)
            consumers[count++] = medea_blocks_scanner(self->blocks);
    }
    if (status == MEDEA_OK)
        status = medea_walk_all(self->store, whole, consumers, count, "following the events", err);
    if (status == MEDEA_OK && parts & MEDEA_PART_ITERATIONS)
        status = unless_short(medea_iterations_agree(&self->iterations, self->run), err);
    return status;
}

static medea_status make_blocks(medea_inquiry *self, medea_error *err)
{
    return medea_blocks_match(self->blocks, err);
}

static medea_status make_pieces(medea_inquiry *self, medea_error *err)
{
    return unless_short(medea_mark_unknown(self->blocks, &self->pieces), err);
}

static medea_status make_catalogue(medea_inquiry *self, medea_error *err)
{
    medea_found_waits_release(&self->found);
    medea_catalogue_release(&self->catalogue);
    const medea_status status =
        medea_catalogue_load(self->pattern_files, self->pattern_file_count, &self->catalogue, err);
    return status == MEDEA_OK ? medea_patterns_begin(self->store, self->blocks, &self->catalogue,
                                                     &self->found, err)
                              : status;
}

static medea_status make_waits(medea_inquiry *self, medea_error *err)
{
    return medea_patterns_search(self->store, self->blocks, &self->catalogue, &self->found, err);
}

static medea_status make_landmarks(medea_inquiry *self, medea_error *err)
{
    const bool ok = medea_mark_waits(&self->catalogue, &self->found, &self->pieces);
    self->landmarks = medea_landmarks_find(&self->pieces);
    return unless_short(ok, err);
}

static medea_status make_account(medea_inquiry *self, medea_error *err)
{
    return unless_short(medea_account_of_pieces(&self->pieces, &self->landmarks, &self->account),
                        err);
}

static medea_status make_stalls(medea_inquiry *self, medea_error *err)
{
    const medea_status status = need_time(self, err);
    return status == MEDEA_OK
               ? unless_short(medea_stalls_collect(self->blocks, &self->catalogue, &self->found,
                                                   &self->pieces, &self->stalls),
                              err)
               : status;
}

static medea_status make_path(medea_inquiry *self, medea_error *err)
{
    return unless_short(medea_path_find(&self->pieces, &self->stalls, &self->path), err);
}

static medea_status make_costs(medea_inquiry *self, medea_error *err)
{
    const medea_status status =
        medea_delay_costs_find(self->blocks, &self->pieces, &self->stalls, &self->costs, err);
    medea_stalls_release(&self->stalls);
    return status;
}

static medea_status make_graph(medea_inquiry *self, medea_error *err)
{
    const medea_run *whole = medea_whole_run(self->run);
    const bool consumes = medea_run_event_count(whole) > MANY_EVENTS && !whole->keepers;
    const medea_status status = need_time(self, err);
    if (status != MEDEA_OK)
        return status;
    if (consumes)
        self->made &= ~(unsigned)(MEDEA_PART_SCAN | MEDEA_PART_BLOCKS);
    return unless_short(medea_graph_build(self->blocks, &self->pieces, consumes, &self->graph),
                        err);
}

static medea_status make_ideal(medea_inquiry *self, medea_error *err)
{
    self->ideal = MEDEA_UNKNOWN_IDEAL;
    if (medea_blocks_blind_spot(self->blocks))
        return MEDEA_OK;
    const medea_status status = medea_inquire(self, MEDEA_PART_GRAPH, err);
    return status == MEDEA_OK
               ? medea_ideal_find(&self->graph, &self->account, NULL, NULL, &self->ideal, err)
               : status;
}

/* In the order of medea_part, where each comes after those that it needs. */
static const struct {
    unsigned needs;
    medea_status (*make)(medea_inquiry *self, medea_error *err); /* NULL: the walk makes it */
} recipes[] = {
    {0, make_places},
    {MEDEA_PART_PLACES, NULL},
    {MEDEA_PART_PLACES, NULL},
    {MEDEA_PART_PLACES, NULL},
    {MEDEA_PART_SCAN, make_blocks},
    {MEDEA_PART_CUT | MEDEA_PART_BLOCKS, make_pieces},
    {MEDEA_PART_BLOCKS, make_catalogue},
    {MEDEA_PART_BLOCKS | MEDEA_PART_CATALOGUE, make_waits},
    {MEDEA_PART_PIECES | MEDEA_PART_WAITS, make_landmarks},
    {MEDEA_PART_LANDMARKS, make_account},
    {MEDEA_PART_BLOCKS | MEDEA_PART_ACCOUNT, make_stalls},
    {MEDEA_PART_STALLS, make_path},
    {MEDEA_PART_BLOCKS | MEDEA_PART_PATH, make_costs},
    {MEDEA_PART_BLOCKS | MEDEA_PART_PIECES, make_graph},
    {MEDEA_PART_ACCOUNT, make_ideal},
};

static unsigned missing_for(const medea_inquiry *self, unsigned parts)
{
    unsigned missing = parts & ~self->made;
    for (size_t i = MEDEA_COUNT(recipes); i-- > 0;)
        missing |= missing >> i & 1 ? recipes[i].needs & ~self->made : 0;
    return missing;
}

static medea_status inquire_into_profile(medea_inquiry *self, unsigned parts, medea_error *err)
{
    medea_status status = self->made & MEDEA_PART_PLACES ? MEDEA_OK : make_places(self, err);
    self->made |= status == MEDEA_OK ? MEDEA_PART_PLACES : 0;
    if (status == MEDEA_OK && parts & ~(unsigned)(MEDEA_PART_PLACES | MEDEA_PART_ACCOUNT))
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no events, and this takes a trace",
                          self->run->name);
    if (status == MEDEA_OK && parts & ~self->made & MEDEA_PART_ACCOUNT)
        status = medea_account_of_profile(self->store, &self->places, &self->account, err);
    self->made |= status == MEDEA_OK ? parts : 0;
    return status;
}

medea_status medea_inquire(medea_inquiry *inquiry, unsigned parts, medea_error *err)
{
    if (!medea_has_events(inquiry->run))
        return inquire_into_profile(inquiry, parts, err);
    if (inquiry->has_only_totals && parts & ~inquiry->made)
        medea_inquiry_release(inquiry);
    medea_status status = MEDEA_OK;
    const unsigned missing = missing_for(inquiry, parts);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(recipes); i++) {
        if (!((missing & ~inquiry->made) >> i & 1))
            continue;
        const unsigned making = recipes[i].make ? 1U << i : missing & WALKED;
        status = recipes[i].make ? recipes[i].make(inquiry, err) : walk(inquiry, making, err);
        inquiry->made |= status == MEDEA_OK ? making : 0;
    }
    return status;
}

medea_inquiry *medea_inquiry_for(const medea_stored_run *stored, const char *rules,
                                 medea_inquiry *own)
{
    *own = (medea_inquiry){stored->store, stored->run, .rules = rules};
    return stored->inquiry ? stored->inquiry : own;
}

const char *medea_inquiry_blind_spot(const medea_inquiry *inquiry)
{
    static const double most_blind = 0.05; /* of the time: more could move a gain visibly */
    const char *gaps = medea_blocks_blind_spot(inquiry->blocks);
    const medea_times total = medea_account_total(&inquiry->account, inquiry->run);
    if (gaps || medea_account_blind_ns(&inquiry->account, &inquiry->places) <=
                    most_blind * medea_times_sum_ns(&total))
        return gaps;
    return "much time goes to calls whose partners the trace does not show";
}

void medea_inquiry_drop_graph(medea_inquiry *inquiry)
{
    medea_graph_release(&inquiry->graph);
    inquiry->made &= ~(unsigned)MEDEA_PART_GRAPH;
}

void medea_inquiry_release(medea_inquiry *inquiry)
{
    medea_graph_release(&inquiry->graph);
    free(inquiry->costs.items);
    medea_path_release(&inquiry->path);
    medea_stalls_release(&inquiry->stalls);
    medea_account_release(&inquiry->account);
    medea_found_waits_release(&inquiry->found);
    medea_catalogue_release(&inquiry->catalogue);
    medea_pieces_release(&inquiry->pieces);
    medea_blocks_destroy(inquiry->blocks);
    medea_iterations_release(&inquiry->iterations);
    medea_places_release(&inquiry->places);
    medea_regions_release(&inquiry->regions);
    *inquiry = (medea_inquiry){.store = inquiry->store,
                               .run = inquiry->run,
                               .rules = inquiry->rules,
                               .iteration = inquiry->iteration,
                               .pattern_files = inquiry->pattern_files,
                               .pattern_file_count = inquiry->pattern_file_count};
}

bool medea_inquiry_communicates(const medea_inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->run->callpath_count; i++)
        if (inquiry->places.items[i].use == MEDEA_USE_MPI)
            return true;
    return false;
}
