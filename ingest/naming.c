#include "ingest/naming.h"
#include "base/number.h"
#include "ingest/field.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static const char *copy(medea_pool *pool, const char *start, const char *end)
{
    return medea_pool_format(pool, "%.*s", (int)(end - start), start);
}

static bool names_repetition(const char *word, size_t length)
{
    return medea_field_is((medea_field){word, length}, "r|rep|repetition|repeat|run|trial");
}

/* "csv" and "otf2" are; "r1", "p27" and the "5" of "0.5" are not. */
static bool is_extension(const char *text)
{
    const size_t letters = strspn(text, LETTERS), digits = strspn(text + letters, DIGITS);
    return letters > 0 && !text[letters + digits] &&
           (digits == 0 || (digits == 1 && letters > 1 && !names_repetition(text, letters)));
}

const char *medea_file_stem(medea_pool *pool, const char *path)
{
    const char *stem = basename(path), *dot = strrchr(stem, '.');
    if (dot && dot > stem && medea_field_is(medea_field_of(dot + 1), "gz|zst|zstd|xz|bz2")) {
        stem = copy(pool, stem, dot);
        dot = strrchr(stem, '.');
    }
    return dot && dot > stem && is_extension(dot + 1) ? copy(pool, stem, dot) : stem;
}

static const char *folder_name(medea_pool *pool, const char *path)
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *name = basename(copy(pool, path, end));
    if (name[strspn(name, ".")])
        return name;
    char *resolved = realpath(*path ? path : ".", NULL);
    name = medea_pool_text(pool, resolved && resolved[1] ? basename(resolved) : "run");
    free(resolved);
    return name;
}

const char *medea_run_name(medea_pool *pool, const char *path, bool is_folder)
{
    const char *name = basename(path);
    if (strcmp(path, "-") == 0)
        return "stdin";
    if (is_folder)
        return folder_name(pool, path);
    if (medea_field_is(medea_field_of(name),
                       "traces.otf2|eztrace_log.otf2|profile.cubex|summary.cubex"))
        return folder_name(pool, copy(pool, path, name));
    return medea_file_stem(pool, path);
}

static void add_fact(medea_name_facts *facts, medea_name_fact fact)
{
    double number;
    if (medea_parse_real(fact.value, strlen(fact.value), &number))
        while (fact.value[0] == '0' && isdigit((unsigned char)fact.value[1]))
            fact.value++;
    if (names_repetition(fact.name, strlen(fact.name)) && (!fact.stated || fact.name[1]))
        facts->repetition = fact.value;
    else if (facts->count < MEDEA_COUNT(facts->items))
        facts->items[facts->count++] = fact;
}

static const char *skip_number(const char *at)
{
    const char *end = at + strspn(at, DIGITS);
    if (end > at && *end == '.' && isdigit((unsigned char)end[1]))
        end += 1 + strspn(end + 1, DIGITS);
    return end;
}

/* Words such as p27, x1000y1z1 and 16proc, and pairs such as ranks_8. */
static void read_implied(medea_pool *pool, const char *piece, medea_name_facts *facts)
{
    for (const char *at = piece; *at;) {
        const char *letters_end = at + strspn(at, LETTERS);
        const char *number = letters_end + (letters_end > at && *letters_end == '_');
        const char *number_end = skip_number(number);
        const char *suffix_end = number_end + strspn(number_end, LETTERS);
        const bool has_suffix = suffix_end > number_end && !isdigit((unsigned char)*suffix_end);
        medea_name_fact fact = {.value = copy(pool, number, number_end), .leading = at == piece};
        if (number_end == number || (letters_end == at && !has_suffix)) {
            at = MEDEA_MAX(number_end, at + 1);
            continue;
        }
        if (has_suffix && (letters_end == at || number > letters_end)) {
            fact.name = copy(pool, number_end, suffix_end);
            fact.leading = false;
        } else {
            fact.name = copy(pool, at, letters_end);
            fact.value = has_suffix ? copy(pool, number, suffix_end) : fact.value; /* size4k */
        }
        add_fact(facts, fact);
        at = has_suffix ? suffix_end : number_end;
    }
}

/* Where the value that starts at `value` ends: before the next name, or a closing repetition. */
static const char *find_value_end(const char *value)
{
    const char *next = strchrnul(value, '='), *end = next;
    const char *number_end = skip_number(value + (*value == '-'));
    if (*next && number_end > value && *number_end && strchr("._-", *number_end))
        return number_end;
    while (end > value && !strchr("._-", end[-1]))
        end--;
    const size_t letters = strspn(end, LETTERS);
    const bool repetition = names_repetition(end, letters) && isdigit((unsigned char)end[letters]);
    return end > value && (*next || repetition) ? end - 1 : next;
}

static void read_piece(medea_pool *pool, const char *piece, medea_name_facts *facts)
{
    for (const char *sign; (sign = strchr(piece, '=')) != NULL;) {
        const char *name = sign, *end = find_value_end(sign + 1);
        while (name > piece && strchr(LETTERS DIGITS "_", name[-1]))
            name--;
        if (name < sign && end > sign + 1)
            add_fact(facts, (medea_name_fact){copy(pool, name, sign), copy(pool, sign + 1, end),
                                              .stated = true});
        piece = end + (*end != '\0');
    }
    read_implied(pool, piece, facts);
}

/* As in Extra-P's mm.x1,5.y2. The comma of p8,16proc only separates. */
static const char *with_decimal_points(medea_pool *pool, const char *name)
{
    char *text = medea_pool_copy(pool, name, strlen(name) + 1, 1);
    for (char *comma = text; comma && (comma = strchr(comma, ',')) != NULL; comma++) {
        const char *after = comma + 1 + strspn(comma + 1, DIGITS);
        const size_t letters = strspn(after, LETTERS);
        if (comma > text && isdigit((unsigned char)comma[-1]) && after > comma + 1 &&
            (letters == 0 || isdigit((unsigned char)after[letters])))
            *comma = '.';
    }
    return text ? text : "";
}

void medea_name_facts_read(medea_pool *pool, const char *name, medea_name_facts *out)
{
    *out = (medea_name_facts){0};
    name = with_decimal_points(pool, name);
    while (*name) {
        const char *end = name + strcspn(name, "/, ");
        read_piece(pool, copy(pool, name, end), out);
        name = end + (*end != '\0');
    }
}
