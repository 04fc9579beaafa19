#include "record/archive/symbols.h"
#include "record/common/demangle.h"
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
} unit_range;

typedef struct {
    GElf_Addr start, size;
    const char *name;
} function_symbol;

typedef struct {
    Dwfl_Module *module; /* NULL if the file is gone or has changed */
    Dwarf_Addr debug_bias;
    unit_range *ranges;
    size_t range_count;
    function_symbol *functions;
    size_t function_count;
    medea_map places[2];
} binary;

static medea_map binaries;

/* Both kinds of range begin with their start. */
static int compare_starts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static const void *last_starting_by(uint64_t address, const void *items, size_t count, size_t size)
{
    const char *low = items, *found = NULL;
    while (count > 0) {
        const char *middle = low + count / 2 * size;
        bool is_before = compare_starts(middle, &address) <= 0;
        if (is_before) {
            found = middle;
            low = middle + size;
        }
        count = is_before ? count - count / 2 - 1 : count / 2;
    }
    return found;
}

/* libdw finds a unit only through .debug_aranges, which clang does not write. */
static void index_units(binary *file)
{
    for (Dwarf_Die *unit = NULL;
         (unit = dwfl_module_nextcu(file->module, unit, &file->debug_bias));) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
            *MEDEA_APPEND(file->ranges, file->range_count) = (unit_range){start, end, *unit};
    }
    if (file->ranges)
        qsort(file->ranges, file->range_count, sizeof *file->ranges, compare_starts);
}

/* libdw would search the whole table for each address. */
static void index_functions(binary *file)
{
    int count = dwfl_module_getsymtab(file->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(file->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            *MEDEA_APPEND(file->functions, file->function_count) =
                (function_symbol){start, symbol.st_size, name};
    }
    if (file->functions)
        qsort(file->functions, file->function_count, sizeof *file->functions, compare_starts);
}

/* Debug information in a file of its own: the system's, or one beside the module. libdw's standard
 * search would go on to ask servers on the network. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    int file = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (file < 0 && path && link) {
        char *beside = medea_text("%.*s%s", (int)(basename(path) - path), path, link);
        if (access(beside, R_OK) == 0) {
            unsetenv("DEBUGINFOD_URLS");
            file =
                dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
        }
        free(beside);
    }
    return file;
}

static binary *open_binary(medea_recording *recording, const medea_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    medea_map_entry *entry =
        medea_entry(&binaries, medea_hash_number(medea_hash_text(module->path), module->modified));
    if (entry->pointer)
        return entry->pointer;
    binary *file = entry->pointer = medea_zeroed(1, sizeof *file);
    struct stat status;
    Dwfl *session = NULL;
    if (stat(module->path, &status) == 0 &&
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec ==
            module->modified)
        session = dwfl_begin(&callbacks);
    if (session) {
        file->module = dwfl_report_elf(session, module->path, module->path, -1, 0, true);
        dwfl_report_end(session, NULL, NULL);
    }
    if (file->module) {
        index_units(file);
        index_functions(file);
    } else {
        medea_recording_warn(recording,
                             "%s has changed or gone since the run, so its functions "
                             "have no names",
                             basename(module->path));
    }
    return file;
}

static const char *inlined_function(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);
    const char *name = NULL;
    for (int i = 0; !name && i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine) {
            Dwarf_Attribute attribute;
            name =
                dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute));
            if (!name)
                name = dwarf_diename(&scopes[i]);
        }
    free(scopes);
    return name;
}

static void add_source(const binary *file, uint64_t address, bool is_call, medea_place *place)
{
    address -= file->debug_bias;
    const unit_range *range =
        last_starting_by(address, file->ranges, file->range_count, sizeof *range);
    if (!range || address >= range->end)
        return;
    Dwarf_Die unit = range->unit;
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        place->file = dwarf_linesrc(line, NULL, NULL);
        place->line = (uint32_t)number;
    }
    const char *inlined = is_call ? inlined_function(&unit, address) : NULL;
    if (inlined)
        place->symbol = inlined;
}

static void describe(const binary *file, const char *path, uint64_t address, bool is_call,
                     medea_place *place)
{
    const function_symbol *function =
        last_starting_by(address, file->functions, file->function_count, sizeof *function);
    if (function && address - function->start < function->size)
        place->symbol = function->name;
    add_source(file, address, is_call, place);
    if (!place->symbol)
        place->symbol = medea_text("%s+0x%" PRIx64, basename(path), address);
    const char *readable = medea_demangle(place->symbol);
    place->function = readable ? readable : place->symbol;
}

const medea_place *medea_symbols_find(medea_recording *recording,
                                      const medea_recorded_process *process, uint64_t address,
                                      bool is_call)
{
    static const medea_place unknown = {.function = "unknown", .symbol = "unknown"};
    const medea_module *module = NULL;
    for (size_t i = 0; i < process->module_count; i++)
        if (address >= process->modules[i].start && address < process->modules[i].end)
            module = &process->modules[i];
    if (!module)
        return &unknown;
    binary *file = open_binary(recording, module);
    uint64_t own_address = address - module->bias - is_call; /* inside the call instruction */
    medea_map_entry *entry = medea_entry(&file->places[is_call], own_address);
    if (!entry->pointer) {
        entry->pointer = medea_zeroed(1, sizeof(medea_place));
        describe(file, module->path, own_address, is_call, entry->pointer);
    }
    return entry->pointer;
}
