/* Recordings whose job was killed together with `medea record`: raw logs, and no trace yet. */
#ifndef MEDEA_CLI_RECORDINGS_H
#define MEDEA_CLI_RECORDINGS_H
#include "cli/command.h"

/** Has the recorder write the trace of each one that the call names, alone or in a folder. */
MEDEA_MUST_USE medea_status medea_finish_recordings(medea_call *call, medea_error *err);

#endif
