#include "trace/causes/balance.h"

enum { LEAST_STRIDE = 64 };

/* Row k of `sums_ns` has the time of each of the lane's places before piece k x stride. */
typedef struct medea_checkpoints {
    uint32_t *places;
    size_t place_count, stride;
    int64_t *sums_ns;
    size_t last_found; /* the next stretch mostly starts near this piece */
} checkpoints;

void medea_balance_init(medea_balance *balance, const medea_pieces *pieces, size_t place_count)
{
    *balance = (medea_balance){.pieces = pieces};
    balance->times_ns = medea_pool_take(&balance->pool, place_count, sizeof *balance->times_ns);
    balance->used = medea_pool_take(&balance->pool, place_count, sizeof *balance->used);
    balance->is_used = medea_pool_take(&balance->pool, place_count, sizeof *balance->is_used);
    balance->checkpoints =
        medea_pool_take(&balance->pool, pieces->lane_count, sizeof *balance->checkpoints);
}

void medea_balance_clear(medea_balance *balance)
{
    while (balance->used_count > 0) {
        const uint32_t place = balance->used[--balance->used_count];
        balance->times_ns[place] = 0;
        balance->is_used[place] = false;
    }
}

/* Waiting is someone else's delay, and nothing is blamed on unknown time. */
static bool may_delay(medea_piece piece)
{
    return piece.kind != MEDEA_TIME_WAITING && piece.kind != MEDEA_TIME_UNKNOWN;
}

static inline void add_time(medea_balance *balance, uint32_t place, int64_t time_ns)
{
    if (!balance->is_used[place]) {
        balance->is_used[place] = true;
        balance->used[balance->used_count++] = place;
    }
    balance->times_ns[place] += time_ns;
}

static void fill_checkpoints(const medea_lane *lane, const medea_map *columns, checkpoints *marks)
{
    const size_t width = marks->place_count;
    for (size_t i = 0; i < columns->capacity; i++)
        if (columns->slots[i].used)
            marks->places[columns->slots[i].value] = (uint32_t)columns->slots[i].key;
    for (size_t i = 0; i < lane->count; i++) {
        int64_t *row = marks->sums_ns + (i / marks->stride + 1) * width;
        for (size_t j = 0; i % marks->stride == 0 && j < width; j++)
            row[j] = (row - width)[j];
        if (may_delay(lane->pieces[i]))
            row[*medea_map_find(columns, lane->pieces[i].place)] +=
                medea_lane_start(lane, i + 1) - medea_lane_start(lane, i);
    }
}

/* NULL if memory runs out. */
static const checkpoints *checkpoints_of(medea_balance *balance, uint32_t location)
{
    const medea_lane *lane = &balance->pieces->lanes[location];
    checkpoints *marks = &balance->checkpoints[location];
    if (marks->stride == 0) {
        medea_map columns = {0};
        for (size_t i = 0; i < lane->count; i++)
            balance->pool.failed |=
                !medea_map_insert(&columns, lane->pieces[i].place, columns.count);
        marks->place_count = columns.count;
        marks->stride = MEDEA_MAX(LEAST_STRIDE, 2 * columns.count);
        marks->places = medea_pool_take(&balance->pool, columns.count, sizeof *marks->places);
        marks->sums_ns =
            medea_pool_take(&balance->pool, (lane->count / marks->stride + 2) * columns.count,
                            sizeof *marks->sums_ns);
        if (!balance->pool.failed)
            fill_checkpoints(lane, &columns, marks);
        medea_map_release(&columns);
    }
    return balance->pool.failed ? NULL : marks;
}

/* Adds the whole strides from `piece` towards `to_ns`, if it starts one. Returns the piece after.
 */
static size_t leap(medea_balance *balance, uint32_t location, size_t piece, int64_t to_ns, int sign)
{
    const checkpoints *marks = checkpoints_of(balance, location);
    if (!marks || piece % marks->stride != 0)
        return piece;
    const size_t first = piece / marks->stride;
    const size_t last = medea_lane_find(&balance->pieces->lanes[location], to_ns) / marks->stride;
    for (size_t j = 0; last > first && j < marks->place_count; j++)
        add_time(balance, marks->places[j],
                 sign * (marks->sums_ns[last * marks->place_count + j] -
                         marks->sums_ns[first * marks->place_count + j]));
    return last * marks->stride;
}

void medea_balance_add(medea_balance *balance, uint32_t location, int64_t from_ns, int64_t to_ns,
                       int sign)
{
    const medea_lane *lane = &balance->pieces->lanes[location];
    size_t *guess = &balance->checkpoints[location].last_found;
    *guess = medea_lane_find_near(lane, from_ns, *guess);
    medea_lane_cursor at = medea_lane_from(lane, *guess, (medea_span){from_ns, to_ns});
    for (size_t steps = 1; medea_lane_next(&at); steps++) {
        if (may_delay(*at.piece))
            add_time(balance, at.piece->place, sign * (at.end_ns - at.start_ns));
        if (steps >= 2 * LEAST_STRIDE && at.end_ns < at.limit_ns) {
            const size_t next =
                leap(balance, location, (size_t)(at.next - lane->pieces), to_ns, sign);
            at = medea_lane_from(lane, next, (medea_span){medea_lane_start(lane, next), to_ns});
        }
    }
}
