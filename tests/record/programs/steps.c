/* A main loop of as many steps as the first argument says, built with -finstrument-functions. Step
 * s calls leaf s % 3 + 1 times. The second argument is "marked", "twice" (the marked loop runs
 * twice), "threads", "hang" (marked, and then waits for ever), "deep", or else nothing is marked.
 */
#include <medea/annotate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void leaf(void)
{
}

static void rest(void)
{
    usleep(1000);
}

static void work(long step)
{
    for (long call = 0; call <= step % 3; call++)
        leaf();
}

static void set_up(void)
{
    for (int call = 0; call < 1000; call++)
        leaf();
}

static int descend(long depth)
{
    return depth > 0 ? descend(depth - 1) + 1 : 0;
}

static void marked_loop(long steps, int threads)
{
    for (long step = 0; step < steps; step++) {
        medea_iteration_begin("step", 10 + (unsigned long)step);
        if (threads > 1) {
#pragma omp parallel num_threads(threads)
            work(step);
            usleep(20000);
        } else {
            work(step);
        }
        medea_counter("height", -(double)step);
        medea_iteration_end("step");
    }
}

int main(int count, char **words)
{
    const long steps = count > 1 ? strtol(words[1], NULL, 10) : 10;
    const char *manner = count > 2 ? words[2] : "";
    set_up();
    if (strcmp(manner, "deep") == 0)
        return descend(steps) != steps;
    if (strcmp(manner, "twice") == 0)
        marked_loop(steps, 1);
    if (manner[0])
        marked_loop(steps, strcmp(manner, "threads") == 0 ? 2 : 1);
    for (long step = 0; !manner[0] && step < steps; step++) {
        rest();
        work(step);
    }
    if (strcmp(manner, "hang") == 0)
        pause();
    leaf();
    return 0;
}
