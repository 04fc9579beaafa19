/* The SQLite export of Nsight Systems, one file or a file per rank. */
#include "ingest/format.h"
#include "ingest/nsight/export.h"

/* A global id holds the machine, the pid and the tid, the last two in 24 bits each. */
enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

#define LATEST_NS (INT64_MAX / 4)
#define CLOCK_SLACK_NS INT64_C(10000000000) /* between the machines of one job */

const char *medea_nsight_string(const nsight_export *self, int64_t id)
{
    const uint64_t *index = medea_map_find(&self->string_ids, (uint64_t)id);
    return index ? self->strings.strings[*index] : NULL;
}

/* cudaMalloc_v3020 is the cudaMalloc that came with CUDA 3.2. */
static size_t length_without_version(const char *name)
{
    const char *version = strrchr(name, '_');
    const size_t digits = version && version[1] == 'v' ? strspn(version + 2, "0123456789") : 0;
    return digits >= 4 && !version[2 + digits] ? (size_t)(version - name) : strlen(name);
}

uint32_t medea_nsight_name(nsight_export *self, int64_t id, medea_span_kind kind)
{
    uint64_t *name = medea_map_insert(&self->names, medea_mix((uint64_t)id) + kind, MEDEA_NONE);
    self->capture.book.run->pool.failed |= !name;
    if (name && *name == MEDEA_NONE) {
        const char *text = medea_nsight_string(self, id);
        text = text ? text : "";
        *name =
            medea_span_name(&self->capture.book, kind, text,
                            kind == MEDEA_SPAN_CALL ? length_without_version(text) : strlen(text));
    }
    return name ? (uint32_t)*name : MEDEA_NONE;
}

uint32_t medea_nsight_process(nsight_export *self, int64_t global_id)
{
    const uint64_t owner = global_id == NSIGHT_NULL ? 0 : (uint64_t)global_id >> ID_BITS;
    return medea_capture_process_of(
        &self->capture, medea_mix(owner) + self->file,
        (medea_capture_process){owner & ID_MASK, -1, self->host, self->file, MEDEA_NONE});
}

int64_t medea_nsight_time(nsight_export *self, int64_t time_ns)
{
    if (time_ns < -LATEST_NS || time_ns > LATEST_NS)
        return time_ns < 0 ? INT64_MIN : INT64_MAX;
    self->last_ns = MEDEA_MAX(self->last_ns, time_ns);
    return self->origin_ns + time_ns;
}

medea_raw_span *medea_nsight_on_thread(nsight_export *self, const nsight_row *row)
{
    return medea_capture_on_thread(
        &self->capture, medea_nsight_process(self, row->at[2]), (uint64_t)row->at[2] & ID_MASK,
        medea_nsight_time(self, row->at[0]), medea_nsight_time(self, row->at[1]));
}

static void read_string(void *context, const nsight_row *row)
{
    nsight_export *self = context;
    if (!row->text.text)
        return;
    medea_text_clear(&self->scratch);
    medea_text_add_utf8(&self->scratch, row->text.text, row->text.length);
    const uint32_t index =
        medea_names_add(&self->strings, medea_text_string(&self->scratch), self->scratch.length);
    self->capture.book.run->pool.failed |=
        index == MEDEA_NONE || !medea_map_insert(&self->string_ids, (uint64_t)row->at[0], index);
}

static void read_origin(void *context, const nsight_row *row)
{
    if (row->at[0] > 0 && row->at[0] < LATEST_NS)
        *(int64_t *)context = row->at[0];
}

/* The environment's names and values are both text, so they are read in two passes. */
typedef struct {
    nsight_export *export;
    size_t row, host_row;
} host_search;

static void find_host_row(void *context, const nsight_row *row)
{
    host_search *search = context;
    search->row++;
    if (row->text.text && strcmp(row->text.text, "Hostname") == 0)
        search->host_row = search->row;
}

static void read_host(void *context, const nsight_row *row)
{
    host_search *search = context;
    nsight_export *self = search->export;
    if (++search->row != search->host_row || !row->text.text)
        return;
    medea_text_clear(&self->scratch);
    medea_text_add_utf8(&self->scratch, row->text.text, row->text.length);
    self->host = medea_pool_text(&self->capture.book.run->pool, medea_text_string(&self->scratch));
}

