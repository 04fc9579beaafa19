#include "analysis/causes/window.h"
#include "analysis/replay/border.h"
#include "base/ranks.h"

typedef struct {
    int64_t from_ns, to_ns;
    bool from_init, to_finalize;
} window;

/* Takes the least of each value over the ranks, if the run is divided. */
static medea_status agree(const medea_inquiry *inquiry, medea_status status, int64_t *values,
                          size_t count, medea_error *err)
{
    return inquiry->run->keepers
               ? medea_ranks_combine(status, values, count * sizeof *values, medea_merge_least, err)
               : status;
}

static medea_status find_window(const medea_inquiry *inquiry, window *out, medea_result *result,
                                medea_error *err)
{
    enum { FROM, MINUS_TO, CUT, BOUNDS };
    const medea_pieces *pieces = &inquiry->pieces;
    int64_t least_ns[BOUNDS] = {INT64_MAX, 1, pieces->length_ns};
    for (size_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        if (lane->initialised_ns >= 0)
            least_ns[FROM] = MEDEA_MIN(least_ns[FROM], lane->initialised_ns);
        least_ns[MINUS_TO] = MEDEA_MIN(least_ns[MINUS_TO], -lane->finalising_ns);
        if (lane->count > 0 && inquiry->run->locations[i].state == MEDEA_LOCATION_CUT_OFF)
            least_ns[CUT] = MEDEA_MIN(least_ns[CUT], inquiry->run->locations[i].last_ns);
    }
    const medea_status status = agree(inquiry, MEDEA_OK, least_ns, BOUNDS, err);
    *out = (window){0, pieces->length_ns, least_ns[FROM] != INT64_MAX, least_ns[MINUS_TO] <= 0};
    out->from_ns = out->from_init ? least_ns[FROM] : out->from_ns;
    out->to_ns = out->to_finalize ? -least_ns[MINUS_TO] : out->to_ns;
    if (least_ns[CUT] < out->to_ns) {
        medea_warn(
            result,
            "the factors cover only the first %s of the run, after which a location is cut off",
            medea_show_seconds((double)least_ns[CUT] / 1e9));
        out->to_ns = least_ns[CUT];
        out->to_finalize = false;
    }
    return status;
}

/* Returns the time for which every process had its recording paused, or INT64_MAX. */
static int64_t sum_pieces(const medea_inquiry *inquiry, window span, medea_thread_use *uses)
{
    int64_t least_paused_ns = INT64_MAX;
    for (size_t i = 0; i < inquiry->pieces.lane_count; i++) {
        const medea_lane *lane = &inquiry->pieces.lanes[i];
        int64_t sums_ns[MEDEA_USE_NONE + 1] = {0}, paused_ns = 0;
        for (size_t j = 0; j < lane->count; j++) {
            const int64_t inside_ns = medea_lane_overlap(lane, j, span.from_ns, span.to_ns);
            sums_ns[inquiry->places.items[lane->pieces[j].place].use] += inside_ns;
            paused_ns += lane->pieces[j].place == inquiry->places.paused ? inside_ns : 0;
        }
        uses[i].counts = lane->count > 0;
        for (size_t use = 0; use < MEDEA_USE_NONE; use++)
            uses[i].seconds[use] = (double)sums_ns[use] / 1e9;
        if (uses[i].counts && medea_computes_outside(&inquiry->run->locations[i]))
            least_paused_ns = MEDEA_MIN(least_paused_ns, paused_ns);
    }
    return least_paused_ns;
}

static medea_status gather_uses(const medea_run *run, medea_thread_use *uses, medea_error *err)
{
    for (uint32_t i = 0; i < run->location_count; i++)
        if (medea_is_kept(run, i))
            MEDEA_PUT(medea_ranks_to(0), uses[i]);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t i = 0; status == MEDEA_OK && medea_rank() == 0 && i < run->location_count; i++)
        MEDEA_TAKE(medea_ranks_from(medea_keeper(run, i)), uses[i]);
    return status;
}

