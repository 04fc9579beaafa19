#include "record/logs/files.h"
#include <stdlib.h>

/* Each named file is a region, and a program may write a new one in every step. */
enum { MOST_NAMED_FILES = 200 };

typedef struct {
    const char *path;
    uint64_t ticks;
    bool is_named;
} file;

#define IO_FUNCTION(name, direction) {#name, MEDEA_IO_##direction},
static const struct {
    const char *name;
    medea_io_direction direction;
} functions[] = {MEDEA_IO_FUNCTIONS(IO_FUNCTION)};

static medea_map files;
static size_t ranked_count, named_count;

static file *file_of(uint64_t id)
{
    medea_map_entry *entry = medea_entry(&files, id);
    if (!entry->pointer)
        entry->pointer = medea_zeroed(1, sizeof(file));
    return entry->pointer;
}

void medea_files_learn(uint64_t id, const char *path)
{
    file_of(id)->path = medea_lasting(path);
}

void medea_files_add_time(uint64_t id, uint64_t ticks)
{
    file_of(id)->ticks += ticks;
}

static int compare_times(const void *left, const void *right)
{
    const file *a = *(file *const *)left, *b = *(file *const *)right;
    return (a->ticks < b->ticks) - (a->ticks > b->ticks);
}

/* A profile is written while more files turn up. Those that have a name keep it. */
static void rank(void)
{
    file **all = medea_zeroed(files.count + 1, sizeof(file *));
    size_t count = 0;
    for (size_t i = 0; i < files.capacity; i++)
        if (files.entries[i].used)
            all[count++] = files.entries[i].pointer;
    qsort(all, count, sizeof(file *), compare_times);
    for (size_t i = 0;
         i < count && i < MOST_NAMED_FILES && named_count < (size_t)2 * MOST_NAMED_FILES; i++) {
        named_count += !all[i]->is_named;
        all[i]->is_named = true;
    }
    ranked_count = count;
    free(all);
}

const char *medea_files_name(uint64_t id)
{
    const file *found = file_of(id);
    if (ranked_count < files.count)
        rank();
    return found->is_named && found->path ? found->path : "(others)";
}

medea_described_region medea_files_region(uint64_t id)
{
    char *text = medea_text("file %s", medea_files_name(id));
    const char *name = medea_lasting(text);
    free(text);
    return (medea_described_region){
        name, {.symbol = name}, OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO, "FILE_IO"};
}

medea_described_region medea_files_call(uint64_t function)
{
    const char *name = functions[function % MEDEA_IO_FUNCTION_COUNT].name;
    return (medea_described_region){
        name, {.symbol = name}, OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO, "FILE_IO"};
}

medea_io_direction medea_files_direction(uint64_t function)
{
    return functions[function % MEDEA_IO_FUNCTION_COUNT].direction;
}
