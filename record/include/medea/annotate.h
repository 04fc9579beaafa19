/*
 * Named regions, iterations, counters and run parameters for `medea record`.
 *
 * For C99 and C++. Copy this file into your program if you like: there is nothing to link (but
 * -ldl before glibc 2.34). Without `medea record` a call is a load and a branch. Every function
 * is thread-safe, copies the texts it needs and keeps errno. SPDX-License-Identifier: MIT
 */
#ifndef MEDEA_ANNOTATE_H
#define MEDEA_ANNOTATE_H
#include <dlfcn.h>
#include <errno.h>

/* What the recorder offers, as medea_annotations_1. Use the functions below instead. */
typedef struct {
    void (*begin)(const char *name);
    void (*begin_iteration)(const char *name, unsigned long number);
    void (*end)(const char *name);
    void (*counter)(const char *name, double value);
    void (*parameter)(const char *name, double value);
    void (*parameter_text)(const char *name, const char *value);
} medea_annotations;

#define MEDEA_ANNOTATION static inline __attribute__((no_instrument_function, unused))

MEDEA_ANNOTATION const medea_annotations *medea_annotations_find(void)
{
    static const medea_annotations absent = {0, 0, 0, 0, 0, 0};
    static const medea_annotations *known;
    const medea_annotations *found = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (__builtin_expect(!found, 0)) {
        int saved_errno = errno;
        /* A null handle is RTLD_DEFAULT, which has its name only under _GNU_SOURCE. */
        found = (const medea_annotations *)dlsym((void *)0, "medea_annotations_1");
        if (!found) {
            found = &absent;
            dlerror();
        }
        __atomic_store_n(&known, found, __ATOMIC_RELAXED);
        errno = saved_errno;
    }
    return found;
}

/** Enters the region `name` on this thread. */
MEDEA_ANNOTATION void medea_region_begin(const char *name)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->begin)
        recorder->begin(name);
}

/** Leaves the region `name`, and any that are still open inside it. */
MEDEA_ANNOTATION void medea_region_end(const char *name)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->end)
        recorder->end(name);
}

/** Enters the region `name` as iteration `number` of the program's main loop. */
MEDEA_ANNOTATION void medea_iteration_begin(const char *name, unsigned long number)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->begin_iteration)
        recorder->begin_iteration(name, number);
}

MEDEA_ANNOTATION void medea_iteration_end(const char *name)
{
    medea_region_end(name);
}

/** Records the present value of the quantity `name` on this thread. */
MEDEA_ANNOTATION void medea_counter(const char *name, double value)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->counter)
        recorder->counter(name, value);
}

/** Sets a parameter of the run, such as the problem size. The lowest rank's last value counts. */
MEDEA_ANNOTATION void medea_parameter(const char *name, double value)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->parameter)
        recorder->parameter(name, value);
}

MEDEA_ANNOTATION void medea_parameter_text(const char *name, const char *value)
{
    const medea_annotations *recorder = medea_annotations_find();
    if (recorder->parameter_text)
        recorder->parameter_text(name, value);
}

#endif
