#include "analysis/check/check.h"
#include "analysis/waits/gaps.h"
#include "base/text.h"
#include "store/runs.h"
#include "trace/clocks/clocks.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 3 };

/* From this share of the time on, the probes distort a run. Where their cost was not measured, a
 * usual one shows whether they might. */
static const double heavy_share = 0.05, usual_event_seconds = 100e-9;

typedef struct {
    const medea_run *run;
    const medea_blocks *blocks;
    uint64_t violations, remaining, unbalanced;
    size_t missing, cut_off;
    bool has_unknown;       /* time in calls, enough to be told */
    double seconds, events; /* over the threads */
    double probe_share;     /* NaN if unknown */
    medea_result gaps;      /* as warnings */
} inspection;

static void count_faults(inspection *self)
{
    const medea_run *run = self->run;
    self->remaining = self->blocks->stock.early_messages + self->blocks->stock.early_collectives;
    self->violations = MEDEA_MAX(medea_run_repaired(run, MEDEA_CLOCK_VIOLATIONS), self->remaining);
    self->unbalanced =
        medea_run_repaired(run, "unbalanced_visits") + medea_run_repaired(run, "unmatched_end");
    for (size_t i = 0; i < run->location_count; i++) {
        const medea_location *location = &run->locations[i];
        self->missing += location->state == MEDEA_LOCATION_MISSING;
        self->cut_off += location->state == MEDEA_LOCATION_CUT_OFF;
        if (location->kind == MEDEA_LOCATION_THREAD) {
            self->seconds += (double)(location->last_ns - location->first_ns) / 1e9;
            self->events += (double)location->event_count;
        }
    }
    medea_warn_of_gaps(self->blocks, &self->gaps);
}

static double cost_seconds(const medea_run *run, const char *name)
{
    const char *text = medea_facts_find(&run->metadata, name);
    double cost_ns = NAN;
    return text && medea_parse_real(text, strlen(text), &cost_ns) ? cost_ns / 1e9 : NAN;
}

/* The recorder times its probes: one cost for an MPI call, and one for any other visit. Polls
 * are left out, since a slower one only makes its loop turn less often. */
static medea_status weigh_probes(inspection *self, medea_store *store, medea_error *err)
{
    const medea_run *run = self->run;
    const double probe = cost_seconds(run, "probe_cost_ns"),
                 call = cost_seconds(run, "call_cost_ns");
    self->probe_share = NAN;
    if (isnan(probe) && isnan(call))
        return MEDEA_OK;
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    const medea_status status = medea_store_load_profile(store, run, &cells, &count, err);
    const uint32_t visits = medea_run_find_metric(run, "visits");
    double cost = 0;
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        const medea_role *role = &self->blocks->roles[run->callpaths[cells[i].callpath].region];
        /* A sampled function has no visits. */
        if (cells[i].metric == visits && cells[i].exclusive > 0 && !role->tests)
            cost +=
                cells[i].exclusive * (isnan(probe) || (role->mpi && !isnan(call)) ? call : probe);
    }
    free(cells);
    self->probe_share = self->seconds > 0 ? fmin(cost / self->seconds, 1) : NAN;
    return status;
}

static void add_verdict(const inspection *self, medea_result *result)
{
    const char *faults[3];
    size_t count = 0;
    if (self->missing + self->cut_off > 0 || medea_run_repaired(self->run, "unfinished") > 0)
        faults[count++] = "some events are lost";
    else if (self->gaps.item_count > 0 || self->has_unknown)
        faults[count++] = "it does not tell all the waiting";
    if (self->remaining > 0)
        faults[count++] = "its clocks still disagree";
    if (self->probe_share >= heavy_share)
        faults[count++] = "recording slowed the program down";
    medea_text text = {0};
    for (size_t i = 0; i < count; i++) {
        medea_text_add_separator(&text, i, count);
        medea_text_add(&text, faults[i]);
    }
    if (count > 0)
        medea_headline(result, "The trace can be trusted only in part: %s.",
                       medea_text_string(&text));
    else if (self->run->repair_count > 0)
        medea_finding(result,
                      "The trace can be trusted, with the repairs that were made on import.");
    else
        medea_finding(
            result,
            "The trace can be trusted: nothing in it is missing, unmatched or out of order.");
    medea_text_release(&text);
}

static void add_lost(const inspection *self, medea_location_state state, size_t count,
                     medea_result *result)
{
    if (count == 0)
        return;
    medea_text names = {0};
    for (size_t i = 0, named = 0; named < MEDEA_MIN(count, MOST_NAMED); i++) {
        if (self->run->locations[i].state == state) {
            medea_text_add_separator(&names, named++, MEDEA_MIN(count, MOST_NAMED + 1));
            medea_text_add(&names, self->run->locations[i].name);
        }
    }
    if (count > MOST_NAMED)
        medea_text_format(&names, " and %s more", medea_show_number(count - MOST_NAMED));
    medea_finding(result,
                  "The events of %s are %s. What is lost counts in no total, and neither does "
                  "waiting for it.",
                  medea_text_string(&names),
                  state == MEDEA_LOCATION_MISSING ? "missing" : "cut off");
    medea_text_release(&names);
}

static void add_clocks(const inspection *self, medea_result *result)
{
    const char *means = medea_facts_find(&self->run->metadata, MEDEA_CLOCK_CORRECTION);
    if (means)
        medea_finding(result, "The clocks disagreed in %s, and were corrected by %s.%s",
                      medea_show_count(self->violations, "case"), means,
                      self->remaining > 0 ? ""
                                          : " Now no message or collective ends before it starts.");
    if (self->remaining > 0)
        medea_finding(result,
                      "In %s a message or collective still ends before it starts, which "
                      "suggests that events were lost and the rest are paired wrongly.",
                      medea_show_count(self->remaining, "case"));
}

