#include "ingest/ingest.h"
#include "ingest/naming.h"
#include "ingest/relay.h"
#include "ingest/survey.h"
#include <string.h>

enum { TAR_MARK = 257 }; /* where a tar archive says what it is */

/* Stands between a format and the real sink, and gives each run what its path says. */
typedef struct {
    medea_relay relay;
    const medea_read_options *options;
    const medea_format *format;
    const char *name, *label;
    medea_name_facts facts;
    const medea_input *input;
    const medea_survey *survey; /* until what it skipped has been reported */
    medea_run *run;
    medea_pool pool;
} naming_sink;

static medea_status begin_run(medea_sink *sink, const char *label, medea_run **out,
                              medea_error *err)
{
    naming_sink *self = (naming_sink *)sink;
    const char *name =
        label ? medea_pool_format(&self->pool, "%s/%s", self->name, label) : self->name;
    const medea_status status =
        self->relay.inner->begin_run(self->relay.inner, self->label ? name : label, out, err);
    if (status != MEDEA_OK)
        return status;
    medea_run *run = self->run = *out;
    run->name = medea_pool_text(&run->pool, name);
    run->format = self->format->name;
    for (size_t i = 0; i < self->facts.count; i++)
        medea_run_set(run, &run->parameters, self->facts.items[i].name, self->facts.items[i].value);
    if (self->facts.repetition)
        medea_run_set(run, &run->metadata, "repetition", self->facts.repetition);
    return MEDEA_OK;
}

static medea_status pass_table(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                               medea_error *err)
{
    const naming_sink *self = (naming_sink *)sink;
    if (rows && kind == MEDEA_TABLE_PLAIN)
        rows->name = medea_pool_text(&rows->pool, self->run->name);
    return self->relay.inner->table(self->relay.inner, kind, rows, err);
}

static medea_status end_run(medea_sink *sink, medea_error *err)
{
    naming_sink *self = (naming_sink *)sink;
    if (self->input->cut_off && !medea_run_repaired(self->run, "cut_off"))
        medea_run_repair(self->run, "cut_off", 1,
                         "the file is cut off; the whole records before the cut were read");
    if (self->survey && self->survey->skipped_count)
        medea_run_repair(self->run, "skipped_file", self->survey->skipped_count,
                         "files that are not runs were skipped: %s",
                         medea_text_string(&self->survey->skipped));
    self->survey = NULL;
    if (self->pool.failed || self->run->pool.failed)
        return medea_fail_memory(err);
    return self->relay.inner->end_run(self->relay.inner, err);
}

static medea_status read_input(naming_sink *self, medea_input *input, medea_error *err)
{
    self->input = input;
    const medea_status status = self->format->read(input, &self->relay.sink, err);
    self->input = NULL;
    return status;
}

static medea_status read_found(naming_sink *self, const medea_found_run *found, medea_error *err)
{
    self->format = found->format;
    medea_input *input = NULL;
    medea_status status = medea_input_open(found->paths[0], self->options, &input, err);
    if (status == MEDEA_OK) {
        input->parts = found->paths;
        input->part_count = found->path_count;
        status = read_input(self, input, err);
    }
    medea_input_close(input);
    return status;
}

/* The folders on the way may state parameters. Implied ones count only in a name that ends like
 * lulesh.p27.r1, which leaves no doubt. */
static void name_single_run(naming_sink *self, const char *path, bool is_folder)
{
    self->name = medea_run_name(&self->pool, path, is_folder);
    const char *last_dot = strrchr(self->name, '.');
    medea_name_facts own, all;
    medea_name_facts_read(&self->pool, last_dot ? last_dot : "", &own);
    const bool conventional = own.repetition != NULL;
    medea_name_facts_read(&self->pool, self->name, &own);
    const int folders_length = (int)(is_folder ? strlen(path) : (size_t)(basename(path) - path));
    medea_name_facts_read(
        &self->pool, medea_pool_format(&self->pool, "%.*s/%s", folders_length, path, self->name),
        &all);
    medea_name_facts *facts = &self->facts;
    *facts = (medea_name_facts){0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].stated)
            facts->items[facts->count++] = all.items[i];
    if (conventional || facts->count)
        facts->repetition = own.repetition;
    for (size_t i = 0; conventional && i < own.count; i++)
        if (!own.items[i].stated && !own.items[i].leading &&
            facts->count < MEDEA_COUNT(facts->items))
            facts->items[facts->count++] = own.items[i];
}

