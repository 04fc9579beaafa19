/* Reads the symbol table itself: dladdr knows no static functions, and libelf must not be loaded
 * into a program that may bring its own. */
#include "record/probe/filter.h"
#include "record/common/rules.h"
#include "record/probe/process.h"
#include "record/probe/shield.h"
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *bytes;
    size_t size;
} contents;

static contents map_contents(const char *path)
{
    contents mapped = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return mapped;
    struct stat status;
    if (fstat(file, &status) == 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        if (bytes != MAP_FAILED)
            mapped = (contents){bytes, (size_t)status.st_size};
    }
    close(file);
    return mapped;
}

static const void *part_of(contents file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

static medea_rules rules;
static pthread_once_t rules_loaded = PTHREAD_ONCE_INIT;
static pthread_mutex_t phases_lock = PTHREAD_MUTEX_INITIALIZER;
static medea_map phases;

static void load_rules(void)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/filter", medea_process_raw_folder());
    contents file = map_contents(path);
    rules = (medea_rules){file.bytes, file.size};
}

static void note_phase(uint64_t key)
{
    pthread_mutex_lock(&phases_lock);
    medea_map_insert(&phases, key);
    pthread_mutex_unlock(&phases_lock);
}

bool medea_filter_is_phase(uint64_t key)
{
    medea_shield_raise();
    pthread_mutex_lock(&phases_lock);
    const bool is_phase = medea_map_find(&phases, key);
    pthread_mutex_unlock(&phases_lock);
    medea_shield_lower();
    return is_phase;
}

bool medea_filter_keeps(uint64_t key, const char *name, const char *function)
{
    medea_shield_raise();
    pthread_once(&rules_loaded, load_rules);
    const medea_verdict verdict = medea_rules_judge(rules, name, function);
    if (verdict.is_phase)
        note_phase(key);
    medea_shield_lower();
    return !verdict.is_excluded;
}

static void apply_to_table(contents file, const Elf64_Shdr *table, const Elf64_Shdr *strings,
                           uint64_t bias, medea_map *excluded)
{
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *names = part_of(file, strings->sh_offset, strings->sh_size);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_value != 0 &&
            symbols[i].st_name < strings->sh_size &&
            !medea_filter_keeps(bias + symbols[i].st_value, names + symbols[i].st_name, NULL))
            medea_map_insert(excluded, bias + symbols[i].st_value);
}

static void apply_to_file(contents file, uint64_t bias, medea_map *excluded)
{
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    const Elf64_Shdr *sections =
        header ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            apply_to_table(file, &sections[i], &sections[sections[i].sh_link], bias, excluded);
}

void medea_filter_apply(const char *path, uint64_t bias, medea_map *excluded)
{
    pthread_once(&rules_loaded, load_rules);
    if (!rules.bytes)
        return;
    contents file = map_contents(path);
    if (file.bytes) {
        apply_to_file(file, bias, excluded);
        munmap(file.bytes, file.size);
    }
}
