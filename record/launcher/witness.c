#include "record/launcher/witness.h"
#include "record/support/support.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Slurm and systemd signal the processes of a job one after the other. */
enum { PATIENCE_NS = 50 * 1000 * 1000 };

static int channel = -1;

/* Or `pkill -f medea` would reach it, and look like a signal that the command has had. */
static void change_name(void)
{
    size_t size = 0;
    free(medea_read_file("/proc/self/cmdline", &size));
    strncpy(program_invocation_name, "witness", size > 0 ? size - 1 : 0);
    prctl(PR_SET_NAME, "witness");
}

static _Noreturn void answer_questions(int asker)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    change_name();
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (file != asker)
            close(file);
    for (unsigned char number; read(asker, &number, 1) == 1;) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        const bool has_seen = sigtimedwait(&only, NULL, &(struct timespec){0, PATIENCE_NS}) > 0;
        if (write(asker, &has_seen, 1) != 1)
            break;
    }
    _exit(EXIT_SUCCESS);
}

void medea_witness_start(void)
{
    int ends[2];
    if (channel >= 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if (fork() == 0) {
        close(ends[0]);
        answer_questions(ends[1]);
    }
    close(ends[1]);
    channel = ends[0];
}

bool medea_witness_saw(int signal_number)
{
    const unsigned char number = (unsigned char)signal_number;
    bool has_seen = false;
    return channel >= 0 && send(channel, &number, 1, MSG_NOSIGNAL) == 1 &&
           read(channel, &has_seen, 1) == 1 && has_seen;
}
