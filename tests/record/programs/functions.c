/* Functions and annotations, built with -finstrument-functions. The first argument is the number
 * of calls to leaf, and the second says how to end. */
#include <errno.h>
#include <medea/annotate.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf escape;

static void leaf(void)
{
}

static void *branch(void *calls)
{
    errno = EDOM;
    for (long call = 0; call < *(long *)calls; call++)
        leaf();
    if (errno != EDOM)
        abort();
    return NULL;
}

static void jump(void)
{
    longjmp(escape, 1);
}

static void land(void)
{
    if (!setjmp(escape))
        jump();
}

static void iterate(void)
{
    medea_parameter("size", 0.1);
    medea_parameter_text("policy", "block");
    for (unsigned step = 5; step < 8; step++) {
        medea_iteration_begin("step", step);
        medea_region_begin("halo \"west\"");
        medea_region_end("halo \"west\"");
        medea_counter("residual", 1.0 / (step - 4));
        medea_iteration_end("step");
    }
}

/* The child's calls must not show in the parent's log. */
static void split(long calls)
{
    if (fork() == 0) {
        branch(&calls);
        _exit(0);
    }
    wait(NULL);
}

int main(int count, char **words)
{
    long calls = count > 1 ? strtol(words[1], NULL, 10) : 10, few = 3;
    const char *ending = count > 2 ? words[2] : "0";
    pthread_t thread;
    pthread_create(&thread, NULL, branch, &few);
    pthread_join(thread, NULL);
    land();
    iterate();
    split(few);
    branch(&calls);
    puts("out");
    fputs("err\n", stderr);
    if (strcmp(ending, "crash") == 0)
        raise(SIGSEGV);
    exit((int)strtol(ending, NULL, 10));
}
