/* A program that works with several MPIs, as mpi4py does, may refer to a newer function weakly and
 * call it only if its address is not 0. The recorder's entry points would make every function seem
 * to be there. So where the MPI lacks one, such references are set back to 0. */
#include "record/probe/mpi_library.h"
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const struct dl_phdr_info *object;
    const ElfW(Rela) * relocations;
    const ElfW(Sym) * symbols;
    const char *names;
    size_t relocation_bytes;
    uintptr_t protected_start, protected_end; /* made read-only after relocation */
} linked_object;

typedef struct {
    const char *name;
    void **slot;
    bool is_protected;
} weak_reference;

typedef struct {
    weak_reference *items;
    size_t count;
} weak_references;

static void *at_address(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static void read_dynamic_section(linked_object *self, const ElfW(Dyn) * entry)
{
    const uintptr_t base = self->object->dlpi_addr;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the base to these, unless the section is read-only. */
        const void *table = at_address(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
        if (entry->d_tag == DT_RELA)
            self->relocations = table;
        else if (entry->d_tag == DT_SYMTAB)
            self->symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            self->names = table;
        else if (entry->d_tag == DT_RELASZ)
            self->relocation_bytes = entry->d_un.d_val;
    }
}

static void add_reference(weak_references *found, const linked_object *self, const char *name,
                          uintptr_t slot)
{
    const uintptr_t page_bytes = (uintptr_t)getpagesize();
    weak_reference *items = reallocarray(found->items, found->count + 1, sizeof *items);
    if (!items)
        return;
    found->items = items;
    items[found->count++] = (weak_reference){
        name, at_address(slot),
        slot >= self->protected_start && slot / page_bytes < self->protected_end / page_bytes};
}

/* It runs under a lock of the loader, and so must not ask that anything. */
static int find_references(struct dl_phdr_info *object, size_t size, void *found)
{
    (void)size;
    linked_object self = {.object = object};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_DYNAMIC) {
            read_dynamic_section(&self, at_address(object->dlpi_addr + part->p_vaddr));
        } else if (part->p_type == PT_GNU_RELRO) {
            self.protected_start = object->dlpi_addr + part->p_vaddr;
            self.protected_end = self.protected_start + part->p_memsz;
        }
    }
    for (size_t i = 0; self.relocations && self.symbols && self.names &&
                       i < self.relocation_bytes / sizeof *self.relocations;
         i++) {
        const ElfW(Sym) *symbol = &self.symbols[ELF64_R_SYM(self.relocations[i].r_info)];
        const char *name = self.names + symbol->st_name;
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            strncmp(name + (*name == 'P'), "MPI_", 4) == 0)
            add_reference(found, &self, name, object->dlpi_addr + self.relocations[i].r_offset);
    }
    return 0;
}

static void clear(const weak_reference *reference)
{
    const size_t page_bytes = (size_t)getpagesize();
    void *page = at_address((uintptr_t)reference->slot / page_bytes * page_bytes);
    if (reference->is_protected && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    *reference->slot = NULL;
    if (reference->is_protected)
        mprotect(page, page_bytes, PROT_READ);
}

void medea_mpi_library_hide_absent(void)
{
    static const char in_this_library = 0;
    weak_references found = {0};
    Dl_info own, owner;
    if (dladdr(&in_this_library, &own))
        dl_iterate_phdr(find_references, &found);
    for (size_t i = 0; i < found.count; i++)
        if (dladdr(*found.items[i].slot, &owner) && owner.dli_fbase == own.dli_fbase &&
            !medea_mpi_library_find(found.items[i].name))
            clear(&found.items[i]);
    free(found.items);
}
