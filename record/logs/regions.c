#include "record/logs/regions.h"
#include "record/common/mpi_functions.h"
#include "record/common/source_probe.h"
#include "record/logs/stacks.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    OTF2_RegionRole role;
    const char *role_name;
} fixed_region;

#define ROLE(role) OTF2_REGION_ROLE_##role, #role
#define MPI_REGION(name, fortran, handler, role) {"MPI_" #name, ROLE(role)},
static const fixed_region mpi_regions[] = {MEDEA_MPI_FUNCTIONS(MPI_REGION)};
#define LARGE_REGION(name, fortran, handler, role) {"MPI_" #name "_c", ROLE(role)},
static const fixed_region large_regions[] = {MEDEA_MPI_ROWS(MPI_REGION, LARGE_REGION)};
#define CONSTRUCT_REGION(identifier, name, role) {name, ROLE(role)},
static const fixed_region construct_regions[] = {MEDEA_CONSTRUCTS(CONSTRUCT_REGION)};
static const fixed_region probe_regions[MEDEA_PROBE_KIND_COUNT] = {
    [MEDEA_PROBE_FUNCTION] = {NULL, ROLE(FUNCTION)},
    [MEDEA_PROBE_LOOP] = {NULL, ROLE(LOOP)},
    [MEDEA_PROBE_INNER_LOOP] = {NULL, ROLE(LOOP)},
    [MEDEA_PROBE_CALL] = {NULL, ROLE(WRAPPER)},
    [MEDEA_PROBE_BRANCH] = {NULL, OTF2_REGION_ROLE_CODE, "BRANCH"}};

static medea_map names, probes;

static medea_described_region plain(fixed_region what, OTF2_Paradigm paradigm)
{
    return (medea_described_region){
        what.name, {.symbol = what.name}, paradigm, what.role, what.role_name};
}

static medea_described_region *read_probe(const char *note)
{
    const uint64_t kind = medea_note_number(&note), line = medea_note_number(&note);
    char *rest = medea_text("%s", note);
    fixed_region what = probe_regions[kind % MEDEA_PROBE_KIND_COUNT];
    what.name = strsep(&rest, "\t");
    medea_described_region *probe = medea_zeroed(1, sizeof *probe);
    *probe = plain(what, OTF2_PARADIGM_COMPILER);
    probe->place.function = strsep(&rest, "\t");
    if (kind != MEDEA_PROBE_CALL) { /* a routine is one region, wherever it is called */
        probe->place.file = rest;
        probe->place.line = (uint32_t)line;
    }
    return probe;
}

void medea_regions_learn(const medea_recorded_process *process)
{
    for (const char *note = NULL; (note = medea_next_note(process, "name", note));) {
        const uint64_t id = medea_note_number(&note);
        medea_entry(&names, id)->pointer = (char *)medea_lasting(note);
    }
    for (const char *note = NULL; (note = medea_next_note(process, "probe", note));) {
        medea_map_entry *entry = medea_entry(&probes, medea_note_number(&note));
        if (!entry->pointer)
            entry->pointer = read_probe(note);
    }
}

const char *medea_regions_name(uint64_t id)
{
    const medea_map_entry *entry = medea_map_find(&names, id);
    return entry ? entry->pointer : "unknown";
}

medea_described_region medea_regions_program(const medea_recorded_process *process)
{
    return plain((fixed_region){medea_lasting(process->program), ROLE(FUNCTION)},
                 OTF2_PARADIGM_USER);
}

static medea_described_region placed_construct(fixed_region construct, const medea_place *place)
{
    char *name = place->file && place->line ? medea_text("%s @%s:%" PRIu32, construct.name,
                                                         basename(place->file), place->line)
                                            : medea_text("%s @%s", construct.name, place->function);
    construct.name = medea_lasting(name);
    free(name);
    medea_described_region region = plain(construct, OTF2_PARADIGM_OPENMP);
    region.place.file = place->file;
    region.place.line = place->line;
    return region;
}

medea_described_region medea_regions_describe(medea_recording *recording,
                                              const medea_recorded_process *process,
                                              medea_raw_kind kind, uint64_t what, uint64_t site)
{
    site = medea_stack_of_site(recording, site).address;
    if (kind == MEDEA_RAW_ENTER_FUNCTION) {
        const medea_place *place = medea_symbols_find(recording, process, what, false);
        return (medea_described_region){place->function, *place, OTF2_PARADIGM_COMPILER,
                                        ROLE(FUNCTION)};
    }
    if (kind == MEDEA_RAW_ENTER_OPENMP && what < MEDEA_CONSTRUCT_COUNT) {
        if (construct_regions[what].name[0] != '!' || site == 0)
            return plain(construct_regions[what], OTF2_PARADIGM_OPENMP);
        return placed_construct(construct_regions[what],
                                medea_symbols_find(recording, process, site, true));
    }
    if ((kind == MEDEA_RAW_ENTER_MPI || kind == MEDEA_RAW_POLLS) && what < MEDEA_MPI_FUNCTION_COUNT)
        return plain(mpi_regions[what], OTF2_PARADIGM_MPI);
    if (kind == MEDEA_RAW_ENTER_MPI && what - MEDEA_MPI_LARGE < MEDEA_MPI_FUNCTION_COUNT)
        return plain(large_regions[what - MEDEA_MPI_LARGE], OTF2_PARADIGM_MPI);
    const medea_map_entry *probe =
        kind == MEDEA_RAW_ENTER_PROBE ? medea_map_find(&probes, what) : NULL;
    if (probe)
        return *(medea_described_region *)probe->pointer;
    return plain((fixed_region){medea_regions_name(what), ROLE(CODE)}, OTF2_PARADIGM_USER);
}
