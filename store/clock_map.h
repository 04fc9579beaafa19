/* Corrections of a run's clocks, which the event cursor applies.
 *
 * A raw time is what the cursor gives while no correction is saved: the monitor's time, counted
 * from the run's first event. The profile and the sketches keep raw durations. */
#ifndef MEDEA_STORE_CLOCK_MAP_H
#define MEDEA_STORE_CLOCK_MAP_H
#include "store/store.h"

typedef struct {
    int64_t raw_ns, shift_ns;
} medea_clock_knot;

/** The shift is linear between knots and constant outside them; without a knot it is 0.
 * raw_ns rises strictly from knot to knot, and raw_ns + shift_ns never falls. */
typedef struct {
    const medea_clock_knot *knots;
    size_t count;
} medea_clock_map;

/** raw_ns plus its shift. `*hint` starts as 0, and makes a series of rising times O(1) each. */
int64_t medea_clock_map_apply(const medea_clock_map *map, int64_t raw_ns, size_t *hint);

/**
 * Saves maps[0..run->location_count) in place of any saved before; NULL goes back to raw times.
 * All are moved by one constant, so that the first event is at 0. The first_ns and last_ns of
 * `run`'s locations and the run's length follow. locations.clock_offset shows each map's shift, as
 * given, at the location's first event. Call it in a transaction, with no cursor open.
 *
 * @retval MEDEA_ERR_DATA a map would make time run backwards
 */
MEDEA_MUST_USE medea_status medea_clock_map_save(medea_store *store, medea_run *run,
                                                 const medea_clock_map *maps, medea_error *err);

/** Loads a location's map as saved, the common constant included. `pool` owns the knots. */
MEDEA_MUST_USE medea_status medea_clock_map_load(medea_store *store, const medea_run *run,
                                                 uint32_t location, medea_pool *pool,
                                                 medea_clock_map *out, medea_error *err);

#endif
