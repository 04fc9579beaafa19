/* Nsight Systems, rocprofv3, and the accelerators of Extrae and Score-P. */
#include "ingest/ingest.h"
#include "trace_totals.h"
#include <sqlite3.h>
#include <unistd.h>

static const char *export_with(const char *changes)
{
    const char *path = scratch_path("what? 100%.sqlite");
    unlink(path);
    sqlite3 *database;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    const char *sql = test_format("PRAGMA synchronous = OFF; %s %s",
                                  read_file(project_path("tests/data/nsight.sql"), NULL), changes);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    return path;
}

static void an_export_ties_its_streams_to_its_calls(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(export_with(""), NULL);
    assert_well_formed(kept);
    assert_int_equal(kept->run->repair_count, 0);
    const size_t host = location_named(kept, "rank 1 thread 5");
    const size_t copies = location_named(kept, "rank 1 device 1 stream 8");
    assert_string_equal(
        visits_text(kept, host, 500),
        "step@0 aten::solve@1 cudaLaunchKernel@2 /4 /5 cudaEventRecord@6 /8 "
        "cudaStreamWaitEvent@10 /12 cudaMemcpyAsync@14 /16 "
        "cudaStreamSynchronize@18 /122 /124 MPI_Send@126 /128 MPI_Allreduce@128 /140");
    assert_string_equal(visits_text(kept, copies, 1000), "Memcpy DtoH (Device -> Pinned)@51 /60");
    assert_int_equal(event_at(kept, host, MEDEA_EVENT_ITERATION, 0)->sequence, 4);
    const medea_event *copy = event_at(kept, copies, MEDEA_EVENT_ACTIVITY, 0);
    assert_int_equal(copy->bytes, 90000);
    assert_int_equal(copy->request, event_at(kept, host, MEDEA_EVENT_LAUNCH, 2)->request);
    const medea_event *wait = event_at(kept, host, MEDEA_EVENT_STREAM_WAIT, 0);
    assert_int_equal(wait->stream, 8);
    assert_int_equal(wait->awaited_stream, 7);
    assert_int_equal(wait->request, event_at(kept, host, MEDEA_EVENT_LAUNCH, 1)->request);
    assert_int_equal(event_at(kept, host, MEDEA_EVENT_DEVICE_WAIT, 0)->awaited_stream, 8);
}

static void mpi_calls_of_an_export_know_their_partners(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(export_with(""), NULL);
    const medea_event *receive = event_at(kept, 0, MEDEA_EVENT_RECEIVE, 0);
    assert_int_equal(receive->time_ns, 65000);
    assert_int_equal(receive->peer, 1);
    assert_int_equal(receive->request, event_at(kept, 0, MEDEA_EVENT_RECEIVE_POST, 0)->request);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_SEND, 0)->communicator, receive->communicator);
    assert_int_equal(event_count(kept, MEDEA_EVENT_COLLECTIVE), 2);

    /* In this communicator the two ranks have changed places. */
    kept =
        ingest_run(export_with("CREATE TABLE MPI_COMMUNICATORS (rank, commHandle, localRank, size,"
                               " groupRoot, groupRootUid); INSERT INTO MPI_COMMUNICATORS VALUES"
                               " (1, 11, 0, 2, 1, 3), (0, 22, 1, 2, 1, 3);"
                               "UPDATE MPI_P2P_EVENTS SET remoteRank = 1 - remoteRank"),
                   NULL);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_SEND, 0)->peer, 0);

    kept = ingest_run(export_with("UPDATE MPI_COLLECTIVES_EVENTS SET commHandle = 33"), NULL);
    assert_int_equal(event_count(kept, MEDEA_EVENT_SEND), 0);
    assert_int_equal(repair_count(kept, "unknown_communicator"), 4);
}

static void nothing_in_an_export_is_run(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(
        export_with(
            "CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS WITH RECURSIVE n(start) AS (SELECT 1 "
            "UNION ALL SELECT start + 1 FROM n) SELECT start, start AS end FROM n;"
            "ALTER TABLE NVTX_EVENTS DROP COLUMN text;"
            "ALTER TABLE NVTX_EVENTS ADD COLUMN text AS (hex(zeroblob(9)));"
            "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET end = 'soon'; PRAGMA journal_mode = WAL"),
        NULL);
    assert_int_equal(totals_of(kept, "(unnamed)").visits, 2);
    assert_int_equal(repair_count(kept, "malformed_event"), 1);
    assert_int_not_equal(access(scratch_path("what? 100%.sqlite-shm"), F_OK), 0);
}

static void a_bad_export_is_refused_with_its_cause(void **state)
{
    (void)state;
    assert_contains(
        ingest_error(export_with("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN start"), NULL),
        "CUPTI_ACTIVITY_KIND_KERNEL has no column start");
    assert_int_equal(truncate(export_with(""), 20000), 0);
    assert_contains(ingest_error(scratch_path("what? 100%.sqlite"), NULL), "may be cut off");
    assert_contains(ingest_error(export_with("DROP TABLE StringIds"), NULL), "another SQLite");
    assert_contains(
        ingest_error(scratch_file("run.nsys-rep", "NVIDIA Tegra Profiler Report"), NULL),
        "nsys export --type sqlite");
}

