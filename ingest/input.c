#include "ingest/input.h"
#include "base/progress.h"
#include "ingest/unpack.h"
#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HEAD_BYTES = 64 * 1024, BLOCK_BYTES = 256 * 1024, LONGEST_LINE = 64 * 1024 * 1024 };

struct medea_input_state {
    medea_input input;
    medea_pool pool;
    medea_unpacker *unpacker;
    bool at_end;
    char line_end; /* CR in a file that has no LF */

    char *buffer; /* what is unread lies in [start, end); one byte more is kept for a NUL */
    size_t start, end, capacity;
    size_t plain_end; /* no byte in [start, plain_end) needs a check of its encoding */

    iconv_t converter;
    char *encoded; /* HEAD_BYTES of them; NULL without --encoding */
    size_t encoded_length, converted_lines;
};
typedef struct medea_input_state input_state;

static const medea_read_options no_options;

/* One round of iconv. The room left always holds the result: no byte grows past 4. */
static medea_status convert_more(input_state *state, size_t *length, medea_error *err)
{
    size_t got;
    const medea_status status =
        medea_unpacker_read(state->unpacker, state->encoded + state->encoded_length,
                            HEAD_BYTES - state->encoded_length, &got, err);
    if (status != MEDEA_OK)
        return status;
    char *from = state->encoded, *first = state->buffer + state->end, *to = first;
    size_t left = state->encoded_length + got, room = BLOCK_BYTES;
    const bool invalid =
        iconv(state->converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ;
    for (const char *at = first; at < to; at++)
        state->converted_lines += *at == '\n';
    if (invalid)
        return medea_fail(err, MEDEA_ERR_DATA, "line %zu: this is not %s text; check --encoding",
                          state->converted_lines + 1, state->input.options->encoding);
    memmove(state->encoded, from, left);
    state->encoded_length = left;
    *length = (size_t)(to - first);
    state->at_end = got == 0 && *length == 0;
    state->input.cut_off = state->at_end && left > 0;
    return MEDEA_OK;
}

/* Moves what is unread to the front, and adds to it or reaches the end. */
static medea_status read_more(input_state *state, medea_error *err)
{
    if (state->start > 0)
        memmove(state->buffer, state->buffer + state->start, state->end - state->start);
    state->end -= state->start;
    state->start = state->plain_end = 0;
    if (!medea_reserve(state->buffer, state->capacity, state->end + BLOCK_BYTES + 1))
        return medea_fail_memory(err);
    size_t length = 0;
    const medea_status status =
        state->encoded ? convert_more(state, &length, err)
                       : medea_unpacker_read(state->unpacker, state->buffer + state->end,
                                             BLOCK_BYTES, &length, err);
    if (status != MEDEA_OK) {
        medea_error_prefix(err, "%s", state->input.name);
        return status;
    }
    state->end += length;
    state->at_end |= !state->encoded && length == 0;
    state->input.cut_off |= state->at_end && medea_unpacker_cut_off(state->unpacker);
    return MEDEA_OK;
}

static medea_status read_on(input_state *state, medea_error *err)
{
    const medea_status status =
        medea_progress("reading", medea_unpacker_share(state->unpacker), err);
    return status == MEDEA_OK ? read_more(state, err) : status;
}

static medea_status start_converter(input_state *state, const char *encoding, medea_error *err)
{
    char *encoded = medea_pool_take(&state->pool, HEAD_BYTES, 1);
    if (!encoded)
        return medea_fail_memory(err);
    state->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)state->converter == -1)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "unknown --encoding '%s'; `iconv -l` lists the known ones", encoding);
    state->encoded = encoded;
    return MEDEA_OK;
}

static medea_status keep_head(input_state *state, medea_error *err)
{
    medea_input *input = &state->input;
    state->buffer[state->end] = '\0';
    if (medea_starts_with(state->buffer, "\xff\xfe") ||
        medea_starts_with(state->buffer, "\xfe\xff"))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: line 1: the file begins with the mark of UTF-16; read it with "
                          "--encoding utf-16",
                          input->name);
    state->start = medea_bom_length(state->buffer, state->end);
    input->head_length = MEDEA_MIN(state->end - state->start, (size_t)HEAD_BYTES);
    char *head = medea_pool_take(&state->pool, input->head_length + 1, 1);
    if (!head)
        return medea_fail_memory(err);
    input->head = memcpy(head, state->buffer + state->start, input->head_length);
    if (!medea_input_is_binary(input))
        input->head_length = medea_unstyle(head, input->head_length);
    const char *first_return = strchr(head, '\r'), *first_feed = strchr(head, '\n');
    state->line_end = first_return && first_return[1] && !first_feed ? '\r' : '\n';
    return MEDEA_OK;
}

