/*
 * A thread's second log, raw/samples-KEY/N, with the header and the head words of common/raw.h.
 * It holds what a signal handler writes, and what must not begin a process's recording, because
 * the shells and launchers do it too. A process with events names its KEY in the note `samples`.
 *
 * raw/sampling asks for it: "HZ COUNT", and for each counter a line "TYPE CONFIG NAME".
 *
 * Ids are hashes, so a thread that has forgotten a definition just writes it again.
 */
#ifndef MEDEA_RECORD_SAMPLES_H
#define MEDEA_RECORD_SAMPLES_H
#include "record/common/raw.h"

#define MEDEA_SAMPLES_PREFIX "samples-"
#define MEDEA_SAMPLING_FILE "sampling"

/* Stacks are read on x86-64, with _dl_find_object. */
#if defined __x86_64__ && __GLIBC__ == 2 && __GLIBC_MINOR__ >= 35
#define MEDEA_CAN_SAMPLE 1
#else
#define MEDEA_CAN_SAMPLE 0
#endif

/* In a virtual machine the kernel takes 50 us to deliver a sample, and this rate keeps that under
 * 1%. It is a prime, so that samples do not keep step with a program that works by the clock. */
enum { MEDEA_DEFAULT_SAMPLE_HZ = 181, MEDEA_HIGHEST_SAMPLE_HZ = 10000, MEDEA_MOST_COUNTERS = 6 };

/* A call site with this bit is the id of a MEDEA_SAMPLES_SITE, and no address. */
#define MEDEA_SITE_BIT (UINT64_C(1) << 63)

/* The stack above the outermost frame that was found. */
enum { MEDEA_STACK_WHOLE = 1, MEDEA_STACK_CUT = 2 };

/* `node` is the current one of a profile, or 0. */
typedef enum {
    MEDEA_SAMPLES_TEXT = 1, /* up to 56 more bytes of the text that the next record takes */
    MEDEA_SAMPLES_NOTE,     /* text: a note about the process, as in common/raw.h */
    MEDEA_SAMPLES_BEGIN,    /* is the main thread, period in ns or 0, ticks that times count from */
    MEDEA_SAMPLES_OWNER,    /* N of the thread's log of events */
    MEDEA_SAMPLES_MODULE,   /* id, its file's mtime; text: the path */
    MEDEA_SAMPLES_SCRIPT,   /* id, first line; text: a Python function's name, a tab, its file */
    MEDEA_SAMPLES_FILE,     /* id; text: the path */
    /* id, the caller's id, module or script, place in it, start of the function. A caller's place
     * is inside its call instruction. */
    MEDEA_SAMPLES_FRAME,
    MEDEA_SAMPLES_SITE,   /* id, frame, the plain call site or 0 */
    MEDEA_SAMPLES_ENDING, /* the site that began a user's region, the site that ended it */
    MEDEA_SAMPLES_SAMPLE, /* frame, node */
    MEDEA_SAMPLES_SLEEP,  /* site, node, ticks */
    MEDEA_SAMPLES_IO,     /* site, node, ticks, medea_io_function, file, bytes */
    /* What the thread has used since it began: CPU ns, ns ready without a core, voluntary and
     * involuntary switches, minor and major faults; and the time of the sample before. */
    MEDEA_SAMPLES_USAGE,
    MEDEA_SAMPLES_COUNTS, /* node, and what each counter has gained */
    MEDEA_SAMPLES_CORES,  /* text: those that it may run on */
    MEDEA_SAMPLES_MEMORY, /* the process's peak in bytes */
    MEDEA_SAMPLES_KIND_END
} medea_samples_kind;

enum {
    MEDEA_USED_CPU_NS,
    MEDEA_USED_READY_NS, /* UINT64_MAX if the kernel does not tell */
    MEDEA_USED_VOLUNTARY,
    MEDEA_USED_INVOLUNTARY,
    MEDEA_USED_MINOR_FAULTS,
    MEDEA_USED_MAJOR_FAULTS,
    MEDEA_USED_COUNT
};

/* X(name, what it does with bytes) */
#define MEDEA_IO_FUNCTIONS(X)                                                                      \
    X(open, NEITHER)                                                                               \
    X(close, NEITHER)                                                                              \
    X(fsync, NEITHER)                                                                              \
    X(read, READS)                                                                                 \
    X(write, WRITES)                                                                               \
    X(fopen, NEITHER)                                                                              \
    X(fread, READS)                                                                                \
    X(fgets, READS)                                                                                \
    X(fwrite, WRITES)                                                                              \
    X(fputs, WRITES)                                                                               \
    X(fprintf, WRITES)                                                                             \
    X(fflush, WRITES)                                                                              \
    X(fclose, WRITES)

typedef enum { MEDEA_IO_NEITHER, MEDEA_IO_READS, MEDEA_IO_WRITES } medea_io_direction;

#define MEDEA_IO_ID(name, direction) MEDEA_IO_##name,
typedef enum { MEDEA_IO_FUNCTIONS(MEDEA_IO_ID) MEDEA_IO_FUNCTION_COUNT } medea_io_function;

#endif
