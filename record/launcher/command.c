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

static sigset_t awaited, original_mask;

static void hold_signals(void)
{
    if (sigismember(&awaited, SIGCHLD))
        return;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof awaited_signals / sizeof *awaited_signals; i++)
        sigaddset(&awaited, awaited_signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
}

void medea_command_redirect(const void *log)
{
    const int file = log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (file >= 0) {
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
    }
}

/* A failed exec sends its errno back through a pipe. */
int medea_command_start(char *const *command, medea_preparation *prepare, const void *argument,
                        pid_t *child)
{
    hold_signals();
    int report[2], error = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    if (*child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        prepare(argument);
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

int medea_command_wait(pid_t child, FILE *notes)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signalled;
        int number = sigwaitinfo(&awaited, &signalled);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (notes && (number == SIGTERM || number == SIGINT))
            medea_run_notes_signalled(notes);
        if (signalled.si_code != SI_KERNEL) /* the terminal signals the command itself */
            kill(child, number);
    }
    return status;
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
