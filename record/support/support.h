/* Failure and memory in medea-record. It is a short-lived program: whatever goes wrong while it
 * writes a trace ends it with a message, and the raw logs stay for another try. */
#ifndef MEDEA_RECORD_SUPPORT_SUPPORT_H
#define MEDEA_RECORD_SUPPORT_SUPPORT_H
#include "record/common/map.h"

#define MEDEA_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

extern const char *medea_speaker; /* begins each message */

/** Prints a line on standard error; medea_die then exits with status 1. */
MEDEA_FORMAT(1) void medea_say(const char *format, ...);
MEDEA_FORMAT(1) _Noreturn void medea_die(const char *format, ...);

/* None of these returns NULL. Texts and arrays are the caller's to free. */
void *medea_zeroed(size_t count, size_t size);
MEDEA_FORMAT(1) char *medea_text(const char *format, ...);
medea_map_entry *medea_entry(medea_map *map, uint64_t key);
void *medea_make_room(void *items, size_t count, size_t size);

/** A copy that is never freed. Equal texts get the same one. */
const char *medea_lasting(const char *text);

/** Adds a zeroed item to an array that only ever grew this way, and gives its address. */
#define MEDEA_APPEND(items, count)                                                                 \
    ((items) = medea_make_room(items, count, sizeof *(items)), &(items)[(count)++])

/** Makes bytes that are not UTF-8, and control characters, into question marks. */
void medea_make_printable(char *text);

/** Returns the file with a NUL after it, to be freed, or exits. */
char *medea_read_file(const char *path, size_t *size);

/** Writes a whole file, or exits. */
void medea_write_file(const char *path, const char *bytes, size_t size);

/** Removes a folder and all in it, following no links. */
void medea_remove_tree(const char *path);

#endif
