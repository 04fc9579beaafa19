/* Simulated programs, whose true times are known, sampled on a regular clock. */
#include "ingest/divider.h"
#include "memory_sink.h"

enum { MAIN, FAST, SLOW, CALL, PARALLEL, REGION_COUNT, PERIOD_NS = 1000003 };

/* A context has the number of its region. */
static const medea_context contexts[] = {
    {MAIN, MEDEA_NONE}, {FAST, MAIN}, {SLOW, MAIN}, {CALL, MAIN}, {PARALLEL, MAIN}};

typedef struct {
    memory_sink *kept;
    medea_divider *divider;
    int64_t now_ns, sample_ns;
    double true_ns[REGION_COUNT], own_ns[REGION_COUNT], visits[REGION_COUNT];
    medea_resolution resolution;
} program;

static program begin(void)
{
    static const medea_region regions[] = {{"main", "sampling", "function", NULL, 0},
                                           {"fast", "sampling", "function", NULL, 0},
                                           {"slow", "sampling", "function", NULL, 0},
                                           {"MPI_Send", "mpi", "point2point", NULL, 0},
                                           {"!$omp parallel", "openmp", "parallel", NULL, 0}};
    program self = {.kept = memory_sink_create(), .sample_ns = PERIOD_NS / 2};
    medea_run *run;
    assert_ok(self.kept->sink.begin_run(&self.kept->sink, NULL, &run, &test_error));
    medea_run_add_location(run, &(medea_location){.name = "rank 0"});
    for (size_t i = 0; i < REGION_COUNT; i++)
        medea_run_add_region(run, &regions[i]);
    self.divider = medea_divider_create(
        (medea_divider_setting){run, contexts, PERIOD_NS, 0, &self.kept->sink});
    assert_non_null(self.divider);
    return self;
}

static void add(program *self, medea_event event)
{
    assert_ok(medea_divider_add(self->divider, &event, 1, &test_error));
}

static void mark(program *self, uint8_t kind, uint32_t region)
{
    add(self, (medea_event){self->now_ns, kind, .region = region,
                            .sequence = kind == MEDEA_EVENT_ENTER ? region + 1 : 0});
}

static void work(program *self, uint32_t region, double ns)
{
    self->now_ns += (int64_t)ns;
    self->true_ns[region] += (double)(int64_t)ns;
    for (; self->sample_ns < self->now_ns; self->sample_ns += PERIOD_NS)
        add(self, (medea_event){self->sample_ns, MEDEA_EVENT_SAMPLE, .sequence = region + 1});
}

static void call(program *self, double ns)
{
    mark(self, MEDEA_EVENT_ENTER, CALL);
    work(self, CALL, ns);
    mark(self, MEDEA_EVENT_SEND, MEDEA_NONE);
    mark(self, MEDEA_EVENT_LEAVE, CALL);
}

/* Checks that the events nest and ascend, and that each send is still its call's. */
static const memory_events *end(program *self)
{
    assert_ok(medea_divider_end(self->divider, &self->resolution, &test_error));
    medea_divider_destroy(self->divider);
    const memory_events *events = &self->kept->runs->events[0];
    uint32_t stack[8] = {0};
    size_t depth = 0;
    for (const medea_event *event = events->items; event < events->items + events->count; event++) {
        if (depth > 0) {
            assert_true(event->time_ns >= event[-1].time_ns);
            self->own_ns[stack[depth - 1]] += (double)(event->time_ns - event[-1].time_ns);
        }
        if (event->kind == MEDEA_EVENT_ENTER && depth < MEDEA_COUNT(stack)) {
            assert_int_equal(depth == 0, event->region == MAIN);
            stack[depth++] = event->region;
        } else if (event->kind == MEDEA_EVENT_LEAVE && depth > 0) {
            assert_int_equal(stack[--depth], event->region);
            self->visits[event->region] += 1 + (double)event->extra_visits;
        } else if (event->kind == MEDEA_EVENT_SEND && depth > 0) {
            assert_int_equal(stack[depth - 1], CALL);
        }
    }
    assert_int_equal(depth, 0);
    return events;
}

/* Gaps from a hundredth of the period to ten periods. Short and long ones do different work, which
 * a method that gave each sample the whole of its gap, or the next gaps too, would get wrong. */