static void rocprof_names_its_records_by_ids(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(project_path("tests/fuzz/inputs/rocprofv3.seed"), NULL);
    assert_string_equal(visits_text(kept, 0, 1000),
                        "iteration@1 hipLaunchKernel@2 /3 hipMemcpy@5 /13 /14");
    assert_string_equal(visits_text(kept, location_named(kept, "device 3 stream 1"), 1000),
                        "axpy(float*)@4 /9 Memcpy DtoH@10 /12");
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_ACTIVITY, 1)->bytes, 4096);
    assert_string_equal(region_named(kept, "hipMemcpy")->role, "blocking_copy");
    assert_string_equal(kept->run->locations[0].host, "n1");

    kept = ingest_run(shared_path("public/gpu/rocprofv3.json.gz"), NULL);
    assert_well_formed(kept);
    assert_int_equal(totals_of(kept, NULL).visits, 43915);
    assert_int_equal(totals_of(kept, NULL).exclusive_ns, 4441741378);
}

static const memory_run *extrae(int base, const char *api, int call, int kernel)
{
    scratch_file("gpu.row", test_format("LEVEL THREAD SIZE 2\nTHREAD 1.1.1\nGPU-D1.S2-node\n"));
    scratch_file("gpu.pcf", test_format("EVENT_TYPE\n0 %d Library call\nVALUES\n0 End\n1 %sLaunch\n"
                                        "2 %sMemcpy\n\nEVENT_TYPE\n0 %d Kernel\nVALUES\n3 solve\n\n"
                                        "EVENT_TYPE\n0 66000000 OpenACC\nVALUES\n4 acc_ev_wait\n",
                                        call, api, api, kernel));
    return ingest_run(
        scratch_file("gpu.prv",
                     test_format("#Paraver (01/01/2026 at 10:00):100_ns:1(2):1:1(2:1)\n"
                                 "2:1:1:1:1:10:%d:1:%d:3\n3:1:1:1:1:10:10:1:1:1:2:30:30:0:49370\n"
                                 "2:1:1:1:1:20:%d:0:%d:0\n2:1:1:1:1:25:%d:2\n"
                                 "2:1:1:1:2:30:%d:3\n2:1:1:1:2:60:%d:0\n"
                                 "2:1:1:1:2:62:%d:2:%d:512\n2:1:1:1:2:70:%d:0\n"
                                 "2:1:1:1:1:75:%d:0\n2:1:1:1:1:80:66000000:4\n"
                                 "2:1:1:1:1:90:66000000:0\n",
                                 call, kernel, call, kernel, call, kernel, kernel, call, base + 2,
                                 call, call)),
        NULL);
}

static void extrae_has_kernels_under_its_old_and_new_numbers(void **state)
{
    (void)state;
    const struct {
        int base, call, kernel;
        const char *api;
    } versions[] = {{63000000, 1, 19, "cuda"}, {63000000, 0, 6, "cuda"}, {63500000, 0, 6, "hip"}};
    for (size_t i = 0; i < MEDEA_COUNT(versions); i++) {
        const int base = versions[i].base;
        const char *api = versions[i].api;
        const memory_run *kept =
            extrae(base, api, base + versions[i].call, base + versions[i].kernel);
        assert_string_equal(
            visits_text(kept, 0, 1),
            test_format("%sLaunch@10 /20 %sMemcpy@25 /75 acc_ev_wait@80 /90", api, api));
        assert_string_equal(visits_text(kept, 1, 1), "solve@30 /60 Memcpy@62 /70");
        assert_string_equal(region_named(kept, "solve")->role, "kernel");
        assert_string_equal(region_named(kept, "solve")->paradigm, api);
        assert_int_equal(kept->run->locations[1].stream.number, 2);
        assert_int_equal(event_bytes(kept, MEDEA_EVENT_ACTIVITY), 512);
        assert_int_equal(event_count(kept, MEDEA_EVENT_SEND), 0);
    }
}

/* The counts are otf2-print's. */
static void scorep_has_its_copies_as_transfers(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(shared_path("public/gpu/scorep-jacobi-cuda"), NULL);
    assert_well_formed(kept);
    assert_int_equal(kept->run->locations[location_named(kept, "rank 1 CUDA[1:7]")].stream.device,
                     1);
    assert_int_equal(event_count(kept, MEDEA_EVENT_ACTIVITY), 4004 + 4002);
    assert_int_equal(event_bytes(kept, MEDEA_EVENT_ACTIVITY), 77615984);
    assert_string_equal(region_named(kept, "_Z11copy_kernelPfPKfii")->role, "kernel");
    assert_string_equal(region_named(kept, "cuMemcpyDtoH_v2")->role, "blocking_copy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_ties_its_streams_to_its_calls),
        cmocka_unit_test(mpi_calls_of_an_export_know_their_partners),
        cmocka_unit_test(nothing_in_an_export_is_run),
        cmocka_unit_test(a_bad_export_is_refused_with_its_cause),
        cmocka_unit_test(rocprof_names_its_records_by_ids),
        cmocka_unit_test(extrae_has_kernels_under_its_old_and_new_numbers),
        cmocka_unit_test(scorep_has_its_copies_as_transfers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
