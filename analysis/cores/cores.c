#include "analysis/cores/cores.h"
#include <stdlib.h>
#include <string.h>

enum { LOCATION, NAME, CORES, SECONDS, CPU_TIME, DESCHEDULED };
enum { MOST_CORES = 4096, WORD_BITS = 64 };

/* An idle machine takes a core away for a few percent at most, or once for some milliseconds. */
static const double least_lost_share = 0.1, least_lost_seconds = 0.03;

/* A thread competes for a core if it wants one for this share of what the busiest wants. */
static const double least_demand = 0.2;

typedef struct {
    uint64_t words[MOST_CORES / WORD_BITS];
} core_set;

typedef struct {
    uint32_t location;
    const char *host, *cores;
} busy_thread;

static double number_at(const medea_table *threads, size_t column, size_t row)
{
    return medea_column_number(&threads->columns[column], row);
}

/* Reads a list such as "0-3,8". */
static core_set set_of(const char *list)
{
    core_set set = {0};
    for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        const unsigned long first = strtoul(list, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long core = first; core <= last && core < MOST_CORES; core++)
            set.words[core / WORD_BITS] |= UINT64_C(1) << core % WORD_BITS;
    }
    return set;
}

static size_t size_of(const core_set *set)
{
    size_t size = 0;
    for (size_t i = 0; i < MEDEA_COUNT(set->words); i++)
        size += (size_t)__builtin_popcountll(set->words[i]);
    return size;
}

static bool is_within(const core_set *inner, const core_set *outer)
{
    for (size_t i = 0; i < MEDEA_COUNT(inner->words); i++)
        if (inner->words[i] & ~outer->words[i])
            return false;
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const busy_thread *a = left, *b = right;
    const int order =
        strcmp(a->host, b->host) ? strcmp(a->host, b->host) : strcmp(a->cores, b->cores);
    return order ? order : (a->location > b->location) - (a->location < b->location);
}

/* Each binding of one host is tried: the threads that cannot leave it, against its cores. */
static void find_crowd(medea_cores *self, const medea_run *run, const busy_thread *threads,
                       size_t count, core_set *sets)
{
    core_set all = {0};
    for (size_t i = 0; i < count; i++) {
        sets[i] = set_of(threads[i].cores);
        for (size_t k = 0; k < MEDEA_COUNT(all.words); k++)
            all.words[k] |= sets[i].words[k];
    }
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && strcmp(threads[i].cores, threads[i - 1].cores) == 0)
            continue;
        size_t inside = 0;
        const size_t cores = size_of(&sets[i]);
        for (size_t k = 0; k < count; k++)
            inside += is_within(&sets[k], &sets[i]);
        if (cores == 0 || inside <= cores ||
            (self->crowd_count && inside * self->core_count <= self->crowd_count * cores))
            continue;
        self->crowd_count = 0;
        for (size_t k = 0; k < count; k++)
            if (is_within(&sets[k], &sets[i]))
                self->crowd[self->crowd_count++] = threads[k].location;
        self->core_count = cores;
        self->cores = threads[i].cores;
        const double host_cores =
            fmax(medea_facts_number(&run->metadata, "cores"), (double)size_of(&all));
        const bool has_room = (double)count <= host_cores ||
                              (isnan(medea_facts_number(&run->metadata, "cores")) && cores == 1);
        self->verdict = has_room ? MEDEA_CORES_SHARED_BINDING : MEDEA_CORES_TOO_FEW;
    }
}

static void explain(medea_cores *self, const medea_run *run, busy_thread *busy, size_t count)
{
    core_set *sets = NULL;
    size_t capacity = 0;
    self->verdict = MEDEA_CORES_TAKEN;
    qsort(busy, count, sizeof *busy, compare_places);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && strcmp(busy[end].host, busy[first].host) == 0)
            continue;
        if (medea_reserve(sets, capacity, end - first))
            find_crowd(self, run, busy + first, end - first, sets);
        else
            self->pool.failed = true;
    }
    free(sets);
    self->is_one_process = true;
    for (size_t i = 0; i < self->crowd_count; i++)
        self->is_one_process &=
            run->locations[self->crowd[i]].process == run->locations[self->crowd[0]].process;
}

static void judge(medea_cores *self, const medea_run *run, busy_thread *busy)
{
    const medea_table *threads = self->threads;
    double most_wanted = 0, seconds = 0, most_lost = 0;
    for (size_t row = 0; row < threads->row_count; row++)
        most_wanted = fmax(most_wanted, number_at(threads, CPU_TIME, row) +
                                            number_at(threads, DESCHEDULED, row));
    size_t count = 0, listed = 0;
    for (size_t row = 0; row < threads->row_count; row++) {
        const double lost = number_at(threads, DESCHEDULED, row),
                     location = number_at(threads, LOCATION, row);
        if (!(lost + number_at(threads, CPU_TIME, row) >= least_demand * most_wanted) ||
            !(location >= 0 && location < (double)run->location_count))
            continue;
        const medea_value cores = medea_column_value(&threads->columns[CORES], row);
        const char *host = run->locations[(size_t)location].host;
        if (cores.type == MEDEA_TEXT && cores.text[0])
            busy[listed++] = (busy_thread){(uint32_t)location, host ? host : "", cores.text};
        count++;
        self->lost_seconds += lost;
        seconds += number_at(threads, SECONDS, row);
        if (lost > most_lost) {
            most_lost = lost;
            self->worst = (uint32_t)location;
            self->worst_share = fmin(lost / number_at(threads, SECONDS, row), 1);
        }
    }
    if (!(most_lost >= least_lost_seconds && self->worst_share >= least_lost_share))
        return;
    self->lost_share = fmin(self->lost_seconds / seconds, 1);
    self->lost_seconds /= (double)count;
    explain(self, run, busy, listed);
}

medea_status medea_cores_judge(medea_store *store, const medea_run *run, medea_cores *out,
                               medea_error *err)
{
    *out = (medea_cores){0};
    const medea_value id = medea_integer(run->id);
    medea_table *threads = NULL;
    const medea_status status = medea_store_execute(
        store,
        "SELECT t.location, l.name, cores, seconds, cpu_time, descheduled, voluntary_switches, "
        "involuntary_switches, page_faults, major_faults, peak_memory FROM medea_thread_usage t "
        "JOIN medea_locations l ON l.run_id = t.run_id AND l.id = t.location "
        "WHERE t.run_id = ?1 AND seconds IS NOT NULL ORDER BY t.location",
        &id, 1, &threads, err);
    if (status != MEDEA_OK || threads->row_count == 0) {
        medea_table_destroy(threads);
        return status;
    }
    out->threads = threads;
    for (size_t column = SECONDS; column <= DESCHEDULED; column++)
        threads->columns[column].unit = MEDEA_UNIT_SECONDS;
    threads->columns[LOCATION].unit = MEDEA_UNIT_IDENTIFIER;
    threads->columns[threads->column_count - 1].unit = MEDEA_UNIT_BYTES;
    busy_thread *busy = medea_pool_take(&out->pool, threads->row_count, sizeof *busy);
    out->crowd = medea_pool_take(&out->pool, threads->row_count, sizeof *out->crowd);
    if (!out->pool.failed)
        judge(out, run, busy);
    return out->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

void medea_cores_release(medea_cores *cores)
{
    medea_table_destroy(cores->threads);
    medea_pool_release(&cores->pool);
    *cores = (medea_cores){0};
}
