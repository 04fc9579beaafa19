/* C that is hard to instrument. test_cc.py finds its loops and branches by their comments. */
#include "shapes.h"
#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

GETTER(seven, 7)

static int find(int wanted)
{
    for (int row = 0; row < 10; row++)              /* rows */
        for (int column = 0; column < 10; column++) /* columns */
            if (10 * row + column == wanted)        /* found */
                return row;
    return -1;
}

static int skip(void)
{
    int sum = 0, i = 0;
    while (1) {      /* endless */
        if (++i % 2) /* odd */
            continue;
        if (i > 8)
            break;
        sum += i;
    }
    do /* again */
        sum++;
    while (sum < 23);
    for (i = 0; i < 4; i++) /* empty */
        ;
    for (i = 0;; i++) /* escaped */
        if (i == 5)
            goto out;
out:
    return sum + twice(i);
}

static int guarded(int length)
{
    LEAVE_IF(length <= 0);
    int cells[length], sum = 0;
    EACH(length) cells[i] = seven(); /* each */
    if (length > 2)
        for (int i = 0; i < length; i++) /* before else */
            sum += cells[i];
    else
        sum = 1;
    assert(sum > 0);
    return sum;
}

static int entered(int count)
{
    int sum = 0;
    goto middle;
    while (count-- > 0) { /* jumped into */
        sum += 2;
    middle:
        sum++;
    }
    switch (sum % 2) {
    case 0:
        do { /* Duff */
            sum++;
        case 1:
            sum += 3;
        } while (sum < 40);
    }
    return sum;
}

static int choose(int number)
{
    switch (number % 4) {
    case 0:
    case 1: /* low */
        return 1;
    default: /* high */
        return 2;
    }
}

static jmp_buf landing;

static void jump(void)
{
    longjmp(landing, 1);
}

static int after_jump(void)
{
    return 1;
}

static int land(void)
{
    if (setjmp(landing) == 0)
        jump();
    return after_jump();
}

static long team(void)
{
    long sum = 0;
    atomic_int count = 0;
#pragma omp parallel for num_threads(2) default(none) reduction(+ : sum)
    for (int i = 0; i < 100; i++) /* shared */
        sum += twice(i);
#pragma omp parallel num_threads(2) default(none) shared(sum, count)
    {
#pragma omp barrier
#pragma omp for collapse(2)
        for (int i = 0; i < 6; i++) { /* collapsed */
            for (int j = 0; j < 7; j++)
                atomic_fetch_add(&count, 1);
        }
#pragma omp for simd reduction(+ : sum)
        for (int i = 0; i < 50; i++) /* shared vector */
            sum += i;
#pragma omp single
        for (int i = 0; i < 3; i++) /* single */
#pragma omp atomic
            sum++;
    }
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < 33; i++) /* vector */
        sum += i;
#pragma GCC unroll 4
    for (int i = 0; i < 9; i++) /* unrolled */
        sum += atomic_load(&count);
    return sum;
}

int main(void)
{
    long sum = find(34) + skip() + guarded(0) + guarded(5) + entered(3) + land() + team();
    for (int i = 0; i < 10; i++)
        sum += choose(i) + (long)sqrt(i) + strtol("4", NULL, 10);
    printf("%ld %s %d\n", sum, __func__, __LINE__);
    return 3;
}
