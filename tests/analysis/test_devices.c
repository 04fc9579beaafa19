/* GPU runs: real ones against a separate implementation, and simulated ones against their truth. */
#include "shell.h"
#include "trace/regions/kernel_names.h"
#include "training_run.h"
#include <string.h>

static const char *data(const char *name)
{
    return project_path(test_format("tests/data/%s", name));
}

static double pattern_seconds(yajl_val waits, const char *pattern)
{
    return json_number(json_row(waits, "patterns", "pattern", pattern), "seconds");
}

static void real_traces_agree_with_their_reference(void **state)
{
    (void)state;
    const yajl_val expected = json_file(shared_path("public/gpu/expected.json"));
    assert_true(expected->u.object.len >= 9);
    for (size_t i = 0; i < expected->u.object.len; i++) {
        const char *path = shared_path(test_format("public/gpu/%s", expected->u.object.keys[i]));
        const yajl_val rows = expected->u.object.values[i], found = medea_json("devices %s", path);
        assert_int_equal(json_length(found, "devices"), rows->u.array.len);
        for (size_t j = 0; j < rows->u.array.len; j++) {
            const yajl_val row = rows->u.array.values[j];
            for (size_t k = 0; k < row->u.object.len; k++)
                assert_near(
                    json_number(found, test_format("devices/%zu/%s", j, row->u.object.keys[k])),
                    json_number(row, row->u.object.keys[k]), 1e-9);
        }
        const yajl_val replay = medea_json("whatif %s", path);
        assert_close(json_number(replay, "summary/seconds"),
                     json_number(replay, "summary/measured"), 1e-6);
    }
}

static void an_annotation_is_no_work(void **state)
{
    (void)state;
    const yajl_val found = medea_json("devices %s", data("gpu-annotation.json"));
    assert_close(json_number(found, "devices/0/compute"), 120e-6, 1e-9);
    assert_close(json_number(found, "devices/0/span"), 900e-6, 1e-9);
    assert_close(json_number(found, "idle/0/late_launch"), 780e-6, 1e-9);
    assert_string_equal(json_string(found, "summary/bound_by"), "host");
    assert_string_equal(json_string(found, "idle_callpaths/0/callpath"), "forward");
    assert_close(json_number(found, "operators/0/seconds"), 120e-6, 1e-9);
    assert_refused(1, "has no kernels", "devices %s", data("overlap.json"));
}

static void a_straggler_is_named_with_its_kernel(void **state)
{
    (void)state;
    const char *run = data("gpu-straggler");
    const yajl_val waits = medea_json("waits %s", run);
    assert_close(pattern_seconds(waits, "wait_at_device_collective"), 0.004, 1e-9);
    assert_close(pattern_seconds(waits, "wait_for_device"), 4 * 3075e-6, 1e-9);
    assert_contains(json_lines(waits, "findings"), "rank 1 stream 7's extra time in gemm");
    const yajl_val factors = medea_json("efficiency %s", run);
    assert_close(json_number(factors, "summary/device_load_balance"), 2.0 / 3, 1e-9);
    assert_close(json_number(factors, "summary/device_parallel"), 4 / 6.4, 1e-9);
    assert_close(json_number(factors, "account/0/waiting"), 2 * 3075e-6, 1e-9);
    assert_close(json_number(factors, "account/1/useful"), 0.002, 1e-9);
    const yajl_val path = medea_json("critical-path %s", run);
    assert_string_equal(json_string(path, "regions/0/region"), "gemm");
    assert_close(json_number(path, "regions/0/seconds"), 0.006, 1e-9);
    assert_close(json_number(medea_json("devices %s --window 0:0.0032", run), "devices/0/compute"),
                 0.001, 1e-9);
}