static void add_probes(const inspection *self, medea_result *result)
{
    const double usual_share = usual_event_seconds * self->events / self->seconds;
    const char *advice = " Leave small, frequent functions out of the recording.";
    if (!isnan(self->probe_share))
        medea_finding(result, "The probes take %s of the recorded time.%s",
                      medea_show_share(self->probe_share),
                      self->probe_share >= heavy_share ? advice : "");
    else if (self->seconds > 0)
        medea_finding(
            result,
            "The monitor does not say what its probes cost. It wrote an event every %s; at a usual "
            "%s each, they would take %s of the time.%s",
            medea_show_seconds(self->seconds / self->events),
            medea_show_seconds(usual_event_seconds), medea_show_share(fmin(usual_share, 1)),
            usual_share >= heavy_share ? advice : "");
}

static void add_findings(const inspection *self, medea_result *result)
{
    add_verdict(self, result);
    add_lost(self, MEDEA_LOCATION_MISSING, self->missing, result);
    add_lost(self, MEDEA_LOCATION_CUT_OFF, self->cut_off, result);
    add_clocks(self, result);
    for (size_t i = 0; i < self->gaps.item_count; i++) {
        const char *text = self->gaps.items[i].text;
        medea_finding(result, "%c%s.", toupper((unsigned char)*text), text + 1);
    }
    if (self->unbalanced > 0)
        medea_finding(
            result, "%s visit%s not entered and left in order, and had to be closed or dropped.",
            medea_show_number(self->unbalanced), self->unbalanced == 1 ? " was" : "s were");
    add_probes(self, result);
}

static void add_summary(const inspection *self, medea_result *result)
{
    const struct {
        const char *name;
        uint64_t count;
    } counts[] = {{"clock_violations", self->violations},
                  {"remaining_violations", self->remaining},
                  {"unmatched_sends", self->blocks->stock.unmatched_sends},
                  {"unmatched_receives", self->blocks->stock.unmatched_receives},
                  {"unfinished_receives", self->blocks->stock.unfinished_receives},
                  {"unbalanced_visits", self->unbalanced},
                  {"missing_locations", self->missing},
                  {"cut_off_locations", self->cut_off}};
    for (size_t i = 0; i < MEDEA_COUNT(counts); i++)
        medea_result_value(result, counts[i].name, medea_integer(counts[i].count), MEDEA_UNIT_NONE);
    medea_result_value(result, "probe_overhead", medea_real(self->probe_share), MEDEA_UNIT_SHARE);
}

static medea_status add_tables(const inspection *self, medea_store *store, medea_result *result,
                               medea_error *err)
{
    static const char *const states[] = {"whole", "cut off", "missing"};
    const medea_run *run = self->run;
    medea_table *offsets = NULL;
    const medea_status status = medea_store_execute(
        store, "SELECT clock_offset FROM medea_locations WHERE run_id = ?1 ORDER BY id",
        (medea_value[]){medea_integer(run->id)}, 1, &offsets, err);
    if (status != MEDEA_OK)
        return status;
    const bool notable = self->violations + self->missing + self->cut_off > 0;
    medea_table *table = medea_result_table(
        result, "locations", "Locations", notable ? MEDEA_SHOW_HEAD : MEDEA_SHOW_DETAIL,
        "location:id name:text state:text events:int clock_offset:seconds");
    for (int whole = 0; whole <= 1; whole++) {
        for (size_t i = 0; i < MEDEA_MIN(run->location_count, offsets->row_count); i++) {
            const medea_location *location = &run->locations[i];
            const bool known = location->state != MEDEA_LOCATION_MISSING;
            if ((location->state == MEDEA_LOCATION_WHOLE) == whole)
                MEDEA_ROW(table, medea_integer(i), medea_string(location->name),
                          medea_string(states[location->state]),
                          known ? medea_integer(location->event_count) : medea_null(),
                          medea_real(known ? medea_column_number(&offsets->columns[0], i) : NAN));
        }
    }
    medea_table_destroy(offsets);
    table = medea_result_table(result, "repairs", "What was repaired or dropped on import",
                               MEDEA_SHOW_DETAIL, "kind:text count:int first_case:text");
    for (size_t i = 0; i < run->repair_count; i++)
        MEDEA_ROW(table, medea_string(run->repairs[i].kind), medea_integer(run->repairs[i].count),
                  medea_string(run->repairs[i].message));
    return MEDEA_OK;
}

medea_status medea_check(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_store *store = inquiry->store;
    medea_status status = medea_inquire(inquiry, MEDEA_PART_ACCOUNT, err);
    if (status != MEDEA_OK)
        return status;
    inspection self = {.run = inquiry->run, .blocks = inquiry->blocks};
    count_faults(&self);
    self.has_unknown = medea_tell_unknown(inquiry, NULL);
    status = medea_result_check(&self.gaps, err);
    if (status == MEDEA_OK)
        status = weigh_probes(&self, store, err);
    if (status == MEDEA_OK) {
        add_findings(&self, result);
        medea_tell_unknown(inquiry, result);
        add_summary(&self, result);
        status = add_tables(&self, store, result, err);
    }
    medea_result_release(&self.gaps);
    return status;
}
