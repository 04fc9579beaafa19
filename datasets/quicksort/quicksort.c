/*
 * Sorts n random keys by quicksort, and short stretches by insertion. How deep it goes, how far
 * each scan runs and how many keys move all depend on the keys.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHORT = 24 };

static void insert(uint32_t *keys, long count)
{
    for (long i = 1; i < count; i++) {
        const uint32_t key = keys[i];
        long place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

/* Hoare's. Returns the length of the first part. */
static long partition(uint32_t *keys, long count)
{
    const uint32_t pivot = keys[(count - 1) / 2];
    long left = -1, right = count;
    while (1) {
        do
            left++;
        while (keys[left] < pivot);
        do
            right--;
        while (keys[right] > pivot);
        if (left >= right)
            return right + 1;
        const uint32_t key = keys[left];
        keys[left] = keys[right];
        keys[right] = key;
    }
}

static void sort(uint32_t *keys, long count) /* NOLINT(misc-no-recursion) */
{
    while (count > SHORT) {
        const long first = partition(keys, count);
        sort(keys, first);
        keys += first;
        count -= first;
    }
    insert(keys, count);
}

int main(int argc, char **argv)
{
    const long count = argc == 3 ? atol(argv[1]) : 0;
    uint32_t *keys = count > 0 ? malloc(count * sizeof *keys) : NULL;
    if (!keys) {
        fputs("usage: quicksort N SEED\n", stderr);
        return 2;
    }
    uint64_t state = (uint64_t)atol(argv[2]);
    for (long i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        keys[i] = (uint32_t)(state >> 32);
    }
    sort(keys, count);
    printf("n=%ld: the median is %u\n", count, keys[count / 2]);
    free(keys);
    return 0;
}