static void shares_are_right_whatever_the_length_of_the_gaps(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int scale = 1; scale <= 1000; scale *= 3) {
        program self = begin();
        double calls = 0;
        for (; self.now_ns < INT64_C(4000) * PERIOD_NS; calls++) {
            const bool is_slow = test_uniform(&seed) < 0.3;
            work(&self, is_slow ? SLOW : FAST,
                 PERIOD_NS / 100.0 * scale * (is_slow ? 7 : 1) * (0.5 + test_uniform(&seed)));
            call(&self, 20000 * test_uniform(&seed));
        }
        end(&self);
        const double all = self.true_ns[FAST] + self.true_ns[SLOW];
        assert_near(self.own_ns[FAST] / all, self.true_ns[FAST] / all, 0.025);
        assert_near(self.own_ns[SLOW] / all, self.true_ns[SLOW] / all, 0.025);
        assert_near(self.own_ns[CALL], self.true_ns[CALL], 0);
        assert_near(self.visits[CALL], calls, 0);
        assert_near(self.visits[SLOW], 0, 0);
    }
}

static void a_long_run_of_samples_alone_is_divided_whole(void **state)
{
    (void)state;
    program self = begin();
    for (int i = 0; i < 1000; i++) {
        work(&self, FAST, 2.0 * PERIOD_NS);
        work(&self, SLOW, 8.0 * PERIOD_NS);
    }
    end(&self);
    assert_close(self.own_ns[FAST], self.true_ns[FAST], 1e-3);
    assert_close(self.own_ns[SLOW], self.true_ns[SLOW], 1e-3);
    assert_int_equal(self.resolution.samples, 10000);
    assert_close(self.resolution.weighted / self.resolution.seconds, PERIOD_NS / 1e9, 1e-3);
}

static void sleep_goes_where_it_happened_and_not_to_the_nearest_sample(void **state)
{
    (void)state;
    program self = begin();
    work(&self, FAST, 10.0 * PERIOD_NS);
    add(&self,
        (medea_event){self.now_ns, MEDEA_EVENT_SAMPLE, .bytes = 1000000000, .sequence = SLOW + 1});
    self.now_ns += 1000000000;
    self.sample_ns += 1000000000;
    work(&self, FAST, 10.0 * PERIOD_NS);
    end(&self);
    assert_near(self.own_ns[SLOW], 1e9, 0);
    assert_close(self.own_ns[FAST], self.true_ns[FAST], 1e-3);
}

static void no_frame_comes_between_a_fork_and_its_region(void **state)
{
    (void)state;
    program self = begin();
    for (int i = 0; i < 3; i++) {
        work(&self, FAST, 2.5 * PERIOD_NS);
        mark(&self, MEDEA_EVENT_FORK, 2);
        work(&self, SLOW, 2.0 * PERIOD_NS);
        mark(&self, MEDEA_EVENT_ENTER, PARALLEL);
        mark(&self, MEDEA_EVENT_LEAVE, PARALLEL);
        work(&self, SLOW, 2.0 * PERIOD_NS);
        mark(&self, MEDEA_EVENT_JOIN, 0);
    }
    const memory_events *events = end(&self);
    for (const medea_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == MEDEA_EVENT_FORK) {
            assert_int_equal(event[1].region, PARALLEL);
            assert_int_equal(event[3].kind, MEDEA_EVENT_JOIN);
        }
    }
    assert_near(self.visits[PARALLEL], 3, 0);
}

static void the_samples_of_another_tool_are_functions_without_visits(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(project_path("tests/data/sampled"), NULL);
    double ns[3] = {0};
    for (size_t i = 0; i < kept->events->count; i++) {
        const medea_event *event = &kept->events->items[i];
        assert_string_equal(kept->run->regions[event->region].paradigm, "sampling");
        ns[event->region] += (double)event->time_ns * (event->kind == MEDEA_EVENT_LEAVE ? 1 : -1);
    }
    assert_near(ns[medea_run_find_region(kept->run, "solve", 5)], 80e6, 0);
    assert_near(ns[medea_run_find_region(kept->run, "update", 6)], 20e6, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_are_right_whatever_the_length_of_the_gaps),
        cmocka_unit_test(a_long_run_of_samples_alone_is_divided_whole),
        cmocka_unit_test(sleep_goes_where_it_happened_and_not_to_the_nearest_sample),
        cmocka_unit_test(no_frame_comes_between_a_fork_and_its_region),
        cmocka_unit_test(the_samples_of_another_tool_are_functions_without_visits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
