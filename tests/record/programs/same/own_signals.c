/* Whatever could show a program that it is being sampled. Each mode prints what it has found. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t caught, caught_other;
static volatile double sink = 1;

static void work(double seconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 10000; i++)
            sink = sink * 0.5 + 1;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 <
             seconds);
}

static void count_signal(int number)
{
    (void)number;
    caught++;
}

static void sleeps(void)
{
    int cut = 0, changed = 0;
    for (int i = 0; i < 300; i++) {
        errno = EDOM;
        work(1e-4);
        changed += errno != EDOM;
        cut += (i % 2 ? nanosleep(&(struct timespec){0, 100000}, NULL)
                      : ppoll(NULL, 0, &(struct timespec){0, 100000}, NULL)) != 0;
    }
    printf("cut short %d, errno changed %d\n", cut, changed);
}

static void count_timers_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (info->si_code == SI_KERNEL)
        caught++;
    else
        caught_other++;
}

/* The kernel counts this timer in ticks, which a thread on a busy machine can miss by the dozen. */
static void profiles_itself(void)
{
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = count_timers_signal, .sa_flags = SA_SIGINFO},
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    for (int i = 0; i < 1000 && caught < 10; i++)
        work(0.01);
    printf("ten of its own: %d, others: %d\n", caught >= 10, (int)caught_other);
}

static void uses_the_signal(void)
{
    struct sigaction before;
    work(0.02);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, &before);
    work(0.05);
    raise(SIGURG);
    printf("default before %d, caught %d\n", before.sa_handler == SIG_DFL, caught);
}

static void *work_blocked(void *result)
{
    sigset_t all, now;
    sigfillset(&all);
    work(0.05);
    pthread_sigmask(SIG_BLOCK, NULL, &now);
    printf("blocked %d, waiting %d\n", sigismember(&now, SIGURG),
           sigtimedwait(&all, NULL, &(struct timespec){0}));
    return result;
}

static void blocks_all(void)
{
    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    pthread_create(&thread, NULL, work_blocked, NULL);
    pthread_join(thread, NULL);
    work_blocked(NULL);
}

static void waits_for_the_signal(void)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGURG);
    sigprocmask(SIG_BLOCK, &only, NULL);
    work(0.03);
    printf("none %d, ", sigtimedwait(&only, NULL, &(struct timespec){0}));
    kill(getpid(), SIGURG);
    printf("then %d\n", sigtimedwait(&only, NULL, &(struct timespec){0}));
}

static void descriptors(void)
{
    work(0.03);
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    closefrom(3);
    work(0.03);
    printf("%d descriptors, next %d, loader's error %d\n", count, dup(0), dlerror() != NULL);
}

static void work_a_little(void)
{
    work(0.05);
}

static void coroutine(void)
{
    static char stack[1 << 15];
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, work_a_little, 0);
    printf("%d\n", swapcontext(&outer, &inner));
}

/* Samples then fall where the loader and malloc hold their locks. */
static void *load_and_allocate(void *result)
{
    for (int i = 0; i < 150; i++) {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        free(malloc(100000));
        if (library)
            dlclose(library);
    }
    return result;
}

static void loads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, load_and_allocate, NULL);
    load_and_allocate(NULL);
    printf("%d\n", pthread_join(thread, NULL));
}

static void prints_the_loaders_error(void)
{
    if (!dlopen("./no-such-library.so", RTLD_NOW)) {
        const char *why = dlerror();
        fprintf(stdout, "%s\n", why);
        usleep(1);
        fputs(why, stdout);
    }
}

static void forks(void)
{
    int status = 0;
    work(0.02);
    if (fork() == 0) {
        work(0.02);
        execlp("sh", "sh", "-c", "exit 7", NULL);
    }
    wait(&status);
    printf("%d\n", WEXITSTATUS(status));
}

/* Runs a command as a container would that does not allow perf_event_open. */
static int run_without_events(char **command)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0)
        execvp(command[0], command);
    return 1;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"sleeps", sleeps},
                 {"sigprof", profiles_itself},
                 {"sigurg", uses_the_signal},
                 {"blocked", blocks_all},
                 {"sigwait", waits_for_the_signal},
                 {"descriptors", descriptors},
                 {"coroutine", coroutine},
                 {"loads", loads},
                 {"dlerror", prints_the_loaders_error},
                 {"forks", forks}};
    if (count > 2 && strcmp(words[1], "without-events") == 0)
        return run_without_events(words + 2);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (count == 1)
            puts(modes[i].name);
        else if (strcmp(words[1], modes[i].name) == 0)
            modes[i].run();
    return 0;
}
