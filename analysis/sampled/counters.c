#include "analysis/sampled/counters.h"
#include "store/runs.h"
#include "trace/account/places.h"
#include <string.h>

/* perf adds ":u" to an event that counts the program's own code alone. */
static uint32_t metric_among(const medea_run *run, const char *const *names, size_t count)
{
    for (uint32_t metric = 0; metric < run->metric_count; metric++) {
        const char *name = run->metrics[metric].name;
        const size_t length = strcspn(name, " :");
        for (size_t i = 0; i < count; i++)
            if (strlen(names[i]) == length && strncasecmp(name, names[i], length) == 0)
                return metric;
    }
    return MEDEA_NONE;
}

uint32_t medea_instructions_metric(const medea_run *run)
{
    static const char *const names[] = {"instructions", "PAPI_TOT_INS"};
    return metric_among(run, names, MEDEA_COUNT(names));
}

uint32_t medea_cycles_metric(const medea_run *run)
{
    static const char *const names[] = {"cycles", "cpu-cycles", "PAPI_TOT_CYC"};
    return metric_among(run, names, MEDEA_COUNT(names));
}

typedef struct {
    const medea_places *places;
    uint32_t instructions, cycles;
    medea_useful_counts sums;
} counting;

static void add_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    counting *self = context;
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++) {
        if (self->places->items[cell->callpath].use != MEDEA_USE_WORK)
            continue;
        self->sums.instructions += cell->metric == self->instructions ? cell->exclusive : 0;
        self->sums.cycles += cell->metric == self->cycles ? cell->exclusive : 0;
    }
}

medea_status medea_useful_counts_find(medea_store *store, const medea_run *run, const char *rules,
                                      medea_useful_counts *out, medea_error *err)
{
    medea_regions regions = {0};
    medea_places places = {0};
    counting self = {&places, medea_instructions_metric(run), .cycles = medea_cycles_metric(run)};
    medea_status status = MEDEA_OK;
    if (self.instructions != MEDEA_NONE) {
        status = medea_regions_classify(run, rules, &regions, err);
        if (status == MEDEA_OK)
            status = medea_places_assign(run, &regions, &places)
                         ? medea_store_scan_profile(store, run, add_cells, &self, err)
                         : medea_fail_memory(err);
    }
    *out = (medea_useful_counts){self.sums.instructions > 0 ? self.sums.instructions : NAN,
                                 self.sums.cycles > 0 ? self.sums.cycles : NAN};
    medea_places_release(&places);
    medea_regions_release(&regions);
    return status;
}
