/* medea-record: runs a command with the recorder preloaded, and turns its logs into a trace or a
 * profile. It ends as the command did, whatever became of the recording. */
#include "record/archive/finish.h"
#include "record/budget/budget.h"
#include "record/collector/collector.h"
#include "record/launcher/command.h"
#include "record/launcher/filter_file.h"
#include "record/launcher/live.h"
#include "record/launcher/run_notes.h"
#include <stdlib.h>
#include <unistd.h>

static int record(const medea_record_options *options)
{
    medea_session session = {.options = options,
                             .folder = options->folder,
                             .rules = medea_filter_file_read(options->filter_path),
                             .profiles = options->profiles};
    medea_session_begin(&session);
    const int status = session.profiles
                           ? medea_live_run(&session, NULL)
                           : medea_session_wait(&session, medea_session_start(&session));
    if (!session.profiles)
        medea_session_write_trace(&session);
    medea_session_end(&session);
    free(session.rules.bytes);
    return medea_command_pass_on(status);
}

static bool holds(const char *folder, const char *name)
{
    char *path = medea_text("%s/%s", folder, name);
    const bool is_there = access(path, F_OK) == 0;
    free(path);
    return is_there;
}

/* A profile that is still being written can be read as it is. */
static void finish_profile(const medea_record_options *options)
{
    static medea_collector collector;
    if (!medea_run_notes_are_abandoned(options->folder))
        return;
    medea_collector_begin(&collector, options->folder, options->is_quiet);
    medea_collector_finish(&collector);
}

static int finish_later(const medea_record_options *options)
{
    const char *folder = options->folder;
    if (holds(folder, "raw/profile")) {
        finish_profile(options);
    } else if (!holds(folder, "traces.otf2") && !holds(folder, MEDEA_PROFILE_FILE)) {
        medea_run_notes_lock(folder);
        medea_finish(folder, options->is_quiet);
    }
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    static medea_record_options options;
    medea_record_options_parse(&options, count, words);
    if (options.finish_only)
        return finish_later(&options);
    medea_command_expect_signals();
    return options.budget_percent > 0 ? medea_command_pass_on(medea_budget_record(&options))
                                      : record(&options);
}
