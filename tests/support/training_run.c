#include "training_run.h"
#include "check.h"
#include <stdio.h>
#include <sys/stat.h>

enum { COMPUTE_STREAM = 7, COLLECTIVE_STREAM = 20 };
static const double call_us = 6, operator_us = 14, launch_latency_us = 5, kernel_gap_us = 1.5,
                    waking_us = 4, copy_us = 40, adam_us = 300;

typedef struct {
    FILE *file;
    double host;
    double free[2], awaited[2]; /* by stream: when its last activity ends, and what it waits for */
    int call, graph_call;
} rank;

typedef struct {
    const training_plan *plan;
    uint64_t seed;
    rank ranks[TRAINING_MOST_RANKS];
    training_truth truth;
} simulation;

static void put(const rank *at, const char *category, const char *name, int stream, double start,
                double end, const char *more)
{
    if (at->file)
        fprintf(at->file,
                "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,"
                "\"dur\":%.3f,\"args\":{\"device\":0,\"stream\":%d,\"correlation\":%d%s}},\n",
                category, name, stream ? 0 : 500, stream ? stream : 500, start, end - start, stream,
                at->call, more);
}

static void call(rank *at, const char *name, double end)
{
    at->call++;
    put(at, "cuda_runtime", name, 0, at->host, end, "");
    at->host = end;
}

/* Returns when the activity can start. */
static double launch(rank *at, const char *operator_name, const char *call_name, bool is_apart)
{
    if (!at->graph_call) {
        put(at, "cpu_op", operator_name, 0, at->host, at->host + operator_us + call_us, "");
        at->host += operator_us;
        call(at, call_name, at->host + call_us);
    }
    return fmax(at->host + launch_latency_us,
                fmax(at->free[is_apart], at->awaited[is_apart]) + kernel_gap_us);
}

/* Halves of a microsecond add up without rounding. */
static double jittered(simulation *self, double length)
{
    return round(2 * length * (1 + self->plan->jitter * test_uniform(&self->seed))) / 2;
}

static void run_kernel(simulation *self, const char *operator_name, const char *name, double length,
                       double delay)
{
    for (int i = 0; i < self->plan->ranks; i++) {
        rank *at = &self->ranks[i];
        const double start = launch(at, operator_name, "cudaLaunchKernel", false);
        at->free[0] = start + jittered(self, length + (i == self->plan->straggler ? delay : 0));
        put(at, "kernel", name, COMPUTE_STREAM, start, at->free[0], "");
        self->truth.compute[i] += (at->free[0] - start) / 1e6;
    }
}

static bool has_two_streams(const training_plan *plan)
{
    return plan->style == TRAINING_STATED_WAITS || plan->style == TRAINING_BARE_WAITS;
}

static void wait_for_other_stream(const simulation *self, rank *at, bool is_apart)
{
    if (!has_two_streams(self->plan))
        return;
    call(at, "cudaEventRecord", at->host + 1);
    call(at, "cudaStreamWaitEvent", at->host + 1);
    at->awaited[is_apart] = at->free[!is_apart];
    char more[100];
    snprintf(more, sizeof more, ",\"wait_on_stream\":%d,\"wait_on_cuda_event_record_corr_id\":%d",
             is_apart ? COMPUTE_STREAM : COLLECTIVE_STREAM, at->call - 1);
    if (self->plan->style == TRAINING_STATED_WAITS)
        put(at, "cuda_sync", "Stream Wait Event", is_apart ? COLLECTIVE_STREAM : COMPUTE_STREAM,
            at->host - 1, at->host, more);
}

