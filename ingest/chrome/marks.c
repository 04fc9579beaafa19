/* From begins and ends in any order to spans. */
#include "base/sort.h"
#include "ingest/chrome/trace.h"
#include <stdlib.h>

static int compare_marks(const void *left, const void *right)
{
    const chrome_mark *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The spans that have begun. Until it ends, each holds the one begun before it in `call`. */
typedef struct {
    medea_span_lane *spans;
    uint32_t newest;
} open_spans;

static medea_raw_span *close_newest(open_spans *open)
{
    medea_raw_span *span = &open->spans->items[open->newest];
    open->newest = span->call;
    span->call = MEDEA_NONE;
    return span;
}

static void report_open(chrome_trace *trace, open_spans *open)
{
    uint64_t count = 0;
    const medea_raw_span *oldest = NULL;
    for (; open->newest != MEDEA_NONE; count++)
        oldest = close_newest(open);
    if (oldest)
        medea_run_repair(trace->run, "unbalanced_visits", count,
                         "'%.100s' begins and never ends; it is taken to last until the trace ends",
                         medea_span_name_text(&trace->book, oldest->name));
}

static void begin(chrome_trace *trace, const chrome_mark *mark, open_spans *open)
{
    medea_raw_span *span =
        medea_span_add(&trace->book, open->spans, mark->time_ns, trace->files[trace->file].last_ns);
    if (!span)
        return;
    span->name = mark->name;
    span->order = mark->order;
    span->call = open->newest;
    open->newest = (uint32_t)(open->spans->count - 1);
}

/* An end closes the newest begin whatever its name, unless the thread has ends to spare: then one
 * that names something else is taken to be such a spare. */
void medea_chrome_pair_marks(chrome_trace *trace, chrome_lane *lane)
{
    medea_sort_stretches(lane->marks, lane->mark_count, sizeof *lane->marks, compare_marks);
    int64_t spare_ends = 0;
    for (size_t i = 0; i < lane->mark_count; i++)
        spare_ends += lane->marks[i].is_end ? 1 : -1;
    open_spans open = {&lane->spans, MEDEA_NONE};
    for (size_t i = 0; i < lane->mark_count; i++) {
        const chrome_mark *mark = &lane->marks[i];
        if (i > 0 && mark->key != mark[-1].key)
            report_open(trace, &open);
        if (!mark->is_end) {
            begin(trace, mark, &open);
        } else if (open.newest != MEDEA_NONE &&
                   (spare_ends <= 0 || mark->name == CHROME_UNNAMED ||
                    mark->name == lane->spans.items[open.newest].name)) {
            close_newest(&open)->end_ns = mark->time_ns;
        } else {
            spare_ends--;
            medea_run_repair(trace->run, "unbalanced_visits", 1,
                             "thread %.60s: dropped the end of a span that never began",
                             lane->thread);
        }
    }
    report_open(trace, &open);
    free(lane->marks);
    lane->marks = NULL;
}
