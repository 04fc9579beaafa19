/* Reads the symbol table itself: dladdr knows no static functions, and libelf must not be loaded
 * into a program that may bring its own. */
#include "record/probe/filter.h"
#include "record/common/demangle.h"
#include "record/probe/process.h"
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* The last rule that matches decides. A C++ function goes by its symbol, by its readable name, and
 * by that name without the parameters. */
static bool is_excluded(contents rules, const char *symbol)
{
    char *readable = medea_demangle(symbol);
    char *bare = readable ? strndup(readable, strcspn(readable, "(")) : NULL;
    bool excluded = false;
    for (const char *rule = rules.bytes; rule < rules.bytes + rules.size; rule += strlen(rule) + 1)
        if (fnmatch(rule + 1, symbol, 0) == 0 ||
            (bare && (fnmatch(rule + 1, readable, 0) == 0 || fnmatch(rule + 1, bare, 0) == 0)))
            excluded = rule[0] == '-';
    free(bare);
    free(readable);
    return excluded;
}

static void apply_to_table(contents rules, contents file, const Elf64_Shdr *table,
                           const Elf64_Shdr *strings, uint64_t bias, medea_map *excluded)
{
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *names = part_of(file, strings->sh_offset, strings->sh_size);
    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_value != 0 &&
            symbols[i].st_name < strings->sh_size && is_excluded(rules, names + symbols[i].st_name))
            medea_map_insert(excluded, bias + symbols[i].st_value);
}

static void apply_to_file(contents rules, contents file, uint64_t bias, medea_map *excluded)
{
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    const Elf64_Shdr *sections =
        header ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            apply_to_table(rules, file, &sections[i], &sections[sections[i].sh_link], bias,
                           excluded);
}

void medea_filter_apply(const char *path, uint64_t bias, medea_map *excluded)
{
    char rules_path[PATH_MAX + 16];
    snprintf(rules_path, sizeof rules_path, "%s/filter", medea_process_raw_folder());
    contents rules = map_contents(rules_path);
    if (!rules.bytes)
        return;
    contents file = map_contents(path);
    if (file.bytes) {
        apply_to_file(rules, file, bias, excluded);
        munmap(file.bytes, file.size);
    }
    munmap(rules.bytes, rules.size);
}
