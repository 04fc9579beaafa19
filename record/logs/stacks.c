#include "record/logs/stacks.h"
#include "record/logs/sample_logs.h"
#include <stdlib.h>
#include <string.h>

/* The recorder writes 512 frames at most. A damaged log may hold a circle. */
enum { DEEPEST_FRAME = 1024 };

typedef enum { PROGRAM, SYSTEM, RUNTIME, SCRIPT } code_kind;

typedef struct {
    code_kind kind;
    medea_module module;
    medea_place script;
} code;

/* What the frames so far, from the outermost, say of the next. */
typedef enum { AT_START, AFTER_ENTRY, IN_MAIN_START, IN_THREAD_START, IN_PROGRAM } progress;

typedef struct {
    uint64_t caller, code, offset, function;
    bool is_resolved, has_line;
    bool hides_system; /* what it calls of the C library is its own inner work */
    progress progress;
    const medea_stack *stack;
} logged_frame;

typedef struct {
    uint64_t frame, address, ending;
} logged_site;

struct medea_anchor {
    const medea_anchor *outer;
    const char *function; /* if that is what the region is; else it was begun at `stack` */
    const medea_stack *stack;
};

static medea_map codes, frames, sites, stacks, anchors, insides, definitions;

static void *slot_of(medea_map *map, uint64_t key, size_t size, bool *is_new)
{
    medea_map_entry *entry = medea_entry(map, key);
    *is_new = !entry->pointer;
    return entry->pointer = *is_new ? medea_zeroed(1, size) : entry->pointer;
}

static void *found_in(const medea_map *map, uint64_t key)
{
    const medea_map_entry *entry = medea_map_find(map, key);
    return entry ? entry->pointer : NULL;
}

static code_kind kind_of(const char *path)
{
    static const struct {
        const char *prefix;
        code_kind kind;
    } known[] = {{"libc.so", SYSTEM},       {"libm.so", SYSTEM},    {"ld-linux", SYSTEM},
                 {"libpthread.so", SYSTEM}, {"libmedea-", RUNTIME}, {"libgomp", RUNTIME},
                 {"libomp", RUNTIME},       {"libiomp", RUNTIME},   {"linux-vdso", RUNTIME}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(basename(path), known[i].prefix, strlen(known[i].prefix)) == 0)
            return known[i].kind;
    return PROGRAM;
}

/* The code at a file's top level goes by the file's name. Python's own importing is left out. */
static code script_of(const char *text, uint64_t line)
{
    char *name = medea_text("%s", text), *tab = strchr(name, '\t');
    const char *file = medea_lasting(tab ? tab + 1 : "");
    name[strcspn(name, "\t")] = '\0';
    const char *function = medea_lasting(strcmp(name, "<module>") == 0 ? basename(file) : name);
    free(name);
    const bool is_pythons_own = strncmp(file, "<frozen ", strlen("<frozen ")) == 0 ||
                                strcmp(function, "<interpreter trampoline>") == 0;
    return (code){is_pythons_own ? RUNTIME : SCRIPT,
                  .script = {function, function, file, (uint32_t)line}};
}

void medea_stacks_learn(const medea_raw_event *record, const char *text)
{
    const medea_samples_kind kind = medea_samples_kind_of(record);
    const uint64_t *words = record->words;
    bool is_new;
    if (kind == MEDEA_SAMPLES_MODULE) {
        *(code *)slot_of(&codes, words[0], sizeof(code), &is_new) =
            (code){kind_of(text), .module = {.modified = words[1], .path = medea_lasting(text)}};
    } else if (kind == MEDEA_SAMPLES_SCRIPT) {
        *(code *)slot_of(&codes, words[0], sizeof(code), &is_new) = script_of(text, words[1]);
    } else if (kind == MEDEA_SAMPLES_FRAME) {
        logged_frame *defined = slot_of(&frames, words[0], sizeof *defined, &is_new);
        if (is_new)
            *defined = (logged_frame){
                .caller = words[1], .code = words[2], .offset = words[3], .function = words[4]};
    } else if (kind == MEDEA_SAMPLES_SITE) {
        logged_site *defined = slot_of(&sites, words[0], sizeof *defined, &is_new);
        *defined = (logged_site){words[1], words[2], defined->ending};
    } else if (kind == MEDEA_SAMPLES_ENDING) {
        ((logged_site *)slot_of(&sites, words[0], sizeof(logged_site), &is_new))->ending = words[1];
    }
}

