/* dwarf_getscopes searches the whole unit for each address, which takes milliseconds in C++. */
#include "record/logs/inlining.h"
#include <dwarf.h>

typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die function;
} function_range;

typedef struct {
    function_range *ranges;
    size_t count;
} unit_functions;

static int add_function(Dwarf_Die *function, void *argument)
{
    unit_functions *all = argument;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
        *MEDEA_APPEND(all->ranges, all->count) = (function_range){start, end, *function};
    return DWARF_CB_OK;
}

static bool find_child(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

size_t medea_inlining_find(medea_map *known, Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die *scopes)
{
    medea_map_entry *entry = medea_entry(known, dwarf_dieoffset(unit));
    if (!entry->pointer) {
        entry->pointer = medea_zeroed(1, sizeof(unit_functions));
        dwarf_getfuncs(unit, add_function, entry->pointer, 0);
    }
    const unit_functions *all = entry->pointer;
    size_t found = 0, count = 0;
    while (found < all->count &&
           !(address >= all->ranges[found].start && address < all->ranges[found].end))
        found++;
    if (found == all->count)
        return 0;
    Dwarf_Die scope = scopes[count++] = all->ranges[found].function;
    while (count < MEDEA_DEEPEST_INLINING && find_child(&scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            scopes[count++] = scope;
    return count;
}

const char *medea_inlining_name(Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(scope);
}
