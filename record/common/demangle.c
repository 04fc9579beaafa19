#include "record/common/demangle.h"
#include <stddef.h>
#include <string.h>

/* Weak, so that the C++ library is not forced into programs that do not use it. */
__attribute__((weak, visibility("default"))) char *__cxa_demangle(const char *symbol, char *buffer,
                                                                  size_t *size, int *status);

char *medea_demangle(const char *symbol)
{
    int status;
    if (!__cxa_demangle || strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    return __cxa_demangle(symbol, NULL, NULL, &status);
}
