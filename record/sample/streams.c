/* The C library's streams reach the kernel without passing `read` or `write`. What a call has moved
 * follows from how full the stream's buffer was before and after. Most calls move nothing, and are
 * not recorded. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "record/sample/files.h"
#include "record/sample/next.h"
#include "record/sample/threads.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>

typedef struct {
    FILE *stream;
    size_t buffered;
    uint64_t start;
} stream_call;

/* Streams in memory have a negative one, or none. */
static int descriptor_of(const FILE *stream)
{
    return stream ? stream->_fileno : -1;
}

static size_t unread(const FILE *stream)
{
    return (size_t)(stream->_IO_read_end - stream->_IO_read_ptr);
}

static stream_call begin_writing(FILE *stream)
{
    return (stream_call){stream, descriptor_of(stream) > 0 ? __fpending(stream) : 0, medea_now()};
}

static stream_call begin_reading(FILE *stream)
{
    return (stream_call){stream, unread(stream), medea_now()};
}

static void note(medea_io_function function, stream_call call, size_t more, size_t less)
{
    if (more <= less)
        return;
    const uint64_t end = medea_now();
    medea_io_note(function, medea_io_file(descriptor_of(call.stream), false), more - less,
                  call.start, end);
}

static void end_writing(medea_io_function function, stream_call call, size_t given)
{
    if (descriptor_of(call.stream) > 0)
        note(function, call, call.buffered + given, __fpending(call.stream));
}

static void end_reading(medea_io_function function, stream_call call, size_t taken)
{
    note(function, call, unread(call.stream) + taken, call.buffered);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
 */
#define CALL(way, function, type, name, parameters, arguments, bytes)                              \
    MEDEA_EXPORT type name parameters;                                                             \
    type name parameters                                                                           \
    {                                                                                              \
        const stream_call call = begin_##way(stream);                                              \
        type result = MEDEA_CALL_NEXT(name, arguments);                                            \
        end_##way(MEDEA_IO_##function, call, bytes);                                               \
        return result;                                                                             \
    }

CALL(reading, fread, size_t, fread, (void *to, size_t size, size_t count, FILE *stream),
     (to, size, count, stream), result *size)
CALL(reading, fread, size_t, __fread_chk,
     (void *to, size_t room, size_t size, size_t count, FILE *stream),
     (to, room, size, count, stream), result *size)
CALL(reading, fgets, char *, fgets, (char *to, int size, FILE *stream), (to, size, stream),
     result ? strlen(result) : 0)
CALL(writing, fwrite, size_t, fwrite, (const void *from, size_t size, size_t count, FILE *stream),
     (from, size, count, stream), result *size)
CALL(writing, fputs, int, fputs, (const char *text, FILE *stream), (text, stream),
     result >= 0 ? strlen(text) : 0)
CALL(writing, fflush, int, fflush, (FILE * stream), (stream), 0)
CALL(writing, fprintf, int, vfprintf, (FILE * stream, const char *format, va_list rest),
     (stream, format, rest), result > 0 ? (size_t)result : 0)
CALL(writing, fprintf, int, __vfprintf_chk,
     (FILE * stream, int level, const char *format, va_list rest), (stream, level, format, rest),
     result > 0 ? (size_t)result : 0)

MEDEA_EXPORT int fprintf(FILE *stream, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    const int result = vfprintf(stream, format, rest);
    va_end(rest);
    return result;
}

MEDEA_EXPORT int __fprintf_chk(FILE *stream, int level, const char *format, ...);
int __fprintf_chk(FILE *stream, int level, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    const int result = __vfprintf_chk(stream, level, format, rest);
    va_end(rest);
    return result;
}

MEDEA_EXPORT int fclose(FILE *stream)
{
    const uint64_t file = medea_io_file(descriptor_of(stream), false);
    const stream_call call = begin_writing(stream);
    const int result = MEDEA_NEXT(fclose)(stream);
    medea_io_note(MEDEA_IO_fclose, file, call.buffered, call.start, medea_now());
    return result;
}

#define OPEN(name)                                                                                 \
    MEDEA_EXPORT FILE *name(const char *path, const char *mode)                                    \
    {                                                                                              \
        const uint64_t start = medea_now();                                                        \
        FILE *stream = MEDEA_NEXT(name)(path, mode);                                               \
        const uint64_t end = medea_now();                                                          \
        medea_io_note(MEDEA_IO_fopen, medea_io_file(descriptor_of(stream), true), 0, start, end);  \
        return stream;                                                                             \
    }

OPEN(fopen)
OPEN(fopen64)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
 */
