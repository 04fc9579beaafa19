/* The kernel is asked at each call which file a descriptor stands for, because a program has many
 * ways to change that which the recorder does not see. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "record/sample/files.h"
#include "record/common/map.h"
#include "record/probe/sampling.h"
#include "record/sample/next.h"
#include "record/sample/threads.h"
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_inside(const char *path, const char *folder)
{
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

/* The kernel's files are no I/O, nor are the recorder's and the one by which libomp finds itself.
 */
static bool is_programs(const char *path)
{
    const char *raw_folder = medea_process_raw_folder();
    return raw_folder && path[0] == '/' && !is_inside(path, "/proc") && !is_inside(path, "/sys") &&
           !is_inside(path, raw_folder) && !strstr(path, "/__KMP_REGISTERED_LIB_");
}

static uint64_t name_file(medea_sampler *sampler, int descriptor)
{
    char link[48], *path = sampler->text;
    medea_put_number(stpcpy(link, "/proc/self/fd/"), (uint64_t)descriptor);
    const ssize_t length = readlink(link, path, PATH_MAX);
    path[length > 0 ? length : 0] = '\0';
    if (!is_programs(path))
        return 0;
    const uint64_t id = medea_hash_text(path);
    if (medea_samples_lack(sampler, id)) {
        medea_samples_write_text(sampler, path);
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_FILE, 0, id);
    }
    return id;
}

/* Without the flag, a network file system would write the file back to answer. */
static uint64_t identify(medea_sampler *sampler, int descriptor, bool is_fresh)
{
    struct statx file;
    if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
              STATX_TYPE | STATX_INO | STATX_BTIME, &file) != 0 ||
        !S_ISREG(file.stx_mode))
        return 0;
    const uint64_t key = medea_hash_number(
        medea_raw_pair(file.stx_dev_major ^ file.stx_btime.tv_nsec << 1, file.stx_dev_minor),
        file.stx_ino);
    medea_named_id *known = &sampler->files[key % MEDEA_NAME_SLOTS];
    if (known->key != key || is_fresh)
        *known = (medea_named_id){key, name_file(sampler, descriptor)};
    return known->id;
}

uint64_t medea_io_file(int descriptor, bool is_fresh)
{
    medea_sampler *sampler = descriptor >= 0 ? medea_sampler_in_program() : NULL;
    if (!medea_sampler_claim(sampler))
        return 0;
    const int saved_errno = errno;
    const uint64_t id = identify(sampler, descriptor, is_fresh);
    errno = saved_errno;
    medea_sampler_release(sampler);
    return id;
}

void medea_io_note(medea_io_function function, uint64_t file, uint64_t bytes, uint64_t start,
                   uint64_t end)
{
    if (!file)
        return;
    medea_sampler *sampler = medea_own_sampler;
    const uint64_t site = medea_sampler_site(0);
    if (medea_sampler_claim(sampler)) {
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_IO, start, site, medea_sampler_node(),
                            end - start, function, file, bytes);
        medea_sampler_release(sampler);
    }
}

/* Each stands in for `name`, and is recorded as `function`. A failed call moves no bytes. */
#define CALL(function, type, name, parameters, arguments)                                          \
    MEDEA_EXPORT type name parameters;                                                             \
    type name parameters                                                                           \
    {                                                                                              \
        const uint64_t id = medea_io_file(file, false), start = medea_now();                       \
        const type result = MEDEA_CALL_NEXT(name, arguments);                                      \
        medea_io_note(MEDEA_IO_##function, id, result > 0 ? (uint64_t)result : 0, start,           \
                      medea_now());                                                                \
        return result;                                                                             \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
 */
CALL(read, ssize_t, read, (int file, void *to, size_t size), (file, to, size))
CALL(read, ssize_t, __read_chk, (int file, void *to, size_t size, size_t room),
     (file, to, size, room))
CALL(read, ssize_t, pread, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CALL(read, ssize_t, pread64, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CALL(read, ssize_t, readv, (int file, const struct iovec *to, int count), (file, to, count))
CALL(read, ssize_t, preadv, (int file, const struct iovec *to, int count, off_t at),
     (file, to, count, at))
CALL(read, ssize_t, preadv64, (int file, const struct iovec *to, int count, off_t at),
     (file, to, count, at))
CALL(write, ssize_t, write, (int file, const void *from, size_t size), (file, from, size))
CALL(write, ssize_t, pwrite, (int file, const void *from, size_t size, off_t at),
     (file, from, size, at))
CALL(write, ssize_t, pwrite64, (int file, const void *from, size_t size, off_t at),
     (file, from, size, at))
CALL(write, ssize_t, writev, (int file, const struct iovec *from, int count), (file, from, count))
CALL(write, ssize_t, pwritev, (int file, const struct iovec *from, int count, off_t at),
     (file, from, count, at))
CALL(write, ssize_t, pwritev64, (int file, const struct iovec *from, int count, off_t at),
     (file, from, count, at))
CALL(fsync, int, fsync, (int file), (file))
CALL(fsync, int, fdatasync, (int file), (file))
CALL(close, int, close, (int file), (file))

#define OPEN(name, parameters, ...)                                                                \
    MEDEA_EXPORT int name parameters                                                               \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const mode_t mode =                                                                        \
            flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;        \
        va_end(rest);                                                                              \
        const uint64_t start = medea_now();                                                        \
        const int file = MEDEA_NEXT(name)(__VA_ARGS__, flags, mode);                               \
        const uint64_t end = medea_now();                                                          \
        medea_io_note(MEDEA_IO_open, medea_io_file(file, true), 0, start, end);                    \
        return file;                                                                               \
    }

OPEN(open, (const char *path, int flags, ...), path)
OPEN(open64, (const char *path, int flags, ...), path)
OPEN(openat, (int folder, const char *path, int flags, ...), folder, path)
OPEN(openat64, (int folder, const char *path, int flags, ...), folder, path)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
 */