static void the_parts_of_a_devices_time_add_up(void **state)
{
    (void)state;
    const char *run = data("gpu-annotation.json");
    const yajl_val first = medea_json("devices %s --window :0.0005", run);
    assert_close(json_number(first, "devices/0/span"), 480e-6, 1e-9);
    assert_close(json_number(first, "idle/0/late_launch"), 380e-6, 1e-9);
    assert_close(json_number(medea_json("devices %s --window 0.0005:", run), "devices/0/idle"),
                 400e-6, 1e-9);
    const yajl_val gap = medea_json("devices %s --window 0.0002:0.0005", run);
    assert_close(json_number(gap, "idle/0/late_launch"), 300e-6, 1e-9);
    assert_int_equal(json_length(gap, "warnings"), 0);
    assert_near(json_number(medea_json("efficiency %s --window 0.0002:0.0005", run),
                            "summary/device_parallel"),
                0, 1e-9);
    assert_close(json_number(medea_json("compare %s %s --window 0.0002:0.0005", run, run),
                             "sides/0/seconds"),
                 300e-6, 1e-9);
}

/* The first copy starts the runtime for 0.83 s, and then lasts 3 µs. */
static void a_host_waits_for_no_idle_device(void **state)
{
    (void)state;
    const char *run = shared_path("public/chrome/rocprofiler-memcpy.json.gz");
    assert_true(pattern_seconds(medea_json("waits %s", run), "wait_for_device") < 0.005);
    assert_string_equal(json_string(medea_json("critical-path %s", run), "regions/0/region"),
                        "hipMemcpyHtoD");
}

static void kernels_are_components(void **state)
{
    (void)state;
    const yajl_val found = medea_json("components %s --by kernel", data("gpu-straggler"));
    assert_string_equal(json_string(found, "components/0/kernel"), "gemm");
    assert_close(json_number(found, "components/0/execution"), 0.001, 1e-9);
    assert_refused(1, "has no kernels", "components %s --by kernel", data("overlap.json"));
}

static void a_comparison_names_the_kernel_that_changed(void **state)
{
    (void)state;
    const yajl_val found = medea_json("compare %s %s", data("gpu-straggler/rank0.json"),
                                      data("gpu-straggler/rank1.json"));
    assert_close(json_number(json_row(found, "kernels", "kernel", "gemm"), "seconds"), 0.002, 1e-9);
    assert_contains(json_lines(found, "findings"), "compute takes 4 ms more");
}

static void the_time_between_two_windows_is_not_idle(void **state)
{
    (void)state;
    const yajl_val found = medea_json("devices %s", data("two-windows"));
    assert_int_equal(json_length(found, "devices"), 2);
    assert_close(json_number(found, "devices/0/span"), 2 * 0.0063, 1e-9);
    assert_close(json_number(found, "devices/0/collective_wait"), 0.008, 1e-9);
    assert_close(
        json_number(medea_json("efficiency %s", data("two-windows")), "summary/device_parallel"),
        4 / 6.4, 1e-9);
}

static void a_window_that_ends_in_a_pause_has_no_work_there(void **state)
{
    (void)state;
    const char *run = data("two-windows");
    const yajl_val found = medea_json("components %s --by location --window :0.3", run);
    assert_close(json_number(found, "components/0/computation"), 200e-6, 1e-6);
    assert_contains(json_lines(medea_json("waits %s --window 0.2:0.3", run), "findings"),
                    "cannot be told");
}

static void what_a_trace_lacks_is_not_zero(void **state)
{
    (void)state;
    const char *one_rank = data("gpu-straggler/rank0.json");
    yajl_val found = medea_json("devices %s", one_rank);
    assert_true(isnan(json_number(found, "devices/0/collective_wait")));
    assert_contains(json_lines(found, "warnings"), "1 of 2 ranks");
    assert_close(json_number(medea_json("efficiency %s", one_rank), "account/1/unknown"), 0.0042,
                 1e-9);
    found = medea_json("devices %s", data("renamed-comm.json"));
    assert_true(isnan(json_number(found, "idle/0/late_launch")));
    assert_contains(json_lines(found, "warnings"), "only the device's side");
}

