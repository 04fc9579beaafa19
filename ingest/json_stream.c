#include "ingest/json_stream.h"
#include "ingest/field.h"
#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VALUE = 64 << 20, LONG_VALUE = 1 << 20 };

static size_t count_lines(const char *bytes, size_t length)
{
    size_t count = 0;
    for (const char *end = bytes + length; (bytes = memchr(bytes, '\n', (size_t)(end - bytes)));
         bytes++)
        count++;
    return count;
}

size_t medea_json_line(const medea_json_stream *json)
{
    return json->lines_before + 1 + count_lines(json->block, yajl_get_bytes_consumed(json->handle));
}

void medea_json_cut_off(const medea_json_stream *json, medea_run *run, const char *records)
{
    medea_run_repair(run, "cut_off", 1, "%s is cut off in line %zu; its whole %s were read",
                     json->input->name, json->lines_before + 1, records);
}

static void note_mending(medea_json_stream *json, size_t line)
{
    medea_run_repair(json->run, "bad_text", 1,
                     "%s: line %zu: mended a name that holds a control character, a stray "
                     "backslash or bytes that are not UTF-8",
                     json->input->name, line);
    json->has_mended = true;
}

void medea_json_note_mending(medea_json_stream *json)
{
    note_mending(json, json->has_mended ? 0 : medea_json_line(json));
}

static medea_status explain(medea_json_stream *json, yajl_status parsed, medea_error *err)
{
    json->input->line_number = medea_json_line(json);
    if (parsed == yajl_status_client_canceled)
        return json->refusal ? medea_input_fail(json->input, err, "%s", json->refusal)
                             : medea_fail_memory(err);
    unsigned char *cause = yajl_get_error(json->handle, 0, NULL, 0);
    const char *text = cause ? (const char *)cause : "";
    const medea_status status =
        medea_input_fail(json->input, err, "not valid JSON (%.*s)", (int)strcspn(text, "\n"), text);
    yajl_free_error(json->handle, cause);
    return status;
}

/* yajl keeps a value that spans blocks, and reads it from its start for each. The size of its
 * buffers tells how long values get; blocks that grow with them keep the time linear. */
typedef struct {
    size_t longest;
    char *joined;
    size_t capacity;
} buffering;

static void *take_memory(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void *grow_memory(void *context, void *memory, size_t size)
{
    buffering *self = context;
    self->longest = MEDEA_MAX(self->longest, size);
    return realloc(memory, size);
}

static void free_memory(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static medea_status next_block(medea_json_stream *json, buffering *self, size_t *length,
                               medea_error *err)
{
    json->input->line_number = json->lines_before + 1;
    if (self->longest > LONGEST_VALUE)
        return medea_input_fail(json->input, err, "a value is longer than the limit of %d MiB",
                                LONGEST_VALUE >> 20);
    if (self->longest < LONG_VALUE)
        return medea_input_block(json->input, &json->block, length, err);
    *length = 0;
    for (size_t more = 0; *length < self->longest / 4; *length += more) {
        const medea_status status = medea_input_block(json->input, &json->block, &more, err);
        if (status != MEDEA_OK || more == 0) {
            json->block = self->joined;
            return status;
        }
        if (!medea_reserve(self->joined, self->capacity, *length + more))
            return medea_fail_memory(err);
        memcpy(self->joined + *length, json->block, more);
    }
    json->block = self->joined;
    return MEDEA_OK;
}

static medea_status parse(medea_json_stream *json, const char *bytes, size_t length,
                          medea_error *err)
{
    if (json->ended_array || length == 0)
        return MEDEA_OK;
    json->block = bytes;
    const yajl_status parsed = yajl_parse(json->handle, (const unsigned char *)bytes, length);
    if (parsed == yajl_status_ok) {
        json->lines_before += count_lines(bytes, length);
        return MEDEA_OK;
    }
    /* Writers that put a comma after every record put one after the last, too. */
    const size_t used = yajl_get_bytes_consumed(json->handle);
    json->ended_array =
        parsed == yajl_status_error && json->may_end_array && used > 0 && bytes[used - 1] == ']';
    return json->ended_array ? MEDEA_OK : explain(json, parsed, err);
}

/* The length of a NaN or an infinity, as Python and C print them, that makes up a value; or 0. */
static size_t non_number_length(const char *value, const char *end)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf"};
    const char *word = value + (*value == '-');
    if (word == end || (*word | ' ') < 'i' || (*word | ' ') > 'n')
        return 0;
    for (size_t i = 0; i < MEDEA_COUNT(words); i++) {
        const size_t length = strlen(words[i]);
        if ((size_t)(end - word) > length && memcmp(word, words[i], length) == 0 &&
            strchr(",}] \r\n", word[length]))
            return (size_t)(word - value) + length;
    }
    return 0;
}

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* A 1 in each byte of `word` that is below `limit`, which is at most 128. */
static inline uint64_t bytes_below(uint64_t word, unsigned limit)
{
    return ~(((word & 0x7F * EACH_BYTE) + (0x80 - limit) * EACH_BYTE) | word) >> 7 & EACH_BYTE;
}

static inline uint64_t bytes_equal(uint64_t word, unsigned char byte)
{
    return bytes_below(word ^ byte * EACH_BYTE, 1);
}

/* Skips eight bytes at a time while they hold no backslash, no control character in a string, and
 * outside strings no letter that begins a NaN or an infinity. A product adds up the quotes. */
static const char *skip_sound_words(medea_json_stream *json, const char *at, const char *end)
{
    uint64_t inside = json->in_string;
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        const uint64_t quoted = (bytes_equal(word, '"') + inside) * EACH_BYTE & EACH_BYTE;
        const uint64_t lower = word | ' ' * EACH_BYTE;
        if (bytes_equal(word, '\\') | (bytes_below(word, ' ') & quoted) |
            ((bytes_equal(lower, 'n') | bytes_equal(lower, 'i')) & ~quoted))
            break;
        inside = quoted >> 56;
    }
    json->in_string = inside;
    return at;
}

