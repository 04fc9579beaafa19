/* What the parts of a thread's sampler share. All of it is safe in a signal handler unless it says
 * otherwise, and is for whoever has claimed the sampler. */
#ifndef MEDEA_RECORD_SAMPLER_STATE_H
#define MEDEA_RECORD_SAMPLER_STATE_H
#include "record/common/samples.h"
#include "record/probe/process.h"
#include "record/sample/timer.h"
#include "record/sample/unwind.h"
#include <sys/types.h>

enum {
    MEDEA_DEEPEST_STACK = 256, /* frames further out are cut off */
    MEDEA_CHECKED_SLOTS = 36,  /* a deeper stack is unwound at each call */
    MEDEA_PLACE_SLOTS = 1 << 11,
    MEDEA_SITE_SLOTS = 1 << 9,
    MEDEA_SITE_WAYS = 4, /* a wrapper of MPI is one site for many stacks */
    MEDEA_DEFINED_SLOTS = 1 << 13,
    MEDEA_NAME_SLOTS = 1 << 6
};

/** What is known of an address of code. */
typedef struct {
    uint64_t address, module; /* the module's id, or 0 */
    uint32_t offset, function, generation;
    medea_unwind_rule rule;
    bool is_python; /* it lies in the interpreter */
} medea_code_place;

typedef struct {
    uint64_t module;
    uint32_t offset, function;
} medea_stack_frame;

/** A stack that a call was made from. It is the same again if these words of it are. */
typedef struct {
    uint64_t site, pointer, id;
    uint32_t count, generation;
    struct {
        const uint64_t *slot;
        uint64_t value;
    } checks[MEDEA_CHECKED_SLOTS];
} medea_known_site;

typedef struct {
    uint64_t key, id;
} medea_named_id;

/** The time that a thread was ready without a core, and the clocks when that was last read. */
typedef struct {
    uint64_t wall_ns, cpu_ns, sleeps, total_ns, stolen_ns;
} medea_ready_time;

typedef struct medea_sampler {
    atomic_bool is_claimed;
    bool has_log, is_main, has_stopped, may_be_parked;
    pid_t tid;
    uint64_t number, owner; /* of its log, and of the log of events */
    uint32_t evictions;
    uint64_t stack_low, stack_high;
    medea_timer timer;
    uint64_t begun_at, last_sample, samples_since_usage;
    medea_ready_time ready;
    uint64_t earlier[MEDEA_USED_COUNT]; /* by the threads that had this sampler before */
    struct medea_sampler *next, **link; /* among those that run */
    medea_log log;
    char text[2 * PATH_MAX];
    size_t frame_count;
    medea_stack_frame frames[2 * MEDEA_DEEPEST_STACK]; /* the innermost first */
    medea_named_id modules[MEDEA_NAME_SLOTS], begun[MEDEA_NAME_SLOTS], files[MEDEA_NAME_SLOTS];
    uint64_t defined[MEDEA_DEFINED_SLOTS];
    medea_code_place places[MEDEA_PLACE_SLOTS];
    medea_known_site sites[MEDEA_SITE_SLOTS];
} medea_sampler;

/** The calling thread's, or NULL. */
extern _Thread_local medea_sampler *medea_own_sampler __attribute__((tls_model("initial-exec")));

/** Fails, and never waits, if the sampler is in use. */
static inline bool medea_sampler_claim(medea_sampler *sampler)
{
    return sampler && !atomic_exchange_explicit(&sampler->is_claimed, true, memory_order_acquire);
}

static inline void medea_sampler_release(medea_sampler *sampler)
{
    atomic_store_explicit(&sampler->is_claimed, false, memory_order_release);
}

/** Reads the facts that a log begins with. Not for a signal handler. */
void medea_samples_prepare(const char *raw_folder);

/** KEY, as in common/samples.h. */
const char *medea_samples_key(void);

/** Whether any thread of the process has a log. */
bool medea_samples_exist(void);

/** The first record makes the log. */
void medea_samples_write(medea_sampler *sampler, medea_samples_kind kind, uint64_t time,
                         const uint64_t *words, size_t count);
void medea_samples_write_text(medea_sampler *sampler, const char *text);

/** Writes a note about the process, unless it has lately written the same. */
void medea_samples_note(medea_sampler *sampler, const char *note);

#define MEDEA_SAMPLES_WRITE(sampler, kind, time, ...)                                              \
    medea_samples_write(sampler, kind, time, (const uint64_t[]){__VA_ARGS__},                      \
                        sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/** Whether `id` has to be defined, which the caller then does. */
static inline bool medea_samples_lack(medea_sampler *sampler, uint64_t id)
{
    uint64_t *slot = &sampler->defined[id % MEDEA_DEFINED_SLOTS];
    const bool lacks = *slot != id;
    *slot = id;
    return lacks;
}

/** Appends a number in decimal, and returns the new end. */
char *medea_put_number(char *end, uint64_t number);

#endif
