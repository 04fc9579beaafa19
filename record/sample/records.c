/* Writing a thread's log of samples, which may have to be made in a signal handler. */
#include "record/common/host.h"
#include "record/common/map.h"
#include "record/probe/shield.h"
#include "record/sample/state.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE_BUFFER_BYTES = 60 * 1024, NOTE_BYTES = 320 };

static char key[24], folder[PATH_MAX + 40], notes[4][NOTE_BYTES];
static atomic_bool has_any_log;

void medea_samples_prepare(const char *raw_folder)
{
    const medea_host host = medea_host_identify();
    const medea_clock_sample now = medea_clock_read();
    snprintf(key, sizeof key, "%016" PRIx64,
             medea_hash_number(medea_hash_text(host.name) + (uint64_t)getpid(), now.wall_ns));
    snprintf(folder, sizeof folder, "%s/" MEDEA_SAMPLES_PREFIX "%s", raw_folder, key);
    snprintf(notes[0], NOTE_BYTES, "host %s", host.name);
    snprintf(notes[1], NOTE_BYTES, "boot %s", host.boot);
    snprintf(notes[2], NOTE_BYTES, "program %s", program_invocation_short_name);
    snprintf(notes[3], NOTE_BYTES, "clock %" PRIu64 " %" PRIu64 " %" PRIu64, now.ticks,
             now.steady_ns, now.wall_ns);
}

const char *medea_samples_key(void)
{
    return key;
}

bool medea_samples_exist(void)
{
    return has_any_log;
}

char *medea_put_number(char *end, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    while (count > 0)
        *end++ = digits[--count];
    *end = '\0';
    return end;
}

static void open_log(medea_sampler *sampler)
{
    medea_shield_raise();
    char name[24];
    has_any_log = sampler->has_log = true;
    medea_put_number(name, sampler->number);
    mkdir(folder, 0777);
    medea_log_open(&sampler->log, folder, name, SAMPLE_BUFFER_BYTES);
    MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_BEGIN, sampler->begun_at, sampler->is_main,
                        sampler->timer.period_ns, medea_process_origin_ticks);
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        medea_samples_note(sampler, notes[i]);
    medea_shield_lower();
}

void medea_samples_write(medea_sampler *sampler, medea_samples_kind kind, uint64_t time,
                         const uint64_t *words, size_t count)
{
    if (!sampler->has_log)
        open_log(sampler);
    medea_log_event(&sampler->log, (medea_raw_kind)kind, time, words, count);
}

void medea_samples_write_text(medea_sampler *sampler, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        uint64_t words[MEDEA_RAW_MAX_WORDS] = {0};
        const size_t size = left < sizeof words ? left : sizeof words;
        memcpy(words, text, size);
        medea_samples_write(sampler, MEDEA_SAMPLES_TEXT, 0, words, (size + 7) / 8);
        text += size;
        left -= size;
    }
}

void medea_samples_note(medea_sampler *sampler, const char *note)
{
    if (!medea_samples_lack(sampler, medea_hash_text(note)))
        return;
    medea_samples_write_text(sampler, note);
    medea_samples_write(sampler, MEDEA_SAMPLES_NOTE, 0, NULL, 0);
}
