/* xoshiro256++ (Blackman and Vigna, 2021) as a GSL generator. GSL's own generators take 32-bit
 * seeds, too few for many streams, and give doubles of 32 bits, which would tie large samples. */
#include "stats/random.h"
#include "base/map.h"
#include "stats/gsl_setup.h"

static uint64_t rotate_left(uint64_t bits, int count)
{
    return (bits << count) | (bits >> (64 - count));
}

static uint64_t next_bits(uint64_t *state)
{
    const uint64_t result = rotate_left(state[0] + state[3], 23) + state[0];
    const uint64_t shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate_left(state[3], 45);
    return result;
}

/* One step of SplitMix64, which spreads near seeds far apart. */
static uint64_t split_mix(uint64_t *counter)
{
    uint64_t bits = *counter += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static void fill_state(uint64_t *state, uint64_t seed, uint64_t stream)
{
    uint64_t counter = split_mix(&seed) + stream;
    counter = split_mix(&counter);
    for (int i = 0; i < 4; i++)
        state[i] = split_mix(&counter);
}

static void set_seed(void *state, unsigned long seed)
{
    fill_state(state, seed, 0);
}

static unsigned long next_integer(void *state)
{
    return (unsigned long)(next_bits(state) >> 32);
}

static double next_double(void *state)
{
    return medea_share_of_bits(next_bits(state));
}

static const gsl_rng_type xoshiro = {.name = "xoshiro256++",
                                     .max = UINT32_MAX,
                                     .min = 0,
                                     .size = 4 * sizeof(uint64_t),
                                     .set = set_seed,
                                     .get = next_integer,
                                     .get_double = next_double};

gsl_rng *medea_random_start(medea_random *random, uint64_t seed, uint64_t stream)
{
    medea_gsl_setup();
    fill_state(random->state, seed, stream);
    random->generator = (gsl_rng){.type = &xoshiro, .state = random->state};
    return &random->generator;
}
