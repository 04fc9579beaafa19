#include "record/launcher/command.h"
#include "record/launcher/run_notes.h"
#include "record/launcher/witness.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t awaited, original_mask;
static struct sigaction original_child_action;

/* All but this process's own faults, and those by which a shell stops and continues a job. */
static void hold_signals(void)
{
    static const int own[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP,
                              SIGSYS,  SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    if (sigismember(&awaited, SIGCHLD))
        return;
    sigfillset(&awaited);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        sigdelset(&awaited, own[i]);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_child_action);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
}

void medea_command_expect_signals(void)
{
    hold_signals();
    medea_witness_start();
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
        sigaction(SIGCHLD, &original_child_action, NULL);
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

/* `timeout`, and medea's own prompt, send a signal to this process and then to its group. Without
 * the recorder the two would have merged. Real-time signals never do. */
static void drop_repetition(int number)
{
    enum { MERGING_NS = 20 * 1000 * 1000 };
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    if (number < SIGRTMIN && sigtimedwait(&only, NULL, &(struct timespec){0, MERGING_NS}) > 0)
        medea_witness_saw(number);
}

static void pass_signal(pid_t child, const siginfo_t *signalled)
{
    const int number = signalled->si_signo;
    const bool was_for_all = medea_witness_saw(number);
    if (was_for_all && getpgid(child) == getpgrp())
        drop_repetition(number);
    else if (signalled->si_code == SI_QUEUE)
        sigqueue(child, number, signalled->si_value);
    else
        kill(child, number);
}

int medea_command_wait(pid_t child, FILE *notes)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signalled;
        int number = sigwaitinfo(&awaited, &signalled);
        if (number < 0 || number == SIGCHLD || signalled.si_pid == getpid()) /* as for SIGPIPE */
            continue;
        if (notes && (number == SIGTERM || number == SIGINT))
            medea_run_notes_signalled(notes);
        pass_signal(child, &signalled);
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
