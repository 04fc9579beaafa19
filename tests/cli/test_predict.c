/* predict on generated profiles and traces, whose true times are known at every size. */
#include "shell.h"
#include "trace_builder.h"

#define TRIP_SECONDS 2e-9
#define SETUP_SECONDS 1e-3
#define LATENCY 2e-5
#define STARTUP 0.25

/* A solver: 3n + 5 sweeps of n^2 / ranks points, each sweep with an allreduce of 8 bytes. */
typedef struct {
    double n, ranks;
    double slowdown; /* of its computation, as by probes or noise */
    double excess;   /* of rank 0's points over the mean, as a share */
    bool is_plain;
    const char *cores;
} solver;

static double sweeps(solver run)
{
    return 3 * run.n + 5;
}

static double computing(solver run)
{
    return SETUP_SECONDS + TRIP_SECONDS * sweeps(run) * run.n * run.n / run.ranks;
}

static double communicating(solver run, double latency)
{
    return sweeps(run) * latency * log2(run.ranks);
}

static uint32_t add_path(test_trace *trace, uint32_t parent, const char *region)
{
    return medea_run_add_callpath(trace->run,
                                  (medea_callpath){parent, trace_region(trace, region), 0});
}

static void put(test_trace *trace, uint32_t rank, uint32_t path, const char *metric, double value)
{
    const char *unit = strcmp(metric, "time") == 0 ? "s" : "";
    const medea_profile_cell cell = {
        rank,
        path,
        medea_run_add_metric(trace->run, &(medea_metric){metric, unit, MEDEA_METRIC_TOTAL}),
        MEDEA_NONE,
        NAN,
        value};
    assert_ok(trace->sink->profile(trace->sink, &cell, 1, &test_error));
}

static test_trace *begin_run(const char *series, double n, double ranks)
{
    static int number;
    test_trace *trace = trace_begin(scratch_path("medea.db"),
                                    test_format("%s-%d", series, number++), (uint32_t)ranks);
    medea_run_set(trace->run, &trace->run->parameters, "n", test_format("%.0f", n));
    medea_run_set(trace->run, &trace->run->parameters, "ranks", test_format("%.0f", ranks));
    medea_run_set(trace->run, &trace->run->metadata, "compute_rate", "1e9");
    return trace;
}

static void end_run(test_trace *trace)
{
    trace_end(trace);
    trace_destroy(trace);
}

static void put_rank(test_trace *trace, solver run, uint32_t rank)
{
    const double mean = sweeps(run) * run.n * run.n / run.ranks;
    const double most = mean * (1 + run.excess),
                 points = rank == 0 ? most : mean * (1 - run.excess / (run.ranks - 1));
    const double cost = TRIP_SECONDS * run.slowdown;
    const uint32_t main = add_path(trace, MEDEA_NONE, "main");
    const uint32_t outer = run.is_plain ? main : add_path(trace, main, "loop @s.c:1"),
                   reduce = add_path(trace, outer, "MPI_Allreduce");
    put(trace, rank, main, "visits", 1);
    put(trace, rank, main, "time",
        SETUP_SECONDS * run.slowdown + (run.is_plain ? cost * points : 0));
    put(trace, rank, add_path(trace, main, "MPI_Init"), "time", STARTUP);
    put(trace, rank, reduce, "visits", sweeps(run));
    put(trace, rank, reduce, "bytes_sent", 8 * run.ranks * sweeps(run));
    put(trace, rank, reduce, "time", communicating(run, LATENCY) + cost * (most - points));
    if (run.is_plain)
        return;
    const uint32_t inner = add_path(trace, outer, "loop @s.c:2"),
                   branch = add_path(trace, inner, "if @s.c:3");
    put(trace, rank, outer, "visits", 1);
    put(trace, rank, outer, "trips", sweeps(run));
    put(trace, rank, inner, "visits", sweeps(run));
    put(trace, rank, inner, "trips", points);
    put(trace, rank, inner, "time", cost * points);
    put(trace, rank, branch, "visits", points);
    put(trace, rank, branch, "taken", points / 4);
}

