/* The archive's properties MEDEA::PARAMETERS, METADATA, WARNINGS and CUT_OFF. */
#ifndef MEDEA_RECORD_PROPERTIES_H
#define MEDEA_RECORD_PROPERTIES_H
#include "record/archive/definitions.h"

/** Sets them, and says on standard error what went wrong. */
void medea_properties_write(OTF2_Archive *archive, medea_recording *recording);

#endif
