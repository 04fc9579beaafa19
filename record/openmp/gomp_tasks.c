/*
 * Tasks on libgomp. The runtime copies a task's data and later calls its body with the copy. The
 * recorder puts a header in front of the data, and a body of its own in front of the program's.
 */
#include "record/openmp/detach.h"
#include "record/openmp/gomp.h"
#include "record/probe/shield.h"
#include <stdlib.h>
#include <string.h>

/* The parameters of GOMP_task and GOMP_taskloop, and their flags. */
enum { BODY, DATA, COPIER, SIZE, ALIGNMENT };
enum { TASK_FLAGS = 6, TASK_DEPENDENCES };
enum { LOOP_FLAGS = 5, LOOP_TASKS, LOOP_START = 8, LOOP_END, LOOP_STEP };
enum {
    HAS_DEPENDENCES = 1 << 3,
    COUNTS_UP = 1 << 8,
    HAS_GRAIN_SIZE = 1 << 9,
    HAS_NO_GROUP = 1 << 11,
    HAS_REDUCTIONS = 1 << 12,
    IS_DETACHED = 1 << 13,
    IS_STRICT = 1 << 14
};

/* Data without a copier is a few scalars and pointers. */
enum { SMALL_BLOCK_BYTES = 320 };

/* How a taskloop is cut: the first `longer` tasks have one iteration more than `length`. */
typedef struct {
    uint64_t start, stride, length, longer;
    bool counts_up;
} division;

typedef struct {
    /* The runtime writes a detached task's event or a chunk's bounds at the start of the data, and
     * reads a taskloop's reductions there. */
    uint64_t front[3];
    uint32_t written_bytes, offset; /* of the program's data */
    void (*body)(void *);
    void (*copier)(void *, void *);
    void *original; /* for the copier */
    uint64_t id;
    bool reads_reductions, is_detached;
    division chunks; /* `stride` is 0 for a single task */
} header;

static uint64_t chunk_at(const division *chunks, uint64_t first)
{
    const uint64_t iteration =
        (chunks->counts_up ? first - chunks->start : chunks->start - first) / chunks->stride;
    const uint64_t in_longer = chunks->longer * (chunks->length + 1);
    return iteration < in_longer ? iteration / (chunks->length + 1)
                                 : chunks->longer + (iteration - in_longer) / chunks->length;
}

static void run_task(void *block)
{
    const header *head = block;
    void *data = (char *)block + head->offset;
    memcpy(data, head->front, head->written_bytes);
    medea_task task = {.id = head->id,
                       .site = medea_gomp_site_of((medea_gomp_word){.body = head->body})};
    if (head->chunks.stride)
        task.id += chunk_at(&head->chunks, head->front[0]);
    medea_openmp_resume_task(&task);
    if (head->is_detached)
        medea_openmp_event(MEDEA_DEPEND_DETACH, head->front[0]);
    head->body(data);
    medea_openmp_suspend_task(true);
}

static void copy_task(void *to, void *from)
{
    const header *head = from;
    memcpy(to, head, sizeof *head);
    if (!head->chunks.stride)
        memcpy(head->original, head->front, head->written_bytes);
    head->copier((char *)to + head->offset, head->original);
}

/* A task gets a copier only if it had one, because libgomp cancels the two kinds differently. */
static uint64_t forward_wrapped(medea_gomp_call *call, header head)
{
    medea_gomp_word *words = call->words;
    const size_t size = words[SIZE].number;
    const size_t alignment =
        words[ALIGNMENT].number > _Alignof(header) ? words[ALIGNMENT].number : _Alignof(header);
    head.offset = (uint32_t)((sizeof head + alignment - 1) / alignment * alignment);
    head.written_bytes = head.written_bytes < size ? head.written_bytes : (uint32_t)size;
    head.body = words[BODY].body;
    head.copier = words[COPIER].copier;
    head.original = words[DATA].pointer;
    if (head.reads_reductions)
        memcpy(head.front, head.original, sizeof head.front);

    char small[SMALL_BLOCK_BYTES], *large = NULL;
    const size_t needed = head.copier ? 0 : head.offset + size + alignment;
    if (needed > sizeof small) {
        medea_shield_raise();
        large = malloc(needed);
        medea_shield_lower();
        if (!large)
            return medea_gomp_forward(call);
    }
    char *block = (char *)&head;
    if (!head.copier) {
        block = large ? large : small;
        block += -(uintptr_t)block % alignment;
        memcpy(block, &head, sizeof head);
        if (size > 0)
            memcpy(block + head.offset, head.original, size);
    }
    words[BODY].body = run_task;
    words[DATA].pointer = block;
    words[COPIER].copier = head.copier ? copy_task : NULL;
    words[SIZE].number = head.offset + size;
    words[ALIGNMENT].number = alignment;
    const uint64_t result = medea_gomp_forward(call);
    free(large);
    return result;
}

/* The list starts with its length and the number of `out` entries. In the longer form, which starts
 * with 0, `mutexinoutset` and `in` follow, and the rest are depend objects: an address and a kind.
 */
