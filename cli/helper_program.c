#include "cli/helper_program.h"
#include "base/memory.h"
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t child;

/* Under OMP_PROC_BIND, libgomp binds medea to one processor as it loads. A measured program must
 * not inherit that, so the processors are noted before any library has started. */
static cpu_set_t original_processors;

static void note_processors(void)
{
    sched_getaffinity(0, sizeof original_processors, &original_processors);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const at_start)(void) = note_processors;

static const char *sole_command;

void medea_helper_expect(const char *command)
{
    sole_command = command;
}

/* Returns only if it fails. */
static int become(const char **words)
{
    sched_setaffinity(0, sizeof original_processors, &original_processors);
    execv(words[0], (char *const *)words);
    return errno;
}

static int spawn_unbound(pid_t *process, const char **words)
{
    cpu_set_t own = {0};
    sched_getaffinity(0, sizeof own, &own);
    sched_setaffinity(0, sizeof original_processors, &original_processors);
    const int problem = posix_spawn(process, words[0], NULL, NULL, (char *const *)words, environ);
    sched_setaffinity(0, sizeof own, &own);
    return problem;
}

static void pass_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code <= 0 && child > 0) /* the terminal's own reach the child anyway */
        kill(child, number);
}

static const char *find_program(medea_pool *pool, const char *name)
{
    static const char *const places[] = {".", "record", "../libexec/medea"};
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return NULL;
    const char *folder = dirname(self);
    for (size_t i = 0; i < MEDEA_COUNT(places); i++) {
        const char *path = medea_pool_format(pool, "%s/%s/%s", folder, places[i], name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static int wait_for(pid_t process)
{
    struct sigaction before[MEDEA_COUNT(passed_signals)];
    child = process;
    for (size_t i = 0; i < MEDEA_COUNT(passed_signals); i++)
        sigaction(passed_signals[i],
                  &(struct sigaction){.sa_sigaction = pass_signal, .sa_flags = SA_SIGINFO},
                  &before[i]);
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    child = 0;
    for (size_t i = 0; i < MEDEA_COUNT(passed_signals); i++)
        sigaction(passed_signals[i], &before[i], NULL);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static medea_status run(const char *name, const char *const *arguments, bool replaces,
                        int *exit_status, medea_error *err)
{
    medea_pool pool = {0};
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **words = medea_pool_take(&pool, count + 2, sizeof *words);
    medea_status status = words ? MEDEA_OK : medea_fail_memory(err);
    if (words && !(words[0] = find_program(&pool, name)))
        status =
            medea_fail(err, MEDEA_ERR_IO, "%s was not built or installed with this medea", name);
    if (status == MEDEA_OK) {
        memcpy(words + 1, arguments, count * sizeof *words);
        fflush(NULL);
        pid_t process = 0;
        const int problem = replaces ? become(words) : spawn_unbound(&process, words);
        if (problem)
            status =
                medea_fail(err, MEDEA_ERR_IO, "cannot run %s: %s", words[0], strerror(problem));
        else
            *exit_status = wait_for(process);
    }
    medea_pool_release(&pool);
    return status;
}

medea_status medea_helper_run(const char *name, const char *const *arguments, int *exit_status,
                              medea_error *err)
{
    return run(name, arguments, false, exit_status, err);
}

medea_status medea_helper_hand_over(const char *name, const char *const *arguments,
                                    int *exit_status, medea_error *err)
{
    const bool replaces = sole_command && strcmp(sole_command, name + strlen("medea-")) == 0;
    return run(name, arguments, replaces, exit_status, err);
}
