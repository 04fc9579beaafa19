/* pytest-benchmark's JSON. Its times are seconds for one iteration. A file that was saved without
 * its data has only their summary. */
#include "ingest/benchmarks/sheet.h"

static double statistic(const medea_harness_sheet *sheet, size_t index, const char *key)
{
    return medea_harness_number(
        medea_harness_scalar(medea_harness_member(&sheet->records, index, "stats", key)));
}

static void convert_record(medea_harness_sheet *sheet, size_t index, const char *name_key)
{
    yajl_val parameters = medea_harness_member(&sheet->records, index, "params", NULL);
    yajl_val data = medea_harness_member(&sheet->records, index, "stats", "data");
    medea_harness_row row;
    medea_harness_start(sheet, index, name_key, &row);
    if (!row.name)
        return;
    for (size_t i = 0; YAJL_IS_OBJECT(parameters) && i < parameters->u.object.len; i++)
        medea_harness_extend(
            sheet, &row,
            (medea_harness_extra){parameters->u.object.keys[i],
                                  medea_harness_scalar(parameters->u.object.values[i]), true});
    /* A parameter that is no number or text shows only in the name. */
    if (row.extra_count > 0 && row.extra_count == parameters->u.object.len)
        row.family = medea_pool_format(&sheet->pool, "%.*s", (int)strcspn(row.name, "["), row.name);
    row.iterations = statistic(sheet, index, "iterations");
    const size_t count = YAJL_IS_ARRAY(data) ? data->u.array.len : 0;
    for (size_t i = 0; i < count; i++) {
        row.real_time = medea_harness_number(medea_harness_scalar(data->u.array.values[i]));
        medea_harness_add(sheet, &row);
    }
    if (count > 0)
        return;
    row.real_time = statistic(sheet, index, "mean");
    row.sd = statistic(sheet, index, "stddev");
    row.samples = statistic(sheet, index, "rounds");
    medea_harness_add(sheet, &row);
}

static uint32_t name_id(medea_harness_sheet *sheet, size_t index, medea_names *names)
{
    medea_label buffer;
    const char *name =
        medea_value_text(medea_harness_value(&sheet->records, index, "name"), &buffer);
    const uint32_t id = medea_names_add(names, name, strlen(name));
    sheet->pool.failed |= id == MEDEA_NONE;
    return id == MEDEA_NONE ? 0 : id;
}

/* Tests of one name in several files are told apart by their full names. */
static medea_status convert(medea_harness_sheet *sheet, medea_error *err)
{
    const size_t count = sheet->records.count;
    size_t *uses = medea_pool_take(&sheet->pool, count, sizeof *uses);
    medea_names names = {0};
    if (!uses)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        uses[name_id(sheet, i, &names)]++;
    for (size_t i = 0; i < count; i++)
        convert_record(sheet, i, uses[name_id(sheet, i, &names)] > 1 ? "fullname" : "name");
    medea_names_release(&names);
    yajl_val root = sheet->records.root;
    medea_harness_date(sheet, medea_harness_scalar(yajl_tree_get(
                                  root, (const char *[]){"datetime", NULL}, yajl_t_any)));
    yajl_val commit =
        yajl_tree_get(root, (const char *[]){"commit_info", "id", NULL}, yajl_t_string);
    if (commit && !medea_field_is(medea_field_of(commit->u.string), "unversioned|unknown"))
        medea_run_set(sheet->run, &sheet->run->metadata, "commit", commit->u.string);
    return MEDEA_OK;
}

static medea_status read_pytest(medea_input *input, medea_sink *sink, medea_error *err)
{
    static const medea_harness harness = {"benchmarks", .convert = convert};
    return medea_harness_read(&harness, input, sink, err);
}

static medea_match recognise(const medea_input *input)
{
    return medea_harness_has_keys(input, (const char *[]){"benchmarks", "machine_info", NULL}) ||
                   medea_harness_has_keys(input,
                                          (const char *[]){"benchmarks", "stats", "rounds", NULL})
               ? MEDEA_MATCH_SURE
               : MEDEA_MATCH_NONE;
}

const medea_format medea_pytest_benchmark_format = {.name = "pytest-benchmark",
                                                    .description = "pytest-benchmark's JSON",
                                                    .recognise = recognise,
                                                    .read = read_pytest};
