/* Rounds work in DIR/adapting, and only one that succeeds moves its results into DIR. */
#include "record/budget/budget.h"
#include "record/budget/build.h"
#include "record/budget/strategies.h"
#include "record/launcher/filter_file.h"
#include "record/launcher/live.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROUNDS = 10 };

typedef struct {
    const medea_record_options *options;
    char *work, *run_folder, *filter;
    medea_selection selection;
    medea_call_graph graph;
    medea_build build;
    off_t input_start; /* negative unless standard input can be read again */
    unsigned round, good_round;
} adaptation;

#define SAY(options, ...) ((options)->is_quiet ? (void)0 : medea_say(__VA_ARGS__))

static char *work_to_remove;
static pid_t owner;

static void remove_work(void)
{
    if (getpid() == owner)
        medea_remove_tree(work_to_remove);
}

static void begin(adaptation *self, const medea_record_options *options)
{
    medea_session_make_folder(options->folder);
    char *work = medea_text("%s/adapting", options->folder);
    medea_session_make_folder(work);
    *self = (adaptation){.options = options,
                         .work = realpath(work, NULL),
                         .selection = {.users_path = options->filter_path},
                         .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    if (!self->work)
        medea_die("cannot use %s: %s", work, strerror(errno));
    free(work);
    self->run_folder = medea_text("%s/run", self->work);
    self->build = (medea_build){.command = options->build, .folder = self->work};
    work_to_remove = self->work;
    owner = getpid();
    atexit(remove_work);
}

static void write_selection(adaptation *self)
{
    free(self->filter);
    self->build.filter = self->filter = medea_selection_write(&self->selection, self->work);
}

static void keep(const adaptation *self, const char *folder, const char *name)
{
    char *from = medea_text("%s/%s", folder, name);
    char *to = medea_text("%s/%s", self->options->folder, name);
    if (rename(from, to) != 0)
        medea_die("cannot move %s to %s: %s", from, to, strerror(errno));
    free(from);
    free(to);
}

static int run(const adaptation *self, bool profiles)
{
    medea_remove_tree(self->run_folder);
    medea_session session = {.options = self->options,
                             .folder = self->run_folder,
                             .rules = medea_filter_file_read(self->filter),
                             .profiles = profiles,
                             .budget_ppm =
                                 self->options->build ? 0 : medea_budget_ppm(self->options)};
    if (self->input_start >= 0)
        lseek(STDIN_FILENO, self->input_start, SEEK_SET);
    medea_session_begin(&session);
    const bool asks = self->options->build && self->good_round == 0;
    if (asks)
        medea_build_ask_program(session.raw);
    const int status = medea_session_wait(&session, medea_session_start(&session));
    if (asks)
        medea_build_take_answer(&self->build, session.raw);
    if (!profiles && status == 0)
        medea_session_write_trace(&session);
    medea_session_end(&session);
    free(session.rules.bytes);
    return status;
}

static int stop(const adaptation *self, const char *what, int status)
{
    if (self->good_round)
        medea_say("the %s failed; %s keeps the profile and selection of round %u", what,
                  self->options->folder, self->good_round);
    else
        medea_say("the %s failed, before any round was measured whole", what);
    return status;
}

static void say_what_stays(const medea_record_options *options, const medea_overhead *weighed)
{
    const double notable = weighed->overhead / 10;
    const char *costliest = NULL;
    double kept = 0, named = weighed->handing_over;
    for (const medea_weighed_region *region = weighed->regions;
         region < weighed->regions + weighed->count; region++) {
        named += region->overhead;
        if (region->is_kept || !region->function) {
            kept += region->overhead;
            costliest = costliest ? costliest : region->name;
        }
    }
    if (kept > notable)
        medea_say("  regions that are never dropped add %.1f%%, %s most", 100 * kept, costliest);
    if (weighed->handing_over > notable)
        medea_say("  handing over the iterations adds %.1f%%", 100 * weighed->handing_over);
    if (weighed->overhead - named > notable)
        medea_say("  hooks that are off add %.1f%%; %s", 100 * (weighed->overhead - named),
                  options->build ? "the compiler has not removed them" : "--build removes them");
}

static void say_verdict(const medea_record_options *options, const medea_overhead *weighed)
{
    const double budget = options->budget_percent, reached = 100 * weighed->overhead;
    if (reached <= budget) {
        SAY(options, "the estimated overhead of %.2f%% fits the budget of %g%%", reached, budget);
        return;
    }
    medea_say("the estimated overhead of %.1f%% stays over the budget of %g%%", reached, budget);
    say_what_stays(options, weighed);
}

static void note_switched_off(medea_selection *selection, const medea_collector *collector,
                              const medea_overhead *weighed)
{
    for (size_t i = 0; i < weighed->count; i++)
        if (medea_map_find(&collector->switched_off, medea_hash_text(weighed->regions[i].name)))
            medea_selection_drop(selection, weighed->regions[i].name,
                                 medea_text("it switched itself off after %llu visits",
                                            (unsigned long long)weighed->regions[i].visits));
}

/* Returns whether the selection has changed. */
static bool adapt(adaptation *self, medea_overhead *weighed)
{
    const medea_record_options *options = self->options;
    const double budget = options->budget_percent / 100;
    const size_t before = self->selection.dropped_count;
    if (options->strategy == MEDEA_STRATEGY_REGION)
        medea_drop_by_region(&self->selection, weighed, budget);
    if (weighed->overhead > budget)
        medea_drop_by_total(&self->selection, weighed, budget);
    if (!options->is_quiet)
        medea_selection_say(&self->selection, before);
    const size_t refined = self->selection.guided
                               ? medea_refine_what_matters(&self->graph, weighed, options->is_quiet)
                               : 0;
    return refined > 0 || self->selection.dropped_count > before;
}

static void conclude_unbuilt(const medea_record_options *options, medea_selection *selection,
                             const medea_collector *collector, const medea_overhead *weighed)
{
    note_switched_off(selection, collector, weighed);
    if (!options->is_quiet)
        medea_selection_say(selection, 0);
    free(medea_selection_write(selection, options->folder));
    say_verdict(options, weighed);
    if (selection->dropped_count > 0 && 100 * weighed->overhead <= options->budget_percent)
        SAY(options, "  that leaves out the load and branch which a probe costs while it is off; "
                     "in a very short function they can pass the budget, and --build removes them");
}

/* Returns whether another round is needed. */
static bool evaluate(adaptation *self, medea_collector *collector)
{
    const medea_record_options *options = self->options;
    medea_overhead weighed = medea_overhead_weigh(collector);
    SAY(options, "round %u: %.2f s, %zu regions, an estimated overhead of %.*f%%", self->round,
        weighed.seconds, weighed.count, weighed.overhead < 0.1 ? 2 : 0, 100 * weighed.overhead);
    bool goes_on = false;
    if (options->build) {
        keep(self, self->work, MEDEA_SELECTION_FILE);
        goes_on = self->round < MOST_ROUNDS && adapt(self, &weighed);
        if (!goes_on)
            say_verdict(options, &weighed);
    } else {
        conclude_unbuilt(options, &self->selection, collector, &weighed);
    }
    free(weighed.regions);
    return goes_on;
}

/* The guided strategy needs a build to learn the program's functions from. */
static int build_first(adaptation *self)
{
    const bool is_guided = self->options->strategy == MEDEA_STRATEGY_GUIDED;
    self->selection.guided = is_guided ? &self->graph : NULL;
    write_selection(self);
    const int status = medea_build_run(&self->build);
    if (status != 0 || !is_guided)
        return status;
    if (!medea_build_read_graph(&self->build, &self->graph))
        medea_die("the build compiled nothing with `medea cc`, which the guided strategy needs; "
                  "start from a clean tree");
    medea_call_graph_start(&self->graph);
    write_selection(self);
    return medea_build_run(&self->build);
}

/* The profile of a failed run is kept if there is no better. */
static int measure(adaptation *self, bool *goes_on)
{
    const int status = run(self, true);
    if (status != 0 && self->good_round)
        return status;
    medea_collector collector;
    medea_collector_begin(&collector, self->run_folder, self->options->is_quiet);
    medea_collector_finish(&collector);
    keep(self, self->run_folder, MEDEA_PROFILE_FILE);
    if (status == 0) {
        self->good_round = self->round;
        *goes_on = evaluate(self, &collector);
    }
    medea_collector_release(&collector);
    return status;
}

static int trace(adaptation *self)
{
    SAY(self->options, "recording the trace");
    write_selection(self);
    const int status = run(self, false);
    if (status != 0)
        return stop(self, "traced run", status);
    keep(self, self->run_folder, "traces");
    keep(self, self->run_folder, "traces.def");
    keep(self, self->run_folder, "traces.otf2");
    char *profile = medea_text("%s/" MEDEA_PROFILE_FILE, self->options->folder);
    remove(profile);
    free(profile);
    return 0;
}

static int run_rounds(adaptation *self)
{
    for (bool goes_on = true; goes_on;) {
        write_selection(self);
        int status = 0;
        if (self->options->build)
            status = self->round == 0 ? build_first(self) : medea_build_run(&self->build);
        if (status != 0)
            return stop(self, "build", status);
        if (self->round++ == 1 && !medea_build_read_graph(&self->build, &self->graph))
            medea_say("the build compiled nothing with `medea cc`, so the dropped probes are only "
                      "switched off, and cost more than is estimated");
        if ((status = measure(self, &goes_on)) != 0)
            return stop(self, "run", status);
    }
    SAY(self->options, "the selection is in %s/" MEDEA_SELECTION_FILE, self->options->folder);
    return self->options->traces ? trace(self) : 0;
}

static void conclude_live(const medea_session *session, medea_collector *collector)
{
    medea_selection selection = {.users_path = session->options->filter_path};
    medea_overhead weighed = medea_overhead_weigh(collector);
    conclude_unbuilt(session->options, &selection, collector, &weighed);
    medea_selection_release(&selection);
    free(weighed.regions);
}

/* A single run needs no rounds, and can be read while it lasts. */
static int record_live(const medea_record_options *options, medea_rules rules)
{
    medea_session session = {.options = options,
                             .folder = options->folder,
                             .rules = rules,
                             .profiles = true,
                             .budget_ppm = medea_budget_ppm(options)};
    medea_session_begin(&session);
    const int status = medea_live_run(&session, conclude_live);
    medea_session_end(&session);
    return status;
}

int medea_budget_record(const medea_record_options *options)
{
    static adaptation self;
    static medea_rules rules; /* read first, so that a mistake is named in the user's own file */
    rules = medea_filter_file_read(options->filter_path);
    if (!options->build && !options->traces)
        return record_live(options, rules);
    begin(&self, options);
    const int status = run_rounds(&self);
    medea_selection_release(&self.selection);
    medea_call_graph_release(&self.graph);
    remove_work(); /* the status may be passed on as a signal */
    return status;
}
