/* Filling the caller's error. `err` may always be NULL.
 * These are macros so that the compiler and the analyser see which status is returned. */
#ifndef MEDEA_BASE_FAIL_H
#define MEDEA_BASE_FAIL_H
#include "base/memory.h"
#include <medea/error.h>

#define MEDEA_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

MEDEA_PRINTF(2) void medea_error_set(medea_error *err, const char *format, ...);

/** Puts "PLACE: " before the message that `err` already holds. */
MEDEA_PRINTF(2) void medea_error_prefix(medea_error *err, const char *format, ...);

/** Sets the message, printf style, and yields `status`. */
#define medea_fail(err, status, ...) (medea_error_set(err, __VA_ARGS__), (status))

#define medea_fail_memory(err) medea_fail(err, MEDEA_ERR_NOMEM, "out of memory")

/** Releases `pool` and returns `status`, or in place of MEDEA_OK an error if the pool failed. */
static inline medea_status medea_pool_finish(medea_pool *pool, medea_status status,
                                             medea_error *err)
{
    const bool failed = status == MEDEA_OK && pool->failed;
    medea_pool_release(pool);
    return failed ? medea_fail_memory(err) : status;
}

#endif
