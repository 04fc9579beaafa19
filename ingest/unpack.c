/* gzip goes through zlib, because libarchive ignores a wrong checksum and loses the last 64 KiB
 * before a cut. Other compressions go through libarchive; plain files are read directly. */
#include "ingest/unpack.h"
#include "base/memory.h"
#include "base/progress.h"
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PACKED_BYTES = 64 * 1024, MARK_BYTES = 6, GZIP_WINDOW = 16 + MAX_WBITS };

/* Monitors' files shrink by less than 100 times. A few kilobytes could else keep medea busy for
 * hours. */
enum { FREELY_UNPACKED_BYTES = 128 << 20, MOST_EXPANSION = 500 };

struct medea_unpacker {
    int file;
    size_t size, consumed, unpacked;
    bool drained, cut_off; /* drained: the file itself is at its end */
    unsigned char packed[PACKED_BYTES];
    size_t waiting; /* bytes at the start of `packed` that were only looked at */
    bool is_gzip, between_members;
    z_stream gzip;
    struct archive *archive;
};

static ssize_t read_file_bytes(medea_unpacker *unpacker, void *bytes, size_t capacity)
{
    ssize_t length = 0;
    if (unpacker->drained)
        return 0;
    do
        length = read(unpacker->file, bytes, capacity);
    while (length < 0 && errno == EINTR && !medea_interrupted());
    unpacker->consumed += length > 0 ? (size_t)length : 0;
    unpacker->drained = length == 0;
    return length;
}

static medea_status fail_reading(medea_error *err)
{
    return errno == EINTR ? medea_fail(err, MEDEA_ERR_INTERRUPTED, "interrupted")
                          : medea_fail(err, MEDEA_ERR_IO, "%s", strerror(errno));
}

static ssize_t next_packed(medea_unpacker *unpacker)
{
    const size_t waiting = unpacker->waiting;
    unpacker->waiting = 0;
    return waiting ? (ssize_t)waiting : read_file_bytes(unpacker, unpacker->packed, PACKED_BYTES);
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **bytes)
{
    medea_unpacker *unpacker = context;
    const ssize_t length = next_packed(unpacker);
    if (length < 0)
        archive_set_error(archive, errno, "%s", strerror(errno));
    *bytes = unpacker->packed;
    return length;
}

static medea_status fail_damaged(const char *cause, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_DATA, "the compressed data is damaged (%s)",
                      cause ? cause : "it ends too early");
}

static medea_status open_archive(medea_unpacker *unpacker, int filter, medea_error *err)
{
    struct archive *archive = unpacker->archive = archive_read_new();
    struct archive_entry *entry;
    if (!archive)
        return medea_fail_memory(err);
    if (archive_read_support_filter_by_code(archive, filter) != ARCHIVE_OK ||
        archive_read_support_format_raw(archive) != ARCHIVE_OK ||
        archive_read_support_format_empty(archive) != ARCHIVE_OK ||
        archive_read_open(archive, unpacker, NULL, feed_archive, NULL) != ARCHIVE_OK ||
        archive_read_next_header(archive, &entry) < ARCHIVE_WARN)
        return fail_damaged(archive_error_string(archive), err);
    return MEDEA_OK;
}

static bool has_mark(const medea_unpacker *unpacker, const char *mark)
{
    return unpacker->waiting >= MARK_BYTES && memcmp(unpacker->packed, mark, strlen(mark)) == 0;
}

static medea_status start(medea_unpacker *unpacker, medea_error *err)
{
    struct stat facts;
    if (unpacker->file < 0 || fstat(unpacker->file, &facts) != 0)
        return fail_reading(err);
    unpacker->size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    while (unpacker->waiting < MARK_BYTES && !unpacker->drained) {
        const ssize_t length = read_file_bytes(unpacker, unpacker->packed + unpacker->waiting,
                                               MARK_BYTES - unpacker->waiting);
        if (length < 0)
            return fail_reading(err);
        unpacker->waiting += (size_t)length;
    }
    if (has_mark(unpacker, "\x1f\x8b")) {
        unpacker->is_gzip = inflateInit2(&unpacker->gzip, GZIP_WINDOW) == Z_OK;
        return unpacker->is_gzip ? MEDEA_OK : medea_fail_memory(err);
    }
    if (has_mark(unpacker, "\x28\xb5\x2f\xfd") || has_mark(unpacker, "\x50\x2a\x4d\x18"))
        return open_archive(unpacker, ARCHIVE_FILTER_ZSTD, err);
    if (has_mark(unpacker, "\3757zXZ"))
        return open_archive(unpacker, ARCHIVE_FILTER_XZ, err);
    if (has_mark(unpacker, "BZh"))
        return open_archive(unpacker, ARCHIVE_FILTER_BZIP2, err);
    return MEDEA_OK;
}

