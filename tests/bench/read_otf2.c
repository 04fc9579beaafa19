/* The floor for an import: reads every event of an OTF2 archive on one thread, a location at a
 * time, with callbacks that do nothing. Prints the number of records.
 *
 *     bench_read_otf2 ANCHOR */
#include "base/memory.h"
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    OTF2_LocationRef *ids;
    size_t count, capacity;
} locations;

static OTF2_CallbackCode keep_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                       OTF2_LocationType type, uint64_t events,
                                       OTF2_LocationGroupRef group)
{
    (void)name, (void)type, (void)events, (void)group;
    locations *all = data;
    if (!medea_reserve(all->ids, all->capacity, all->count + 1))
        return OTF2_CALLBACK_ERROR;
    all->ids[all->count++] = id;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode ignore_visit(OTF2_LocationRef location, OTF2_TimeStamp time,
                                      uint64_t position, void *data, OTF2_AttributeList *attributes,
                                      OTF2_RegionRef region)
{
    (void)location, (void)time, (void)position, (void)data, (void)attributes, (void)region;
    return OTF2_CALLBACK_SUCCESS;
}

static locations read_locations(OTF2_Reader *reader)
{
    locations all = {0};
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, keep_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, &all);
    uint64_t count = 0;
    OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return all;
}

static uint64_t read_events(OTF2_Reader *reader, OTF2_LocationRef id,
                            const OTF2_EvtReaderCallbacks *callbacks)
{
    uint64_t count = 0;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, id);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, id);
    if (definitions) {
        OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count);
        OTF2_Reader_CloseDefReader(reader, definitions);
    }
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, NULL);
    if (OTF2_Reader_ReadAllLocalEvents(reader, events, &count) != OTF2_SUCCESS)
        exit(1); /* the library has said why */
    OTF2_Reader_CloseEvtReader(reader, events);
    return count;
}

int main(int count, char **arguments)
{
    OTF2_Reader *reader = count == 2 ? OTF2_Reader_Open(arguments[1]) : NULL;
    if (!reader) {
        fputs("usage: bench_read_otf2 ANCHOR\n", stderr);
        return 2;
    }
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    const locations all = read_locations(reader);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, ignore_visit);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, ignore_visit);
    uint64_t records = 0;
    for (size_t i = 0; i < all.count; i++)
        records += read_events(reader, all.ids[i], callbacks);
    printf("%llu\n", (unsigned long long)records);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    free(all.ids);
    return 0;
}
