/* Whether the files of a folder are the processes of one run, or runs of their own. Their heads
 * must show the first: files that merely lie side by side are not joined. */
#include "base/number.h"
#include "ingest/chrome/trace.h"
#include <stdlib.h>
#include <string.h>

/* A clock that reads more than this did not start with the program, so it compares across files. */
#define SHARED_CLOCK_NS INT64_C(1000000000000)
/* How far the spans of a head may lie from those of the rest of its file. */
#define UNSEEN_NS INT64_C(5000000000)

typedef struct {
    int64_t rank, pid, step; /* the first that the head names, or -1 */
    int64_t first_ns, last_ns;
    bool is_pytorch;
} glimpse;

/* Reads the value of the key at `key`, and returns where it ends. */
static const char *take_value(const char *key, int shift, int64_t *out)
{
    const char *value = key + strcspn(key, ":#");
    value += strspn(value, ":#\" \t\r\n");
    const size_t length = strspn(value, "0123456789.eE+-");
    medea_parse_scaled(value, length, shift, out);
    return value + length;
}

static int64_t first_value(const char *text, const char *key)
{
    int64_t value = -1;
    const char *found = text ? strstr(text, key) : NULL;
    if (found)
        take_value(found, 0, &value);
    return value;
}

static glimpse look_at(const medea_input *input)
{
    const char *head = input->head, *events = strstr(head, "\"traceEvents\"");
    glimpse seen = {first_value(strstr(head, "\"distributedInfo\""), "\"rank\""),
                    first_value(events ? events : head, "\"pid\""),
                    first_value(head, "\"ProfilerStep#"),
                    INT64_MAX,
                    INT64_MIN,
                    strstr(head, "\"schemaVersion\"") != NULL};
    for (const char *at = head; (at = strstr(at, "\"ts\"")) != NULL;) {
        int64_t time_ns = 0, duration_ns = 0;
        at = take_value(at, 3, &time_ns);
        const char *duration = memmem(at, strnlen(at, 80), "\"dur\"", strlen("\"dur\""));
        if (duration)
            take_value(duration, 3, &duration_ns);
        if (time_ns <= 0 || time_ns > INT64_MAX / 4 || duration_ns > INT64_MAX / 4)
            continue;
        seen.first_ns = MEDEA_MIN(seen.first_ns, time_ns);
        seen.last_ns = MEDEA_MAX(seen.last_ns, time_ns + MEDEA_MAX(duration_ns, 0));
    }
    if (input->head_length >= 60000 && seen.first_ns <= seen.last_ns)
        seen.last_ns += UNSEEN_NS;
    return seen;
}

static int compare_glimpses(const void *left, const void *right)
{
    const glimpse *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

static bool is_later_window(const glimpse *later, const glimpse *earlier)
{
    return later->is_pytorch && later->pid == earlier->pid && later->first_ns > earlier->first_ns &&
           (later->step < 0 || later->step > earlier->step);
}

static bool belong_together(const glimpse *files, size_t count, bool are_named_so)
{
    const bool have_ranks = files[0].rank >= 0;
    bool are_distinct = true, pids_are_ranks = files[0].pid == 0;
    int64_t latest_start_ns = files[0].first_ns, earliest_end_ns = files[0].last_ns;
    size_t process_count = 1;
    for (const glimpse *file = files + 1; file < files + count; file++) {
        const bool is_same = have_ranks ? file->rank == file[-1].rank : file->pid == file[-1].pid;
        if (is_same && is_later_window(file, file - 1))
            continue;
        are_distinct &= !is_same;
        pids_are_ranks &= file->pid == (int64_t)process_count++;
        latest_start_ns = MEDEA_MAX(latest_start_ns, file->first_ns);
        earliest_end_ns = MEDEA_MIN(earliest_end_ns, file->last_ns);
    }
    if (have_ranks)
        return are_distinct;
    const bool ran_at_once = latest_start_ns > SHARED_CLOCK_NS && latest_start_ns < earliest_end_ns;
    return are_named_so || process_count == 1 || (are_distinct && (pids_are_ranks || ran_at_once));
}

bool medea_chrome_are_parts(const char *const *paths, size_t count,
                            const medea_read_options *options, bool are_named_so)
{
    glimpse *files = calloc(count, sizeof *files);
    bool ok = files != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        medea_input *input = NULL;
        ok = medea_input_open(paths[i], options, &input, NULL) == MEDEA_OK;
        if (ok)
            files[i] = look_at(input);
        medea_input_close(input);
    }
    if (ok)
        qsort(files, count, sizeof *files, compare_glimpses);
    ok = ok && belong_together(files, count, are_named_so);
    free(files);
    return ok;
}
