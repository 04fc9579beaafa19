#include "record/probe/shield.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local struct {
    unsigned depth;
    int error_number, cancel_state, cancel_type;
    sigset_t mask;
} own __attribute__((tls_model("initial-exec")));

/* Not pthread_sigmask, which other libraries wrap. */
static void change_mask(int how, const sigset_t *mask, sigset_t *before)
{
    syscall(SYS_rt_sigprocmask, how, mask, before, (size_t)_NSIG / CHAR_BIT);
}

void medea_shield_raise(void)
{
    if (own.depth > 0) {
        own.depth++;
        return;
    }
    /* A fault that is blocked kills the process, though the program may have a handler for it. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&held, faults[i]);
    change_mask(SIG_BLOCK, &held, &own.mask);
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &own.cancel_type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.cancel_state);
    own.error_number = errno;
    own.depth = 1;
}

void medea_shield_lower(void)
{
    if (--own.depth > 0)
        return;
    const int cancel_type = own.cancel_type;
    errno = own.error_number;
    pthread_setcancelstate(own.cancel_state, NULL);
    change_mask(SIG_SETMASK, &own.mask, NULL);
    /* Last: a thread that is cancelled in pthread_setcancelstate would lack its result. */
    pthread_setcanceltype(cancel_type, NULL);
}