medea_status medea_unpacker_open(const char *path, medea_unpacker **out, medea_error *err)
{
    medea_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return medea_fail_memory(err);
    unpacker->file = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    const medea_status status = start(unpacker, err);
    if (status == MEDEA_OK)
        *out = unpacker;
    else
        medea_unpacker_close(unpacker);
    return status;
}

void medea_unpacker_close(medea_unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->is_gzip)
        inflateEnd(&unpacker->gzip);
    archive_read_free(unpacker->archive);
    if (unpacker->file >= 0)
        close(unpacker->file);
    free(unpacker);
}

static medea_status read_gzip(medea_unpacker *unpacker, char *bytes, size_t capacity,
                              size_t *length, medea_error *err)
{
    z_stream *stream = &unpacker->gzip;
    stream->next_out = (Bytef *)bytes;
    stream->avail_out = (uInt)capacity;
    while (stream->avail_out == capacity) {
        if (stream->avail_in == 0) {
            const ssize_t packed = next_packed(unpacker);
            if (packed < 0)
                return fail_reading(err);
            stream->next_in = unpacker->packed;
            stream->avail_in = (uInt)packed;
        }
        /* Members may follow each other, and zeros may pad the last. */
        for (; unpacker->between_members && stream->avail_in && !*stream->next_in;
             stream->next_in++)
            stream->avail_in--;
        unpacker->between_members &= stream->avail_in == 0;
        const int outcome = inflate(stream, Z_NO_FLUSH);
        if (outcome == Z_STREAM_END) {
            unpacker->between_members = true;
            inflateReset(stream);
        } else if (outcome == Z_BUF_ERROR && unpacker->drained) {
            unpacker->cut_off = !unpacker->between_members;
            break;
        } else if (outcome != Z_OK && outcome != Z_BUF_ERROR) {
            return fail_damaged(stream->msg, err);
        }
    }
    *length = capacity - stream->avail_out;
    return MEDEA_OK;
}

static medea_status read_archive(medea_unpacker *unpacker, char *bytes, size_t capacity,
                                 size_t *length, medea_error *err)
{
    if (unpacker->cut_off || archive_format(unpacker->archive) == ARCHIVE_FORMAT_EMPTY)
        return MEDEA_OK;
    /* A failing call loses what it had gathered, so ask for no more than a filter's block. */
    const la_ssize_t got =
        archive_read_data(unpacker->archive, bytes, MEDEA_MIN(capacity, (size_t)PACKED_BYTES));
    if (got < 0 && !unpacker->drained)
        return fail_damaged(archive_error_string(unpacker->archive), err);
    unpacker->cut_off = got < 0;
    *length = got < 0 ? 0 : (size_t)got;
    return MEDEA_OK;
}

static medea_status read_packed(medea_unpacker *unpacker, char *bytes, size_t capacity,
                                size_t *length, medea_error *err)
{
    if (unpacker->unpacked > FREELY_UNPACKED_BYTES &&
        unpacker->unpacked / MOST_EXPANSION > unpacker->consumed)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "it unpacks to more than the limit of %d times its size; if that is "
                          "meant, unpack it first",
                          MOST_EXPANSION);
    const medea_status status = unpacker->is_gzip
                                    ? read_gzip(unpacker, bytes, capacity, length, err)
                                    : read_archive(unpacker, bytes, capacity, length, err);
    unpacker->unpacked += *length;
    return status;
}

medea_status medea_unpacker_read(medea_unpacker *unpacker, char *bytes, size_t capacity,
                                 size_t *length, medea_error *err)
{
    *length = 0;
    if (unpacker->is_gzip || unpacker->archive)
        return read_packed(unpacker, bytes, capacity, length, err);
    if (unpacker->waiting) {
        *length = MEDEA_MIN(capacity, unpacker->waiting);
        memcpy(bytes, unpacker->packed, *length);
        unpacker->waiting -= *length;
        memmove(unpacker->packed, unpacker->packed + *length, unpacker->waiting);
        return MEDEA_OK;
    }
    const ssize_t got = read_file_bytes(unpacker, bytes, capacity);
    if (got < 0)
        return fail_reading(err);
    *length = (size_t)got;
    return MEDEA_OK;
}

bool medea_unpacker_cut_off(const medea_unpacker *unpacker)
{
    return unpacker->cut_off;
}

double medea_unpacker_share(const medea_unpacker *unpacker)
{
    return unpacker->size ? MEDEA_MIN(1, (double)unpacker->consumed / (double)unpacker->size) : -1;
}
