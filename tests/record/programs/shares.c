/* Functions with known shares of the CPU time, built without frame pointers or debug information.
 * usage: shares MODE ROUNDS [FACTOR of `medium`] */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static

enum { UNIT_STEPS = 40000 };

static volatile double sink = 1;
static long rounds, factor = 1;

static inline __attribute__((always_inline)) void spin(long units)
{
    double value = sink;
    for (long i = 0; i < units * UNIT_STEPS; i++)
        value = value * 0.999 + 1; /* the hot line */
    sink = value;
}

FUNCTION void heavy(void)
{
    spin(6);
}

FUNCTION void medium(void)
{
    spin(3 * factor);
}

/* Its frame has a size that only the running program knows. */
FUNCTION void light(long size)
{
    volatile char scratch[size];
    scratch[0] = 1;
    spin(scratch[0]);
}

FUNCTION int step(long round)
{
    heavy();
    medium();
    light(1 + round % 100);
    return 1;
}

FUNCTION int nap(void)
{
    return usleep(200000) + 1;
}

FUNCTION void *worker(void *result)
{
    for (long round = 0; round < rounds; round++)
        heavy();
    return result;
}

FUNCTION int dump(void)
{
    static char block[1 << 16];
    const int file = open("raw.dat", O_RDWR | O_CREAT, 0666);
    long bytes = 0;
    for (int i = 0; i < 20; i++)
        bytes += write(file, block, sizeof block);
    bytes += pread(file, block, 1000, 0);
    FILE *text = fopen("text.dat", "w");
    for (int i = 0; text && i < 10000; i++)
        fprintf(text, "%9d\n", i);
    return bytes > 0 && text && fclose(text) == 0 && close(file) == 0;
}

FUNCTION int touch(void)
{
    enum { PAGES = 20000, PAGE_BYTES = 4096 };
    volatile char *memory = malloc((size_t)PAGES * PAGE_BYTES);
    for (size_t i = 0; memory && i < (size_t)PAGES * PAGE_BYTES; i += 8)
        memory[i] = 1;
    free((void *)memory);
    return memory != NULL;
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    rounds = strtol(words[2], NULL, 10);
    factor = count > 3 ? strtol(words[3], NULL, 10) : 1;
    pthread_t threads[2];
    const int thread_count = strstr(words[1], "threads") ? 2 : 0;
    int done = 0;
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (long round = 0; strstr(words[1], "steps") && round < rounds; round++)
        done += step(round);
    done += strstr(words[1], "nap") ? nap() : 0;
    done += strstr(words[1], "dump") ? dump() : 0;
    done += strstr(words[1], "touch") ? touch() : 0;
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", done);
    return 0;
}
