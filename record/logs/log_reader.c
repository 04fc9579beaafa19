#include "record/logs/log_reader.h"
#include "record/support/support.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The program may change the header under the reader, so two readings have to agree. */
static bool read_steady_header(int file, medea_raw_header *header)
{
    medea_raw_header before;
    if (pread(file, header, sizeof *header, 0) != sizeof *header)
        return false;
    do
        before = *header;
    while (pread(file, header, sizeof *header, 0) == sizeof *header &&
           header->flushed_bytes != before.flushed_bytes);
    *header = before;
    return true;
}

bool medea_log_read_header(const char *path, medea_raw_header *header)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno != ENOENT)
        medea_die("cannot read %s: %s", path, strerror(errno));
    bool is_log = file >= 0 && read_steady_header(file, header) && header->magic == MEDEA_RAW_MAGIC;
    if (file >= 0)
        close(file);
    if (is_log && (header->version == 0 || header->version > MEDEA_RAW_VERSION))
        medea_die("%s has format %" PRIu64 ", not %d: finish it with the medea that recorded it",
                  path, header->version, MEDEA_RAW_VERSION);
    if (is_log && header->flushed_bytes <= header->total_bytes &&
        header->total_bytes - header->flushed_bytes <= header->buffer_bytes &&
        header->buffer_bytes <= UINT32_MAX)
        return true;
    *header = (medea_raw_header){0};
    return false;
}

void medea_log_reader_open(medea_log_reader *reader, const char *path,
                           const medea_raw_header *header)
{
    reader->header = header;
    reader->position = reader->next = reader->count = 0;
    reader->is_damaged = false;
    reader->file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (path && reader->file < 0)
        medea_die("cannot read %s: %s", path, strerror(errno));
}

void medea_log_reader_close(medea_log_reader *reader)
{
    if (reader->file >= 0)
        close(reader->file);
}

/* A program that still runs may have flushed the buffer meanwhile, and be filling it again. */
static bool was_flushed_since(const medea_log_reader *reader)
{
    medea_raw_header now;
    return pread(reader->file, &now, sizeof now, 0) == sizeof now &&
           now.flushed_bytes > reader->header->flushed_bytes;
}

static ssize_t read_at(medea_log_reader *reader, size_t size, uint64_t offset)
{
    return pread(reader->file, reader->block, size, (off_t)(MEDEA_RAW_HEADER_BYTES + offset));
}

/* Reads on into the block, and returns the number of bytes: 0 at the end. */
static size_t read_block(medea_log_reader *reader)
{
    const medea_raw_header *header = reader->header;
    bool is_flushed = reader->position < header->flushed_bytes;
    uint64_t left = (is_flushed ? header->flushed_bytes : header->total_bytes) - reader->position;
    if (left == 0 || reader->is_damaged)
        return 0;
    size_t wanted = left < sizeof reader->block ? left : sizeof reader->block;
    ssize_t size =
        is_flushed ? 0 : read_at(reader, wanted, reader->position - header->flushed_bytes);
    if (is_flushed || was_flushed_since(reader))
        size = read_at(reader, wanted, header->buffer_bytes + reader->position);
    reader->is_damaged = size != (ssize_t)wanted;
    reader->position += wanted;
    return size > 0 ? (size_t)size : 0;
}

static inline bool read_word(medea_log_reader *reader, uint64_t *word)
{
    if (reader->next == reader->count) {
        reader->next = 0;
        reader->count = read_block(reader) / sizeof *word;
        if (reader->count == 0)
            return false;
    }
    *word = reader->block[reader->next++];
    return true;
}

bool medea_log_read_event(medea_log_reader *reader, medea_raw_event *event)
{
    uint64_t head;
    if (!read_word(reader, &head))
        return false;
    event->kind = head % (1 << MEDEA_RAW_KIND_BITS);
    event->ticks = head >> MEDEA_RAW_TIME_SHIFT;
    memset(event->words, 0, sizeof event->words);
    const size_t count = head >> MEDEA_RAW_KIND_BITS & MEDEA_RAW_MAX_WORDS;
    bool is_whole = event->kind >= MEDEA_RAW_ENTER_FUNCTION && event->kind < MEDEA_RAW_KIND_END;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = read_word(reader, &event->words[i]);
    if (!is_whole)
        reader->is_damaged = true;
    return is_whole;
}

char *medea_log_read_all(const char *path, const medea_raw_header *header, size_t *size)
{
    char *bytes = NULL;
    FILE *all = open_memstream(&bytes, size);
    medea_log_reader reader;
    medea_log_reader_open(&reader, path, header);
    for (size_t part; all && (part = read_block(&reader)) > 0;)
        fwrite(reader.block, 1, part, all);
    medea_log_reader_close(&reader);
    if (!all || fclose(all) != 0)
        medea_die("out of memory");
    return bytes;
}