static const medea_stack *push(const medea_stack *caller, medea_place place)
{
    place.function = medea_lasting(place.function);
    uint64_t key = medea_hash_number((uintptr_t)caller, (uintptr_t)place.function);
    key = medea_hash_number(medea_hash_number(key, medea_hash_text(place.file ? place.file : "")),
                            place.line);
    bool is_new;
    medea_stack *stack = slot_of(&stacks, key, sizeof *stack, &is_new);
    if (is_new)
        *stack = (medea_stack){caller, place, caller ? caller->depth + 1 : 1};
    return stack;
}

static void define(const medea_stack *function, const medea_place *definition)
{
    medea_map_entry *entry = medea_entry(&definitions, (uintptr_t)function->place.function);
    if (!entry->pointer && definition->file)
        entry->pointer = (void *)definition;
}

/* A stack begins with _start, which is the program's, or with the C library's making of a thread.
 * Neither is shown. What the library calls after _start is main, even if it has no symbol. */
static progress advance(progress before, code_kind kind)
{
    if (kind == SYSTEM || kind == RUNTIME)
        return before == AT_START      ? IN_THREAD_START
               : before == AFTER_ENTRY ? IN_MAIN_START
                                       : before;
    return before == AT_START && kind == PROGRAM ? AFTER_ENTRY : IN_PROGRAM;
}

/* The C library picks a variant for the processor, such as __memset_evex_unaligned or __sin_fma. */
static const char *public_name(const char *name)
{
    static const char *const variants[] = {"_fma", "_avx", "_evex", "_sse", "_ssse", "_erms"};
    const char *end = NULL;
    for (size_t i = 0; !end && i < sizeof variants / sizeof *variants; i++)
        end = strncmp(name, "__", 2) == 0 ? strstr(name + 2, variants[i]) : NULL;
    if (!end)
        return name;
    char *cut = medea_text("%.*s", (int)(end - name - 2), name + 2);
    name = medea_lasting(
        strncmp(cut, "ieee754_", strlen("ieee754_")) == 0 ? cut + strlen("ieee754_") : cut);
    free(cut);
    return name;
}

static void resolve(medea_recording *recording, logged_frame *self, const logged_frame *caller)
{
    static const code generated = {SCRIPT,
                                   .script = {"(generated code)", "(generated code)", NULL, 0}};
    const code *in = found_in(&codes, self->code);
    in = in ? in : &generated;
    const progress before = caller                              ? caller->progress
                            : self->caller == MEDEA_STACK_WHOLE ? AT_START
                                                                : IN_PROGRAM;
    self->is_resolved = true;
    self->progress = advance(before, in->kind);
    self->stack = caller ? caller->stack : NULL;
    self->hides_system = in->kind != PROGRAM;
    if (self->progress != IN_PROGRAM || in->kind == RUNTIME ||
        (in->kind == SYSTEM && caller && caller->hides_system))
        return;
    if (in->kind == SCRIPT) {
        self->stack =
            push(self->stack, (medea_place){in->script.function, in->script.symbol, NULL, 0});
        define(self->stack, &in->script);
        return;
    }
    const medea_frames *found = medea_symbols_frames(recording, &in->module, self->offset,
                                                     self->function, in->kind == PROGRAM);
    /* What a stripped library keeps to itself is better known as part of the function it exports.
     */
    if (!found->is_named && caller && caller->code == self->code &&
        strstr(basename(in->module.path), ".so"))
        return;
    for (size_t i = 0; i < found->count; i++) {
        medea_place place = found->functions[i].place;
        if (before == IN_MAIN_START && !found->is_named)
            place.function = place.symbol = "main";
        if (in->kind == SYSTEM)
            place.function = place.symbol = public_name(place.function);
        self->has_line = place.line > 0;
        if (place.function[0] == '.') { /* clang's name for the body of a parallel region */
            self->stack = push(self->stack, (medea_place){"", "", place.file, place.line});
            continue;
        }
        self->stack = push(self->stack, place);
        define(self->stack, &found->functions[i].definition);
    }
}

const medea_stack *medea_stack_of_frame(medea_recording *recording, uint64_t id)
{
    logged_frame *chain[DEEPEST_FRAME], *known = found_in(&frames, id);
    size_t count = 0;
    for (; known && !known->is_resolved; known = found_in(&frames, known->caller)) {
        if (count == DEEPEST_FRAME)
            return NULL;
        chain[count++] = known;
    }
    for (; count > 0; known = chain[--count])
        resolve(recording, chain[count - 1], known);
    return known ? known->stack : NULL;
}

