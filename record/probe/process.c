#include "record/probe/process.h"
#include "record/common/host.h"
#include "record/common/map.h"
#include "record/probe/interface.h"
#include "record/probe/shield.h"
#include "record/probe/thread.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOTES_BUFFER_BYTES = 60 * 1024 };

_Atomic unsigned medea_process_silence;
uint64_t medea_process_origin_ticks, medea_process_budget_ppm;
bool medea_process_profiles;

static pthread_once_t loaded = PTHREAD_ONCE_INIT, begun = PTHREAD_ONCE_INIT;
static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static char raw_folder[PATH_MAX], own_folder[PATH_MAX + 16];
static medea_clock_sample origin;
static medea_host host;
static medea_log notes;
static medea_map warnings;
static bool has_notes, is_forked_copy;
static pid_t noting_process; /* a child of vfork shares all this */

static const medea_symbol exit_symbol = {.name = "_exit"};
static medea_interface exits = {.symbols = &exit_symbol, .count = 1};

/* A forked copy shares the mapped buffers with its parent, so it must never write to them. */
static void forget_in_child(void)
{
    if (!has_notes)
        return;
    is_forked_copy = true;
    has_notes = false;
    medea_process_silence |= MEDEA_STOPPED;
    medea_thread_disown();
}

static void load(void)
{
    int saved_errno = errno;
    const char *folder = getenv(MEDEA_RAW_VARIABLE);
    if (folder && strlen(folder) < sizeof raw_folder) {
        memcpy(raw_folder, folder, strlen(folder) + 1);
        medea_clock_choose();
        origin = medea_clock_read();
        medea_process_origin_ticks = origin.ticks;
        pthread_atfork(NULL, NULL, forget_in_child);
    }
    errno = saved_errno;
}

/* Other libraries' constructors may cause events before this one has run. */
__attribute__((constructor)) static void on_load(void)
{
    pthread_once(&loaded, load);
}

/* A signal handler is no place to ask the loader. */
__attribute__((constructor)) static void find_exit(void)
{
    medea_interface_bind(&exits, NULL);
}

static void append_note(const char *text, size_t size)
{
    pthread_mutex_lock(&notes_lock);
    medea_log_append(&notes, text, size);
    pthread_mutex_unlock(&notes_lock);
}

/* A signal handler may end the process, perhaps from inside a probe or malloc. */
static void conclude(void)
{
    medea_shield_raise();
    medea_current.busy = true;
    if (medea_current.thread)
        medea_profile_mend(medea_current.thread->profile);
    if (notes.mapping)
        ((medea_raw_header *)notes.mapping)->latest = medea_clock_read();
    append_note("exit", sizeof "exit");
    medea_thread_save_all();
    medea_log_save(&notes);
    medea_shield_lower();
}

__attribute__((destructor)) static void on_unload(void)
{
    if (has_notes) {
        medea_current.busy = true;
        medea_note_clock();
        conclude();
    }
}

/* These run no destructors. */
#define QUICK_EXIT(name)                                                                           \
    MEDEA_EXPORT _Noreturn void medea_##name(int status) __asm__(#name);                           \
    void medea_##name(int status)                                                                  \
    {                                                                                              \
        if (has_notes && getpid() == noting_process)                                               \
            conclude();                                                                            \
        void (*target)(int);                                                                       \
        *(void **)&target = medea_interface_target(&exits, medea_interface_bind(&exits, NULL), 0); \
        target(status);                                                                            \
        __builtin_unreachable();                                                                   \
    }

QUICK_EXIT(_exit)
QUICK_EXIT(_Exit)

void medea_process_note_lost_events(void)
{
    if (!is_forked_copy)
        return;
    char path[PATH_MAX + 16];
    stpcpy(stpcpy(path, raw_folder), "/" MEDEA_RAW_FORKED);
    const int saved_errno = errno;
    mknod(path, S_IFREG | 0666, 0);
    errno = saved_errno;
}

const char *medea_process_raw_folder(void)
{
    on_load();
    return raw_folder[0] && !is_forked_copy ? raw_folder : NULL;
}

static void note_sample(medea_clock_sample sample)
{
    medea_note("clock %" PRIu64 " %" PRIu64 " %" PRIu64, sample.ticks, sample.steady_ns,
               sample.wall_ns);
}

static void read_profile_request(void)
{
    char path[PATH_MAX + 16], budget[24] = "";
    snprintf(path, sizeof path, "%s/profile", raw_folder);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    medea_process_profiles = file >= 0;
    if (file < 0)
        return;
    if (read(file, budget, sizeof budget - 1) > 0)
        medea_process_budget_ppm = strtoull(budget, NULL, 10);
    close(file);
}

static void begin(void)
{
    read_profile_request();
    host = medea_host_identify();
    snprintf(own_folder, sizeof own_folder, "%s/process-XXXXXX", raw_folder);
    if (!mkdtemp(own_folder)) {
        own_folder[0] = '\0';
        medea_process_stop(errno);
        return;
    }
    medea_log_open(&notes, own_folder, "notes", NOTES_BUFFER_BYTES);
    has_notes = true;
    noting_process = getpid();
    medea_note("host %s", host.name);
    medea_note("boot %s", host.boot);
    medea_note("program %s", program_invocation_short_name);
    note_sample(origin);
}

const char *medea_process_begin(void)
{
    medea_shield_raise();
    pthread_once(&begun, begin);
    medea_shield_lower();
    return own_folder[0] ? own_folder : NULL;
}

bool medea_process_is_asked(const char *request)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", raw_folder, request);
    const int saved_errno = errno;
    const bool is_there = access(path, F_OK) == 0;
    errno = saved_errno;
    return is_there;
}

void medea_process_stop(int error_number)
{
    medea_process_silence |= MEDEA_STOPPED;
    if (has_notes && notes.mapping)
        ((medea_raw_header *)notes.mapping)->stop_errno = (uint64_t)error_number;
}

uint64_t medea_process_host(void)
{
    return medea_hash_number(medea_hash_text(host.name), medea_hash_text(host.boot));
}

void medea_note(const char *format, ...)
{
    if (!has_notes)
        return;
    medea_shield_raise();
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0) {
        append_note(text, (size_t)length + 1);
        free(text);
    }
    medea_shield_lower();
}

void medea_note_warning(const char *text)
{
    if (!has_notes)
        return;
    medea_shield_raise();
    pthread_mutex_lock(&notes_lock);
    medea_map_entry *seen = medea_map_insert(&warnings, medea_hash_text(text));
    bool is_new = seen && seen->number++ == 0;
    pthread_mutex_unlock(&notes_lock);
    if (is_new)
        medea_note("warning %s", text);
    medea_shield_lower();
}

void medea_note_clock(void)
{
    note_sample(medea_clock_read());
}