static medea_status open_file(input_state *state, medea_error *err)
{
    const medea_input *input = &state->input;
    medea_status status = medea_unpacker_open(input->path, &state->unpacker, err);
    if (status != MEDEA_OK) {
        medea_error_prefix(err, "%s", input->name);
        return status;
    }
    if (input->options->encoding)
        status = start_converter(state, input->options->encoding, err);
    while (status == MEDEA_OK && !state->at_end && state->end < HEAD_BYTES + 3)
        status = read_more(state, err);
    return status == MEDEA_OK ? keep_head(state, err) : status;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static medea_status open_folder(input_state *state, medea_error *err)
{
    medea_input *input = &state->input;
    struct dirent **found;
    const int count = scandir(input->path, &found, is_visible, versionsort);
    if (count < 0)
        return medea_fail(err, MEDEA_ERR_IO, "%s: %s", input->name, strerror(errno));
    const char **entries = medea_pool_take(&state->pool, (size_t)count, sizeof *entries);
    for (int i = 0; i < count; i++) {
        if (entries)
            entries[i] = medea_pool_text(&state->pool, found[i]->d_name);
        free(found[i]);
    }
    free(found);
    input->is_folder = state->at_end = true;
    input->entries = entries;
    input->entry_count = (size_t)count;
    return state->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_input_open(const char *path, const medea_read_options *options,
                              medea_input **out, medea_error *err)
{
    input_state *state = calloc(1, sizeof *state);
    if (!state)
        return medea_fail_memory(err);
    const bool piped = strcmp(path, "-") == 0;
    path = medea_pool_text(&state->pool, path);
    state->input = (medea_input){.path = path,
                                 .name = piped ? "standard input" : path,
                                 .options = options ? options : &no_options,
                                 .parts = &state->input.path,
                                 .part_count = 1,
                                 .head = "",
                                 .state = state};
    struct stat facts;
    const bool is_folder = !piped && stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    const medea_status status = state->pool.failed ? medea_fail_memory(err)
                                : is_folder        ? open_folder(state, err)
                                                   : open_file(state, err);
    if (status == MEDEA_OK)
        *out = &state->input;
    else
        medea_input_close(&state->input);
    return status;
}

void medea_input_close(medea_input *input)
{
    if (!input)
        return;
    input_state *state = input->state;
    if (state->encoded)
        iconv_close(state->converter);
    medea_unpacker_close(state->unpacker);
    medea_pool_release(&state->pool);
    free(state->buffer);
    free(state);
}

medea_status medea_input_each(medea_input *input, medea_part_reader *read, void *context,
                              medea_error *err)
{
    medea_status status = read(context, input, err);
    for (size_t i = 1; status == MEDEA_OK && i < input->part_count; i++) {
        medea_input *part = NULL;
        status = medea_input_open(input->parts[i], input->options, &part, err);
        if (status == MEDEA_OK)
            status = read(context, part, err);
        input->cut_off |= part && part->cut_off;
        medea_input_close(part);
    }
    return status;
}

static medea_status fail_folder(const medea_input *input, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_DATA, "%s is a folder, and this format needs a file",
                      input->name);
}

medea_status medea_input_block(medea_input *input, const char **bytes, size_t *length,
                               medea_error *err)
{
    input_state *state = input->state;
    if (input->is_folder)
        return fail_folder(input, err);
    while (state->start == state->end && !state->at_end) {
        const medea_status status = read_on(state, err);
        if (status != MEDEA_OK)
            return status;
    }
    *bytes = state->buffer + state->start;
    *length = state->end - state->start;
    state->start = state->end;
    return MEDEA_OK;
}

medea_status medea_input_whole(medea_input *input, size_t most_mebibytes, medea_text *text,
                               medea_error *err)
{
    const char *bytes = NULL;
    size_t length = 0;
    medea_status status;
    while ((status = medea_input_block(input, &bytes, &length, err)) == MEDEA_OK && length > 0) {
        if ((text->length + length - 1) >> 20 >= most_mebibytes)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s is larger than the limit of %zu MiB for such a file", input->name,
                              most_mebibytes);
        medea_text_add_bytes(text, bytes, length);
    }
    return status == MEDEA_OK && text->failed ? medea_fail_memory(err) : status;
}