static void store_solver(const char *series, solver run)
{
    test_trace *trace = begin_run(series, run.n, run.ranks);
    if (run.cores)
        medea_run_set(trace->run, &trace->run->metadata, "cores", run.cores);
    for (uint32_t rank = 0; rank < run.ranks; rank++)
        put_rank(trace, run, rank);
    end_run(trace);
}

static int store_grid(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100)
        for (int ranks = 1; ranks <= 8; ranks *= 2)
            store_solver("grid", (solver){n, ranks, .slowdown = 1});
    return 0;
}

static double summary(yajl_val found, const char *key)
{
    return json_number(found, test_format("summary/%s", key));
}

static yajl_val count_of(yajl_val found, const char *name)
{
    return json_row(found, "counts", "count", name);
}

static void each_layer_is_recovered(void **state)
{
    (void)state;
    const solver far = {2000, .ranks = 64};
    yajl_val found = medea_json("predict 'grid-*' --at n=2000,ranks=64");
    assert_string_equal(json_string(count_of(found, "trips of loop @s.c:1"), "formula"),
                        "5 + 3 * n");
    assert_string_equal(json_string(count_of(found, "trips of loop @s.c:2"), "formula"),
                        "n^2 / ranks");
    assert_string_equal(json_string(count_of(found, "hits of if @s.c:3"), "formula"), "0.25");
    assert_close(summary(found, "computation"), computing(far), 0.002);
    assert_close(summary(found, "communication"), communicating(far, LATENCY), 0.01);
    assert_near(summary(found, "waiting"), 0, 0.005);
    assert_close(summary(found, "seconds"), STARTUP + computing(far) + communicating(far, LATENCY),
                 0.005);
    assert_true(summary(found, "low") < summary(found, "seconds") &&
                summary(found, "seconds") < summary(found, "high"));
    assert_string_equal(json_string(found, "steps/0/operation"), "allreduce");
    assert_close(json_number(found, "steps/0/bytes"), 8, 1e-9);
    assert_close(json_number(found, "steps/0/calls"), 6005, 1e-9);
}

/* At n=200 computing takes 48.4 ms / ranks, and each doubling of the ranks adds 12.1 ms. */
static void the_best_number_of_processes_depends_on_the_machine(void **state)
{
    (void)state;
    const solver small = {200, .ranks = 32};
    scratch_file("quick.json", "{\"medea_machine\": 1, \"compute_rate\": 2e9, \"messages\": "
                               "[{\"bytes\": 0, \"seconds\": 1e-6}]}");
    assert_near(summary(medea_json("predict 'grid-*' --at n=250,ranks=32"), "best_processes"), 4,
                0);
    yajl_val found = medea_json("predict 'grid-*' --at n=200,ranks=32 --machine quick.json");
    assert_close(summary(found, "computation"), computing(small) / 2, 0.002);
    assert_close(summary(found, "communication"), communicating(small, 1e-6), 1e-6);
    assert_near(summary(found, "best_processes"), 32, 0);
    found = medea_json(
        "predict 'grid-*' --at n=200,ranks=32 --machine quick.json --measured-on quick.json");
    assert_close(summary(found, "computation"), computing(small), 0.002);
}

static void the_model_s_file_answers_alike(void **state)
{
    (void)state;
    const char *machine = project_path("tests/data/machine-v1.json");
    yajl_val built =
        medea_json("predict 'grid-*' --at n=900,ranks=4 --machine %s -o model.json", machine);
    yajl_val read = medea_json("predict model.json --at n=900,ranks=4 --machine %s", machine);
    const char *const keys[] = {"seconds", "low", "high", "communication", "best_processes"};
    for (size_t i = 0; i < MEDEA_COUNT(keys); i++)
        assert_near(summary(read, keys[i]), summary(built, keys[i]), 0);
    assert_close(summary(read, "communication"), 2705 * 3e-5, 1e-9);
    const solver far = {2000, .ranks = 4};
    read = medea_json("predict %s --at n=2000,ranks=4",
                      project_path("tests/data/application-v1.json"));
    assert_close(summary(read, "seconds"), STARTUP + computing(far) + communicating(far, LATENCY),
                 0.005);
}

