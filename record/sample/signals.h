/* The sampler's signal, which the program must not notice. Asked about it, sigaction and
 * sigprocmask answer what the program last told them. If it wants the signal, it gets it. */
#ifndef MEDEA_RECORD_SIGNALS_H
#define MEDEA_RECORD_SIGNALS_H
#include <signal.h>
#include <stdbool.h>

/** A thread that blocks all signals is sampled all the same, or sigwait would find one waiting. */
extern _Thread_local bool medea_signal_seems_blocked __attribute__((tls_model("initial-exec")));

/** Installs the handler, unless the program has one. */
void medea_signal_take(void);
bool medea_signal_is_taken(void);

/** For a thread that was started with the signal blocked. */
void medea_signal_unblock(void);

/** The handler. */
void medea_sampler_take_sample(int number, siginfo_t *signal, void *context);

#endif
