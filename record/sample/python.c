/*
 * Python's own functions for this take locks and allocate, so its structures are read directly.
 * An interrupted interpreter may be half-way through changing them. The kernel then does the
 * reading, which fails where a load would crash.
 */
#include "record/sample/python.h"
#include "record/common/map.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { NO_FIELD = -1, FRAME_WORDS = 7, CODE_WORDS = 17, LONGEST_NAME = 1000 };

/* Offsets in bytes, by offsetof in each release's headers. */
typedef struct {
    int minor;
    int thread_frame, record_frame; /* the second, if the first leads to a _PyCFrame */
    int frame_code, frame_caller;
    int code_name, code_file, code_line;
    int ascii_bytes, compact_bytes; /* before the characters of a string */
} layout;

static const layout layouts[] = {{8, 24, NO_FIELD, 32, 24, 112, 104, 40, 48, 72},
                                 {9, 24, NO_FIELD, 32, 24, 112, 104, 40, 48, 72},
                                 {10, 24, NO_FIELD, 32, 24, 112, 104, 40, 48, 72},
                                 {11, 56, 8, 32, 48, 128, 112, 72, 48, 72},
                                 {12, 56, 0, 0, 8, 128, 112, 68, 40, 56},
                                 {13, 72, NO_FIELD, 0, 8, 128, 112, 68, 40, 56}};

static struct {
    void *link_map, *code_type, *text_type;
    void *(*thread_state)(void);
    const layout *layout; /* NULL if it is not known */
    pid_t process;
} python;

void medea_python_find(void)
{
    const char *(*version)(void) =
        __extension__(const char *(*)(void)) dlsym(RTLD_DEFAULT, "Py_GetVersion");
    python.code_type = version ? dlsym(RTLD_DEFAULT, "PyCode_Type") : NULL;
    Dl_info place;
    if (!python.code_type ||
        !dladdr1(python.code_type, &place, &python.link_map, RTLD_DL_LINKMAP)) {
        dlerror(); /* the program must not find an error of ours */
        return;
    }
    python.text_type = dlsym(RTLD_DEFAULT, "PyUnicode_Type");
    python.thread_state =
        __extension__(void *(*)(void)) dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    python.process = getpid();
    /* Builds for debugging, or without the global lock, have other layouts. */
    const bool is_usual = python.thread_state && !dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") &&
                          !dlsym(RTLD_DEFAULT, "_Py_DecRefShared") &&
                          strncmp(version(), "3.", 2) == 0;
    dlerror();
    for (size_t i = 0; is_usual && i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].minor == strtol(version() + 2, NULL, 10))
            python.layout = &layouts[i];
}

bool medea_python_is_module(const void *link_map)
{
    return link_map == python.link_map;
}

static bool fetch(void *to, uint64_t address, size_t size, bool is_interrupted)
{
    void *from = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    if (from && !is_interrupted)
        return memcpy(to, from, size);
    return from && process_vm_readv(python.process, &(struct iovec){to, size}, 1,
                                    &(struct iovec){from, size}, 1, 0) == (ssize_t)size;
}

/* A string keeps each character in 1, 2 or 4 bytes. Returns the end of its UTF-8. */
static char *put_text(char *end, uint64_t address)
{
    enum { TYPE = 1, LENGTH = 2, STATE = 4, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
    uint64_t head[5];
    if (!fetch(head, address, sizeof head, true) || head[TYPE] != (uintptr_t)python.text_type ||
        !(head[STATE] & IS_COMPACT))
        return stpcpy(end, "?");
    const size_t width = head[STATE] >> 2 & 7;
    const size_t length = head[LENGTH] < LONGEST_NAME ? head[LENGTH] : LONGEST_NAME;
    address += (uint64_t)(head[STATE] & IS_ASCII ? python.layout->ascii_bytes
                                                 : python.layout->compact_bytes);
    if (head[STATE] & IS_ASCII)
        return fetch(end, address, length, true) ? end + length : end;
    for (size_t i = 0; i < length && width <= sizeof(uint32_t); i++) {
        uint32_t point = 0;
        fetch(&point, address + i * width, width, true);
        int tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *end++ = (char)(tail ? (0xff80U >> tail | point >> 6 * tail) & 0xff : point);
        while (tail-- > 0)
            *end++ = (char)(0x80 | (point >> 6 * tail & 0x3f));
    }
    return end;
}

/* Returns its id, or 0 for what is no code object, as in the frames that stand for C. */
static uint64_t meet_code(medea_sampler *sampler, uint64_t address, bool is_interrupted)
{
    const layout *at = python.layout;
    uint64_t code[CODE_WORDS];
    if (!fetch(code, address, sizeof code, is_interrupted) ||
        code[1] != (uintptr_t)python.code_type)
        return 0;
    uint32_t line;
    memcpy(&line, (const char *)code + at->code_line, sizeof line);
    const uint64_t name = code[at->code_name / 8], file = code[at->code_file / 8];
    const uint64_t id = medea_hash_number(medea_hash_number(address, name), file + line);
    if (medea_samples_lack(sampler, id)) {
        *put_text(stpcpy(put_text(sampler->text, name), "\t"), file) = '\0';
        medea_samples_write_text(sampler, sampler->text);
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_SCRIPT, 0, id, line);
    }
    return id;
}

static uint64_t innermost_frame(medea_sampler *sampler, bool is_interrupted)
{
    const layout *at = python.layout;
    const uint64_t thread = at ? (uintptr_t)python.thread_state() : 0;
    uint64_t frame = 0;
    if (!at || (thread &&
                !fetch(&frame, thread + (uint64_t)at->thread_frame, sizeof frame, is_interrupted)))
        medea_samples_note(sampler,
                           "warning this Python cannot be read safely (CPython 3.8 to 3.13 "
                           "can), so its stacks show the interpreter's C functions");
    else if (frame && at->record_frame != NO_FIELD &&
             !fetch(&frame, frame + (uint64_t)at->record_frame, sizeof frame, is_interrupted))
        return 0;
    return frame;
}

bool medea_python_add_frames(medea_sampler *sampler, bool is_interrupted)
{
    const size_t first = is_interrupted ? sampler->frame_count : 0;
    size_t count = first;
    uint64_t frame = innermost_frame(sampler, is_interrupted), words[FRAME_WORDS];
    for (size_t seen = 0;
         seen < MEDEA_DEEPEST_STACK && fetch(words, frame, sizeof words, is_interrupted); seen++) {
        const uint64_t id =
            meet_code(sampler, words[python.layout->frame_code / 8], is_interrupted);
        if (id)
            sampler->frames[count++] = (medea_stack_frame){.module = id};
        frame = words[python.layout->frame_caller / 8];
    }
    if (count > first)
        sampler->frame_count = count;
    return count > first;
}
