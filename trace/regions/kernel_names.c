#include "trace/regions/kernel_names.h"
#include "base/device_roles.h"
#include "base/text.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 72, LONGEST_WORD = 200 };

typedef struct {
    const char *text;
    int length;
} word;

static word word_at(const char *at)
{
    int length = 0;
    while (length < LONGEST_WORD && (isalnum((unsigned char)at[length]) || at[length] == '_'))
        length++;
    return (word){at, length};
}

static bool fits(word it, const char *glob)
{
    char text[LONGEST_WORD + 1];
    memcpy(text, it.text, (size_t)it.length);
    text[it.length] = '\0';
    return fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

/* "_ZN2at6native4axpyIfEEvPT_" is at::native::axpy<float>(float *). */
static word mangled_function(const char *name)
{
    word last = {name, 0};
    const bool is_nested = name[2] == 'N';
    for (const char *at = name + 2 + strspn(name + 2, "NL"); isdigit((unsigned char)*at);) {
        char *start;
        const unsigned long length = strtoul(at, &start, 10);
        if (length > LONGEST_WORD || strnlen(start, length) < length)
            break;
        last = (word){start, (int)length};
        at = is_nested ? start + length : "";
    }
    return last;
}

/* The last word before the template's or the function's arguments. */
static word plain_function(const char *name)
{
    static const char *const nameless[] = {"(anonymous namespace)", "<unnamed>"};
    word last = {name, 0};
    for (const char *at = name; *at;) {
        const word next = word_at(at);
        size_t skipped = next.length ? (size_t)next.length : *at == ' ' || *at == ':';
        for (size_t i = 0; i < MEDEA_COUNT(nameless) && !skipped; i++)
            skipped = medea_starts_with(at, nameless[i]) ? strlen(nameless[i]) : 0;
        if (!skipped && *at == '<' && strstr(last.text, "enable_if") == last.text) {
            /* A return type with arguments of its own. */
            for (int depth = 0; at[skipped] && (skipped == 0 || depth > 0); skipped++)
                depth += (at[skipped] == '<') - (at[skipped] == '>');
        }
        if (!skipped)
            return *at == '<' || *at == '(' ? last : (word){name, 0};
        last = next.length ? next : last;
        at += skipped;
    }
    return (word){name, 0};
}

/* Libraries pass the operation, as a functor or as a lambda of the function that has its name. */
static word operation_in(const char *arguments)
{
    static const char wrappers[] =
        "@(gpu_kernel_impl*|?(A|B)UnaryFunctor|BinaryFunctor|BinaryOp*Functor|ReduceOp|"
        "func_wrapper_t|TensorListMetadata|GemmUniversal|*[_a-z]Op|kernel|*_traits)";
    static const char operations[] = "@(*[Ff]unctor*|*_kernel?(_*)|*Kernel*Impl*|*Ops|cutlass_*)";
    int depth = 0;
    for (const char *at = arguments; *at && (at == arguments || depth > 0);) {
        const word next = word_at(at);
        if (next.length > 0 && fits(next, operations) && !fits(next, wrappers))
            return next;
        depth += (*at == '<') - (*at == '>');
        at += MEDEA_MAX(next.length, 1);
    }
    return (word){arguments, 0};
}

const char *medea_kernel_name(const char *name, medea_pool *pool)
{
    const bool is_mangled = medea_starts_with(name, "_Z");
    const word function = is_mangled ? mangled_function(name) : plain_function(name);
    const char *rest = function.text + function.length;
    const word operation = !is_mangled && *rest == '<' ? operation_in(rest) : (word){rest, 0};
    if (function.length > 0 && operation.length > 0)
        name = medea_pool_format(pool, "%.*s<%.*s>", function.length, function.text,
                                 operation.length, operation.text);
    else if (function.length > 0)
        name = medea_pool_format(pool, "%.*s", function.length, function.text);
    if (strlen(name) <= LONGEST_NAME)
        return name;
    int length = LONGEST_NAME - 3;
    while (length > 0 && (name[length] & 0xC0) == 0x80)
        length--;
    return medea_pool_format(pool, "%.*s...", length, name);
}

const char *medea_region_label(const medea_region *region, medea_pool *pool)
{
    return strcmp(region->role, MEDEA_ROLE_KERNEL) == 0 ||
                   strcmp(region->role, MEDEA_ROLE_COLLECTIVE_KERNEL) == 0
               ? medea_kernel_name(region->name, pool)
               : region->name;
}
