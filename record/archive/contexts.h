/* OTF2's calling contexts. Each is written when it is first asked for. */
#ifndef MEDEA_RECORD_ARCHIVE_CONTEXTS_H
#define MEDEA_RECORD_ARCHIVE_CONTEXTS_H
#include "record/archive/definitions.h"
#include "record/logs/stacks.h"

OTF2_CallingContextRef medea_context_of(medea_definitions *definitions,
                                        OTF2_CallingContextRef caller, OTF2_RegionRef region);

/** The context of a stack's innermost frame, below `caller`. */
OTF2_CallingContextRef medea_context_below(medea_definitions *definitions,
                                           OTF2_CallingContextRef caller,
                                           const medea_stack *frames);

/** The same context at a source line, if `place` has one. */
OTF2_CallingContextRef medea_context_at(medea_definitions *definitions,
                                        OTF2_CallingContextRef context, const medea_place *place);

/** OTF2's unwind distance: the frames of `context` that `before` did not have, and one. */
uint32_t medea_context_distance(OTF2_CallingContextRef before, OTF2_CallingContextRef context);
OTF2_CallingContextRef medea_context_caller(OTF2_CallingContextRef context);

#endif
