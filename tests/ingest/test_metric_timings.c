/* OTF2's metrics say which interval a value belongs to. */
#include "base/memory.h"
#include "shell.h"
#include <otf2/otf2.h>

enum { MAIN, SOLVE, OUTPUT, ROUNDS = 300 }; /* enough rounds to fill several batches of events */

static const struct {
    const char *name;
    OTF2_MetricMode mode;
} metrics[] = {{"accumulated_last", OTF2_METRIC_ACCUMULATED_LAST},
               {"absolute_next", OTF2_METRIC_ABSOLUTE_NEXT},
               {"accumulated_next", OTF2_METRIC_ACCUMULATED_NEXT},
               {"absolute_last", OTF2_METRIC_ABSOLUTE_LAST},
               {"relative_last", OTF2_METRIC_RELATIVE_LAST},
               {"relative_next", OTF2_METRIC_RELATIVE_NEXT}};
static const char *const regions[] = {"main", "solve", "output"};
static const double values[] = {[MAIN] = 1, [SOLVE] = 100, [OUTPUT] = 10};

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *writer,
                            bool is_final)
{
    (void)data, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

static void write_definitions(OTF2_GlobalDefWriter *writer)
{
    const uint32_t count = MEDEA_COUNT(metrics), empty = count + MEDEA_COUNT(regions);
    uint32_t members[MEDEA_COUNT(metrics)];
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000, 0, 5 * (uint64_t)ROUNDS, 0);
    for (uint32_t i = 0; i <= empty; i++)
        OTF2_GlobalDefWriter_WriteString(writer, i,
                                         i < count   ? metrics[i].name
                                         : i < empty ? regions[i - count]
                                                     : "");
    for (uint32_t i = 0; i < MEDEA_COUNT(regions); i++)
        OTF2_GlobalDefWriter_WriteRegion(writer, i, count + i, count + i, empty,
                                         OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0, empty, 0,
                                         0);
    for (uint32_t i = 0; i < count; i++) {
        OTF2_GlobalDefWriter_WriteMetricMember(writer, i, i, empty, OTF2_METRIC_TYPE_USER,
                                               metrics[i].mode, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL,
                                               0, empty);
        members[i] = i;
    }
    OTF2_GlobalDefWriter_WriteMetricClass(writer, 0, count, members, OTF2_METRIC_SYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
    OTF2_GlobalDefWriter_WriteLocation(writer, 0, empty, OTF2_LOCATION_TYPE_CPU_THREAD, 1,
                                       OTF2_UNDEFINED_LOCATION_GROUP);
}

/* Samples the instant at which the thread goes from a stretch of one value to one of another. */
static void sample(OTF2_EvtWriter *writer, uint64_t tick, double before, double after)
{
    OTF2_Type types[MEDEA_COUNT(metrics)];
    OTF2_MetricValue samples[MEDEA_COUNT(metrics)];
    for (size_t i = 0; i < MEDEA_COUNT(metrics); i++) {
        types[i] = OTF2_TYPE_DOUBLE;
        samples[i].floating_point =
            (metrics[i].mode & OTF2_METRIC_TIMING_MASK) == OTF2_METRIC_TIMING_NEXT ? after : before;
    }
    OTF2_EvtWriter_Metric(writer, NULL, tick, 0, MEDEA_COUNT(metrics), types, samples);
}

/* `output` follows `solve` at once. No sample ends the last stretch of `main`. */
static void write_events(OTF2_EvtWriter *writer)
{
    uint64_t tick = 0;
    sample(writer, tick, 0, values[MAIN]);
    OTF2_EvtWriter_Enter(writer, NULL, tick++, MAIN);
    for (int round = 0; round < ROUNDS; round++) {
        sample(writer, tick, values[MAIN], values[SOLVE]);
        OTF2_EvtWriter_Enter(writer, NULL, tick++, SOLVE);
        sample(writer, tick, values[SOLVE], values[OUTPUT]);
        OTF2_EvtWriter_Leave(writer, NULL, tick, SOLVE);
        OTF2_EvtWriter_Enter(writer, NULL, tick++, OUTPUT);
        sample(writer, tick, values[OUTPUT], values[MAIN]);
        OTF2_EvtWriter_Leave(writer, NULL, tick++, OUTPUT);
    }
    OTF2_EvtWriter_Leave(writer, NULL, tick, MAIN);
}

static void write_archive(const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    assert_non_null(archive);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    write_events(OTF2_Archive_GetEvtWriter(archive, 0));
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    assert_int_equal(OTF2_Archive_Close(archive), OTF2_SUCCESS);
}

static void each_value_goes_to_the_region_of_its_interval(void **state)
{
    (void)state;
    write_archive(scratch_path("timings"));
    medea_json("import timings");
    for (size_t i = 0; i < MEDEA_COUNT(metrics); i++) {
        const bool is_level =
            (metrics[i].mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ABSOLUTE;
        const bool is_next = (metrics[i].mode & OTF2_METRIC_TIMING_MASK) == OTF2_METRIC_TIMING_NEXT;
        for (size_t region = 0; region < MEDEA_COUNT(regions); region++) {
            const yajl_val rows = medea_json(
                "sql \"SELECT exclusive FROM profile WHERE metric = '%s' AND region = '%s'\"",
                metrics[i].name, regions[region]);
            const double stretches = ROUNDS + (is_next && region == MAIN);
            assert_near(json_number(rows, "rows/0/exclusive"),
                        values[region] * (is_level ? 1 : stretches), 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_goes_to_the_region_of_its_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
