/* Preloaded, this makes the recorder, and nothing else, believe that it runs on another host, whose
 * clocks are 1,000 s ahead and whose steady clock gains 1%. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static int is_recorder(const void *caller)
{
    Dl_info library;
    return dladdr(caller, &library) && strstr(library.dli_fname, "libmedea-record");
}

__attribute__((visibility("default"))) int gethostname(char *name, size_t len)
{
    struct utsname real;
    uname(&real);
    snprintf(name, len, "%s", is_recorder(__builtin_return_address(0)) ? "other" : real.nodename);
    return 0;
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int is_fooled = (clock_id == CLOCK_MONOTONIC_RAW || clock_id == CLOCK_REALTIME) &&
                          is_recorder(__builtin_return_address(0));
    const long result = syscall(SYS_clock_gettime, clock_id, tp);
    if (result == 0 && is_fooled) {
        int64_t time_ns = tp->tv_sec * 1000000000 + tp->tv_nsec;
        time_ns += 1000000000000 + (clock_id == CLOCK_MONOTONIC_RAW ? time_ns / 100 : 0);
        *tp = (struct timespec){time_ns / 1000000000, time_ns % 1000000000};
    }
    return (int)result;
}
