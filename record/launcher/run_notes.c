#include "record/launcher/run_notes.h"
#include "record/calibrate/measure.h"
#include "record/common/host.h"
#include "record/common/raw.h"
#include "record/support/support.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { QUICK_TRIES = 12 };

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"

static void note_text(FILE *notes, const char *keyword, const char *text)
{
    fprintf(notes, "%s %s%c", keyword, text, '\0');
}

static void note_clock(FILE *notes)
{
    medea_clock_sample now = medea_clock_read();
    fprintf(notes, "clock %" PRIu64 " %" PRIu64 " %" PRIu64 "%c", now.ticks, now.steady_ns,
            now.wall_ns, '\0');
}

/* As a shell would need it. */
static void note_word(FILE *notes, const char *word)
{
    if (word[0] && !word[strspn(word, PLAIN_CHARACTERS)]) {
        fprintf(notes, " %s", word);
        return;
    }
    fputs(" '", notes);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", notes);
        else
            fputc(*word, notes);
    fputc('\'', notes);
}

FILE *medea_run_notes_begin(const char *raw_folder, const medea_record_options *options)
{
    char *path = medea_text("%s/run", raw_folder);
    FILE *notes = fopen(path, "we");
    if (!notes)
        medea_die("cannot create %s: %s", path, strerror(errno));
    flock(fileno(notes), LOCK_EX | LOCK_NB); /* some cluster file systems have no locks */
    medea_host host = medea_host_identify();
    medea_clock_choose();
    fprintf(notes, "version %d%c", MEDEA_RAW_VERSION, '\0');
    note_text(notes, "host", host.name);
    note_text(notes, "boot", host.boot);
    note_text(notes, "program", basename(options->command[0]));
    for (size_t i = 0; i < options->parameter_count; i++)
        note_text(notes, "parameter", options->parameters[i]);
    fputs("command", notes);
    for (char **word = options->command; *word; word++)
        note_word(notes, *word);
    fputc('\0', notes);
    note_clock(notes);
    if (fflush(notes) != 0) /* the job is to run all the same */
        medea_say("cannot write %s: %s", path, strerror(errno));
    free(path);
    return notes;
}

void medea_run_notes_signalled(FILE *notes)
{
    fprintf(notes, "signalled %" PRIu64 "%c", medea_clock_ticks(), '\0');
    note_clock(notes);
    fflush(notes);
}

void medea_run_notes_end(FILE *notes, int status)
{
    note_clock(notes);
    if (WIFSIGNALED(status))
        fprintf(notes, "killed %d%c", WTERMSIG(status), '\0');
    fprintf(notes, "host_fact cores=%ld%c", sysconf(_SC_NPROCESSORS_ONLN), '\0');
    fprintf(notes, "host_fact compute_rate=%.4g%c",
            medea_compute_rate(medea_steady_seconds, QUICK_TRIES), '\0');
    fprintf(notes, "exit%c", '\0');
    fflush(notes);
}

void medea_run_notes_lock(const char *folder)
{
    char *path = medea_text("%s/raw/run", folder);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        medea_die("%s holds no recording to finish: %s: %s", folder, path, strerror(errno));
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        medea_die("%s is still being recorded", folder);
    free(path);
}

bool medea_run_notes_are_abandoned(const char *folder)
{
    char *path = medea_text("%s/raw/run", folder);
    int file = open(path, O_RDWR | O_CLOEXEC);
    const bool is_locked = file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0;
    const bool is_there = access(path, F_OK) == 0; /* the recorder may have just finished */
    free(path);
    return is_locked && is_there;
}