static medea_status read_setting(nsight_export *self, medea_error *err)
{
    const nsight_database *database = &self->database;
    host_search search = {self, 0, 0};
    medea_status status =
        medea_nsight_scan(database, "TARGET_INFO_SYSTEM_ENV", "name$", find_host_row, &search, err);
    search.row = 0;
    if (status == MEDEA_OK)
        status = medea_nsight_scan(database, "TARGET_INFO_SYSTEM_ENV", "value$", read_host, &search,
                                   err);
    if (status == MEDEA_OK)
        status = medea_nsight_scan(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs",
                                   read_origin, &self->origin_ns, err);
    if (status == MEDEA_OK)
        status = medea_nsight_scan(database, "StringIds", "id! value$", read_string, self, err);
    return status;
}

static bool is_export(const nsight_database *database)
{
    return medea_nsight_has(database, "StringIds");
}

static medea_status read_file(void *context, medea_input *input, medea_error *err)
{
    nsight_export *self = context;
    self->host = NULL;
    self->origin_ns = self->last_ns = 0;
    self->first_process = self->capture.process_count;
    medea_status status = medea_nsight_open(input, &self->database, err);
    if (status == MEDEA_OK && !is_export(&self->database))
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "%s is not an export of Nsight Systems: it has no table StringIds",
                            input->name);
    if (status == MEDEA_OK)
        status = read_setting(self, err);
    if (status == MEDEA_OK)
        status = medea_nsight_read_mpi(self, err);
    if (status == MEDEA_OK)
        status = medea_nsight_read_cuda(self, err);
    medea_nsight_close(&self->database);
    medea_names_release(&self->strings);
    medea_map_release(&self->string_ids);
    medea_map_release(&self->names);
    self->file++;
    return status;
}

static medea_status read_nsight(medea_input *input, medea_sink *sink, medea_error *err)
{
    nsight_export self = {0};
    medea_status status = sink->begin_run(sink, NULL, &self.capture.book.run, err);
    if (status == MEDEA_OK)
        status = medea_input_each(input, read_file, &self, err);
    if (status == MEDEA_OK && self.scratch.failed)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = medea_capture_define(&self.capture, input->name, err);
    if (status == MEDEA_OK) {
        medea_nsight_finish_mpi(&self);
        status = self.capture.book.run->pool.failed
                     ? medea_fail_memory(err)
                     : medea_capture_deliver(&self.capture, sink, err);
    }
    medea_nsight_release_mpi(&self);
    medea_capture_release(&self.capture);
    medea_text_release(&self.scratch);
    return status;
}

/* The exports of one job's ranks are named so, or were all recorded at one moment. */
static bool are_parts(const char *const *paths, size_t count, const medea_read_options *options,
                      bool are_named_so)
{
    (void)options;
    int64_t latest_start_ns = 0, earliest_end_ns = INT64_MAX;
    bool are_dated = true;
    for (size_t i = 0; i < count && are_dated; i++) {
        nsight_database database;
        int64_t start_ns = 0, length_ns = 0;
        are_dated = medea_nsight_open(&(medea_input){.path = paths[i], .name = paths[i]}, &database,
                                      NULL) == MEDEA_OK &&
                    medea_nsight_scan(&database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs",
                                      read_origin, &start_ns, NULL) == MEDEA_OK &&
                    medea_nsight_scan(&database, "ANALYSIS_DETAILS", "duration", read_origin,
                                      &length_ns, NULL) == MEDEA_OK &&
                    start_ns > 0 && length_ns > 0;
        medea_nsight_close(&database);
        latest_start_ns = MEDEA_MAX(latest_start_ns, start_ns);
        earliest_end_ns = MEDEA_MIN(earliest_end_ns, start_ns + length_ns);
    }
    return are_dated ? latest_start_ns < earliest_end_ns + (are_named_so ? CLOCK_SLACK_NS : 0)
                     : are_named_so;
}

static medea_match recognise(const medea_input *input)
{
    if (input->is_folder || strcmp(input->head, "SQLite format 3") != 0)
        return MEDEA_MATCH_NONE;
    nsight_database database;
    const bool is_known = medea_nsight_open(input, &database, NULL) == MEDEA_OK
                              ? is_export(&database)
                              : memmem(input->head, input->head_length, "StringIds", 9) != NULL;
    medea_nsight_close(&database);
    return is_known ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

const medea_format medea_nsight_format = {
    .name = "nsight",
    .description = "Nsight Systems' SQLite export (nsys export --type sqlite)",
    .recognise = recognise,
    .read = read_nsight,
    .reads_parts = true,
    .are_parts = are_parts,
};
