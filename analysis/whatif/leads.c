/* Losses are in seconds of the run, like gains, and not summed over threads. */
#include "analysis/whatif/leads.h"
#include "base/text.h"
#include <ctype.h>
#include <string.h>

static const double same_loss = 0.1; /* two estimates of one loss differ by less than this share */

typedef struct {
    medea_blames *blames;
    const medea_inquiry *inquiry;
    const medea_tried_remedy *remedy;
    double run_seconds;
    medea_lead_facts facts;
    bool repeats_devices;
} lead_maker;

/* "solve (heat.c:40), called from step" */
static const char *code_of(lead_maker *self, uint32_t place)
{
    const medea_places *places = &self->inquiry->places;
    const medea_run *run = places->run;
    medea_pool *pool = &self->blames->pool;
    const uint32_t callpath = places->items[place].callpath;
    if (callpath == MEDEA_NONE || places->items[place].next != MEDEA_NONE)
        return medea_place_name(places, place, pool);
    const medea_callpath *path = &run->callpaths[callpath];
    const medea_region *region = &run->regions[path->region];
    const char *name = medea_place_call(places, callpath, pool);
    if (region->file && region->line > 0 && !run->sites[path->site].file && !strchr(name, '@'))
        name = medea_pool_format(pool, "%s (%s:%u)", name, basename(region->file), region->line);
    uint32_t caller = path->parent;
    while (caller != MEDEA_NONE &&
           self->inquiry->regions.roles[run->callpaths[caller].region].openmp)
        caller = run->callpaths[caller].parent;
    return caller == MEDEA_NONE ? name
                                : medea_pool_format(pool, "%s, called from %s", name,
                                                    medea_place_region(places, caller));
}

/* Of the places that the remedy changes, the subject that has most of the critical path. */
static uint32_t main_subject(const lead_maker *self, double *seconds_of_all)
{
    const medea_blame_groups *subjects = &self->blames->subjects;
    bool *is_changed = medea_pool_take(&self->blames->pool, subjects->names.count, sizeof(bool));
    uint32_t first = MEDEA_NONE;
    for (size_t i = 0; is_changed && i < self->inquiry->places.count; i++)
        is_changed[subjects->of_place[i]] |= self->remedy->places[i];
    *seconds_of_all = 0;
    for (size_t i = 0; is_changed && i < subjects->names.count; i++) {
        const size_t subject = subjects->order[i];
        first = first == MEDEA_NONE && is_changed[subject] ? (uint32_t)subject : first;
        *seconds_of_all += is_changed[subject] ? subjects->sums[subject].on_path : 0;
    }
    return first;
}

/* Of a subject, or of all for MEDEA_NONE: the place with most time of one kind. */
static uint32_t main_place(const lead_maker *self, uint32_t subject, medea_time_kind kind)
{
    const medea_times *times = self->inquiry->account.places;
    uint32_t best = MEDEA_NONE;
    for (uint32_t i = 0; i < self->inquiry->places.count; i++)
        if ((subject == MEDEA_NONE || self->blames->subjects.of_place[i] == subject) &&
            (best == MEDEA_NONE || times[i].ns[kind] > times[best].ns[kind]))
            best = i;
    return best;
}

static const char *on_location(lead_maker *self, const char *code, uint32_t location)
{
    return location == MEDEA_NONE ? code
                                  : medea_pool_format(&self->blames->pool, "%s, most on %s", code,
                                                      self->inquiry->run->locations[location].name);
}

static const char *tell_of_work(lead_maker *self)
{
    medea_blames *blames = self->blames;
    double on_path;
    const uint32_t subject = main_subject(self, &on_path);
    if (subject == MEDEA_NONE)
        return NULL;
    const char *name = blames->subjects.names.strings[subject];
    const medea_blame *sum = &blames->subjects.sums[subject];
    const uint32_t place = main_place(self, subject, MEDEA_TIME_USEFUL);
    self->facts.place = code_of(self, place);
    self->facts.figure = "critical-path";
    if (self->remedy->fault == MEDEA_FAULT_NONE) {
        self->facts.remedy = "Speed it up. The gain is for twice as fast.";
        return medea_pool_format(
            &blames->pool, "The largest piece of work is %s, with %s (%s) of the critical path.",
            name, medea_show_seconds(on_path), medea_show_share(on_path / self->run_seconds));
    }
    if (self->remedy->fault == MEDEA_FAULT_SERIAL_CODE) {
        self->facts.loss_seconds = on_path;
        self->facts.figure = "timeline";
        return "Serial code leaves the other threads without work.";
    }
    /* What the slowest takes beyond the mean; where they take turns, the replay may find more. */
    self->facts.loss_seconds = fmax(medea_imbalance(sum), self->remedy->gain);
    const uint32_t culprit = medea_delay_culprit(blames, subject),
                   callpath = self->inquiry->places.items[place].callpath;
    const medea_run *run = self->inquiry->run;
    const bool is_team_loop = run->process_count == 1 && callpath != MEDEA_NONE &&
                              self->inquiry->regions.roles[run->callpaths[callpath].region].openmp;
    self->facts.place = on_location(self, self->facts.place, culprit);
    self->facts.remedy =
        is_team_loop
            ? "Share that work evenly. In a loop, schedule(dynamic) or schedule(guided) does so."
            : "Share that work evenly.";
    self->repeats_devices = culprit != MEDEA_NONE && medea_is_stream(&run->locations[culprit]);
    return medea_pool_format(&blames->pool, "Uneven work in %s causes %s of all waiting.", name,
                             medea_show_share(sum->cost / blames->waiting));
}

