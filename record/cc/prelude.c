/*
 * The program links nothing new. Each file looks for the recorder when it is loaded, and without
 * one its probes stay off: a load and a branch each. The prelude is not preprocessed, and must be
 * valid in every dialect of C. Its types mirror common/source_probe.h.
 */
#include "record/cc/prelude.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HELPER                                                                                     \
    "static __inline__ __attribute__((__always_inline__, __artificial__, __unused__, "             \
    "__no_instrument_function__)) "
#define IS_ON(probe) "__builtin_expect(__atomic_load_n(&__medea_probes[" probe "].__is_on, 0), 0)"

static const char types[] =
    "typedef struct { unsigned char __is_on, __is_noted, __kind; unsigned __line;\n"
    "    const char *__name, *__function, *__file; unsigned long __id; } __medea_probe;\n"
    "typedef struct { unsigned long __index, __token, __trips; } __medea_visit;\n"
    "static const struct __medea_recorder_1 {\n"
    "    void (*__offer)(__medea_probe *, unsigned long);\n"
    "    unsigned long (*__enter)(__medea_probe *);\n"
    "    void (*__leave)(const __medea_probe *, unsigned long, unsigned long);\n"
    "    unsigned long (*__trip)(unsigned long);\n"
    "    void (*__count)(__medea_probe *, int);\n"
    "    void (*__resume)(unsigned long);\n"
    "} *__medea_recorder;\n";

/* clang-format off */
static const char functions[] =
    "extern void *__medea_dlsym(void *, const char *) __asm__(\"dlsym\") __attribute__((__weak__, __visibility__(\"default\")));\n"
    "extern char *__medea_dlerror(void) __asm__(\"dlerror\") __attribute__((__weak__, __visibility__(\"default\")));\n"
    "static __attribute__((__constructor__(101), __no_instrument_function__)) void __medea_start(void) {\n"
    "    if (!__medea_dlsym) return;\n"
    "    __medea_recorder = __medea_dlsym((void *)0, \"medea_source_probes_1\");\n"
    "    if (__medea_recorder)\n"
    "        __medea_recorder->__offer(__medea_probes, sizeof __medea_probes / sizeof *__medea_probes);\n"
    "    else if (__medea_dlerror) __medea_dlerror();\n"
    "}\n"
    HELPER "__medea_visit __medea_enter(unsigned long __index) {\n"
    "    __medea_visit __visit;\n"
    "    __visit.__index = __index; __visit.__trips = 0;\n"
    "    __visit.__token = " IS_ON("__index") " ? __medea_recorder->__enter(&__medea_probes[__index]) : 0;\n"
    "    return __visit;\n"
    "}\n"
    HELPER "void __medea_leave(__medea_visit *__visit) {\n"
    "    if (__builtin_expect(__visit->__token != 0, 0))\n"
    "        __medea_recorder->__leave(&__medea_probes[__visit->__index], __visit->__token, __visit->__trips);\n"
    "}\n"
    HELPER "void __medea_trip(__medea_visit *__visit) {\n"
    "    if (!__builtin_expect(__visit->__token & 1, 0) ||\n"
    "        !((__visit->__token = __medea_recorder->__trip(__visit->__token)) & 1))\n"
    "        __visit->__trips++;\n"
    "}\n"
    HELPER "int __medea_count(unsigned long __index, int __is_taken) {\n"
    "    if (" IS_ON("__index") ") __medea_recorder->__count(&__medea_probes[__index], __is_taken);\n"
    "    return __is_taken;\n"
    "}\n"
    HELPER "void __medea_resume(const __medea_visit *__visit) {\n"
    "    if (__visit->__token) __medea_recorder->__resume(__visit->__token);\n"
    "}\n";
/* clang-format on */

static void write_literal(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            fprintf(file, "\\%03o", *at);
        else
            fputc(*at, file);
    fputs("\", ", file);
}

static void write_prelude(FILE *file, const medea_unit *unit, const char *output)
{
    fprintf(file, "# 1 \"<medea cc>\"\n%sstatic __medea_probe __medea_probes[] = {\n", types);
    for (const medea_source_probe *probe = unit->probes; probe < unit->probes + unit->probe_count;
         probe++) {
        fprintf(file, "{0, 0, %u, %u, ", probe->kind, probe->line);
        write_literal(file, probe->name);
        write_literal(file, probe->function);
        write_literal(file, probe->file);
        fprintf(file, "%luUL},\n", probe->id);
    }
    fprintf(file, "{0, 0, %d, 0, ", MEDEA_PROBE_ORIGIN);
    write_literal(file, output);
    fprintf(file, "0, 0, 0}};\n%s", functions);
}

static int compare_insertions(const void *left, const void *right)
{
    const medea_insertion *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The first line names the source for the debugger, and gcc's second the working folder. */
static size_t head_size(const medea_unit *unit)
{
    const size_t first = strcspn(unit->text, "\n") + 1;
    const size_t second = first + strcspn(unit->text + first, "\n");
    return second > first + 3 && strncmp(unit->text + second - 3, "//\"", 3) == 0 ? second + 1
                                                                                  : first;
}

void medea_unit_write(medea_unit *unit, const char *path, const char *output)
{
    FILE *file = fopen(path, "we");
    if (!file)
        medea_die("cannot write %s: %s", path, strerror(errno));
    size_t done = head_size(unit);
    fwrite(unit->text, 1, done, file);
    write_prelude(file, unit, output);
    fwrite(unit->text, 1, strcspn(unit->text, "\n") + 1, file);
    qsort(unit->insertions, unit->insertion_count, sizeof *unit->insertions, compare_insertions);
    for (size_t i = 0; i < unit->insertion_count; i++) {
        fwrite(unit->text + done, 1, unit->insertions[i].offset - done, file);
        fprintf(file, " %s", unit->insertions[i].text);
        done = unit->insertions[i].offset;
    }
    fwrite(unit->text + done, 1, unit->size - done, file);
    if (ferror(file) || fclose(file) != 0)
        medea_die("cannot write %s: %s", path, strerror(errno));
}