static void a_damaged_model_is_refused(void **state)
{
    (void)state;
    const char *const edits[][2] = {{"s/application\": 1/application\": 3/", "version 3"},
                                    {"s/\"per\": 0/\"per\": 9/", "\"per\" is missing or wrong"},
                                    {"s/\"calls\": [0-9]*/\"calls\": null/", "item 0 of \"steps\""},
                                    {"s/\"parameter\":\"n\"/\"parameter\":\"m\"/", "\"model\""},
                                    {"20,$d", "cut off"}};
    for (size_t i = 0; i < MEDEA_COUNT(edits); i++) {
        shell_ok("sed '%s' %s > bad.json", edits[i][0],
                 project_path("tests/data/application-v1.json"));
        assert_refused(1, edits[i][1], "predict bad.json");
    }
    assert_refused(2, "would overwrite", "predict bad.json -o bad.json");
}

static void uneven_counts_become_waiting(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100)
        store_solver("uneven", (solver){n, 4, 1, .excess = 0.3});
    yajl_val found = medea_json("predict 'uneven-*' --at n=2000");
    assert_close(summary(found, "waiting"), 0.3 * computing((solver){2000, .ranks = 4}), 0.02);
    assert_true(isnan(summary(found, "best_processes")));
    assert_refused(1, "ranks is 4 in every run", "predict 'uneven-*' --at ranks=8");
}

/* The counting build is 3 times too slow, and more so with 4 ranks on 2 cores. */
static void times_come_from_plain_runs_that_fit_the_host(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100)
        for (int ranks = 1; ranks <= 4; ranks *= 2) {
            store_solver("mixed", (solver){n, ranks, ranks > 2 ? 7 : 3, .cores = "2"});
            if (n >= 400)
                store_solver("mixed",
                             (solver){n, ranks, ranks > 2 ? 2 : 1, .is_plain = true, .cores = "2"});
        }
    yajl_val found = medea_json("predict 'mixed-*' --at n=2000,ranks=8");
    assert_close(summary(found, "computation"), computing((solver){2000, .ranks = 8}), 0.005);
    assert_contains(json_lines(found, "warnings"), "7 runs had more threads than cores");
}

/* n keys pass through log2(n) levels of one function, so every size has call paths of its own. */
static void a_recursion_is_one_subtask(void **state)
{
    (void)state;
    for (int levels = 16; levels <= 20; levels++) {
        test_trace *trace = begin_run("deep", 1 << levels, 1);
        uint32_t path = add_path(trace, MEDEA_NONE, "main");
        put(trace, 0, path, "visits", 1);
        for (int level = 0; level < levels; level++) {
            path = add_path(trace, path, "sort");
            const uint32_t loop = add_path(trace, path, "loop @s.c:1");
            put(trace, 0, path, "visits", 1 << level);
            put(trace, 0, path, "time", 1e-8 * (1 << levels));
            put(trace, 0, loop, "visits", 1 << level);
            put(trace, 0, loop, "trips", 1 << levels);
        }
        end_run(trace);
    }
    assert_close(summary(medea_json("predict 'deep-*' --at n=%d", 1 << 23), "seconds"),
                 1e-8 * 23 * (1 << 23), 0.03);
}

/* Only MPI calls: n iterations of n^2 microseconds. */
static void without_counts_the_calls_give_the_structure(void **state)
{
    (void)state;
    for (int n = 10; n <= 50; n += 10) {
        test_trace *trace = begin_run("calls", n, 2);
        const double work = 1e-6 * n * n, iteration = work + LATENCY;
        for (uint32_t rank = 0; rank < 2; rank++) {
            trace_visit(trace, rank, 0, STARTUP, "MPI_Init");
            for (int i = 0; i < n; i++)
                trace_collective(trace, rank, STARTUP + i * iteration + work,
                                 STARTUP + (i + 1) * iteration, MEDEA_OPERATION_BARRIER,
                                 MEDEA_NONE);
        }
        end_run(trace);
    }
    yajl_val found = medea_json("predict 'calls-*' --at n=300");
    assert_close(summary(found, "computation"), 27, 1e-3);
    assert_close(summary(found, "communication"), 300 * LATENCY, 0.05);
    assert_contains(json_lines(found, "warnings"), "build with `medea cc`");
}

