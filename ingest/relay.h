/* A sink in front of another, to which it passes what its owner does not handle itself. */
#ifndef MEDEA_INGEST_RELAY_H
#define MEDEA_INGEST_RELAY_H
#include "base/sink.h"

/** The first member of the owner's struct. */
typedef struct {
    medea_sink sink, *inner;
} medea_relay;

/** Makes `relay` pass events and profiles on to `inner`. The owner sets the sink's other members.
 */
void medea_relay_to(medea_relay *relay, medea_sink *inner);

#endif
