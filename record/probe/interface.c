#include "record/probe/interface.h"
#include "record/probe/code.h"
#include "record/probe/shield.h"
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_OF_A_MISSING_SYMBOL = 127 };

static size_t objects_at_start;
static medea_binding *_Atomic all_bindings; /* so that none looks like a leak of the program */

__attribute__((constructor)) static void count_objects(void)
{
    objects_at_start = medea_code_segment(0).order;
}

static void *look_up(void *scope, medea_symbol symbol)
{
    void *address =
        symbol.version ? dlvsym(scope, symbol.name, symbol.version) : dlsym(scope, symbol.name);
    if (!address)
        dlerror(); /* or the program would be told of it */
    return address && !medea_code_is_own(address) ? address : NULL;
}

static size_t order_of(const void *address)
{
    return medea_code_segment((uintptr_t)address).order;
}

/* Before the constructor has run, all that is loaded came with the program. */
static bool came_with_program(const void *address)
{
    return address && (objects_at_start == 0 || order_of(address) < objects_at_start);
}

/* The loader prefers what was global when it loaded the caller to the caller's own libraries. */
static void *choose(medea_symbol symbol, void *caller_scope, size_t caller_order)
{
    void *global = look_up(RTLD_NEXT, symbol);
    void *linked = caller_scope ? look_up(caller_scope, symbol) : NULL;
    if (global && (!linked || came_with_program(global) || order_of(global) < caller_order))
        return global;
    return linked;
}

static medea_binding *add_binding(medea_interface *interface, const void *caller)
{
    medea_binding *binding =
        calloc(1, sizeof *binding + interface->count * sizeof *binding->targets);
    if (!binding)
        return NULL;
    binding->older = atomic_exchange(&all_bindings, binding);
    const bool is_common = came_with_program(look_up(RTLD_NEXT, interface->symbols[0]));
    const medea_segment code = medea_code_segment((uintptr_t)caller);
    void *scope = !is_common && code.name && code.order > 0
                      ? dlopen(code.name, RTLD_LAZY | RTLD_NOLOAD)
                      : NULL;
    for (size_t i = 0; i < interface->count; i++)
        binding->targets[i] = choose(interface->symbols[i], scope, code.order);
    if (scope)
        dlclose(scope);
    if (is_common) {
        interface->common = binding;
        return binding;
    }
    binding->start = code.name ? code.start : code.address; /* generated code has no segment */
    binding->end = code.name ? code.end : code.address + 1;
    binding->next = interface->bindings;
    interface->bindings = binding; /* one that a race drops is made again */
    return binding;
}

medea_binding *medea_interface_bind(medea_interface *interface, const void *caller)
{
    medea_binding *binding = interface->common;
    if (binding)
        return binding;
    const uint64_t unloads = medea_code_unloads;
    if (interface->unloads != unloads) { /* they are not freed, as other threads may hold them */
        interface->bindings = NULL;
        interface->unloads = unloads;
    }
    for (binding = interface->bindings; binding; binding = binding->next)
        if ((uintptr_t)caller - binding->start < binding->end - binding->start)
            return binding;
    medea_shield_raise();
    binding = add_binding(interface, caller);
    medea_shield_lower();
    return binding;
}

static void *find_in_private_libraries(medea_symbol symbol)
{
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
        void *library = object->l_name[0] ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!library)
            continue;
        void *address = look_up(library, symbol);
        if (address)
            return address;
        dlclose(library);
    }
    return NULL;
}

void *medea_symbol_find(medea_symbol symbol)
{
    medea_shield_raise();
    void *address = look_up(RTLD_NEXT, symbol);
    if (!address)
        address = find_in_private_libraries(symbol);
    medea_shield_lower();
    return address;
}

void *medea_interface_target(const medea_interface *interface, medea_binding *binding,
                             size_t symbol)
{
    void *target = binding ? binding->targets[symbol] : NULL;
    if (target)
        return target;
    target = medea_symbol_find(interface->symbols[symbol]);
    if (!target) {
        dprintf(STDERR_FILENO, "symbol lookup error: undefined symbol: %s\n",
                interface->symbols[symbol].name);
        _exit(STATUS_OF_A_MISSING_SYMBOL);
    }
    if (binding)
        binding->targets[symbol] = target;
    return target;
}