static void noisy_times_give_close_and_honest_answers(void **state)
{
    (void)state;
    enum { TRIALS = 14 };
    const double truth = computing((solver){2000, .ranks = 2});
    uint64_t seed = 3;
    double error = 0, covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int n = 100; n <= 500; n += 100)
            store_solver(test_format("noisy%d", trial),
                         (solver){n, 2, .slowdown = 1 + 0.05 * test_normal(&seed)});
        yajl_val found = medea_json("predict 'noisy%d-*' --at n=2000", trial);
        error += fabs(summary(found, "computation") / truth - 1) / TRIALS;
        covered +=
            json_number(found, "parts/0/low") < truth && truth < json_number(found, "parts/0/high");
    }
    assert_true(error < 0.05);
    assert_true(covered >= 0.85 * TRIALS);
}

static void disturbed_repetitions_only_raise_the_interval(void **state)
{
    (void)state;
    const double slowdowns[] = {1.6, 1, 1.3}, truth = computing((solver){1000, .ranks = 2});
    for (int n = 100; n <= 400; n += 100)
        for (size_t i = 0; i < MEDEA_COUNT(slowdowns); i++)
            store_solver("disturbed", (solver){n, 2, .slowdown = slowdowns[i]});
    yajl_val found = medea_json("predict 'disturbed-*' --at n=1000");
    assert_close(summary(found, "computation"), truth, 0.005);
    assert_true(json_number(found, "parts/0/low") > 0.9 * truth);
    assert_true(json_number(found, "parts/0/high") > 1.5 * truth);
    assert_contains(json_lines(found, "warnings"), "slower than the quickest");
}

static void put_memory(test_trace *trace, double bytes, double page_faults)
{
    medea_table *rows = medea_table_create("threads", MEDEA_THREAD_COLUMNS);
    MEDEA_ROW(rows, medea_integer(0));
    medea_table_set(rows, 0, rows->column_count - 1, medea_real(bytes));
    if (page_faults > 0)
        medea_table_set(rows, 0, rows->column_count - 3, medea_integer((int64_t)page_faults));
    assert_ok(trace->sink->table(trace->sink, MEDEA_TABLE_THREADS, rows, &test_error));
}

/* Each point has 16 bytes. From the cache they take 1 ns of its 2, and from main memory 4. */
static void data_that_outgrows_the_cache_costs_more(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100) {
        test_trace *trace = begin_run("cached", n, 1);
        put_rank(trace, (solver){n, 1, .slowdown = 1}, 0);
        put_memory(trace, 1e7 + 16.0 * n * n, 0);
        end_run(trace);
    }
    scratch_file("here.json",
                 "{\"medea_machine\": 1, \"compute_rate\": 1e9, \"memory\": "
                 "[{\"bytes\": 8e6, \"rate\": 16e9}, {\"bytes\": 32e6, \"rate\": 4e9}]}");
    const double cached = computing((solver){2000, .ranks = 1});
    yajl_val found = medea_json("predict 'cached-*' --at n=2000");
    /* A usual memory takes 0.4 ns for them, and then 1.07. */
    assert_close(summary(found, "computation"), cached * 4 / 3, 0.01);
    assert_true(summary(found, "low") < STARTUP + cached);
    assert_close(summary(found, "memory"), 74e6, 1e-6);
    found = medea_json("predict 'cached-*' --at n=2000 --measured-on here.json -o cached.json");
    assert_close(summary(found, "computation"), 2.5 * cached, 0.01);
    assert_near(summary(medea_json("predict cached.json --at n=2000"), "high"),
                summary(found, "high"), 0);
    assert_close(summary(medea_json("predict cached.json --at n=600"), "computation"),
                 computing((solver){600, .ranks = 1}), 0.005);
    assert_close(summary(medea_json("predict %s --at n=2000",
                                    project_path("tests/data/application-v2.json")),
                         "computation"),
                 2.5 * cached, 0.01);
}