bool medea_stack_has_line(uint64_t id)
{
    const logged_frame *known = found_in(&frames, id);
    return known && known->has_line;
}

/* The deepest frame of `stack` whose callers and itself are the same functions in `other`. */
static const medea_stack *shared_part(const medea_stack *stack, const medea_stack *other)
{
    while (stack && other && stack->depth != other->depth) {
        if (stack->depth > other->depth)
            stack = stack->caller;
        else
            other = other->caller;
    }
    const medea_stack *shared = other ? stack : NULL;
    for (; stack && other; stack = stack->caller, other = other->caller)
        if (stack->place.function != other->place.function)
            shared = stack->caller;
    return shared;
}

medea_call_site medea_stack_of_site(medea_recording *recording, uint64_t id)
{
    const logged_site *known = id & MEDEA_SITE_BIT ? found_in(&sites, id) : NULL;
    if (!known)
        return (medea_call_site){.address = id & MEDEA_SITE_BIT ? 0 : id};
    const logged_frame *innermost = found_in(&frames, known->frame);
    const code *in = innermost ? found_in(&codes, innermost->code) : NULL;
    const logged_site *ending = known->ending ? found_in(&sites, known->ending) : NULL;
    const medea_stack *stack = medea_stack_of_frame(recording, known->frame);
    if (ending)
        stack = shared_part(stack, medea_stack_of_frame(recording, ending->frame));
    return (medea_call_site){known->address, true, stack,
                             in && in->kind == SCRIPT ? &in->script : NULL};
}

const medea_anchor *medea_anchor_of(const medea_anchor *outer, const medea_described_region *region,
                                    medea_call_site site)
{
    const bool is_function =
        region->paradigm == OTF2_PARADIGM_COMPILER && region->role != OTF2_REGION_ROLE_LOOP;
    if (!is_function && !site.has_stack)
        return outer;
    const medea_anchor wanted = {outer, is_function ? medea_lasting(region->name) : NULL,
                                 site.stack};
    bool is_new;
    medea_anchor *anchor =
        slot_of(&anchors,
                medea_hash_number(medea_hash_number((uintptr_t)outer, (uintptr_t)wanted.function),
                                  (uintptr_t)wanted.stack),
                sizeof *anchor, &is_new);
    *anchor = wanted;
    return anchor;
}

/* A measured function is missing from the stack if it was inlined, and there is no debug
 * information to tell so. */
static uint32_t depth_of(const medea_anchor *anchor, const medea_stack *stack)
{
    for (; anchor && anchor->function; anchor = anchor->outer)
        for (const medea_stack *at = stack; at; at = at->caller)
            if (at->place.function == anchor->function)
                return at->depth;
    const medea_stack *shared = anchor ? shared_part(stack, anchor->stack) : NULL;
    return shared ? shared->depth : 0;
}

const medea_stack *medea_stack_inside(const medea_stack *stack, const medea_anchor *anchor)
{
    const uint64_t key = medea_hash_number((uintptr_t)stack, (uintptr_t)anchor);
    const medea_map_entry *known = medea_map_find(&insides, key);
    if (known || !stack)
        return known ? known->pointer : NULL;
    const size_t count = stack->depth - depth_of(anchor, stack);
    medea_place *places = medea_zeroed(count + 1, sizeof *places);
    for (size_t i = 0; i < count; i++, stack = stack->caller)
        places[i] = stack->place;
    const medea_stack *inside = NULL;
    for (size_t i = count; i-- > 0;) {
        const char *function = places[i].function;
        if (function[0] && (!inside || inside->place.function != function))
            inside = push(inside, (medea_place){function, places[i].symbol, NULL, 0});
    }
    free(places);
    return medea_entry(&insides, key)->pointer = (void *)inside;
}

const medea_stack *medea_stack_blocked(const medea_stack *stack)
{
    return push(stack, (medea_place){.function = "(blocked)", .symbol = "(blocked)"});
}

medea_described_region medea_stack_region(const medea_stack *frame)
{
    const medea_place *place = &frame->place;
    const medea_place *defined = found_in(&definitions, (uintptr_t)place->function);
    return (medea_described_region){place->function,
                                    {place->function, place->symbol, defined ? defined->file : NULL,
                                     defined ? defined->line : 0},
                                    OTF2_PARADIGM_SAMPLING,
                                    OTF2_REGION_ROLE_FUNCTION,
                                    "FUNCTION"};
}
