/* From addresses to functions, files and lines, by the modules' symbols and debug information. */
#ifndef MEDEA_RECORD_SYMBOLS_H
#define MEDEA_RECORD_SYMBOLS_H
#include "record/archive/recording.h"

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

#endif
