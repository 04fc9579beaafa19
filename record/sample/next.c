#include "record/sample/next.h"
#include <dlfcn.h>
#include <errno.h>

/* The linker's names for the ends of the section. */
extern medea_next first_next[] __asm__("__start_medea_next") __attribute__((visibility("hidden")));
extern medea_next end_of_next[] __asm__("__stop_medea_next") __attribute__((visibility("hidden")));

__attribute__((constructor)) void medea_next_find_all(void)
{
    const int saved_errno = errno;
    for (medea_next *next = first_next; next < end_of_next; next++)
        if (!next->target)
            next->target = dlsym(RTLD_NEXT, next->name);
    errno = saved_errno;
}