/* A program of which only the time and the memory are known. */
static void store_plain(const char *series, double n, double seconds, double data_bytes,
                        double noise_bytes)
{
    test_trace *trace = begin_run(series, n, 1);
    const uint32_t main = add_path(trace, MEDEA_NONE, "main");
    put(trace, 0, main, "visits", 1);
    put(trace, 0, main, "time", seconds);
    put_memory(trace, 1e7 + data_bytes + noise_bytes, 500 + data_bytes / 4096);
    end_run(trace);
}

/* A hash table of 100 bytes a key. A key costs 0.5 us, and 1 us more if it is not among the 10 MB
 * in the cache. */
static double hashing(double keys)
{
    return keys * (5e-7 + 1e-6 * fmax(1 - 1e7 / (100 * keys), 0));
}

static void a_cache_s_end_is_not_taken_for_a_higher_exponent(void **state)
{
    (void)state;
    for (int keys = 25000; keys <= 400000; keys *= 2)
        store_plain("hashed", keys, hashing(keys), 100.0 * keys, 0);
    yajl_val found = medea_json("predict 'hashed-*' --at n=1600000 -o hashed.json");
    /* The truth here has none of the 10% that larger page tables add. */
    assert_close(summary(found, "seconds"), 1.1 * hashing(1600000), 0.1);
    assert_contains(json_lines(found, "findings"), "outgrew a cache");
    assert_near(summary(medea_json("predict hashed.json --at n=1600000"), "high"),
                summary(found, "high"), 0);
}

/* Each run is up to a third slower, as on a core whose units another program shares. */
static void noisy_times_alone_keep_their_exponent(void **state)
{
    (void)state;
    enum { TRIALS = 9, REPETITIONS = 3 };
    uint64_t seed = 11;
    double error = 0, covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double exponent = 1 + trial % 3, truth = 0.002 + 0.01 * pow(16, exponent);
        for (int i = 0; i < 5 * REPETITIONS; i++) {
            const double n = (double[]){100, 150, 200, 300, 400}[i % 5];
            store_plain(test_format("shared%d", trial), n,
                        (0.002 + 0.01 * pow(n / 100, exponent)) * (1 + test_uniform(&seed) / 3), 0,
                        0);
        }
        yajl_val found = medea_json("predict 'shared%d-*' --at n=1600", trial);
        error += fabs(summary(found, "seconds") / truth - 1) / TRIALS;
        covered += summary(found, "low") < truth && truth < summary(found, "high");
    }
    assert_true(error < 0.15); /* the quickest third are 11% slow at their slowest */
    assert_true(covered >= 0.85 * TRIALS);
}

static void an_exact_time_keeps_an_unusual_exponent(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100)
        store_plain("unusual", n, 1e-5 * pow(n, 1.75), 0, 0);
    assert_close(summary(medea_json("predict 'unusual-*' --at n=2000"), "seconds"),
                 1e-5 * pow(2000, 1.75), 1e-6);
}

static void page_faults_show_the_growth_that_noisy_peaks_hide(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int n = 100; n <= 500; n += 100)
        store_plain("paged", n, 1e-6 * n * n, 8.0 * n * n, 3e5 * test_normal(&seed));
    assert_close(summary(medea_json("predict 'paged-*' --at n=2000"), "memory"), 42e6, 0.1);
}

/* The shortest run has no samples, and its time includes 8 ms of loading. */
static void a_run_timed_from_outside_is_left_out(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100) {
        test_trace *trace = begin_run("brief", n, 1);
        const double seconds = 1e-7 * n * n;
        trace_visit(trace, 0, 0, n == 100 ? 0.008 + seconds : seconds / 2, "main");
        if (n > 100)
            trace_visit(trace, 0, seconds / 2, seconds, "main");
        end_run(trace);
    }
    assert_close(summary(medea_json("predict 'brief-*' --at n=2000"), "seconds"), 0.4, 1e-3);
}

/* 100 steps that start a message, compute n microseconds inside, wait, and compute n/4 at the edge.
 */
