#include "base/fail.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void medea_error_set(medea_error *err, const char *format, ...)
{
    if (!err)
        return;
    medea_error next; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    memcpy(err->message, next.message, strlen(next.message) + 1);
}

void medea_error_prefix(medea_error *err, const char *format, ...)
{
    if (!err)
        return;
    char place[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    medea_error_set(err, "%s: %s", place, err->message);
}
