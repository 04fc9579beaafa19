#include "ingest/survey.h"
#include "base/progress.h"
#include "ingest/field.h"
#include "ingest/naming.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 16, SKIPPED_NAMED = 5 };

typedef struct {
    const char *path, *relative, *stem;
    const medea_format *format; /* of a file that is a run */
    medea_match match;
    bool is_folder, is_binary;
    const char *subject; /* NULL if the format has none */
} folder_entry;

medea_status medea_format_fail(medea_status status, const char *name, const char *problem,
                               medea_error *err)
{
    medea_text known = {0};
    for (size_t i = 0; medea_format_at(i); i++)
        medea_text_format(&known, "%s%s", i ? ", " : "", medea_format_at(i)->name);
    medea_error_set(err, "%s: %s; the known formats (--format) are %s", name, problem,
                    medea_text_string(&known));
    medea_text_release(&known);
    return status;
}

medea_status medea_format_asked(const medea_read_options *options, const medea_format **out,
                                medea_error *err)
{
    *out = NULL;
    if (!options || !options->format)
        return MEDEA_OK;
    for (size_t i = 0; (*out = medea_format_at(i)) != NULL; i++)
        if (strcasecmp((*out)->name, options->format) == 0)
            return MEDEA_OK;
    return medea_format_fail(MEDEA_ERR_USAGE, options->format, "no such format", err);
}

const medea_format *medea_format_recognise(const medea_input *input, const medea_format *asked,
                                           medea_match *match)
{
    const medea_format *best = NULL, *format;
    *match = MEDEA_MATCH_NONE;
    for (size_t i = 0; (format = medea_format_at(i)) != NULL; i++) {
        const medea_match its =
            asked && format != asked ? MEDEA_MATCH_NONE : format->recognise(input);
        if (its > *match) {
            *match = its;
            best = format;
        }
    }
    return best;
}

static const char *join(medea_pool *pool, const char *folder, const char *name)
{
    const bool bare = !*folder || medea_ends_with(folder, "/");
    return medea_pool_format(pool, "%s%s%s", folder, bare ? "" : "/", name);
}

static bool is_named_as_table(const folder_entry *entry)
{
    const char *extension = basename(entry->path) + strlen(entry->stem);
    return strncasecmp(extension, ".csv", 4) == 0 || strncasecmp(extension, ".tsv", 4) == 0;
}

/* A file that cannot be opened is an error, since leaving out a run would change results. */
static medea_status examine(medea_pool *pool, folder_entry *entry,
                            const medea_read_options *options, const medea_format *asked,
                            medea_error *err)
{
    struct stat facts;
    if (stat(entry->path, &facts) != 0)
        return MEDEA_OK;
    entry->is_folder = S_ISDIR(facts.st_mode);
    if (!S_ISREG(facts.st_mode))
        return MEDEA_OK;
    medea_input *input;
    const medea_status status = medea_input_open(entry->path, options, &input, err);
    if (status != MEDEA_OK)
        return status;
    entry->is_binary = medea_input_is_binary(input);
    if (input->head_length > 0)
        entry->format = medea_format_recognise(input, asked, &entry->match);
    if (entry->match == MEDEA_MATCH_WEAK && !asked && !is_named_as_table(entry))
        entry->format = NULL;
    if (entry->format && entry->format->subject) {
        const medea_field subject = entry->format->subject(input);
        entry->subject = medea_pool_format(pool, "%.*s", MEDEA_QUOTE(subject));
    }
    medea_input_close(input);
    return medea_progress("looking through folders", -1, err);
}

