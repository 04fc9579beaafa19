#include "record/launcher/command.h"
#include "record/launcher/run_notes.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int awaited_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                      SIGALRM, SIGUSR1, SIGUSR2, SIGCHLD};

/* Returns 0 or an errno, which a failed exec sends back through a pipe. */
static int start(char *const *command, const sigset_t *original_mask, pid_t *child)
{
    int report[2], error = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    if (*child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigprocmask(SIG_SETMASK, original_mask, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0);
    }
    if (*child < 0)
        error = errno;
    close(report[1]);
    if (*child > 0 && read(report[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(report[0]);
    return error;
}

int medea_command_run(char *const *command, FILE *notes, int *status)
{
    sigset_t awaited, original_mask;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof awaited_signals / sizeof *awaited_signals; i++)
        sigaddset(&awaited, awaited_signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
    pid_t child = 0;
    int error = start(command, &original_mask, &child);
    while (!error && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t signalled;
        int number = sigwaitinfo(&awaited, &signalled);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (number == SIGTERM || number == SIGINT)
            medea_run_notes_signalled(notes);
        if (signalled.si_code != SI_KERNEL) /* the terminal signals the command itself */
            kill(child, number);
    }
    return error;
}

int medea_command_pass_on(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* the command's core file must stay */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
