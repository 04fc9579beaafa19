#include "analysis/sampled/details.h"
#include "analysis/sampled/counters.h"
#include "base/embedded.h"
#include "base/text.h"
#include <string.h>

/* A line or a file is named from this share of all time; and I/O is a loss from the second. */
static const double least_share = 0.02, least_loss = 0.1;

/* Smaller transfers are slow mostly because each is a system call. */
static const double small_transfer_bytes = 4096;

static double first_number(const medea_table *table, const char *column)
{
    return medea_value_number(medea_table_value(table, column, 0));
}

static const char *first_text(const medea_table *table, const char *column)
{
    const medea_value value = medea_table_value(table, column, 0);
    return value.type == MEDEA_TEXT ? value.text : "";
}

static double sum_of(const medea_table *table, const char *name)
{
    const medea_column *column = medea_table_find(table, name);
    double sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum += medea_column_number(column, row);
    return sum;
}

static void tell_lines(const medea_table *lines, medea_result *result)
{
    const char *file = first_text(lines, "file");
    if (first_number(lines, "share") >= least_share)
        medea_finding(result, "The hottest line is %s:%.0f, in %s, with %s of all time.",
                      strrchr(file, '/') ? strrchr(file, '/') + 1 : file,
                      first_number(lines, "line"), first_text(lines, "region"),
                      medea_show_share(first_number(lines, "share")));
}

static void tell_files(const medea_table *files, medea_result *result)
{
    const double share = sum_of(files, "share"), calls = first_number(files, "calls");
    const double bytes = first_number(files, "bytes_read") + first_number(files, "bytes_written");
    if (!(share >= least_share))
        return;
    const char *sentence = medea_pool_format(
        &result->pool,
        "Files take %s of all time, to read %s and write %s. The largest part, %s, is %s call%s on "
        "%s.",
        medea_show_share(share), medea_show_bytes(sum_of(files, "bytes_read")),
        medea_show_bytes(sum_of(files, "bytes_written")),
        medea_show_seconds(first_number(files, "seconds")), medea_show_number(calls),
        medea_plural((size_t)calls), first_text(files, "file"));
    const bool is_small = bytes > 0 && bytes / calls < small_transfer_bytes;
    if (share < least_loss)
        medea_finding(result, "%s", sentence);
    else
        medea_lead(
            result,
            &(medea_lead_facts){
                .loss_share = share,
                .place = first_text(files, "callpath"),
                .remedy =
                    is_small
                        ? "Each call moves little: gather the data, and move it in larger pieces."
                        : "Read and write less or less often, or use a faster file system."},
            "%s", sentence);
}

static void tell_unnamed(const medea_table *modules, medea_result *result)
{
    if (first_number(modules, "share") >= least_loss)
        medea_finding(result,
                      "%s of all time is in functions of %s that have no names, because it is "
                      "stripped. Record a build with symbols, or install its debug package first.",
                      medea_show_share(first_number(modules, "share")),
                      first_text(modules, "module"));
}

static void tell_ipc(const medea_table *regions, medea_result *result)
{
    const double cycles = sum_of(regions, "cycles"), ipc = sum_of(regions, "instructions") / cycles;
    medea_result_value(result, "ipc", medea_real(ipc), MEDEA_UNIT_NONE);
    medea_finding(
        result,
        "The run completes %s instructions per cycle. %s, with %s of the cycles, completes %s.",
        medea_show_roughly(ipc), first_text(regions, "region"),
        medea_show_share(first_number(regions, "cycles") / cycles),
        medea_show_roughly(first_number(regions, "ipc")));
}

typedef struct {
    const char *query, *name, *title;
    void (*tell)(const medea_table *table, medea_result *result);
    bool applies;
    uint32_t metrics[2];
} detail;

static void set_units(medea_table *table)
{
    for (medea_column *column = table->columns; column < table->columns + table->column_count;
         column++)
        column->unit = medea_starts_with(column->name, "bytes") ? MEDEA_UNIT_BYTES
                       : strcmp(column->name, "line") == 0      ? MEDEA_UNIT_IDENTIFIER
                                                                : medea_unit_named(column->name);
}

static medea_status add_detail(medea_store *store, const medea_run *run, const detail *wanted,
                               medea_result *result, medea_error *err)
{
    const medea_value values[] = {medea_integer(run->id), medea_integer(wanted->metrics[0]),
                                  medea_integer(wanted->metrics[1])};
    medea_table *table = NULL;
    const medea_status status =
        medea_store_execute(store, medea_embedded(wanted->query), values,
                            wanted->metrics[1] == MEDEA_NONE ? 2 : 3, &table, err);
    if (status != MEDEA_OK || table->row_count == 0) {
        medea_table_destroy(table);
        return status;
    }
    set_units(table);
    wanted->tell(table, result);
    medea_result_adopt_table(result, wanted->name, wanted->title, MEDEA_SHOW_DETAIL, table);
    return MEDEA_OK;
}

medea_status medea_sampled_details(medea_store *store, const medea_run *run, medea_result *result,
                                   medea_error *err)
{
    const uint32_t time = medea_run_find_metric(run, "time");
    const uint32_t instructions = medea_instructions_metric(run), cycles = medea_cycles_metric(run);
    bool has_files = false;
    for (size_t i = 0; i < run->region_count; i++)
        has_files |= medea_starts_with(run->regions[i].name, "file ");
    const bool is_sampled = medea_facts_find(&run->metadata, "samples");
    const detail details[] = {{"analysis/sampled/unnamed.sql",
                               "unnamed",
                               "Functions without names, by their file",
                               tell_unnamed,
                               is_sampled,
                               {time, MEDEA_NONE}},
                              {"analysis/sampled/lines.sql",
                               "lines",
                               "The hottest source lines",
                               tell_lines,
                               is_sampled,
                               {time, MEDEA_NONE}},
                              {"analysis/sampled/files.sql",
                               "files",
                               "POSIX I/O by file and call path",
                               tell_files,
                               has_files,
                               {time, MEDEA_NONE}},
                              {"analysis/sampled/ipc.sql",
                               "counters",
                               "Instructions per cycle, by region",
                               tell_ipc,
                               cycles != MEDEA_NONE,
                               {instructions, cycles}}};
    medea_status status = MEDEA_OK;
    if (run->window && (is_sampled || has_files))
        medea_note(
            result,
            "Source lines, files and instructions per cycle are given only for a whole run.");
    for (size_t i = 0; status == MEDEA_OK && !run->window && i < MEDEA_COUNT(details); i++)
        if (details[i].applies && details[i].metrics[0] != MEDEA_NONE)
            status = add_detail(store, run, &details[i], result, err);
    return status;
}