/* rank3 is a part of a run; ranks=4, np4 and solver_run2 are whole ones. r2 may be either. */
static bool names_whole_run(medea_pool *pool, const char *stem)
{
    medea_name_facts facts;
    medea_name_facts_read(pool, stem, &facts);
    bool is_part = false;
    bool is_whole = fnmatch("?(*[._-])@(run|rep|repetition|repeat|trial)?([_-])+([0-9])", stem,
                            FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    for (const medea_name_fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
        const medea_field name = medea_field_of(fact->name);
        is_part |= medea_field_is(name, "rank|worker|pid");
        is_whole |=
            fact->stated || medea_field_is(name, "np|ranks|procs|nprocs|nodes|threads|gpus");
    }
    return is_whole && !is_part;
}

static bool repeats_subject(const folder_entry *entries, size_t index)
{
    for (size_t i = 0; entries[index].subject && i < index; i++)
        if (entries[i].subject && strcmp(entries[i].subject, entries[index].subject) == 0)
            return true;
    return false;
}

static bool are_parts(medea_pool *pool, const medea_format *format, const folder_entry *entries,
                      size_t count, const medea_read_options *options)
{
    const char **paths = medea_pool_take(pool, count, sizeof *paths);
    size_t parts = 0;
    bool are_named_so = true;
    for (size_t i = 0; paths && i < count; i++) {
        if (entries[i].format != format)
            continue;
        paths[parts++] = entries[i].path;
        are_named_so &= fnmatch("?(*[!a-z])@(rank|worker|pid|proc|process|host|node)[!a-z]*",
                                entries[i].stem, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    }
    return paths && format->are_parts(paths, parts, options, are_named_so);
}

/* The format of which the folder's files are parts of one run, if they are. */
static const medea_format *shared_format(medea_pool *pool, const folder_entry *entries,
                                         size_t count, const medea_read_options *options)
{
    const medea_format *format = NULL;
    size_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        if (!entries[i].format || entries[i].match == MEDEA_MATCH_WEAK)
            continue;
        if ((format && entries[i].format != format) || names_whole_run(pool, entries[i].stem) ||
            repeats_subject(entries, i))
            return NULL;
        format = entries[i].format;
        parts++;
    }
    if (parts < 2 || !format->reads_parts)
        return NULL;
    return !format->are_parts || are_parts(pool, format, entries, count, options) ? format : NULL;
}

/* Tables beside an archive, or beside the parts of a run, were exported from it. */
static void drop_companions(folder_entry *entries, size_t count, bool together)
{
    bool drop = together;
    for (size_t i = 0; i < count; i++)
        drop |= entries[i].format && entries[i].is_binary;
    for (size_t i = 0; drop && i < count; i++)
        if (entries[i].match == MEDEA_MATCH_WEAK)
            entries[i].format = NULL;
}

/* A file with the stem of a run, such as a trace's .pcf, belongs to it and is not mentioned. */
static void note_skipped(medea_survey *survey, const folder_entry *entries, size_t count)
{
    medea_names stems = {0};
    for (size_t i = 0; i < count; i++)
        if (entries[i].format)
            medea_names_add(&stems, entries[i].stem, strlen(entries[i].stem));
    for (const folder_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->is_folder ||
            medea_names_find(&stems, entry->stem, strlen(entry->stem)) != MEDEA_NONE)
            continue;
        if (survey->skipped_count++ < SKIPPED_NAMED)
            medea_text_format(&survey->skipped, "%s%s", survey->skipped.length ? ", " : "",
                              entry->relative);
        else if (survey->skipped_count == SKIPPED_NAMED + 1)
            medea_text_add(&survey->skipped, " and others");
    }
    medea_names_release(&stems);
}

static void add_run(medea_survey *survey, medea_found_run run)
{
    run.paths = medea_pool_copy(&survey->pool, run.paths, run.path_count, sizeof *run.paths);
    if (medea_reserve(survey->runs, survey->run_capacity, survey->run_count + 1))
        survey->runs[survey->run_count++] = run;
    else
        survey->pool.failed = true;
}

