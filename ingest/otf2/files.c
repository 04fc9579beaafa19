/* An event file is a row of chunks of one size. Each starts with a mark, a byte-order mark and the
 * numbers (from 1) of its first and last event, so only the last chunk has to be walked. */
#include "ingest/otf2/files.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    END_OF_CHUNK = 0,
    END_OF_BUFFER = 1,
    END_OF_FILE = 2,
    TIMESTAMP = 5,
    ATTRIBUTES = 6,
    LITTLE_ENDIAN_MARK = 0x42,
    CHUNK_HEADER_SIZE = 18,
    LONG_FORM = 0xff
};

/* Records of a single number (enter, leave, requests, the old fork and tasks) state no length, but
 * the number starts with its own, where 0xff stands for "undefined" and nothing follows. */
static bool is_single_number(uint8_t type)
{
    return type == 12 || type == 13 || type == 16 || type == 17 || type == 20 || type == 21 ||
           type == 24 || (type >= 28 && type <= 30);
}

static uint64_t number_at(const uint8_t *bytes, bool little_endian)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | bytes[little_endian ? 7 - i : i];
    return value;
}

/* Of the record at `record`, or more than `left` if it does not fit. */
static uint64_t record_size(const uint8_t *record, size_t left, bool little_endian)
{
    if (record[0] == TIMESTAMP)
        return 9;
    if (left < 2)
        return 2;
    if (record[1] != LONG_FORM)
        return 2U + record[1];
    if (is_single_number(record[0]))
        return 2;
    return left < 10 ? 10 : 10 + MEDEA_MIN(number_at(record + 2, little_endian), left);
}

static otf2_file walk_chunk(const uint8_t *chunk, size_t size, uint64_t file_size)
{
    const bool little_endian = chunk[1] == LITTLE_ENDIAN_MARK;
    uint64_t events = number_at(chunk + 2, little_endian) - 1;
    for (size_t at = CHUNK_HEADER_SIZE; at < size && chunk[at] != END_OF_CHUNK;) {
        if (chunk[at] == END_OF_FILE)
            return (otf2_file){MEDEA_LOCATION_WHOLE, file_size, 0};
        const uint64_t length = record_size(chunk + at, size - at, little_endian);
        if (length > size - at)
            break;
        events += chunk[at] != TIMESTAMP && chunk[at] != ATTRIBUTES;
        at += length;
    }
    return (otf2_file){MEDEA_LOCATION_CUT_OFF, MEDEA_MIN(events, file_size), 0};
}

/* Returns the file, or -1 if it is not there or empty. */
static int open_sized(const char *path, uint64_t *size)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return -1;
    *size = (uint64_t)facts.st_size;
    return open(path, O_RDONLY | O_CLOEXEC);
}

otf2_file medea_otf2_inspect_definitions(const char *path)
{
    uint64_t size;
    const int file = open_sized(path, &size);
    if (file < 0)
        return (otf2_file){MEDEA_LOCATION_MISSING, 0, 0};
    uint8_t end[2];
    const bool whole = size >= 2 && pread(file, end, 2, (off_t)size - 2) == 2 &&
                       end[0] == END_OF_FILE && end[1] == END_OF_BUFFER;
    close(file);
    return whole ? (otf2_file){MEDEA_LOCATION_WHOLE, size, 0}
                 : (otf2_file){MEDEA_LOCATION_CUT_OFF, 0, 0};
}

otf2_file medea_otf2_inspect_events(const char *path, uint64_t chunk_size)
{
    uint64_t size;
    const int file = open_sized(path, &size);
    if (file < 0)
        return (otf2_file){MEDEA_LOCATION_MISSING, 0, 0};
    otf2_file result = {MEDEA_LOCATION_CUT_OFF, 0, 0};
    if (size >= CHUNK_HEADER_SIZE) {
        const uint64_t start = (size - CHUNK_HEADER_SIZE) / chunk_size * chunk_size;
        const size_t length = MEDEA_MIN(size - start, chunk_size);
        uint8_t *chunk = malloc(length);
        if (chunk && pread(file, chunk, length, (off_t)start) == (ssize_t)length)
            result = walk_chunk(chunk, length, size);
        else
            result.failure = chunk ? EIO : ENOMEM;
        free(chunk);
    }
    close(file);
    return result;
}
