#include "record/common/demangle.h"
#include <stdio.h>
#include <string.h>

/* Weak, so that the C++ library is not forced into programs that do not use it. */
__attribute__((weak, visibility("default"))) char *__cxa_demangle(const char *symbol, char *buffer,
                                                                  size_t *size, int *status);

/* gfortran calls a module's procedure __MODULE_MOD_PROCEDURE. */
static char *demangle_fortran(const char *symbol)
{
    const char *mark = strstr(symbol, "_MOD_");
    char *name;
    if (!mark || mark <= symbol + 2 ||
        asprintf(&name, "%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + strlen("_MOD_")) <
            0)
        return NULL;
    return name;
}

char *medea_demangle(const char *symbol)
{
    if (strncmp(symbol, "__", 2) == 0)
        return demangle_fortran(symbol);
    int status;
    if (!__cxa_demangle || strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    return __cxa_demangle(symbol, NULL, NULL, &status);
}
