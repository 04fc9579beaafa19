/* Intervals for values that are alike within a day, from day to day, or within an owner. */
#include "base/sort.h"
#include "check.h"
#include "stats/shifts.h"

enum { DAYS = 60, PER_DAY = 20, COUNT = DAYS * PER_DAY, OWNERS = 30, TRIALS = 100 };

typedef struct {
    double day_sd, memory, owner_sd; /* of log values; `memory` correlates a day with the next */
} dependence;

typedef struct {
    double values[COUNT], times[COUNT];
    uint32_t owners[COUNT];
} made_sample;

static medea_linked_sample make(made_sample *room, dependence kind, size_t side, double factor,
                                uint64_t *seed)
{
    double keys[COUNT], owner_levels[OWNERS], level = test_normal(seed);
    size_t order[COUNT];
    for (size_t i = 0; i < OWNERS; i++)
        owner_levels[i] = kind.owner_sd * test_normal(seed);
    for (size_t i = 0; i < COUNT; i++) {
        if (i % PER_DAY == 0)
            level = kind.memory * level + sqrt(1 - kind.memory * kind.memory) * test_normal(seed);
        keys[i] =
            -factor * exp(kind.day_sd * level + owner_levels[i % OWNERS] + 0.7 * test_normal(seed));
    }
    medea_order_descending(keys, COUNT, order);
    for (size_t i = 0; i < COUNT; i++) {
        room->values[i] = -keys[order[i]];
        room->times[i] = (double)(side * COUNT + order[i]) * 86400 / PER_DAY;
        room->owners[i] = (uint32_t)(side * OWNERS + order[i] % OWNERS);
    }
    return (medea_linked_sample){{room->values, COUNT}, room->times, room->owners};
}

/* The true ratio is 2. Independent rows would give intervals that miss it half of the time. */
static void intervals_hold_the_true_ratio(void **state)
{
    (void)state;
    static const dependence kinds[] = {{0, 0, 0}, {0.6, 0, 0}, {0.6, 0.7, 0}, {0, 0, 0.6}};
    static made_sample rooms[2];
    uint64_t seed = 1;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        double held[MEDEA_SHIFT_COUNT] = {0}, found = 0;
        for (size_t trial = 0; trial < TRIALS; trial++) {
            const medea_linked_sample before = make(&rooms[0], kinds[k], 0, 1, &seed);
            const medea_linked_sample after = make(&rooms[1], kinds[k], 1, 2, &seed);
            medea_shift shifts[MEDEA_SHIFT_COUNT];
            assert_ok(medea_shifts_measure(&after, &before, trial, shifts, &test_error));
            for (size_t i = 0; i < MEDEA_SHIFT_COUNT; i++)
                held[i] += shifts[i].low < 2 && shifts[i].high > 2;
            found += shifts[MEDEA_SHIFT_MEAN].p < 0.05;
        }
        print_message("held %.0f, %.0f and %.0f of %d; found %.0f\n", held[0], held[1], held[2],
                      TRIALS, found);
        for (size_t i = 0; i < MEDEA_SHIFT_COUNT; i++)
            assert_true(held[i] >= 0.88 * TRIALS);
        assert_true(found >= (kinds[k].memory > 0 ? 0.3 : 0.85) * TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_hold_the_true_ratio)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
