/*
 * The functions that the recorder stands in front of. A call must go on to the definition that its
 * caller would have had without the recorder. That is not always the next one in the loader's
 * order: Python's modules and plug-ins are loaded privately, and may each bring a runtime along.
 */
#ifndef MEDEA_RECORD_INTERFACE_H
#define MEDEA_RECORD_INTERFACE_H
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name, *version; /* NULL for the default version */
} medea_symbol;

/** Where the calls of one loaded object go. It lasts as long as the process. */
typedef struct medea_binding {
    struct medea_binding *next, *older; /* among those in use, and among all */
    uint64_t start, end;                /* of the object's code */
    void *_Atomic targets[];            /* by symbol; NULL if the object is linked to none */
} medea_binding;

/** Functions that come from one library. Set the first two members. */
typedef struct {
    const medea_symbol *symbols;
    size_t count;
    medea_binding *_Atomic common; /* if the program was started with that library */
    medea_binding *_Atomic bindings;
    _Atomic uint64_t unloads; /* medea_code_unloads when the bindings were made */
} medea_interface;

/** Returns the binding of the code at `caller`, or NULL without memory. The first time for an
 * object it asks the loader, and so waits for any dlopen that is under way. */
medea_binding *medea_interface_bind(medea_interface *interface, const void *caller);

/** Returns a symbol's definition. Where the binding lacks it, any loaded library's will do. If
 * there is none at all, the process ends as the loader would have ended it. */
void *medea_interface_target(const medea_interface *interface, medea_binding *binding,
                             size_t symbol);

/** Returns any definition but the recorder's, or NULL. Its library is never unloaded after that. */
void *medea_symbol_find(medea_symbol symbol);

#endif
