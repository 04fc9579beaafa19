/* Reading one raw log (common/raw.h), in constant memory. */
#ifndef MEDEA_RECORD_LOGS_LOG_READER_H
#define MEDEA_RECORD_LOGS_LOG_READER_H
#include "record/common/raw.h"
#include <stdio.h>

typedef struct {
    medea_raw_kind kind;
    uint64_t ticks;                      /* since its process began */
    uint64_t words[MEDEA_RAW_MAX_WORDS]; /* 0 beyond those that it has */
} medea_raw_event;

typedef struct {
    const medea_raw_header *header;
    int file;
    uint64_t position; /* of the end of the block, in the log */
    size_t next, count;
    bool is_damaged; /* the log ended before its header says it does */
    uint64_t block[8192];
} medea_log_reader;

/** Returns false if the file has no header yet. One of another version is fatal. */
bool medea_log_read_header(const char *path, medea_raw_header *header);

/** Reads as far as `header` says, which must outlast the reader. A NULL path is an empty log. */
void medea_log_reader_open(medea_log_reader *reader, const char *path,
                           const medea_raw_header *header);
void medea_log_reader_close(medea_log_reader *reader);

/** Where the next event begins. Set `position` to it in a new reader, to go on from there. */
static inline uint64_t medea_log_reader_place(const medea_log_reader *reader)
{
    return reader->position - (reader->count - reader->next) * sizeof *reader->block;
}

/** Returns false at the end. */
bool medea_log_read_event(medea_log_reader *reader, medea_raw_event *event);

/** Returns the whole log, to be freed. */
char *medea_log_read_all(const char *path, const medea_raw_header *header, size_t *size);

#endif
