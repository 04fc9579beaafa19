#include "record/probe/code.h"
#include "record/probe/filter.h"
#include "record/probe/shield.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A segment of a file, at the addresses where it is or was. */
typedef struct module {
    struct module *older;
    uint64_t start, end, tag;
    uint64_t identity; /* of the file's path and date */
    uint64_t unloads;  /* medea_code_unloads when it was last seen there */
} module;

_Atomic uint64_t medea_code_unloads;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static module *modules;
static medea_map excluded; /* by tagged address */

static int find_segment(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    medea_segment *found = argument;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && found->address - start < segment->p_memsz) {
            found->bias = object->dlpi_addr;
            found->start = start;
            found->end = start + segment->p_memsz;
            found->name = object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe";
            return 1;
        }
    }
    found->order++;
    return 0;
}

medea_segment medea_code_segment(uint64_t address)
{
    medea_segment found = {.address = address};
    dl_iterate_phdr(find_segment, &found);
    return found;
}

bool medea_code_is_own(const void *address)
{
    /* The linker defines both for each object. */
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

static module *add_module(const medea_segment *found, uint64_t identity)
{
    module *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (module){modules, found->start, found->end, .identity = identity};
    const uint64_t step = UINT64_C(1) << MEDEA_CODE_ADDRESS_BITS;
    for (const module *old = modules; old; old = old->older)
        if (old->start < added->end && added->start < old->end && old->tag >= added->tag)
            added->tag = (old->tag + step) & ~MEDEA_CODE_EXCLUDED;
    return modules = added;
}

/* A library that is opened again at its old place is the same module. */
static module *identify(const medea_segment *found)
{
    char *path = realpath(found->name, NULL);
    struct stat file;
    const bool is_there = path && stat(path, &file) == 0;
    const uint64_t date =
        is_there ? (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec : 0;
    const uint64_t identity = medea_hash_number(medea_hash_text(found->name), date);
    module *known = modules;
    while (known && !(known->start == found->start && known->identity == identity))
        known = known->older;
    if (!known && (known = add_module(found, identity)) && is_there) {
        const uint64_t tag = known->tag;
        medea_note("module %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s", found->bias + tag,
                   found->start + tag, found->end + tag, date, path);
        medea_filter_apply(path, found->bias + tag, &excluded);
    }
    free(path);
    return known;
}

static uint64_t look_up(uint64_t address, uint64_t unloads)
{
    pthread_mutex_lock(&lock);
    module *known = modules;
    while (known && !(known->unloads == unloads && address >= known->start && address < known->end))
        known = known->older;
    if (!known) {
        /* The loader has a lock of its own, and runs instrumented callbacks under it. */
        pthread_mutex_unlock(&lock);
        const medea_segment found = medea_code_segment(address);
        pthread_mutex_lock(&lock);
        if (found.name && (known = identify(&found)))
            known->unloads = unloads;
    }
    const uint64_t tagged = address + (known ? known->tag : 0);
    const bool is_excluded = medea_map_find(&excluded, tagged);
    pthread_mutex_unlock(&lock);
    return is_excluded ? tagged | MEDEA_CODE_EXCLUDED : tagged;
}

static void remember(medea_thread *thread, uint64_t known)
{
    medea_map_entry *entry = medea_map_insert(&thread->met_code, medea_code_untagged(known));
    if (entry)
        entry->number = known;
}

/* Addresses that share a slot come here often, so the thread's own map answers without a lock. */
uint64_t medea_code_classify(medea_thread *thread, uint64_t address)
{
    const uint64_t unloads = medea_code_unloads;
    const medea_map_entry *met =
        thread->met_unloads == unloads ? medea_map_find(&thread->met_code, address) : NULL;
    uint64_t known = met ? met->number : 0;
    if (!met) {
        medea_shield_raise();
        if (thread->met_unloads != unloads)
            medea_map_clear(&thread->met_code);
        thread->met_unloads = unloads;
        remember(thread, known = look_up(address, unloads));
        medea_shield_lower();
    }
    atomic_store_explicit(medea_code_slot(thread, address), known, memory_order_relaxed);
    return known;
}

void medea_code_exclude(medea_thread *thread, uint64_t tagged)
{
    medea_shield_raise();
    pthread_mutex_lock(&lock);
    medea_map_insert(&excluded, tagged);
    pthread_mutex_unlock(&lock);
    remember(thread, tagged | MEDEA_CODE_EXCLUDED);
    *medea_code_slot(thread, medea_code_untagged(tagged)) = tagged | MEDEA_CODE_EXCLUDED;
    medea_shield_lower();
}

static int count_unloads(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = object->dlpi_subs;
    return 1;
}

static void forget_code(medea_thread *thread)
{
    for (size_t i = 0; i < MEDEA_CACHE_SLOTS; i++)
        if (atomic_load_explicit(&thread->known_code[i], memory_order_relaxed))
            atomic_store_explicit(&thread->known_code[i], 0, memory_order_relaxed);
}

MEDEA_EXPORT int medea_code_close(void *library) __asm__("dlclose");

int medea_code_close(void *library)
{
    static int (*_Atomic known)(void *);
    int (*target)(void *) = known;
    if (!target) {
        *(void **)&target = dlsym(RTLD_NEXT, "dlclose");
        known = target;
    }
    const int result = target(library);
    uint64_t unloads = 0;
    dl_iterate_phdr(count_unloads, &unloads);
    if (atomic_exchange(&medea_code_unloads, unloads) != unloads)
        medea_thread_for_each(forget_code);
    return result;
}
