#include "study/output_guard.h"
#include "base/draft.h"
#include "ingest/naming.h"
#include "ingest/survey.h"
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that would be replaced. */
typedef struct {
    char path[PATH_MAX]; /* absolute, without links */
    const medea_format *format;
    medea_match match;
    medea_pool pool;
} output_target;

static bool is_sqlite(const char *path)
{
    medea_input *input = NULL;
    struct stat facts;
    const bool found = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
                       medea_input_open(path, NULL, &input, NULL) == MEDEA_OK &&
                       strcmp(input->head, "SQLite format 3") == 0;
    medea_input_close(input);
    return found;
}

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

/* The target's path up to the last `mark`, and then `ending`. */
static const char *cut_at(output_target *target, const char *path, char mark, const char *ending)
{
    const char *last = strrchr(path, mark);
    return medea_pool_format(&target->pool, "%.*s%s", last ? (int)(last - path) : 0, path, ending);
}

static bool is_part_of_database(output_target *target)
{
    return is_sqlite(target->path) || (matches("*-@(journal|wal|shm)", target->path) &&
                                       is_sqlite(cut_at(target, target->path, '-', "")));
}

/* An OTF2 archive is NAME.otf2, NAME.def and the files in NAME/. A recording that is not finished
 * has the folder raw/, with a file called run and a folder for each process. */
static bool is_part_of_recording(output_target *target)
{
    const char *path = target->path, *folder = cut_at(target, path, '/', "");
    const char *format = target->format ? target->format->name : "";
    const char *mark = matches("*/+([0-9]).@(evt|def|snap)", path)
                           ? cut_at(target, path, '/', ".otf2")
                       : matches("*.@(def|marker)", path) ? cut_at(target, path, '.', ".otf2")
                       : matches("*/raw", folder)         ? cut_at(target, path, '/', "/run")
                       : matches("*/raw/+([!/])", folder) ? cut_at(target, folder, '/', "/run")
                                                          : "";
    return strcmp(format, "otf2") == 0 || strcmp(format, "bursts") == 0 || access(mark, F_OK) == 0;
}

/* Whether reading `folder` reads the target: as a run or a part of one, found where the survey of
 * runs finds it, or in a folder that a format reads by itself. */
static bool is_read_with_folder(output_target *target, const char *folder)
{
    char *real = realpath(folder, NULL);
    const bool is_inside = real && medea_starts_with(target->path, real) &&
                           (target->path[strlen(real)] == '/' || !real[1]);
    free(real);
    if (!is_inside || target->match > MEDEA_MATCH_WEAK)
        return is_inside;
    medea_input *input = NULL;
    medea_survey survey = {0};
    medea_match match;
    bool found = matches("*.@(pcf|row)", target->path);
    if (medea_input_open(folder, NULL, &input, NULL) == MEDEA_OK &&
        !medea_format_recognise(input, NULL, &match) &&
        medea_survey_folder(&survey, input, NULL, NULL) == MEDEA_OK)
        for (size_t run = 0; run < survey.run_count; run++)
            for (size_t i = 0; i < survey.runs[run].path_count; i++)
                found |= medea_same_file(survey.runs[run].paths[i], target->path);
    medea_survey_release(&survey);
    medea_input_close(input);
    return found;
}

static bool is_read_with(output_target *target, const char *input)
{
    struct stat facts;
    if (stat(input, &facts) != 0)
        return false;
    if (S_ISDIR(facts.st_mode))
        return is_read_with_folder(target, input);
    /* A Paraver trace has its names in two files beside it. */
    const char *stem = medea_file_stem(&target->pool, input);
    const int folder_length = (int)(basename(input) - input);
    const char *ending = strrchr(target->path, '.');
    return medea_same_file(input, target->path) ||
           (matches("*.@(pcf|row)", target->path) &&
            medea_same_file(
                medea_pool_format(&target->pool, "%.*s%s%s", folder_length, input, stem, ending),
                target->path));
}

static bool is_input(output_target *target, const char *text)
{
    if (strcmp(text, "-") == 0)
        return medea_same_file("/dev/stdin", target->path);
    if (access(text, F_OK) == 0)
        return is_read_with(target, text);
    glob_t found = {0};
    bool is_read = false;
    if (glob(text, 0, NULL, &found) == 0)
        for (size_t i = 0; !is_read && i < found.gl_pathc; i++)
            is_read = is_read_with(target, found.gl_pathv[i]);
    globfree(&found);
    return is_read;
}

medea_status medea_output_guard(const char *path, const char *const *inputs, size_t input_count,
                                medea_error *err)
{
    output_target target = {0};
    struct stat facts;
    if (!realpath(path, target.path) || stat(target.path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return MEDEA_OK;
    if (access(target.path, R_OK) != 0)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "-o would overwrite %s, which cannot be read; name another file", path);
    medea_input *input = NULL;
    if (medea_input_open(target.path, NULL, &input, NULL) == MEDEA_OK && input->head_length > 0)
        target.format = medea_format_recognise(input, NULL, &target.match);
    medea_input_close(input);
    const char *loss = is_part_of_database(&target)    ? "a store or another SQLite database"
                       : is_part_of_recording(&target) ? "part of a recording"
                                                       : NULL;
    for (size_t i = 0; !loss && i < input_count; i++)
        if (inputs[i] && is_input(&target, inputs[i]))
            loss = "an input of this command";
    const bool failed = target.pool.failed;
    medea_pool_release(&target.pool);
    if (loss)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "-o would overwrite %s, which is %s; name another file", path, loss);
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}