static void run_collective(simulation *self)
{
    const training_plan *plan = self->plan;
    const bool is_apart = has_two_streams(plan);
    double starts[TRAINING_MOST_RANKS], last = 0;
    for (int i = 0; i < plan->ranks; i++) {
        wait_for_other_stream(self, &self->ranks[i], true);
        starts[i] = launch(&self->ranks[i], "nccl:all_reduce", "cudaLaunchKernel", is_apart);
        last = fmax(last, starts[i]);
    }
    char more[100];
    snprintf(more, sizeof more,
             ",\"Collective name\":\"allreduce\",\"Process Group Name\":\"0\",\"Group size\":%d",
             plan->ranks);
    for (int i = 0; i < plan->ranks; i++) {
        rank *at = &self->ranks[i];
        at->free[is_apart] = last + plan->allreduce;
        put(at, "kernel",
            "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
            is_apart ? COLLECTIVE_STREAM : COMPUTE_STREAM, starts[i], at->free[is_apart],
            plan->style == TRAINING_BARE_WAITS ? "" : more);
        self->truth.collective_wait += (last - starts[i]) / 1e6;
    }
}

static void begin_step(const simulation *self, rank *at, double load)
{
    put(at, "user_annotation", "load_batch", 0, at->host, at->host + load, "");
    at->host += load;
    const double start = launch(at, "aten::copy_", "cudaMemcpyAsync", false);
    at->free[0] = start + copy_us;
    put(at, "gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", COMPUTE_STREAM, start, at->free[0],
        ",\"bytes\":400000");
    if (self->plan->style == TRAINING_GRAPH) {
        call(at, "cudaGraphLaunch", at->host + 3 * call_us);
        at->graph_call = at->call;
    }
}

static void run_step(simulation *self, int step)
{
    const training_plan *plan = self->plan;
    double begins[TRAINING_MOST_RANKS] = {0};
    for (int i = 0; i < plan->ranks; i++) {
        begins[i] = self->ranks[i].host;
        begin_step(self, &self->ranks[i],
                   plan->load + (i == plan->straggler ? plan->load_delay : 0));
    }
    for (int layer = 0; layer < plan->layers; layer++)
        run_kernel(self, "aten::mm", "void blas::gemm<float, 128>(float const*, float*)",
                   plan->gemm * (1 + plan->drift * step), plan->gemm_delay);
    for (int layer = 0; layer < plan->layers; layer++) {
        run_kernel(self, "MmBackward0", "wgrad", plan->wgrad, 0);
        if (plan->ranks > 1)
            run_collective(self);
    }
    for (int i = 0; i < plan->ranks; i++)
        wait_for_other_stream(self, &self->ranks[i], false);
    run_kernel(self, "Optimizer.step", "adam", adam_us, 0);
    char name[40];
    snprintf(name, sizeof name, "ProfilerStep#%d", step);
    for (int i = 0; i < plan->ranks; i++) {
        rank *at = &self->ranks[i];
        at->graph_call = 0;
        call(at,
             plan->style == TRAINING_BARE_WAITS ? "cudaStreamSynchronize" : "cudaDeviceSynchronize",
             fmax(at->host, at->free[0]) + waking_us);
        put(at, "user_annotation", name, 0, begins[i], at->host, "");
        self->truth.length = fmax(self->truth.length, at->host / 1e6);
    }
}

training_truth training_simulate(const training_plan *plan, const char *folder)
{
    simulation self = {.plan = plan, .seed = plan->seed};
    if (folder)
        assert_int_equal(mkdir(folder, 0700), 0);
    for (int i = 0; folder && i < plan->ranks; i++) {
        self.ranks[i].file = fopen(test_format("%s/%d.json", folder, i), "w");
        assert_non_null(self.ranks[i].file);
        fprintf(self.ranks[i].file,
                "{\"distributedInfo\":{\"rank\":%d,\"world_size\":%d},\"traceEvents\":[\n", i,
                plan->ranks);
    }
    for (int step = 0; step < plan->steps; step++)
        run_step(&self, step);
    for (int i = 0; folder && i < plan->ranks; i++) {
        fputs("{}]}\n", self.ranks[i].file);
        assert_int_equal(fclose(self.ranks[i].file), 0);
    }
    return self.truth;
}
