/* Reads pattern files: lines of "key: value", then a SELECT. */
#include "trace/patterns/catalogue.h"
#include "base/draft.h"
#include "base/embedded.h"
#include "base/text.h"
#include "trace/match/blocks.h"
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LARGEST_MIB = 1, MOST_PATTERNS = 1000 };
enum { NAME, TITLE, GROUP, PARENT, UNLESS, LOSS, NEEDS, DESCRIPTION, ADVICE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"name", "title", "group",       "parent", "unless",
                                            "loss", "needs", "description", "advice"};
static const char *const losses[] = {"waiting", "overhead", "idling"};

/* A file as read, before the names in it are looked up. */
typedef struct {
    medea_pattern pattern;
    const char *values[KEY_COUNT];
    size_t lines[KEY_COUNT];
    bool placed;
} draft;

typedef struct {
    medea_pool *pool;
    draft *items;
    size_t count, capacity;
} drafts;

const char *medea_loss_word(medea_loss loss)
{
    return losses[loss];
}

static bool starts_with_word(const char *line, const char *word)
{
    const size_t length = strlen(word);
    return strncasecmp(line, word, length) == 0 && !isalnum((unsigned char)line[length]) &&
           line[length] != '_';
}

static size_t index_of(const char *const *words, size_t count, const char *line)
{
    size_t index = 0;
    while (index < count && !starts_with_word(line, words[index]))
        index++;
    return index;
}

static const char *trimmed(medea_pool *pool, const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return medea_pool_format(pool, "%.*s", (int)length, text);
}

static medea_status read_key(medea_pool *pool, draft *file, const char *line, size_t number,
                             size_t *key, medea_error *err)
{
    static const char *const writers[] = {"insert", "update", "delete",  "drop",   "create",
                                          "alter",  "attach", "replace", "pragma", "vacuum"};
    if (index_of(writers, MEDEA_COUNT(writers), line) < MEDEA_COUNT(writers))
        return medea_fail(err, MEDEA_ERR_DATA, "a pattern can only read: its query is one SELECT");
    *key = index_of(keys, KEY_COUNT, line);
    const char *colon = *key < KEY_COUNT ? line + strlen(keys[*key]) : line;
    colon += strspn(colon, " \t");
    if (*key == KEY_COUNT || *colon != ':')
        return medea_fail(err, MEDEA_ERR_DATA,
                          "expected a SELECT, or one of name, title, group, parent, unless, loss, "
                          "needs, description and advice with a colon, not '%.40s'",
                          line);
    if (file->values[*key])
        return medea_fail(err, MEDEA_ERR_DATA, "%s is given twice; a file holds one pattern",
                          keys[*key]);
    file->values[*key] = trimmed(pool, colon + 1, strlen(colon + 1));
    file->lines[*key] = number;
    return MEDEA_OK;
}

/* The length of the comment, quoted text or single character that `sql` starts with. */
static size_t token_length(const char *sql)
{
    const char quote[] = {*sql, '\0'};
    const char *closer = medea_starts_with(sql, "--")   ? "\n"
                         : medea_starts_with(sql, "/*") ? "*/"
                         : strchr("'\"`", *sql)         ? quote
                                                        : NULL;
    const char *end = closer ? strstr(sql + 1, closer) : NULL;
    return !closer ? 1 : end ? (size_t)(end - sql) + strlen(closer) : strlen(sql);
}

/* Without the semicolons and comments at its end. */
static const char *bare_query(medea_pool *pool, const char *sql)
{
    const char *end = sql;
    for (const char *at = sql; *at; at += token_length(at))
        if (!isspace((unsigned char)*at) && *at != ';' && !medea_starts_with(at, "--") &&
            !medea_starts_with(at, "/*"))
            end = at + token_length(at);
    return trimmed(pool, sql, (size_t)(end - sql));
}

