/* From addresses to functions, files and lines, by the modules' symbols and debug information. */
#ifndef MEDEA_RECORD_LOGS_SYMBOLS_H
#define MEDEA_RECORD_LOGS_SYMBOLS_H
#include "record/logs/recording.h"

typedef struct {
    const char *function; /* readable; "MODULE+0xOFFSET" if there is no symbol */
    const char *symbol;   /* as the linker knows it */
    const char *file;     /* NULL without debug information */
    uint32_t line;
} medea_place;

/** Describes the function that starts at `address`, or the call that returns there. The result
 * lasts until the program ends, and is the same object in all processes that load the module. */
const medea_place *medea_symbols_find(medea_recording *recording,
                                      const medea_recorded_process *process, uint64_t address,
                                      bool is_call);

/** The function that an address lies in, and those inlined there; none in the PLT. */
typedef struct {
    size_t count;
    struct {
        medea_place place;      /* only the innermost has a file and line */
        medea_place definition; /* only its file and line */
    } * functions;              /* the outermost first */
    bool is_named;              /* by a symbol */
} medea_frames;

/** For a sample at `offset` in a module, in the function that starts at `start`. The parts and
 * copies that a compiler makes of a function have its name. The result lasts, as above. */
const medea_frames *medea_symbols_frames(medea_recording *recording, const medea_module *module,
                                         uint64_t offset, uint64_t start, bool wants_source);

#endif
