#include "ingest/relay.h"

static medea_status pass_events(medea_sink *sink, uint32_t location, const medea_event *events,
                                size_t count, medea_error *err)
{
    medea_sink *inner = ((medea_relay *)sink)->inner;
    return inner->events(inner, location, events, count, err);
}

static medea_status end_location(medea_sink *sink, uint32_t location, medea_error *err)
{
    medea_sink *inner = ((medea_relay *)sink)->inner;
    return inner->end_location ? inner->end_location(inner, location, err) : MEDEA_OK;
}

static medea_status pass_profile(medea_sink *sink, const medea_profile_cell *cells, size_t count,
                                 medea_error *err)
{
    medea_sink *inner = ((medea_relay *)sink)->inner;
    return inner->profile(inner, cells, count, err);
}

void medea_relay_to(medea_relay *relay, medea_sink *inner)
{
    relay->inner = inner;
    relay->sink.events = pass_events;
    relay->sink.end_location = end_location;
    relay->sink.profile = pass_profile;
}
