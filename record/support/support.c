#include "record/support/support.h"
#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

const char *medea_speaker = "medea record";

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    for (char *at = text; *at; at++) /* names come from the user's program */
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = '?';
    fprintf(stderr, "%s: %s\n", medea_speaker, text);
}

void medea_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void medea_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        medea_die("out of memory");
    return memory;
}

void *medea_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

char *medea_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

medea_map_entry *medea_entry(medea_map *map, uint64_t key)
{
    return checked(medea_map_insert(map, key));
}

/* The capacity is always the power of two at or above the count. */
void *medea_make_room(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = checked(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}

void medea_make_printable(char *text)
{
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (length > left || iswcntrl((wint_t)character)) {
            *text = '?';
            length = 1;
        }
    }
}

char *medea_read_file(const char *path, size_t *size)
{
    char *bytes = NULL, block[65536];
    FILE *all = open_memstream(&bytes, size), *file = fopen(path, "re");
    for (size_t part; all && file && (part = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, part, all);
    if (!all || !file || ferror(file) || fclose(all) != 0)
        medea_die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return bytes;
}

void medea_write_file(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        medea_die("cannot write %s: %s", path, strerror(errno));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void medea_remove_tree(const char *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

const char *medea_lasting(const char *text)
{
    static medea_map texts;
    medea_map_entry *entry = medea_entry(&texts, medea_hash_text(text));
    if (!entry->pointer)
        entry->pointer = medea_text("%s", text);
    return entry->pointer;
}