static training_plan random_plan(uint64_t *seed, training_style style)
{
    const int ranks = 2 + (int)(3 * test_uniform(seed));
    return (training_plan){.ranks = ranks,
                           .steps = 3,
                           .layers = 2 + (int)(5 * test_uniform(seed)),
                           .style = style,
                           .load = round(100 + 2000 * test_uniform(seed)),
                           .gemm = 100 + 900 * test_uniform(seed),
                           .wgrad = 100 + 900 * test_uniform(seed),
                           .allreduce = round(100 + 900 * test_uniform(seed)),
                           .straggler = (int)(ranks * test_uniform(seed)),
                           .seed = *seed};
}

static const char *written(const training_plan *plan, training_truth *truth)
{
    static int count;
    const char *folder = scratch_path(test_format("training%d", count++));
    *truth = training_simulate(plan, folder);
    return folder;
}

static void the_cost_of_a_simulated_straggler_is_found(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 2 * TRAINING_STYLE_COUNT; i++) {
        training_plan plan = random_plan(&seed, (training_style)(i / 2));
        *(i % 2 ? &plan.load_delay : &plan.gemm_delay) = i % 2 ? 3000 : 400;
        training_truth truth;
        const char *run = written(&plan, &truth);
        assert_close(pattern_seconds(medea_json("waits %s", run), "wait_at_device_collective"),
                     truth.collective_wait, 1e-6);
        const yajl_val path = medea_json("critical-path %s", run);
        assert_contains(json_string(path, "delays/0/name"), test_format("rank %d", plan.straggler));
        assert_contains(json_string(path, "delays/0/callpath"), i % 2 ? "load_batch" : "gemm");
        assert_close(json_number(path, "delays/0/seconds"), truth.collective_wait, 0.01);
    }
}

static void a_replay_foresees_the_changed_simulation(void **state)
{
    (void)state;
    static const char *const names[] = {"gemm", "wgrad", "ncclDevKernel*", "load_batch"};
    static const double factors[] = {0.1, 0.5, 3};
    uint64_t seed = 8;
    for (int i = 0; i < 3 * TRAINING_STYLE_COUNT; i++) {
        training_plan plan = random_plan(&seed, (training_style)(i / 3));
        plan.gemm_delay = 200;
        plan.jitter = 0.2;
        training_truth truth;
        const char *run = written(&plan, &truth);
        for (size_t j = 0; j < MEDEA_COUNT(names); j++) {
            training_plan changed = plan;
            double *const lengths[] = {&changed.gemm, &changed.wgrad, &changed.allreduce,
                                       &changed.load};
            *lengths[j] *= factors[i % 3];
            changed.gemm_delay *= j == 0 ? factors[i % 3] : 1;
            const yajl_val replay =
                medea_json("whatif %s --scale '%s=%g'", run, names[j], factors[i % 3]);
            assert_close(json_number(replay, "summary/seconds"),
                         training_simulate(&changed, NULL).length, 0.02);
        }
    }
}

static void a_saved_replay_has_the_changed_kernels(void **state)
{
    (void)state;
    const yajl_val replay =
        medea_json("whatif %s --scale gemm=0.5 --save-run half", data("gpu-straggler"));
    assert_close(json_number(medea_json("devices half"), "devices/1/compute"), 0.003, 1e-6);
    assert_close(json_number(medea_json("critical-path half"), "summary/seconds"),
                 json_number(replay, "summary/seconds"), 1e-6);
}

static void a_kernel_that_slows_down_over_the_steps_is_named(void **state)
{
    (void)state;
    uint64_t seed = 5;
    training_plan plan = random_plan(&seed, TRAINING_STATED_WAITS);
    plan.steps = 30;
    plan.drift = 0.05;
    training_truth truth;
    const yajl_val found = medea_json("dynamics %s", written(&plan, &truth));
    assert_close(json_number(found, "summary/iterations"), 30, 0);
    assert_contains(json_lines(found, "findings"), "gemm");
}

