/* Threads, signals, jumps, fork and exec. Built with -finstrument-functions. */
#include "cases.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile long work;

KEPT static void step(void)
{
    work++;
}

/* The tests look for 10 visits of this, straight below the case. */
KEPT static void afterwards(void)
{
    work++;
}

static void *linger(void *cancel_type)
{
    pthread_setcanceltype((int)(size_t)cancel_type, NULL);
    for (;;) {
        step();
        if ((size_t)cancel_type == PTHREAD_CANCEL_DEFERRED)
            usleep(1000);
    }
    return NULL;
}

static void cancel_threads(void)
{
    int cancelled = 0;
    for (size_t i = 0; i < 40; i++) {
        pthread_t thread;
        void *result;
        const size_t type = i % 4 ? PTHREAD_CANCEL_DEFERRED : PTHREAD_CANCEL_ASYNCHRONOUS;
        pthread_create(&thread, NULL, linger, (void *)type); // NOLINT(performance-no-int-to-ptr)
        if (type == PTHREAD_CANCEL_ASYNCHRONOUS)
            usleep(300);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED; // NOLINT(performance-no-int-to-ptr)
    }
    printf("%d\n", cancelled);
}

static void *outlive_main(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    puts("last");
    return NULL;
}

static void main_thread_ends_first(void)
{
    static pthread_t self, other;
    self = pthread_self();
    pthread_create(&other, NULL, outlive_main, &self);
    pthread_exit(NULL);
}

static sigjmp_buf landing;

static void leap(int number)
{
    siglongjmp(landing, number);
}

KEPT static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else if (depth == 0)
        leap(1);
}

static void jump_out_of_functions(void)
{
    for (volatile int i = 0; i < 10; i++) {
        if (sigsetjmp(landing, 0) == 0)
            descend(5);
        afterwards();
    }
    printf("%ld\n", work);
}

/* Most of these signals strike inside the recorder. */
static void jump_out_of_handlers(void)
{
    static char own_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, NULL);
    for (volatile int i = 0; i < 100; i++) {
        sigaction(SIGALRM,
                  &(struct sigaction){.sa_handler = leap, .sa_flags = i % 2 ? SA_ONSTACK : 0},
                  NULL);
        if (sigsetjmp(landing, 1) == 0) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20}, NULL);
            for (;;)
                step();
        }
        if (i % 10 == 0)
            afterwards();
    }
    puts("done");
}

static volatile sig_atomic_t received[NSIG];

static void tally(int number)
{
    received[number]++;
}

/* Signals `target` as another process would, and says how often each signal has arrived. */
static void count_signals(pid_t target)
{
    const int numbers[] = {SIGTERM, SIGUSR1, SIGXCPU, SIGRTMIN + 1};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        signal(numbers[i], tally);
        kill(target, numbers[i]);
        for (int tries = 0; tries < 500 && !received[numbers[i]]; tries++)
            usleep(10000);
    }
    for (int i = 0; i < 20; i++) /* time for a second copy */
        usleep(10000);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        printf("%d\n", received[numbers[i]]);
}

static void signal_the_group(void)
{
    count_signals(0);
}

/* The test makes the process that it starts the leader of a group. */
static void signal_the_leader(void)
{
    count_signals(getpgrp());
}

static void die_of_a_signal(void)
{
    raise(SIGUSR2);
}

static void inheritance(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        putchar(sigismember(&blocked, number)  ? 'b'
                : action.sa_handler == SIG_IGN ? 'i'
                : action.sa_handler == SIG_DFL ? '-'
                                               : 'h');
    }
    struct rlimit files, stack;
    getrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_STACK, &stack);
    printf(" %lu %lu %d", files.rlim_cur, stack.rlim_cur, open("/dev/null", O_RDONLY));
    printf(" %d %s\n", wait(NULL), dlerror() ? "an error of the loader" : "");
}

static void error_number(void)
{
    long changes = 0;
    for (int i = 0; i < 60000; i++) { /* enough to fill the buffer */
        errno = EDOM;
        step();
        changes += errno != EDOM;
    }
    printf("%ld\n", changes);
}

static void *keep_busy(void *is_over)
{
    while (!*(volatile int *)is_over) {
        step();
        usleep(10);
    }
    return NULL;
}

static void fork_among_threads(void)
{
    static volatile int is_over;
    pthread_t thread;
    pthread_create(&thread, NULL, keep_busy, (void *)&is_over);
    for (int i = 0; i < 10; i++) {
        fflush(stdout);
        if (fork() == 0) {
            step();
            dlclose(dlopen("libresolv.so.2", RTLD_NOW));
            if (i % 2)
                execlp("sh", "sh", "-c", "echo child; exit 3", (char *)NULL);
            exit(i);
        }
        int status;
        wait(&status);
        printf("%d\n", WEXITSTATUS(status));
    }
    is_over = 1;
    pthread_join(thread, NULL);
}

static void replace_itself(void)
{
    execl("/proc/self/exe", "process", "inheritance", (char *)NULL);
}

static void leave_at_once(int number)
{
    _exit(number == SIGALRM ? 0 : 1);
}

static void exit_from_a_handler(void)
{
    for (int i = 0; i < 10; i++)
        afterwards();
    puts("done");
    fflush(stdout);
    signal(SIGALRM, leave_at_once);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, NULL);
    for (;;) {
        void *volatile memory = malloc(100000);
        free(memory);
        step();
    }
}

static void close_all_files(void)
{
    for (int file = 3; file < 1024; file++)
        close(file);
    FILE *own = tmpfile();
    error_number();
    fseek(own, 0, SEEK_END);
    printf("%ld\n", ftell(own));
    fclose(own);
}

RUN_CASES(CASE(cancel_threads), CASE(main_thread_ends_first), CASE(jump_out_of_functions),
          CASE(jump_out_of_handlers), CASE(signal_the_group), CASE(signal_the_leader),
          CASE(die_of_a_signal), CASE(inheritance), CASE(error_number), CASE(fork_among_threads),
          CASE(replace_itself), CASE(exit_from_a_handler), CASE(close_all_files))
