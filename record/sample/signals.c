#include "record/sample/signals.h"
#include "record/sample/next.h"
#include "record/sample/threads.h"
#include <errno.h>

_Thread_local bool medea_signal_seems_blocked;

static atomic_bool is_taken;
static struct sigaction programs_action;

static bool is_handler(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static int set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    return MEDEA_NEXT(sigaction)(number, action, old);
}

static int set_mask(int how, const sigset_t *set, sigset_t *old)
{
    return MEDEA_NEXT(pthread_sigmask)(how, set, old);
}

static bool change_blocking(int how)
{
    sigset_t only, old;
    sigemptyset(&only);
    sigaddset(&only, MEDEA_SAMPLE_SIGNAL);
    return set_mask(how, &only, &old) == 0 && sigismember(&old, MEDEA_SAMPLE_SIGNAL);
}

/* No handler of the program may interrupt this one, since it might never return. */
void medea_signal_take(void)
{
    struct sigaction action = {.sa_sigaction = medea_sampler_take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    is_taken = set_action(MEDEA_SAMPLE_SIGNAL, NULL, &programs_action) == 0 &&
               !is_handler(programs_action.sa_handler) &&
               set_action(MEDEA_SAMPLE_SIGNAL, &action, NULL) == 0;
}

bool medea_signal_is_taken(void)
{
    return is_taken;
}

void medea_signal_unblock(void)
{
    if (is_taken)
        medea_signal_seems_blocked |= change_blocking(SIG_UNBLOCK);
}

/* Ignoring the signal for a moment discards any that is still on its way. */
static void give_back(void)
{
    if (!atomic_exchange(&is_taken, false))
        return;
    medea_samplers_yield();
    set_action(MEDEA_SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    set_action(MEDEA_SAMPLE_SIGNAL, &programs_action, NULL);
    if (medea_signal_seems_blocked)
        change_blocking(SIG_BLOCK);
}

/* Returns whether the signal is still the sampler's. */
static bool keeps_signal(int number, sighandler_t handler)
{
    if (number == MEDEA_SAMPLE_SIGNAL && is_handler(handler))
        give_back();
    return number == MEDEA_SAMPLE_SIGNAL && is_taken;
}

MEDEA_EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    if (!keeps_signal(sig, act ? act->sa_handler : SIG_DFL))
        return set_action(sig, act, oact);
    const struct sigaction before = programs_action;
    if (act)
        programs_action = *act;
    if (oact)
        *oact = before;
    return 0;
}

static sighandler_t pretend(sighandler_t handler)
{
    const sighandler_t before = programs_action.sa_handler;
    programs_action.sa_handler = handler;
    return before;
}

MEDEA_EXPORT sighandler_t signal(int sig, sighandler_t handler)
{
    return keeps_signal(sig, handler) ? pretend(handler) : MEDEA_NEXT(signal)(sig, handler);
}

/* What `signal` is called in strict C. */
MEDEA_EXPORT sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
    return keeps_signal(sig, handler) ? pretend(handler) : MEDEA_NEXT(__sysv_signal)(sig, handler);
}

/* A program that blocks it, but not its neighbour, has singled it out and means to wait for it. */
static int mask(int how, const sigset_t *set, sigset_t *old)
{
    const bool names_it = set && sigismember(set, MEDEA_SAMPLE_SIGNAL);
    if (names_it && how == SIG_BLOCK && !sigismember(set, SIGWINCH) && !sigismember(set, SIGXCPU))
        give_back();
    if (!is_taken)
        return set_mask(how, set, old);
    sigset_t rest;
    if (set) {
        rest = *set;
        if (how != SIG_UNBLOCK)
            sigdelset(&rest, MEDEA_SAMPLE_SIGNAL);
    }
    const int error = set_mask(how, set ? &rest : NULL, old);
    if (!error && old && medea_signal_seems_blocked)
        sigaddset(old, MEDEA_SAMPLE_SIGNAL);
    if (!error && set && (names_it || how == SIG_SETMASK))
        medea_signal_seems_blocked = names_it && how != SIG_UNBLOCK;
    return error;
}

MEDEA_EXPORT int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
    return mask(how, newmask, oldmask);
}

MEDEA_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *oset)
{
    const int error = mask(how, set, oset);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
