/* The rates of one core. Disturbances only ever slow these loops, so the quickest try counts. */
#include "measure.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIES = 200, CHAINS = 4, STEPS = 1 << 17 };
enum { SIZES = 15, LEAST_BYTES = 3 << 12, MOST_BYTES = LEAST_BYTES << (SIZES - 1) };
enum { BYTES_PER_TRY = 3 << 24, MEMORY_TRIES = 9 };

/* No core is this fast: a simulator was told to skip computation. */
#define IMPOSSIBLE_RATE 1e13

static volatile double unknown = 0.5; /* to the compiler, which must not fold the loops away */

double medea_steady_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Chains of multiplications and additions, few enough to wait for results as real code does. */
double medea_compute_rate(medea_stopwatch *now, int tries)
{
    double best = 0;
    for (int attempt = 0; attempt < tries; attempt++) {
        const double start = now(), factor = unknown;
        double a = 1, b = 2, c = 3, d = 4;
        for (int step = 0; step < STEPS; step++) {
            a = a * factor + 1;
            b = b * factor + 2;
            c = c * factor + 3;
            d = d * factor + 4;
        }
        unknown = (a + b + c + d) / 40;
        const double rate = 2.0 * CHAINS * STEPS / (now() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

/* Bytes a second in STREAM's triad, over three arrays of `bytes` in all. The first passes, which
 * bring them into the cache, are not timed. */
static double memory_rate(medea_stopwatch *now, double *memory, size_t bytes)
{
    const size_t count = bytes / 3 / sizeof *memory, passes = BYTES_PER_TRY / bytes + 1;
    double *restrict sums = memory, start = 0;
    const double *restrict first = memory + count, *restrict second = memory + 2 * count;
    for (size_t pass = 0; pass < 2 * passes; pass++) {
        const double factor = unknown;
        start = pass == passes ? now() : start;
        for (size_t i = 0; i < count; i++)
            sums[i] = first[i] + factor * second[i];
        unknown = factor + sums[0] * 0;
    }
    return (double)(passes * bytes) / (now() - start);
}

/* The sizes take turns, so that a slow moment does not pass for the end of a cache. */
static void add_memory(FILE *file, medea_stopwatch *now)
{
    double *memory = malloc(MOST_BYTES);
    if (!memory) {
        fputs("medea: no room to measure the memory's rates\n", stderr);
        return;
    }
    for (size_t i = 0; i < MOST_BYTES / sizeof *memory; i++)
        memory[i] = 1;
    double best[SIZES] = {0};
    for (int attempt = 0; attempt < MEMORY_TRIES; attempt++)
        for (int size = 0; size < SIZES; size++) {
            const double rate = memory_rate(now, memory, (size_t)LEAST_BYTES << size);
            best[size] = rate > best[size] ? rate : best[size];
        }
    fputs(",\n  \"memory\": [", file);
    for (int size = 0; size < SIZES; size++)
        fprintf(file, "%s\n    {\"bytes\": %d, \"rate\": %.4g}", size ? "," : "",
                LEAST_BYTES << size, best[size]);
    fputs("\n  ]", file);
    free(memory);
}

FILE *medea_hardware_begin(const char *path, medea_stopwatch *now)
{
    FILE *file = path ? fopen(path, "w") : stdout;
    if (!file) {
        fprintf(stderr, "medea: cannot write %s: %s\n", path, strerror(errno));
        return NULL;
    }
    fputs("{\n  \"medea_machine\": 1", file);
    const double rate = medea_compute_rate(now, TRIES);
    if (rate < IMPOSSIBLE_RATE) {
        fprintf(file, ",\n  \"compute_rate\": %.4g", rate);
        add_memory(file, now);
    }
    return file;
}

bool medea_hardware_end(FILE *file)
{
    fputs("\n}\n", file);
    if (!ferror(file) && (file == stdout ? fflush(file) : fclose(file)) == 0)
        return true;
    fprintf(stderr, "medea: cannot write the hardware file: %s\n", strerror(errno));
    return false;
}