/* How an implied parameter is used among the names of a folder's runs. */
typedef struct {
    size_t runs;
    const char *first_value;
    bool varies;
} parameter_use;

typedef struct {
    medea_names names;
    parameter_use uses[256]; /* a folder with more names has no scheme */
} parameter_census;

static void take_census(naming_sink *self, const medea_survey *survey, parameter_census *census)
{
    for (size_t run = 0; run < survey->run_count; run++) {
        medea_name_facts facts;
        medea_name_facts_read(&self->pool, survey->runs[run].name, &facts);
        for (const medea_name_fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
            const uint32_t id = medea_names_add(&census->names, fact->name, strlen(fact->name));
            if (id >= MEDEA_COUNT(census->uses))
                continue;
            parameter_use *use = &census->uses[id];
            if (use->runs++ == 0)
                use->first_value = fact->value;
            use->varies |= strcmp(use->first_value, fact->value) != 0;
        }
    }
}

/* Digits in a name are a parameter if most runs have it, and it is not just a program's name. */
static void add_found_facts(naming_sink *self, const parameter_census *census, size_t run_count)
{
    medea_name_facts own, *facts = &self->facts;
    medea_name_facts_read(&self->pool, self->name, &own);
    facts->repetition = own.repetition;
    for (const medea_name_fact *fact = own.items; fact < own.items + own.count; fact++) {
        const uint32_t id = medea_names_find(&census->names, fact->name, strlen(fact->name));
        const parameter_use *use = id < MEDEA_COUNT(census->uses) ? &census->uses[id] : NULL;
        const bool implied = use && 2 * use->runs > run_count && (use->varies || !fact->leading);
        if ((fact->stated || implied) && facts->count < MEDEA_COUNT(facts->items))
            facts->items[facts->count++] = *fact;
    }
}

static medea_status read_series(naming_sink *self, const medea_survey *survey, medea_error *err)
{
    const char *folder_name = self->name;
    const medea_name_facts folder_facts = self->facts;
    parameter_census census = {0};
    take_census(self, survey, &census);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < survey->run_count; i++) {
        self->name = self->label = *survey->runs[i].name ? survey->runs[i].name : folder_name;
        self->facts = folder_facts;
        add_found_facts(self, &census, survey->run_count);
        status = read_found(self, &survey->runs[i], err);
    }
    medea_names_release(&census.names);
    return status;
}

static medea_status read_folder(naming_sink *self, const medea_input *folder,
                                const medea_format *asked, medea_error *err)
{
    medea_survey survey = {0};
    self->survey = &survey;
    medea_status status = medea_survey_folder(&survey, folder, asked, err);
    if (status == MEDEA_OK && survey.run_count == 0)
        status = medea_format_fail(MEDEA_ERR_DATA, folder->name,
                                   folder->entry_count ? "the folder holds no monitor's output"
                                                       : "the folder is empty",
                                   err);
    else if (status == MEDEA_OK && survey.run_count == 1 && !*survey.runs[0].name)
        status = read_found(self, &survey.runs[0], err);
    else if (status == MEDEA_OK)
        status = read_series(self, &survey, err);
    self->survey = NULL;
    medea_survey_release(&survey);
    return status;
}

static medea_status fail_database(const medea_input *input, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_DATA,
                      "%s is a medea store or another SQLite database, not a monitor's output; "
                      "name a store with --db",
                      input->name);
}

static bool is_nsight_report(const medea_input *input)
{
    return medea_starts_with(input->head, "NVIDIA Tegra Profiler Report") ||
           medea_ends_with(input->path, ".nsys-rep") || medea_ends_with(input->path, ".qdrep");
}