/* The loss is that of the thread that waits longest. */
static const char *tell_of_waiting(lead_maker *self)
{
    const medea_inquiry *inquiry = self->inquiry;
    medea_pool *pool = &self->blames->pool;
    size_t count = 0;
    const char **names = medea_split(pool, self->remedy->patterns, ',', &count);
    bool *is_named = medea_pool_take(pool, inquiry->catalogue.count, sizeof *is_named);
    for (size_t i = 0; is_named && i < count; i++)
        is_named[medea_catalogue_find(&inquiry->catalogue, names[i])] = true;
    const medea_wait_total *largest = NULL;
    uint32_t worst = 0;
    for (uint32_t location = 0; is_named && location < inquiry->found.location_count; location++) {
        const medea_location_waits *at = &inquiry->found.locations[location];
        const medea_wait_total *own = NULL;
        double seconds = 0;
        for (const medea_wait_total *total = at->totals; total < at->totals + at->total_count;
             total++) {
            seconds += is_named[total->pattern] ? (double)total->severity_ns / 1e9 : 0;
            own = is_named[total->pattern] && (!own || total->severity_ns > own->severity_ns)
                      ? total
                      : own;
        }
        if (seconds > self->facts.loss_seconds) {
            self->facts.loss_seconds = seconds;
            largest = own;
            worst = location;
        }
    }
    if (!largest)
        return NULL;
    self->facts.place = largest->callpath == MEDEA_NONE ? NULL : code_of(self, largest->callpath);
    self->facts.figure = "waits_by_location";
    return medea_pool_format(pool, "%s waits for others for %s of the run, mostly as \"%s\".",
                             inquiry->run->locations[worst].name,
                             medea_show_share(self->facts.loss_seconds / self->run_seconds),
                             inquiry->catalogue.patterns[largest->pattern].title);
}

static const char *tell_of_transfer(lead_maker *self)
{
    self->facts.loss_seconds = self->remedy->gain;
    self->facts.place = code_of(self, main_place(self, MEDEA_NONE, MEDEA_TIME_TRANSFER));
    self->facts.figure = "account";
    self->facts.remedy = "Send less data or fewer messages, or use a faster network. The gain is "
                         "that of a perfect one.";
    return "Moving data between the ranks holds the run up.";
}

void medea_lead_with_remedy(medea_blames *blames, const medea_tried_remedy *remedy,
                            medea_result *result)
{
    const double seconds = medea_pieces_seconds(&blames->inquiry->pieces);
    lead_maker self = {
        blames, blames->inquiry, remedy, seconds,
        .facts = {.remedy = medea_pool_format(&blames->pool, "%c%s.", toupper(*remedy->advice),
                                              remedy->advice + 1),
                  .gain_seconds = remedy->gain,
                  .gain_share = remedy->gain / seconds}};
    const char *sentence = remedy->fault == MEDEA_FAULT_WAITING    ? tell_of_waiting(&self)
                           : remedy->fault == MEDEA_FAULT_TRANSFER ? tell_of_transfer(&self)
                                                                   : tell_of_work(&self);
    self.facts.loss_share = self.facts.loss_seconds / seconds;
    /* The devices' analysis has found the same loss, but not the kernel or the gain. */
    for (medea_item *item = result->items;
         self.repeats_devices && item < result->items + result->item_count; item++)
        if (item->lead && fabs(item->lead->loss_seconds - self.facts.loss_seconds) <
                              same_loss * self.facts.loss_seconds)
            item->lead = NULL;
    if (sentence)
        medea_lead(result, &self.facts, "%s", sentence);
}