/* On a perfect network, replayed times are whole nanoseconds. */
static medea_status measure_replay(const medea_inquiry *inquiry, const medea_replay *replay,
                                   window span, double *seconds, medea_error *err)
{
    enum { FROM, MINUS_TO, BOUNDS };
    int64_t least_ns[BOUNDS] = {span.from_init ? INT64_MAX : 0,
                                span.to_finalize ? 0 : -(int64_t)replay->length_ns};
    for (uint32_t i = 0; i < inquiry->pieces.lane_count; i++) {
        const medea_lane *lane = &inquiry->pieces.lanes[i];
        medea_replay_cursor cursor = {.location = i};
        const int64_t from_ns =
            lane->initialised_ns < 0
                ? INT64_MAX
                : (int64_t)medea_replay_advance(replay, &cursor, lane->initialised_ns);
        const int64_t to_ns =
            lane->finalising_ns < 0
                ? 0
                : (int64_t)medea_replay_advance(replay, &cursor, lane->finalising_ns);
        least_ns[FROM] = MEDEA_MIN(least_ns[FROM], from_ns);
        least_ns[MINUS_TO] = MEDEA_MIN(least_ns[MINUS_TO], -to_ns);
    }
    const medea_status status = agree(inquiry, MEDEA_OK, least_ns, BOUNDS, err);
    *seconds = (double)(-least_ns[MINUS_TO] - least_ns[FROM]) / 1e9;
    return status;
}

static medea_status replay_ideally(medea_inquiry *inquiry, window span, double *seconds,
                                   bool *is_exact, medea_error *err)
{
    medea_scenario scenario = {0};
    medea_replay replay = {0};
    medea_status status = medea_inquire(inquiry, MEDEA_PART_GRAPH, err);
    if (status == MEDEA_OK && !medea_scenario_init(&inquiry->graph, &scenario))
        status = medea_fail_memory(err);
    *is_exact = true;
    if (status == MEDEA_OK) {
        medea_scenario_idealise(&scenario, &inquiry->graph);
        status = inquiry->run->keepers ? medea_replay_divided(inquiry->blocks, &inquiry->graph,
                                                              &scenario, &replay, is_exact, err)
                                       : medea_replay_run(&inquiry->graph, &scenario, &replay, err);
    }
    if (status == MEDEA_OK && *is_exact)
        status = measure_replay(inquiry, &replay, span, seconds, err);
    medea_replay_release(&replay);
    medea_scenario_release(&scenario);
    return status;
}

static medea_status replay_alone(const medea_inquiry *divided, window span, double *seconds,
                                 medea_error *err)
{
    medea_run run = *divided->run;
    run.keepers = NULL;
    medea_inquiry whole = {.store = divided->store, .run = &run, .rules = divided->rules};
    bool is_exact = true;
    medea_ranks_note_alone("this trace's calls are too entangled to be replayed apart");
    const medea_status status = replay_ideally(&whole, span, seconds, &is_exact, err);
    medea_inquiry_release(&whole);
    return status;
}

static medea_status find_ideal(medea_inquiry *inquiry, window span, medea_usage *out,
                               medea_error *err)
{
    medea_status status = medea_inquire(inquiry, MEDEA_PART_BLOCKS, err);
    if (status != MEDEA_OK || (out->blind_spot = medea_inquiry_blind_spot(inquiry)) != NULL)
        return status;
    bool is_exact = true;
    status = replay_ideally(inquiry, span, &out->factors.ideal_seconds, &is_exact, err);
    return status == MEDEA_OK && !is_exact && medea_rank() == 0
               ? replay_alone(inquiry, span, &out->factors.ideal_seconds, err)
               : status;
}

medea_status medea_window_measure(medea_inquiry *inquiry, medea_usage *out, medea_result *result,
                                  medea_error *err)
{
    window span = {0};
    medea_status status = medea_inquire(inquiry, MEDEA_PART_PIECES, err);
    if (status == MEDEA_OK)
        status = find_window(inquiry, &span, result, err);
    if (status != MEDEA_OK)
        return status;
    int64_t paused_ns = sum_pieces(inquiry, span, out->uses);
    status = agree(inquiry, status, &paused_ns, 1, err);
    if (status == MEDEA_OK && inquiry->run->keepers)
        status = gather_uses(inquiry->run, out->uses, err);
    const double paused = paused_ns == INT64_MAX ? 0 : (double)paused_ns / 1e9;
    if (paused > 0)
        medea_warn(result, "the factors leave out %s in which recording was paused",
                   medea_show_seconds(paused));
    out->has_window = span.from_init && span.to_finalize;
    out->factors.seconds = (double)(span.to_ns - span.from_ns) / 1e9 - paused;
    if (status == MEDEA_OK && out->has_mpi)
        status = find_ideal(inquiry, span, out, err);
    out->factors.ideal_seconds =
        out->has_mpi ? out->factors.ideal_seconds - paused : out->factors.seconds;
    return status;
}