static medea_status choose_format(const medea_input *input, const medea_format *asked,
                                  const medea_format **out, medea_error *err)
{
    if (!input->is_folder && strspn(input->head, " \t\r\n") == input->head_length &&
        input->head_length < 1024)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is %s", input->name,
                          input->cut_off ? "cut off before its first record" : "empty");
    medea_match match;
    if (strcmp(input->head, "SQLite format 3") == 0 && medea_input_is_binary(input)) {
        *out = medea_format_recognise(input, asked, &match);
        return match == MEDEA_MATCH_SURE ? MEDEA_OK : fail_database(input, err);
    }
    if (!input->is_folder && is_nsight_report(input))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is a report of Nsight Systems; export it first, with: nsys export "
                          "--type sqlite %s",
                          input->name, input->name);
    *out = asked && !input->is_folder ? asked : medea_format_recognise(input, asked, &match);
    if (*out || input->is_folder)
        return MEDEA_OK;
    const char *problem =
        medea_starts_with(input->head, "PK\3\4")
            ? "a zip archive or a workbook; unpack it, or save the sheet as CSV"
        : input->head_length > TAR_MARK && medea_starts_with(input->head + TAR_MARK, "ustar") &&
                medea_input_is_binary(input)
            ? "a tar archive; unpack it"
        : medea_starts_with(input->head, "{\"sysstat\"")
            ? "sysstat's JSON; give its plain text, or that of sadf -d"
        : medea_input_is_binary(input)
            ? "binary data in no known format (text in UTF-16 needs --encoding utf-16le)"
            : "the format is not recognised";
    return medea_format_fail(MEDEA_ERR_DATA, input->name, problem, err);
}

static medea_status read_path(naming_sink *self, const char *path, const medea_format *asked,
                              medea_error *err)
{
    medea_input *input = NULL;
    medea_status status = medea_input_open(path, self->options, &input, err);
    if (status == MEDEA_OK)
        status = choose_format(input, asked, &self->format, err);
    if (status == MEDEA_OK) {
        name_single_run(self, path, input->is_folder);
        status = self->format ? read_input(self, input, err) : read_folder(self, input, asked, err);
    }
    medea_input_close(input);
    return status;
}

static medea_status check_part(naming_sink *self, const char *path, const medea_format *asked,
                               medea_error *err)
{
    if (strcmp(path, "-") == 0)
        return medea_fail(err, MEDEA_ERR_USAGE, "standard input cannot be one part of a run");
    medea_input *input = NULL;
    const medea_format *format = NULL;
    medea_status status = medea_input_open(path, self->options, &input, err);
    if (status == MEDEA_OK)
        status = choose_format(input, asked, &format, err);
    medea_input_close(input);
    if (status != MEDEA_OK)
        return status;
    if (!format || !format->reads_parts || (self->format && format != self->format))
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "%s (%s) cannot form one run with the other inputs; import each by itself", path,
            format ? format->name : "a folder");
    self->format = format;
    return MEDEA_OK;
}

static medea_status read_parts(naming_sink *self, const char *const *paths, size_t count,
                               const medea_format *asked, medea_error *err)
{
    for (size_t i = 0; i < count; i++) {
        const medea_status status = check_part(self, paths[i], asked, err);
        if (status != MEDEA_OK)
            return status;
    }
    name_single_run(self, paths[0], false);
    return read_found(self, &(medea_found_run){"", self->format, paths, count}, err);
}

medea_status medea_ingest(const char *const *paths, size_t count, const medea_read_options *options,
                          medea_sink *sink, medea_error *err)
{
    if (count == 0)
        return medea_fail(err, MEDEA_ERR_USAGE, "no input is given");
    const medea_read_options defaults = {0};
    naming_sink self = {.relay.sink = {begin_run, .table = pass_table, .end_run = end_run},
                        .options = options ? options : &defaults};
    medea_relay_to(&self.relay, sink);
    const medea_format *asked;
    medea_status status = medea_format_asked(options, &asked, err);
    if (status == MEDEA_OK)
        status = count == 1 ? read_path(&self, paths[0], asked, err)
                            : read_parts(&self, paths, count, asked, err);
    medea_pool_release(&self.pool);
    return status;
}