static void note_dependences(const medea_gomp_word *list)
{
    enum { KIND_IN = 1 };
    const bool is_long = list[0].number == 0;
    const uint64_t count = list[is_long].number;
    if (count == 0)
        return;
    const uint64_t written = is_long ? list[2].number + list[3].number : list[1].number;
    const uint64_t plain = is_long ? written + list[4].number : count;
    const medea_gomp_word *entries = list + (is_long ? 5 : 2);
    for (uint64_t i = 0; i < plain; i++)
        medea_openmp_depend(entries[i].pointer, i < written);
    for (uint64_t i = plain; i < count; i++) {
        const medea_gomp_word *object = entries[i].pointer;
        medea_openmp_depend(object[0].pointer, object[1].number != KIND_IN);
    }
}

/* A task that is not deferred waits here for those that it depends on. The runtime decides that. */
uint64_t medea_gomp_task(medea_gomp_call *call)
{
    const unsigned flags = (unsigned)call->words[TASK_FLAGS].number;
    const header head = {.id = medea_openmp_create_tasks(1),
                         .is_detached = flags & IS_DETACHED,
                         .written_bytes = flags & IS_DETACHED ? sizeof(void *) : 0};
    if (!head.id)
        return medea_gomp_forward(call);
    if (flags & HAS_DEPENDENCES) {
        note_dependences(call->words[TASK_DEPENDENCES].pointer);
        medea_openmp_expect_wait(MEDEA_OMP_TASKWAIT, medea_gomp_site_of(call->words[BODY]));
        medea_openmp.running->awaited_task = head.id;
    }
    const uint64_t result = forward_wrapped(call, head);
    medea_openmp.running->awaited_task = 0;
    medea_openmp_end_wait(false);
    return result;
}

/* Returns how many tasks the runtime will make. This only numbers them; it is not handed on. */
static uint64_t divide(const medea_gomp_call *call, division *chunks)
{
    const medea_gomp_word *words = call->words;
    const unsigned flags = (unsigned)words[LOOP_FLAGS].number;
    const uint64_t start = words[LOOP_START].number, end = words[LOOP_END].number;
    const uint64_t step = words[LOOP_STEP].number, asked = words[LOOP_TASKS].number;
    const bool is_signed = call->function == MEDEA_GOMP_taskloop;
    const bool counts_up = is_signed ? (int64_t)step > 0 : flags & COUNTS_UP;
    const uint64_t low = counts_up ? start : end, high = counts_up ? end : start;
    if (step == 0 || (is_signed ? (int64_t)low >= (int64_t)high : low >= high))
        return 0;
    *chunks =
        (division){.start = start, .stride = counts_up ? step : -step, .counts_up = counts_up};
    const uint64_t iterations = (high - low - 1) / chunks->stride + 1;
    uint64_t count = asked ? asked : medea_gomp_ask(call->runtime, MEDEA_GOMP_team_size);
    if (flags & HAS_GRAIN_SIZE && asked > 0) {
        if (flags & IS_STRICT) {
            chunks->length = asked;
            return (iterations - 1) / asked + 1;
        }
        count = iterations > asked ? iterations / asked : 1;
    }
    count = count < iterations ? count : iterations;
    chunks->length = iterations / count;
    chunks->longer = iterations % count;
    return count;
}

/* One call makes the tasks and, unless told otherwise, waits for them. */
uint64_t medea_gomp_taskloop(medea_gomp_call *call)
{
    const unsigned flags = (unsigned)call->words[LOOP_FLAGS].number;
    header head = {.written_bytes = 2 * sizeof(uint64_t),
                   .reads_reductions = flags & HAS_REDUCTIONS};
    const void *site = medea_gomp_site_of(call->words[BODY]);
    medea_openmp_enter(MEDEA_OMP_TASKLOOP, site);
    const uint64_t count = divide(call, &head.chunks);
    if (count > 0 && count <= UINT32_MAX)
        head.id = medea_openmp_create_tasks((uint32_t)count);
    if (!(flags & HAS_NO_GROUP)) {
        medea_openmp_leave(MEDEA_OMP_TASKLOOP);
        medea_openmp_enter(MEDEA_OMP_TASKGROUP, site);
    }
    const uint64_t result = head.id ? forward_wrapped(call, head) : medea_gomp_forward(call);
    medea_openmp_leave(flags & HAS_NO_GROUP ? MEDEA_OMP_TASKLOOP : MEDEA_OMP_TASKGROUP);
    return result;
}

uint64_t medea_gomp_fulfill_event(medea_gomp_call *call)
{
    medea_openmp_event(MEDEA_DEPEND_FULFIL, call->words[0].number);
    return medea_gomp_forward(call);
}

uint64_t medea_gomp_taskwait(medea_gomp_call *call)
{
    medea_openmp_enter(MEDEA_OMP_TASKWAIT, call->site);
    if (call->function == MEDEA_GOMP_taskwait_depend)
        note_dependences(call->words[0].pointer);
    const uint64_t result = medea_gomp_forward(call);
    medea_openmp_leave(MEDEA_OMP_TASKWAIT);
    return result;
}

uint64_t medea_gomp_taskgroup_end(medea_gomp_call *call)
{
    return medea_gomp_visit(call, MEDEA_OMP_TASKGROUP);
}