/* A folder's only run takes the folder's name. Files that share a stem keep their extensions. */
static void add_files(medea_survey *survey, const char *relative, const folder_entry *entries,
                      size_t count, bool has_inner_runs)
{
    medea_names stems = {0};
    size_t runs = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].format) {
            medea_names_add(&stems, entries[i].stem, strlen(entries[i].stem));
            runs++;
        }
    for (const folder_entry *entry = entries; entry < entries + count; entry++) {
        if (!entry->format)
            continue;
        const bool alone = runs == 1 && !has_inner_runs && !strchr(entry->stem, '=');
        const char *name = alone                ? relative
                           : stems.count < runs ? entry->relative
                                                : join(&survey->pool, relative, entry->stem);
        add_run(survey, (medea_found_run){name, entry->format, &entry->path, 1});
    }
    medea_names_release(&stems);
}

static void add_parts(medea_survey *survey, const char *relative, const medea_format *format,
                      const folder_entry *entries, size_t count)
{
    const char **paths = medea_pool_take(&survey->pool, count, sizeof *paths);
    size_t parts = 0;
    for (size_t i = 0; paths && i < count; i++)
        if (entries[i].format)
            paths[parts++] = entries[i].path;
    add_run(survey, (medea_found_run){relative, format, paths, parts});
}

static medea_status walk(medea_survey *survey, const medea_input *folder, const char *relative,
                         const medea_format *asked, int depth, medea_error *err);

static bool seen_before(medea_survey *survey, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return false;
    uint64_t *visits =
        medea_map_insert(&survey->visited, medea_mix(facts.st_dev) ^ facts.st_ino, 0);
    return visits && (*visits)++ > 0;
}

static medea_status descend(medea_survey *survey, const folder_entry *entry,
                            const medea_read_options *options, const medea_format *asked, int depth,
                            medea_error *err)
{
    if (seen_before(survey, entry->path))
        return MEDEA_OK;
    if (depth > DEEPEST_FOLDER)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: folders nest deeper than the limit of %d",
                          entry->path, DEEPEST_FOLDER);
    medea_input *folder;
    medea_status status = medea_input_open(entry->path, options, &folder, err);
    if (status != MEDEA_OK)
        return status;
    medea_match match;
    const medea_format *format = medea_format_recognise(folder, asked, &match);
    if (format)
        add_run(survey, (medea_found_run){entry->relative, format, &entry->path, 1});
    else
        status = walk(survey, folder, entry->relative, asked, depth, err);
    medea_input_close(folder);
    return status;
}

static medea_status walk(medea_survey *survey, const medea_input *folder, const char *relative,
                         const medea_format *asked, int depth, medea_error *err)
{
    medea_pool *pool = &survey->pool;
    const size_t count = folder->entry_count, runs_before = survey->run_count;
    folder_entry *entries = medea_pool_take(pool, count, sizeof *entries);
    if (!entries)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        folder_entry *entry = &entries[i];
        entry->path = join(pool, folder->path, folder->entries[i]);
        entry->relative = join(pool, relative, folder->entries[i]);
        entry->stem = medea_file_stem(pool, entry->path);
        medea_status status = examine(pool, entry, folder->options, asked, err);
        if (status == MEDEA_OK && entry->is_folder)
            status = descend(survey, entry, folder->options, asked, depth + 1, err);
        if (status != MEDEA_OK)
            return status;
    }
    const medea_format *together = shared_format(pool, entries, count, folder->options);
    drop_companions(entries, count, together != NULL);
    note_skipped(survey, entries, count);
    if (together)
        add_parts(survey, relative, together, entries, count);
    else
        add_files(survey, relative, entries, count, survey->run_count > runs_before);
    return pool->failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_survey_folder(medea_survey *survey, const medea_input *folder,
                                 const medea_format *asked, medea_error *err)
{
    seen_before(survey, folder->path);
    return walk(survey, folder, "", asked, 0, err);
}

void medea_survey_release(medea_survey *survey)
{
    free(survey->runs);
    medea_text_release(&survey->skipped);
    medea_map_release(&survey->visited);
    medea_pool_release(&survey->pool);
}
