/*
 * The buffer is mapped once and reused, because a page fault costs more than copying the page.
 * No descriptor stays open: the program might close it and get its number for a file of its own.
 */
#include "record/probe/log.h"
#include "record/probe/process.h"
#include "record/probe/shield.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { ZFS_MAGIC = 0x2fc12fc1 };

static _Atomic uint64_t process_bytes, disk_sharers = 1;

void medea_log_share_disk(uint64_t processes)
{
    disk_sharers = processes;
}

static void discard_from_now_on(medea_log *log)
{
    log->header = &log->discarded_header;
    log->next = log->buffer = (char *)log->discarded;
    log->end = log->buffer + sizeof log->discarded;
}

static bool is_discarding(const medea_log *log)
{
    return log->header == &log->discarded_header;
}

/* Returns 0 if the file may grow by `added` to `size`, else an errno. Passing the size limit would
 * kill the program, and using up the disk would leave nothing for it or for the OTF2 files,
 * which can be a quarter larger than the logs. */
static int check_room(int file, uint64_t size, uint64_t added)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size / 4 * 5 > limit.rlim_cur)
        return EFBIG;
    uint64_t needed = added + (process_bytes + added) * disk_sharers * 5 / 4;
    struct statfs disk;
    if (fstatfs(file, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail * (uint64_t)disk.f_bsize < needed)
        return ENOSPC;
    return 0;
}

static int write_at(int file, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(file, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written == 0 ? ENOSPC : errno;
    }
    return 0;
}

/* There a store into a mapped file may need new blocks, and gets SIGBUS if the disk is full. */
static bool copies_on_write(int file)
{
    struct statfs disk;
    return fstatfs(file, &disk) == 0 &&
           ((uint32_t)disk.f_type == BTRFS_SUPER_MAGIC || disk.f_type == ZFS_MAGIC);
}

static int map_file(medea_log *log, int file, size_t size)
{
    int error = check_room(file, size, 0);
    if (error || (error = posix_fallocate(file, 0, (off_t)size)))
        return error;
    void *mapping = MAP_FAILED;
    if (!copies_on_write(file))
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    log->shared = mapping != MAP_FAILED;
    if (!log->shared)
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return errno;
    log->mapping = mapping;
    log->mapping_bytes = size;
    return 0;
}

static int create(medea_log *log, size_t buffer_bytes)
{
    int file = open(log->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return errno;
    int error = map_file(log, file, MEDEA_RAW_HEADER_BYTES + buffer_bytes);
    close(file);
    if (!log->mapping)
        return error;
    log->header = log->mapping;
    *log->header = (medea_raw_header){.magic = MEDEA_RAW_MAGIC,
                                      .version = MEDEA_RAW_VERSION,
                                      .buffer_bytes = buffer_bytes,
                                      .latest = medea_clock_read()};
    log->next = log->buffer = (char *)log->mapping + MEDEA_RAW_HEADER_BYTES;
    log->end = log->buffer + buffer_bytes;
    return 0;
}

void medea_log_open(medea_log *log, const char *folder, const char *name, size_t buffer_bytes)
{
    int saved_errno = errno;
    discard_from_now_on(log);
    if (folder) {
        int length = snprintf(log->path, sizeof log->path, "%s/%s", folder, name);
        int error = length < (int)sizeof log->path ? create(log, buffer_bytes) : ENAMETOOLONG;
        if (error)
            medea_process_stop(error);
    }
    errno = saved_errno;
}

void medea_log_save(const medea_log *log)
{
    if (!log->mapping)
        return;
    medea_shield_raise();
    int file = open(log->path, O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        medea_raw_header header = *(const medea_raw_header *)log->mapping;
        uint64_t used = header.total_bytes - header.flushed_bytes;
        const char *buffer = (const char *)log->mapping + MEDEA_RAW_HEADER_BYTES;
        if (!log->shared && used <= header.buffer_bytes &&
            write_at(file, buffer, used, MEDEA_RAW_HEADER_BYTES) == 0)
            write_at(file, &header, sizeof header, 0);
        close(file); /* which is what makes NFS send the mapped pages */
    }
    medea_shield_lower();
}

static int write_buffer(medea_log *log)
{
    size_t size = (size_t)(log->next - log->buffer);
    uint64_t offset = log->mapping_bytes + log->header->flushed_bytes;
    int file = open(log->path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = check_room(file, offset + size, size);
    if (!error)
        error = write_at(file, log->buffer, size, offset);
    if (close(file) != 0 && !error)
        error = errno;
    process_bytes += size;
    return error;
}

void medea_log_flush(medea_log *log)
{
    if (is_discarding(log)) {
        log->next = log->buffer;
        return;
    }
    medea_shield_raise();
    uint64_t start = medea_clock_ticks();
    int error = write_buffer(log);
    medea_raw_header *header = log->header;
    header->latest = medea_clock_read();
    if (error) {
        header->stop_errno = (uint64_t)error;
        discard_from_now_on(log);
        medea_process_stop(error);
    } else {
        header->flush_ticks += header->latest.ticks - start;
        header->flushed_bytes = header->total_bytes;
        log->next = log->buffer;
    }
    if (!log->shared)
        medea_log_save(log);
    medea_shield_lower();
}

void medea_log_append(medea_log *log, const char *bytes, size_t size)
{
    while (size > 0) {
        if (log->next == log->end)
            medea_log_flush(log);
        size_t room = (size_t)(log->end - log->next), part = size < room ? size : room;
        memcpy(log->next, bytes, part);
        log->next += part;
        atomic_signal_fence(memory_order_release);
        log->header->total_bytes += part;
        bytes += part;
        size -= part;
    }
    if (!log->shared)
        medea_log_save(log);
}

void medea_log_mend(medea_log *log)
{
    if (!is_discarding(log))
        log->next = log->buffer + (log->header->total_bytes - log->header->flushed_bytes);
}

void medea_log_close(medea_log *log)
{
    if (!log->mapping)
        return;
    int saved_errno = errno;
    log->header->thread_ended = 1;
    medea_log_save(log);
    /* A program with many short threads should not keep a buffer on disk for each. */
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t kept = (MEDEA_RAW_HEADER_BYTES + (size_t)(log->next - log->buffer)) / page * page + page;
    if (log->shared && !is_discarding(log) && kept < log->mapping_bytes)
        madvise((char *)log->mapping + kept, log->mapping_bytes - kept, MADV_REMOVE);
    munmap(log->mapping, log->mapping_bytes);
    log->mapping = NULL;
    discard_from_now_on(log);
    errno = saved_errno;
}
