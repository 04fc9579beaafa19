#include "record/logs/symbols.h"
#include "record/common/demangle.h"
#include "record/logs/inlining.h"
#include "record/logs/short_names.h"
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
    bool is_instrumented;
    bool has_units; /* they are read when first needed, which for the C library is never */
    medea_map places[2], frames, unit_functions;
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
    file->has_units = true;
    for (Dwarf_Die *unit = NULL;
         (unit = dwfl_module_nextcu(file->module, unit, &file->debug_bias));) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
            *MEDEA_APPEND(file->ranges, file->range_count) = (unit_range){start, end, *unit};
    }
    if (file->ranges)
        qsort(file->ranges, file->range_count, sizeof *file->ranges, compare_starts);
}

/* Of the names at one address the last counts, which is to be "write" and not "__GI___write". */
static int compare_symbols(const void *left, const void *right)
{
    const char *a = ((const function_symbol *)left)->name,
               *b = ((const function_symbol *)right)->name;
    const int order = compare_starts(left, right);
    const size_t a_marks = strspn(a, "_"), b_marks = strspn(b, "_");
    return order                ? order
           : a_marks != b_marks ? (a_marks < b_marks) - (a_marks > b_marks)
                                : strcmp(b, a);
}

/* libdw would search the whole table for each address. */
static void index_functions(binary *file)
{
    static const char hook[] = "__cyg_profile_func_enter";
    int count = dwfl_module_getsymtab(file->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(file->module, i, &symbol, &start, NULL, NULL, NULL);
        file->is_instrumented |= name && strncmp(name, hook, strlen(hook)) == 0;
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            *MEDEA_APPEND(file->functions, file->function_count) =
                (function_symbol){start, symbol.st_size, name};
    }
    if (file->functions)
        qsort(file->functions, file->function_count, sizeof *file->functions, compare_symbols);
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
        index_functions(file);
    } else {
        medea_recording_warn(recording,
                             "%s has changed or gone since the run, so its functions "
                             "have no names",
                             basename(module->path));
    }
    return file;
}

/* Sets the file and line, and returns the number of scopes, as medea_inlining_find. */
static size_t find_source(binary *file, uint64_t address, medea_place *place, Dwarf_Die *scopes)
{
    if (file->module && !file->has_units)
        index_units(file);
    address -= file->debug_bias;
    const unit_range *range =
        last_starting_by(address, file->ranges, file->range_count, sizeof *range);
    if (!range || address >= range->end)
        return 0;
    Dwarf_Die unit = range->unit;
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0) {
        place->file = dwarf_linesrc(line, NULL, NULL);
        place->line = (uint32_t)number;
    }
    return scopes ? medea_inlining_find(&file->unit_functions, &unit, address, scopes) : 0;
}

static const char *symbol_at(const binary *file, uint64_t address)
{
    const function_symbol *function =
        last_starting_by(address, file->functions, file->function_count, sizeof *function);
    return function && address - function->start < function->size ? function->name : NULL;
}

static void set_name(medea_place *place, const char *symbol)
{
    const char *readable = medea_demangle(symbol);
    place->symbol = symbol;
    place->function = readable ? readable : symbol;
}

static const char *offset_name(const char *path, uint64_t address)
{
    return medea_text("%s+0x%" PRIx64, basename(path), address);
}

static void describe(binary *file, const char *path, uint64_t address, bool is_call,
                     medea_place *place)
{
    Dwarf_Die scopes[MEDEA_DEEPEST_INLINING];
    const size_t count = find_source(file, address, place, is_call ? scopes : NULL);
    const char *symbol = count > 1 ? medea_inlining_name(&scopes[count - 1]) : NULL;
    symbol = symbol ? symbol : symbol_at(file, address);
    set_name(place, symbol ? symbol : offset_name(path, address));
}

/* Time in an inlined std::vector::operator[] is better known by the user's line that it serves. */
static bool is_library_code(Dwarf_Die *scope)
{
    const char *file = dwarf_decl_file(scope);
    return file && (strstr(file, "/include/c++/") || strstr(file, "/lib/gcc/") ||
                    strstr(file, "/lib/clang/") || strstr(file, "-linux-gnu/bits/") ||
                    strstr(file, "medea/annotate.h"));
}

static void move_to_call(Dwarf_Die *scope, medea_place *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files;
    place->file = NULL;
    if (dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(dwarf_diecu(scope, &unit, NULL, NULL), &files, NULL) == 0)
        place->file = dwarf_filesrc(files, file, NULL, NULL);
    place->line = (uint32_t)line;
}

/* A jump through the table of a library's functions is part of the call. */
static bool is_in_linkage_table(const binary *file, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    GElf_Shdr header;
    size_t names;
    Elf_Scn *section =
        file->module ? dwfl_module_address_section(file->module, &address, &bias) : NULL;
    Elf *elf = section ? dwfl_module_getelf(file->module, &bias) : NULL;
    const char *name = elf && gelf_getshdr(section, &header) && elf_getshdrstrndx(elf, &names) == 0
                           ? elf_strptr(elf, names, header.sh_name)
                           : NULL;
    return name && strncmp(name, ".plt", strlen(".plt")) == 0;
}

/* Compilers put a dot before what they add to a name, as in solve.cold and solve._omp_fn.0. */
static const char *whole_function(const char *symbol)
{
    const size_t length = strcspn(symbol, ".@");
    return length > 0 && symbol[length] ? medea_text("%.*s", (int)length, symbol) : symbol;
}

const medea_frames *medea_symbols_frames(medea_recording *recording, const medea_module *module,
                                         uint64_t offset, uint64_t start, bool wants_source)
{
    binary *file = open_binary(recording, module);
    medea_map_entry *entry = medea_entry(&file->frames, offset);
    if (entry->pointer)
        return entry->pointer;
    medea_frames *frames = entry->pointer = medea_zeroed(1, sizeof *frames);
    if (is_in_linkage_table(file, offset))
        return frames;
    Dwarf_Die scopes[MEDEA_DEEPEST_INLINING];
    medea_place source = {0};
    size_t count = wants_source ? find_source(file, offset, &source, scopes) : 0;
    while (count > 1 && is_library_code(&scopes[count - 1]))
        move_to_call(&scopes[--count], &source);
    frames->count = count ? count : 1;
    frames->functions = medea_zeroed(frames->count, sizeof *frames->functions);
    frames->functions[frames->count - 1].place = source;
    const char *symbol = symbol_at(file, offset);
    frames->is_named = symbol;
    set_name(&frames->functions[0].place,
             symbol ? whole_function(symbol) : offset_name(module->path, start));
    for (size_t i = 0; i < count; i++) {
        int line = 0;
        const char *name = medea_inlining_name(&scopes[i]);
        dwarf_decl_line(&scopes[i], &line);
        frames->functions[i].definition =
            (medea_place){.file = dwarf_decl_file(&scopes[i]), .line = (uint32_t)line};
        if (i > 0)
            set_name(&frames->functions[i].place, name ? whole_function(name) : "(inlined)");
    }
    /* A measured function is known by its whole name, and its samples must be too. */
    for (size_t i = 0; !file->is_instrumented && i < frames->count; i++) {
        medea_place *place = &frames->functions[i].place;
        if (strncmp(place->symbol, "_Z", 2) == 0)
            place->symbol = place->function = medea_short_name(place->function);
    }
    return frames;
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
