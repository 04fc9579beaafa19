/* The recorder's side of <medea/annotate.h>. A name's id is the hash of its text. */
#include "record/common/map.h"
#include "record/include/medea/annotate.h"
#include "record/probe/filter.h"
#include "record/probe/sampling.h"
#include "record/probe/thread.h"
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t meet_name(medea_thread *thread, const char *name)
{
    uint64_t id = medea_hash_text(name);
    uint64_t *slot = &thread->known_names[id % MEDEA_CACHE_SLOTS];
    uint64_t *other_slot = &thread->known_names[(id >> 32) % MEDEA_CACHE_SLOTS];
    if (*slot != id && *other_slot != id) {
        *(*slot ? other_slot : slot) = id;
        medea_note("name %" PRIu64 " %s", id, name);
        medea_filter_keeps(id, name, NULL); /* it may be the phase; it is kept in any case */
    }
    return id;
}

static void enter_named(const char *name, medea_raw_kind kind, uint64_t number)
{
    medea_thread *thread = name ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    const uint64_t id = meet_name(thread, name);
    if (medea_thread_push(thread, id, 0, true)) {
        const uint64_t site = medea_sampler_begin_region(id);
        if (kind == MEDEA_RAW_ENTER_NAMED)
            MEDEA_WRITE(thread, kind, medea_now(), id, site);
        else
            MEDEA_WRITE(thread, kind, medea_now(), id, number, site);
    }
    medea_thread_release();
}

static void begin(const char *name)
{
    enter_named(name, MEDEA_RAW_ENTER_NAMED, 0);
}

static void begin_iteration(const char *name, unsigned long number)
{
    enter_named(name, MEDEA_RAW_ENTER_ITERATION, number);
}

static void end(const char *name)
{
    medea_thread *thread = name ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    const uint64_t id = medea_hash_text(name);
    if (medea_thread_pop(thread, id)) {
        medea_sampler_end_region(id);
    } else {
        char text[256];
        snprintf(text, sizeof text, "the region \"%.100s\" was ended where it was not open", name);
        medea_note_warning(text);
    }
    medea_thread_release();
}

static void counter(const char *name, double value)
{
    medea_thread *thread = name && medea_process_is_recording() ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    uint64_t id = meet_name(thread, name), bits;
    memcpy(&bits, &value, sizeof bits);
    MEDEA_WRITE(thread, MEDEA_RAW_COUNTER, medea_now(), id, bits);
    medea_thread_release();
}

static void parameter_text(const char *name, const char *value)
{
    if (!name || !value || !medea_thread_claim())
        return;
    if (name[0] && !strchr(name, '='))
        medea_note("parameter %s=%s", name, value);
    else
        medea_note_warning("a parameter was dropped because its name is empty or holds \"=\"");
    medea_thread_release();
}

static void parameter(const char *name, double value)
{
    int saved_errno = errno;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain) {
        locale_t programs_own = uselocale(plain);
        char text[32];
        snprintf(text, sizeof text, "%.15g", value);
        if (strtod(text, NULL) != value)
            snprintf(text, sizeof text, "%.17g", value);
        uselocale(programs_own);
        freelocale(plain);
        parameter_text(name, text);
    }
    errno = saved_errno;
}

MEDEA_EXPORT const medea_annotations medea_annotations_1 = {
    begin, begin_iteration, end, counter, parameter, parameter_text,
};
