/*
 * Preloaded into the first build of `record --build`, whose tree may be up to date with objects
 * that have no probes. To make and ninja, compiled files from before that build look ancient, so
 * they compile and link again. Nothing else is remade, and no file is touched.
 */
#include "record/common/journal.h"
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_build_tool(void)
{
    static const char *const tools[] = {"make", "gmake", "ninja", "ninja-build"};
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++)
        if (strcmp(program_invocation_short_name, tools[i]) == 0)
            return true;
    return false;
}

/* ELF, an archive, or LLVM's bitcode. */
static bool is_compiled(const char *path)
{
    char start[4] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_read = read(file, start, sizeof start) == sizeof start;
    close(file);
    return is_read && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "!<ar", 4) == 0 ||
                       memcmp(start, "BC\xc0\xde", 4) == 0);
}

static int look_at(const char *path, struct stat *status)
{
    const int result = (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
    const char *since = result == 0 && is_build_tool() ? getenv(MEDEA_STALE_VARIABLE) : NULL;
    if (since && S_ISREG(status->st_mode) &&
        status->st_mtim.tv_sec * 1000000000LL + status->st_mtim.tv_nsec <=
            strtoll(since, NULL, 10) &&
        is_compiled(path))
        status->st_mtim = (struct timespec){.tv_sec = 1};
    return result;
}

#define STAT(name, ...)                                                                            \
    __attribute__((visibility("default"))) int medea_##name(__VA_ARGS__) __asm__(#name);           \
    int medea_##name(__VA_ARGS__)                                                                  \
    {                                                                                              \
        return look_at(path, status);                                                              \
    }

STAT(stat, const char *path, struct stat *status)
STAT(stat64, const char *path, struct stat *status)

/* What programs call that were built with a glibc before 2.33. */
STAT(__xstat, __attribute__((unused)) int version, const char *path, struct stat *status)
STAT(__xstat64, __attribute__((unused)) int version, const char *path, struct stat *status)