static medea_status parse(medea_pool *pool, draft *file, medea_error *err)
{
    medea_pattern *pattern = &file->pattern;
    size_t key = KEY_COUNT, number = 1;
    for (const char *at = pattern->text; *at; number++) {
        const size_t length = strcspn(at, "\r\n");
        const char *line = trimmed(pool, at, length);
        const bool continues = (*at == ' ' || *at == '\t') && key < KEY_COUNT;
        /* An indented line of prose may well begin with "with". */
        if (continues ? medea_starts_with(line, "SELECT ")
                      : starts_with_word(line, "select") || starts_with_word(line, "with")) {
            pattern->query = bare_query(pool, at);
            pattern->query_line = number;
            return MEDEA_OK;
        }
        at += length + (at[length] == '\r');
        at += *at == '\n';
        if (*line == '\0' || *line == '#' || medea_starts_with(line, "--")) {
            key = KEY_COUNT;
        } else if (continues) {
            const char *before = file->values[key];
            file->values[key] = medea_pool_format(pool, "%s%s%s", before, *before ? " " : "", line);
        } else if (read_key(pool, file, line, number, &key, err) != MEDEA_OK) {
            medea_error_prefix(err, "%s: line %zu", pattern->file, number);
            return MEDEA_ERR_DATA;
        }
    }
    return medea_fail(err, MEDEA_ERR_DATA, "%s: the pattern has no SELECT", pattern->file);
}

static medea_status add_text(drafts *all, const char *path, const char *text, bool built_in,
                             medea_error *err)
{
    if (all->count == MOST_PATTERNS)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: more than %d patterns", path, MOST_PATTERNS);
    if (!medea_reserve(all->items, all->capacity, all->count + 1))
        return medea_fail_memory(err);
    draft *file = &all->items[all->count++];
    *file = (draft){.pattern = {.file = medea_pool_text(all->pool, path),
                                .text = medea_pool_text(all->pool, text),
                                .built_in = built_in}};
    const medea_status status = parse(all->pool, file, err);
    if (status != MEDEA_OK)
        return status;
    const char *name = file->pattern.name = file->values[NAME];
    if (!name || !*name)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: the pattern has no line 'name: ...'", path);
    for (const draft *other = all->items; other < file; other++)
        if (strcmp(other->pattern.name, name) == 0)
            return medea_fail(err, MEDEA_ERR_DATA, "%s: line %zu: the name %s is taken by %s", path,
                              file->lines[NAME], name,
                              other->pattern.built_in ? "a built-in pattern" : other->pattern.file);
    return MEDEA_OK;
}

static medea_status add_file(drafts *all, const char *path, medea_error *err)
{
    medea_text text = {0};
    medea_status status = medea_file_text(path, LARGEST_MIB, &text, err);
    if (status == MEDEA_OK)
        status = add_text(all, path, text.data, false, err);
    else
        medea_error_prefix(err, "cannot read %s", path);
    medea_text_release(&text);
    return status;
}

static medea_status add_path(drafts *all, const char *path, medea_error *err)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return add_file(all, path, err);
    glob_t found = {0};
    medea_status status = MEDEA_OK;
    if (glob(medea_pool_format(all->pool, "%s/*.pattern", path), 0, NULL, &found) != 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no .pattern file", path);
    for (size_t i = 0; status == MEDEA_OK && i < found.gl_pathc; i++)
        status = add_file(all, found.gl_pathv[i], err);
    globfree(&found);
    return status;
}

uint32_t medea_catalogue_find(const medea_catalogue *catalogue, const char *name)
{
    for (uint32_t i = 0; name && i < catalogue->count; i++)
        if (strcmp(catalogue->patterns[i].name, name) == 0)
            return i;
    return MEDEA_NONE;
}

const char *medea_pattern_label(const medea_catalogue *catalogue, uint32_t index, medea_pool *pool)
{
    static const char dot[] = "· ", dots[] = "· · · · · · · · ";
    const medea_pattern *patterns = catalogue->patterns;
    int length = 0;
    for (uint32_t at = patterns[index].parent; at != MEDEA_NONE; at = patterns[at].parent)
        length += (int)strlen(dot);
    return medea_pool_format(pool, "%.*s%s", length, dots, patterns[index].name);
}

static uint32_t evidence_named(const char *word)
{
    static const char *const others[] = {
        "messages", "sends",         "epochs",           "window_locks", "window_accesses",
        "barriers", "lock_handoffs", "parallel_regions", "device_waits", "device_collectives"};
    for (uint32_t kind = 0; kind < MEDEA_EVIDENCE_COUNT; kind++)
        if (strcasecmp(word, kind < MEDEA_SHAPE_COUNT ? medea_shape_word(kind)
                                                      : others[kind - MEDEA_SHAPE_COUNT]) == 0)
            return kind;
    return MEDEA_NONE;
}

