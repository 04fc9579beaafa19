#include "record/probe/openmp_imports.h"
#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { VERSION_INDEX_MASK = 0x7fff };

static uint64_t value_of(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates some of these entries in place, and leaves others as they are. */
static const void *table_of(const struct link_map *object, Elf64_Sxword tag)
{
    uint64_t address = value_of(object, tag);
    if (address && address < object->l_addr)
        address += object->l_addr;
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

static const void *advanced(const void *entry, size_t bytes)
{
    return bytes ? (const char *)entry + bytes : NULL;
}

/* Returns the function of the first of `count` relocations that asks for `version` and finds it in
 * libgomp. */
static const char *search(const struct link_map *object, const Elf64_Rela *relocations,
                          size_t count, const Elf64_Vernaux *version, void *libgomp)
{
    const char *strings = table_of(object, DT_STRTAB), *version_name = strings + version->vna_name;
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const Elf64_Versym *versions = table_of(object, DT_VERSYM);
    for (size_t i = 0; relocations && symbols && versions && i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        const char *name = strings + symbols[symbol].st_name;
        if ((versions[symbol] & VERSION_INDEX_MASK) == version->vna_other &&
            dlvsym(RTLD_DEFAULT, name, version_name) == dlvsym(libgomp, name, version_name))
            return name;
    }
    return NULL;
}

static const char *search_need(const struct link_map *object, const Elf64_Verneed *need,
                               void *libgomp)
{
    static const Elf64_Sxword tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const char *found = NULL;
    for (const Elf64_Vernaux *version = advanced(need, need->vn_aux); version && !found;
         version = advanced(version, version->vna_next))
        for (size_t i = 0; i < sizeof tables / sizeof *tables && !found; i++)
            found = search(object, table_of(object, tables[i][0]),
                           value_of(object, tables[i][1]) / sizeof(Elf64_Rela), version, libgomp);
    return found;
}

const char *medea_openmp_import_from(void *libgomp)
{
    const char *found = NULL;
    for (const struct link_map *object = _r_debug.r_map; object && !found;
         object = object->l_next) {
        const char *strings = table_of(object, DT_STRTAB);
        for (const Elf64_Verneed *need = table_of(object, DT_VERNEED); strings && need && !found;
             need = advanced(need, need->vn_next))
            if (strncmp(strings + need->vn_file, "libgomp", strlen("libgomp")) == 0)
                found = search_need(object, need, libgomp);
    }
    return found;
}