/* How many bytes at the start of `text` lie between 1 and 127. */
static size_t count_plain(const char *text, size_t length)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t count = 0;
    for (uint64_t word; count + sizeof word <= length; count += sizeof word) {
        memcpy(&word, text + count, sizeof word);
        if (((word - ones) | word) & ones << 7)
            break;
    }
    while (count < length && (signed char)text[count] > 0)
        count++;
    return count;
}

medea_status medea_input_check_text(const medea_input *input, const char *text, size_t length,
                                    medea_error *err)
{
    for (size_t at = 0; (at += count_plain(text + at, length - at)) < length;) {
        if (text[at] == '\0')
            return medea_input_fail(input, err,
                                    "a zero byte, which no text holds: the file is damaged, "
                                    "binary, or needs an --encoding such as utf-16le");
        const size_t width = medea_utf8_length(text + at, length - at);
        if (width == 0)
            return medea_input_fail(input, err,
                                    "the byte 0x%02X is not UTF-8; name the file's encoding, as in "
                                    "--encoding windows-1252",
                                    (unsigned char)text[at]);
        at += width;
    }
    return MEDEA_OK;
}

/* Reads until the unread bytes hold a line end, which it gives, or the input ends. */
static medea_status find_line_end(input_state *state, char **out, medea_error *err)
{
    size_t searched = 0;
    for (;;) {
        const size_t unread = state->end - state->start;
        *out = memchr(state->buffer + state->start + searched, state->line_end, unread - searched);
        if (*out || state->at_end)
            return MEDEA_OK;
        if (unread > LONGEST_LINE) {
            state->input.line_number++;
            return medea_input_fail(&state->input, err,
                                    "the line is longer than the limit of %d MiB",
                                    LONGEST_LINE >> 20);
        }
        searched = unread;
        const medea_status status = read_on(state, err);
        if (status != MEDEA_OK)
            return status;
    }
}

medea_status medea_input_line(medea_input *input, char **line, size_t *length, medea_error *err)
{
    input_state *state = input->state;
    char *end;
    *line = NULL;
    *length = 0;
    medea_status status =
        input->is_folder ? fail_folder(input, err) : find_line_end(state, &end, err);
    if (status != MEDEA_OK || state->start == state->end)
        return status;
    char *start = state->buffer + state->start;
    input->line_number++;
    input->line_ended = end != NULL;
    end = end ? end : state->buffer + state->end;
    const size_t end_offset = (size_t)(end - state->buffer);
    if (end_offset > state->plain_end) {
        state->plain_end = state->start + count_plain(start, state->end - state->start);
        if (end_offset > state->plain_end && (input->line_ended || !input->cut_off))
            status = medea_input_check_text(input, start, (size_t)(end - start), err);
    }
    state->start = end_offset + input->line_ended;
    while (end > start && end[-1] == '\r')
        end--;
    *end = '\0';
    *line = start;
    *length = (size_t)(end - start);
    return status;
}

bool medea_input_has_line(const medea_input *input, size_t line_count,
                          bool (*test)(medea_field line, medea_fields *fields))
{
    medea_field rest = {input->head, input->head_length}, line;
    medea_fields fields = {0};
    bool found = false;
    for (size_t i = 0; !found && i < line_count && medea_field_next_line(&rest, &line); i++)
        found = test(line, &fields);
    free(fields.items);
    return found;
}

bool medea_input_is_binary(const medea_input *input)
{
    return strlen(input->head) < input->head_length;
}

void medea_input_note_open_line(const medea_input *input, medea_run *run)
{
    medea_run_repair(run, "no_line_end", 1,
                     "line %zu has no line end; if the file was cut off there, its last value "
                     "may be incomplete",
                     input->line_number);
}