static void computation_hides_a_message_that_is_under_way(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100) {
        test_trace *trace = begin_run("halo", n, 2);
        for (uint32_t rank = 0; rank < 2; rank++) {
            const uint32_t main = add_path(trace, MEDEA_NONE, "main");
            static const char *const names[] = {"MPI_Isend", "inside", "MPI_Wait", "edge"};
            const double seconds[] = {1e-4, 1e-4 * n, 1e-4, 1e-4 * n / 4};
            for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
                put(trace, rank, add_path(trace, main, names[i]), "visits", 100);
                put(trace, rank, add_path(trace, main, names[i]), "time", seconds[i]);
            }
        }
        end_run(trace);
    }
    scratch_file("slow.json",
                 "{\"medea_machine\": 1, \"messages\": [{\"bytes\": 0, \"seconds\": 1e-3}]}");
    assert_close(
        summary(medea_json("predict 'halo-*' --at n=600 --machine slow.json"), "communication"),
        0.1 - 0.06, 0.01);
    yajl_val found = medea_json("predict 'halo-*' --at n=2000 --machine slow.json");
    assert_near(summary(found, "communication"), 0, 0);
    assert_true(summary(found, "high") > 0.25 + 0.1);
}

/* Other programs take a share of the core that differs from run to run, and samples are few. */
static void neither_lost_time_nor_sampled_functions_are_extrapolated(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int n = 100; n <= 500; n += 100) {
        test_trace *trace = begin_run("busy", n, 1);
        const uint32_t main = add_path(trace, MEDEA_NONE, "main");
        const double lost = 1e-3 * n * test_uniform(&seed), share = test_uniform(&seed);
        put(trace, 0, main, "visits", 1);
        put(trace, 0, main, "descheduled", lost);
        for (int i = 0; i < 2; i++) {
            const uint32_t region = medea_run_add_region(
                trace->run, &(medea_region){.name = i ? "f" : "g", .paradigm = "sampling"});
            put(trace, 0, medea_run_add_callpath(trace->run, (medea_callpath){main, region, 0}),
                "time", (1e-3 * n + lost) * (i ? share : 1 - share));
        }
        end_run(trace);
    }
    assert_close(summary(medea_json("predict 'busy-*' --at n=2000"), "seconds"), 2, 1e-3);
}

/* Each rank is without a core for a fifth of its work, and the other waits meanwhile. */
static void waiting_for_a_partner_without_a_core_is_not_extrapolated(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100) {
        test_trace *trace = begin_run("stalled", n, 2);
        const double work = 1e-3 * n, lost = work / 5;
        for (uint32_t rank = 0; rank < 2; rank++) {
            const uint32_t main = add_path(trace, MEDEA_NONE, "main"),
                           barrier = add_path(trace, main, "MPI_Barrier");
            put(trace, rank, main, "visits", 1);
            put(trace, rank, main, "time", work + lost);
            put(trace, rank, main, "descheduled", lost);
            put(trace, rank, barrier, "visits", 10);
            put(trace, rank, barrier, "time", lost + 10 * LATENCY);
        }
        end_run(trace);
    }
    assert_close(summary(medea_json("predict 'stalled-*' --at n=2000"), "seconds"), 2, 0.005);
}

/* A profile tells only how long its thread had no core in all. */
static void a_profile_s_lost_time_is_taken_off_evenly(void **state)
{
    (void)state;
    for (int n = 300; n <= 700; n += 100) {
        test_trace *trace = begin_run("slowed", n, 1);
        const solver run = {n, 1, .slowdown = 1 + n / 400.0};
        put_rank(trace, run, 0);
        medea_table *rows = medea_table_create("threads", MEDEA_THREAD_COLUMNS);
        MEDEA_ROW(rows, medea_integer(0), medea_null(), medea_null(), medea_real(computing(run)),
                  medea_real(computing(run) * (run.slowdown - 1)));
        assert_ok(trace->sink->table(trace->sink, MEDEA_TABLE_THREADS, rows, &test_error));
        end_run(trace);
    }
    assert_close(summary(medea_json("predict 'slowed-*' --at n=2000"), "computation"),
                 computing((solver){2000, .ranks = 1}), 0.005);
}