/* The main thread launches `forward`, and another one `backward`. A third only watches. */
static void a_replay_follows_the_hand_over_between_threads(void **state)
{
    (void)state;
    const char *events =
        "{\"ph\":\"X\",\"name\":\"watch\",\"pid\":1,\"tid\":3,\"ts\":0,\"dur\":9000}";
    for (int step = 0; step < 3; step++) {
        const struct {
            const char *category, *name;
            int thread, start, length, call;
        } spans[] = {{"cuda_runtime", "cudaLaunchKernel", 1, 0, 10, 1},
                     {"cuda_runtime", "cudaLaunchKernel", 2, 20, 10, 2},
                     {"cuda_runtime", "cudaLaunchKernel", 1, 40, 10, 3},
                     {"cuda_runtime", "cudaDeviceSynchronize", 1, 50, 2950, 4},
                     {"kernel", "forward", 7, 10, 2000, 1},
                     {"kernel", "backward", 7, 2010, 900, 2},
                     {"kernel", "update", 7, 2910, 90, 3}};
        for (size_t i = 0; i < MEDEA_COUNT(spans); i++)
            events = test_format(
                "%s,{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,"
                "\"ts\":%d,\"dur\":%d,\"args\":{\"correlation\":%d}}",
                events, spans[i].category, spans[i].name, spans[i].thread,
                3000 * step + spans[i].start, spans[i].length, 10 * step + spans[i].call);
    }
    const char *run = scratch_file("threads.json", test_format("[%s]", events));
    assert_close(json_number(medea_json("whatif %s --scale forward=0.5", run), "summary/seconds"),
                 0.006, 1e-6);
    assert_string_equal(json_string(medea_json("critical-path %s", run), "regions/0/region"),
                        "forward");
}

static void kernels_have_readable_names(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"ampere_sgemm_128x64_nn", "ampere_sgemm_128x64_nn"},
        {"saxpy(double *, int)", "saxpy"},
        {"_Z13jacobi_kernelPKfPfiiS1_", "jacobi_kernel"},
        {"_ZN2at6native4axpyIfEEvPT_", "axpy"},
        {"void at::native::(anonymous namespace)::cat<at::Opaque<2u>, 4>(int)", "cat"},
        {"std::enable_if<!(false), void>::type internal::gemvx::kernel<int>(Params<int>)",
         "kernel"},
        {"void at::native::elementwise_kernel<128, at::native::gpu_kernel_impl<at::native::"
         "BinaryFunctor<float, at::native::MulFunctor<float> > >(int)::{lambda(int)#1}>(int)",
         "elementwise_kernel<MulFunctor>"},
        {"CUDA graph 3", "CUDA graph 3"},
        {"_Z99short", "_Z99short"}};
    medea_pool pool = {0};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++)
        assert_string_equal(medea_kernel_name(names[i][0], &pool), names[i][1]);
    medea_pool_release(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_traces_agree_with_their_reference),
        cmocka_unit_test(an_annotation_is_no_work),
        cmocka_unit_test(a_straggler_is_named_with_its_kernel),
        cmocka_unit_test(the_parts_of_a_devices_time_add_up),
        cmocka_unit_test(a_host_waits_for_no_idle_device),
        cmocka_unit_test(kernels_are_components),
        cmocka_unit_test(a_comparison_names_the_kernel_that_changed),
        cmocka_unit_test(the_time_between_two_windows_is_not_idle),
        cmocka_unit_test(a_window_that_ends_in_a_pause_has_no_work_there),
        cmocka_unit_test(what_a_trace_lacks_is_not_zero),
        cmocka_unit_test(the_cost_of_a_simulated_straggler_is_found),
        cmocka_unit_test(a_replay_foresees_the_changed_simulation),
        cmocka_unit_test(a_saved_replay_has_the_changed_kernels),
        cmocka_unit_test(a_kernel_that_slows_down_over_the_steps_is_named),
        cmocka_unit_test(a_replay_follows_the_hand_over_between_threads),
        cmocka_unit_test(kernels_have_readable_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
