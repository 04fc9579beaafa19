#include "record/probe/code.h"
#include "record/common/map.h"
#include "record/probe/filter.h"
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static medea_map addresses, modules, excluded;

static int find_segment(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    medea_segment *found = argument;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && found->address - start < segment->p_memsz) {
            *found =
                (medea_segment){found->address, object->dlpi_addr, start, start + segment->p_memsz,
                                object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe"};
            return 1;
        }
    }
    return 0;
}

medea_segment medea_code_segment(uint64_t address)
{
    medea_segment found = {.address = address};
    dl_iterate_phdr(find_segment, &found);
    return found;
}

static void note_module(const medea_segment *found)
{
    medea_map_entry *seen = medea_map_insert(&modules, found->start);
    if (!seen || seen->number++ > 0)
        return;
    char *path = realpath(found->name, NULL);
    struct stat file;
    if (path && stat(path, &file) == 0) {
        medea_note("module %" PRIu64 " %" PRIu64 " %" PRIu64 " %lld %s", found->bias, found->start,
                   found->end, file.st_mtim.tv_sec * 1000000000LL + file.st_mtim.tv_nsec, path);
        medea_filter_apply(path, found->bias, &excluded);
    }
    free(path);
}

uint64_t medea_code_classify(uint64_t address)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    if (!medea_map_find(&addresses, address)) {
        /* The loader has a lock of its own, and runs instrumented callbacks under it. */
        pthread_mutex_unlock(&lock);
        medea_segment found = medea_code_segment(address);
        pthread_mutex_lock(&lock);
        if (found.name)
            note_module(&found);
        medea_map_insert(&addresses, address);
    }
    bool is_excluded = medea_map_find(&excluded, address);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return is_excluded ? address | MEDEA_CODE_EXCLUDED : address;
}

void medea_code_exclude(medea_thread *thread, uint64_t address)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    medea_map_insert(&excluded, address);
    pthread_mutex_unlock(&lock);
    *medea_code_slot(thread, address) = address | MEDEA_CODE_EXCLUDED;
    errno = saved_errno;
}