static void a_stray_thread_is_no_parameter(void **state)
{
    (void)state;
    for (int n = 100; n <= 600; n += 100) {
        test_trace *trace = begin_run("stray", n, 1);
        medea_run_set(trace->run, &trace->run->parameters, "threads", n == 200 ? "2" : "1");
        put_rank(trace, (solver){n, 1, .slowdown = 1}, 0);
        end_run(trace);
    }
    yajl_val found = medea_json("predict 'stray-*' --at n=2000");
    assert_string_equal(json_string(found, "summary/at"), "n=2000");
    assert_contains(json_lines(found, "warnings"), "left out 1 run with more threads");
}

/* In the quickest repetition one core is slow, and in the other both are. */
static void waiting_that_does_not_recur_is_not_extrapolated(void **state)
{
    (void)state;
    for (int n = 100; n <= 500; n += 100) {
        store_solver("jittery", (solver){n, 2, 1, .excess = 0.2});
        store_solver("jittery", (solver){n, 2, .slowdown = 1.4});
    }
    assert_near(summary(medea_json("predict 'jittery-*' --at n=2000"), "waiting"), 0,
                0.02 * computing((solver){2000, .ranks = 2}));
}

static void doubts_say_what_to_measure(void **state)
{
    (void)state;
    assert_contains(json_lines(medea_json("predict 'grid-*' --at n=50000"), "warnings"),
                    "far extrapolation");
    assert_refused(1, "measure at 3 or more", "predict 'grid-*' --where 'ranks = 1 AND n < 300'");
    assert_refused(1, "`scaling` models Extra-P", "predict %s",
                   project_path("tests/data/strong-scaling.txt"));
    assert_refused(1, "absent.json", "predict 'grid-*' --machine absent.json");
}

static void the_report_draws_the_model(void **state)
{
    (void)state;
    shell_ok("medea report 'grid-*' --where 'ranks = 2' -o report");
    const char *page = read_file(scratch_path("report/index.html"), NULL);
    assert_contains(page, "A larger run, from the counts");
    assert_contains(page, "time, over n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layer_is_recovered),
        cmocka_unit_test(the_best_number_of_processes_depends_on_the_machine),
        cmocka_unit_test(the_model_s_file_answers_alike),
        cmocka_unit_test(a_damaged_model_is_refused),
        cmocka_unit_test(uneven_counts_become_waiting),
        cmocka_unit_test(times_come_from_plain_runs_that_fit_the_host),
        cmocka_unit_test(a_recursion_is_one_subtask),
        cmocka_unit_test(without_counts_the_calls_give_the_structure),
        cmocka_unit_test(noisy_times_give_close_and_honest_answers),
        cmocka_unit_test(disturbed_repetitions_only_raise_the_interval),
        cmocka_unit_test(data_that_outgrows_the_cache_costs_more),
        cmocka_unit_test(a_cache_s_end_is_not_taken_for_a_higher_exponent),
        cmocka_unit_test(noisy_times_alone_keep_their_exponent),
        cmocka_unit_test(an_exact_time_keeps_an_unusual_exponent),
        cmocka_unit_test(page_faults_show_the_growth_that_noisy_peaks_hide),
        cmocka_unit_test(a_run_timed_from_outside_is_left_out),
        cmocka_unit_test(computation_hides_a_message_that_is_under_way),
        cmocka_unit_test(neither_lost_time_nor_sampled_functions_are_extrapolated),
        cmocka_unit_test(waiting_for_a_partner_without_a_core_is_not_extrapolated),
        cmocka_unit_test(a_profile_s_lost_time_is_taken_off_evenly),
        cmocka_unit_test(a_stray_thread_is_no_parameter),
        cmocka_unit_test(waiting_that_does_not_recur_is_not_extrapolated),
        cmocka_unit_test(doubts_say_what_to_measure),
        cmocka_unit_test(the_report_draws_the_model)};
    return cmocka_run_group_tests(tests, store_grid, NULL);
}