static const char *value_or(const draft *file, size_t key, const char *otherwise)
{
    return file->values[key] && *file->values[key] ? file->values[key] : otherwise;
}

/* What a refinement does not say, it has from its parent. */
static medea_status place(medea_catalogue *catalogue, draft *file, medea_error *err)
{
    static const medea_pattern plain = {.group = "your own", .advice = "", .needs = MEDEA_NONE};
    medea_pattern pattern = file->pattern;
    pattern.parent = medea_catalogue_find(catalogue, file->values[PARENT]);
    pattern.unless = medea_catalogue_find(catalogue, file->values[UNLESS]);
    const medea_pattern *parent =
        pattern.parent == MEDEA_NONE ? &plain : &catalogue->patterns[pattern.parent];
    pattern.title = value_or(file, TITLE, pattern.name);
    pattern.group = value_or(file, GROUP, parent->group);
    pattern.description = value_or(file, DESCRIPTION, "");
    pattern.advice = value_or(file, ADVICE, parent->advice);
    const char *needs = value_or(file, NEEDS, NULL);
    pattern.needs = needs ? evidence_named(needs) : parent->needs;
    if (needs && pattern.needs == MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: line %zu: needs is a building block's table or a collective's "
                          "shape, not '%s'",
                          pattern.file, file->lines[NEEDS], needs);
    const size_t loss =
        index_of(losses, MEDEA_COUNT(losses), value_or(file, LOSS, losses[parent->loss]));
    if (loss == MEDEA_COUNT(losses))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: line %zu: loss is waiting, overhead or idling, not '%s'",
                          pattern.file, file->lines[LOSS], file->values[LOSS]);
    pattern.loss = (medea_loss)loss;
    catalogue->patterns[catalogue->count++] = pattern;
    file->placed = true;
    return MEDEA_OK;
}

/* The key of `file` that names a pattern not placed yet, or KEY_COUNT. */
static size_t unresolved(const medea_catalogue *catalogue, const draft *file)
{
    for (size_t key = PARENT; key <= UNLESS; key++)
        if (value_or(file, key, NULL) &&
            medea_catalogue_find(catalogue, file->values[key]) == MEDEA_NONE)
            return key;
    return KEY_COUNT;
}

static medea_status place_all(medea_catalogue *catalogue, const drafts *all, medea_error *err)
{
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK && catalogue->count < all->count) {
        draft *file = all->items, *const end = all->items + all->count;
        while (file < end && (file->placed || unresolved(catalogue, file) < KEY_COUNT))
            file++;
        if (file < end) {
            status = place(catalogue, file, err);
            continue;
        }
        for (file = all->items; file->placed;)
            file++;
        const size_t key = unresolved(catalogue, file) == PARENT ? PARENT : UNLESS;
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "%s: line %zu: %s names %s, which is no pattern or leads back to this "
                            "one; `medea patterns` lists them",
                            file->pattern.file, file->lines[key], keys[key], file->values[key]);
    }
    return status;
}

medea_status medea_catalogue_load(const char *const *files, size_t file_count, medea_catalogue *out,
                                  medea_error *err)
{
    *out = (medea_catalogue){0};
    drafts all = {.pool = &out->pool};
    medea_status status = MEDEA_OK;
    for (const medea_embedded_file *file = medea_embedded_files; file->path; file++)
        if (status == MEDEA_OK && medea_ends_with(file->path, ".pattern"))
            status = add_text(&all, file->path, file->text, true, err);
    for (size_t i = 0; status == MEDEA_OK && i < file_count; i++)
        status = add_path(&all, files[i], err);
    out->patterns = medea_pool_take(&out->pool, all.count, sizeof *out->patterns);
    if (status == MEDEA_OK && !out->pool.failed)
        status = place_all(out, &all, err);
    free(all.items);
    return out->pool.failed ? medea_fail_memory(err) : status;
}

void medea_catalogue_release(medea_catalogue *catalogue)
{
    medea_pool_release(&catalogue->pool);
    *catalogue = (medea_catalogue){0};
}