/* The next byte from `from` on that JSON does not allow and that can be mended; or `end`. */
static const char *find_fault(medea_json_stream *json, const char *from, const char *end)
{
    for (const char *at = from; at < end; at++) {
        if (json->in_escape) {
            if (json->run && (!*at || !strchr("\"\\/bfnrtu", *at)))
                return at;
            json->in_escape = false;
            continue;
        }
        if ((at = skip_sound_words(json, at, end)) == end)
            break;
        if (json->in_string && json->run && (unsigned char)*at < ' ')
            return at;
        if (!json->in_string && *at != '-' && non_number_length(at, end))
            return at > from && at[-1] == '-' ? at - 1 : at;
        json->in_escape = json->in_string && *at == '\\';
        json->in_string ^= *at == '"';
    }
    return end;
}

/* JSON has no NaN, but profilers write it: yajl gets null in its place. They
 * also put names between quotes as they are: yajl gets them escaped. */
static medea_status parse_mended(medea_json_stream *json, const char *bytes, size_t length,
                                 medea_error *err)
{
    const char *const start = bytes, *const end = bytes + length;
    medea_text *mended = &json->mended;
    medea_text_clear(mended);
    size_t escaped_lines = 0;
    for (const char *fault; (fault = find_fault(json, bytes, end)) < end;) {
        medea_text_add_bytes(mended, bytes, (size_t)(fault - bytes));
        if (!json->in_string) {
            medea_text_add(mended, "null");
            bytes = fault + non_number_length(fault, end);
            continue;
        }
        if (mended->length == (size_t)(fault - bytes) ||
            memchr(bytes, '"', (size_t)(fault - bytes)))
            note_mending(json, json->has_mended ? 0
                                                : json->lines_before + 1 +
                                                      count_lines(start, (size_t)(fault - start)));
        if (json->in_escape)
            medea_text_add(mended, "\\");
        json->in_escape = false;
        if ((unsigned char)*fault < ' ')
            medea_text_format(mended, "\\u%04x", *fault);
        else
            medea_text_add_bytes(mended, fault, 1);
        escaped_lines += *fault == '\n';
        bytes = fault + 1;
    }
    if (bytes == start)
        return parse(json, start, length, err);
    medea_text_add_bytes(mended, bytes, (size_t)(end - bytes));
    const medea_status status =
        mended->failed ? medea_fail_memory(err) : parse(json, mended->data, mended->length, err);
    json->lines_before += escaped_lines;
    return status;
}

/* What follows a block's last comma waits for the next block, so that no value is parted from its
 * key. */
static medea_status parse_blocks(medea_json_stream *json, buffering *buffers, medea_error *err)
{
    medea_text held = {0};
    medea_status status = MEDEA_OK;
    for (size_t length = 1; status == MEDEA_OK && length > 0 && !json->ended_array;) {
        if ((status = next_block(json, buffers, &length, err)) != MEDEA_OK)
            break;
        const char *block = json->block;
        const char *first = length ? memchr(block, ',', length) : NULL;
        const size_t start = first ? (size_t)(first + 1 - block) : length;
        const size_t stop =
            first ? (size_t)((const char *)memrchr(block, ',', length) + 1 - block) : length;
        medea_text_add_bytes(&held, length ? block : "", start);
        status = held.failed ? medea_fail_memory(err)
                             : parse_mended(json, medea_text_string(&held), held.length, err);
        medea_text_clear(&held);
        if (status == MEDEA_OK && first) {
            status = parse_mended(json, block + start, stop - start, err);
            medea_text_add_bytes(&held, block + stop, length - stop);
        }
    }
    medea_text_release(&held);
    return status;
}

static medea_status parse_lines(medea_json_stream *json, medea_error *err)
{
    const char *head = json->input->head + strspn(json->input->head, " \t\r\n");
    medea_status status = *head == '[' ? MEDEA_OK : parse(json, "[", 1, err);
    char *text;
    size_t length;
    while (status == MEDEA_OK && !json->ended_array &&
           (status = medea_input_line(json->input, &text, &length, err)) == MEDEA_OK && text) {
        const medea_field line = medea_field_trim((medea_field){text, length});
        json->lines_before = json->input->line_number - 1;
        status = parse_mended(json, line.text, line.length, err);
        if (status == MEDEA_OK && json->may_end_array && medea_field_ends(line, "}"))
            status = parse(json, ",", 1, err);
    }
    return status;
}

medea_status medea_json_read(medea_json_stream *json, const yajl_callbacks *callbacks,
                             medea_error *err)
{
    buffering buffers = {0};
    json->handle = yajl_alloc(
        callbacks, &(yajl_alloc_funcs){take_memory, grow_memory, free_memory, &buffers}, json);
    if (!json->handle)
        return medea_fail_memory(err);
    yajl_config(json->handle, yajl_dont_validate_strings, 1);
    const medea_status status =
        json->is_lines ? parse_lines(json, err) : parse_blocks(json, &buffers, err);
    yajl_free(json->handle);
    free(buffers.joined);
    medea_text_release(&json->mended);
    json->handle = NULL;
    return status;
}
