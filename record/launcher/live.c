/* The collector learns of the end from a pipe that closes, so it also finishes the profile if
 * medea-record is killed. */
#include "record/launcher/live.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The collector shares the processors with the program, and takes 5% of one at most. */
enum { SHORTEST_REST_MS = 250, REST_PER_WORK = 20 };

static _Noreturn void collect(const medea_session *session, int alive,
                              medea_live_epilogue *epilogue)
{
    static medea_collector collector;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL); /* signals are meant for the command */
    medea_collector_begin(&collector, session->folder, session->options->is_quiet);
    uint64_t work_ms = 0;
    while (poll(&(struct pollfd){.fd = alive}, 1,
                SHORTEST_REST_MS + (int)(work_ms * REST_PER_WORK % INT32_MAX)) == 0) {
        const uint64_t start_ns = medea_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        medea_collector_catch_up(&collector);
        work_ms = (medea_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns) / 1000000;
    }
    medea_collector_finish(&collector);
    if (epilogue)
        epilogue(session, &collector);
    exit(EXIT_SUCCESS);
}

int medea_live_run(medea_session *session, medea_live_epilogue *epilogue)
{
    const pid_t command = medea_session_start(session);
    int alive[2];
    const pid_t collector = pipe2(alive, O_CLOEXEC) == 0 ? fork() : -1;
    if (collector < 0)
        medea_die("cannot start the collector: %s", strerror(errno));
    if (collector == 0) {
        close(alive[1]);
        collect(session, alive[0], epilogue);
    }
    close(alive[0]);
    const int status = medea_session_wait(session, command);
    close(alive[1]);
    int collected = 0;
    if (waitpid(collector, &collected, 0) < 0 || WIFSIGNALED(collected))
        medea_say("the profile is not finished; run `medea record --finish %s`", session->folder);
    return status;
}
