#include "record/sample/stacks.h"
#include "record/common/map.h"
#include "record/probe/code.h"
#include "record/sample/python.h"
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Below its stack pointer a function may keep this much, such as registers that it has popped. */
enum { RED_ZONE_BYTES = 128 };

typedef struct {
    medea_sampler *sampler;
    const ucontext_t *context; /* while the frame is the interrupted one */
    uint64_t address, pointer, rbp;
    const uint64_t *rbp_slot; /* where that was read, unless it is among the checks */
    medea_known_site *known;  /* may be NULL */
} walk;

static void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static const char *absolute_path(medea_sampler *sampler, const char *name)
{
    char *path = sampler->text;
    if (!name[0]) {
        const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
        path[length > 0 ? length : 0] = '\0';
        return path;
    }
    if (name[0] == '/' || !strchr(name, '/') || strlen(name) >= PATH_MAX - 1 ||
        syscall(SYS_getcwd, path, PATH_MAX) <= 0)
        return name;
    stpcpy(stpcpy(path + strlen(path), "/"), name);
    return path;
}

/* Its id is the same in all processes, so that their stacks are too. */
static uint64_t meet_module(medea_sampler *sampler, const char *name, uint32_t generation)
{
    const uint64_t key = medea_hash_number(medea_hash_text(name), generation);
    medea_named_id *known = &sampler->modules[key % MEDEA_NAME_SLOTS];
    if (known->key == key)
        return known->id;
    const char *path = absolute_path(sampler, name);
    struct stat file = {0};
    stat(path, &file);
    const uint64_t modified = (uint64_t)(file.st_mtim.tv_sec * 1000000000LL + file.st_mtim.tv_nsec);
    *known = (medea_named_id){key, medea_hash_number(medea_hash_text(path), modified)};
    if (medea_samples_lack(sampler, known->id)) {
        medea_samples_write_text(sampler, path);
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_MODULE, 0, known->id, modified);
    }
    return known->id;
}

/* Before glibc 2.35 no module can be found without a lock, and medea-record asks for no samples. */
static void describe(medea_sampler *sampler, medea_code_place *place)
{
#if MEDEA_CAN_SAMPLE
    struct dl_find_object found;
    if (_dl_find_object(pointer_to(place->address), &found) != 0)
        return;
    uint64_t function = place->address;
    place->rule = medea_unwind_rule_at(found.dlfo_eh_frame, place->address, &function);
    place->module = meet_module(sampler, found.dlfo_link_map->l_name, place->generation);
    place->offset = (uint32_t)(place->address - found.dlfo_link_map->l_addr);
    place->function = (uint32_t)(function - found.dlfo_link_map->l_addr);
    place->is_python = medea_python_is_module(found.dlfo_link_map);
#else
    (void)sampler, (void)place;
#endif
}

static const medea_code_place *place_of(medea_sampler *sampler, uint64_t address)
{
    const uint32_t generation = medea_stacks_generation();
    medea_code_place *place = &sampler->places[(address ^ address >> 11) % MEDEA_PLACE_SLOTS];
    if (place->address != address || place->generation != generation) {
        *place = (medea_code_place){.address = address, .generation = generation};
        describe(sampler, place);
    }
    return place;
}

static const uint64_t *slot_at(const walk *self, uint64_t address)
{
    const bool is_on_stack = address >= self->pointer - (self->context ? RED_ZONE_BYTES : 0) &&
                             address <= self->sampler->stack_high - sizeof(uint64_t);
    return is_on_stack && address % sizeof(uint64_t) == 0 ? pointer_to(address) : NULL;
}

static void check_later(walk *self, const uint64_t *slot)
{
    medea_known_site *known = self->known;
    if (known && slot && known->count++ < MEDEA_CHECKED_SLOTS) {
        known->checks[known->count - 1].slot = slot;
        known->checks[known->count - 1].value = *slot;
    }
}

static uint64_t interrupted_register(const ucontext_t *context, unsigned number)
{
#if MEDEA_CAN_SAMPLE
    static const int places[MEDEA_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uint64_t)context->uc_mcontext.gregs[places[number]];
#else
    (void)context, (void)number;
    return 0;
#endif
}

/* The caller's stack pointer, or 0. */
static uint64_t frame_end(walk *self, medea_unwind_rule rule)
{
    uint64_t base = self->pointer;
    if (rule.base == MEDEA_RBP) {
        base = self->rbp;
        check_later(self, self->rbp_slot);
        self->rbp_slot = NULL;
    } else if (rule.base != MEDEA_RSP) {
        if (!self->context)
            return 0;
        base = interrupted_register(self->context, rule.base);
    }
    if (rule.kind == MEDEA_UNWIND_PLAIN)
        return base + (uint64_t)rule.offset;
    const uint64_t *slot = slot_at(self, base + (uint64_t)rule.offset);
    return slot ? *slot : 0;
}

static bool step(walk *self, medea_unwind_rule rule)
{
    const uint64_t end = rule.kind >= MEDEA_UNWIND_PLAIN ? frame_end(self, rule) : 0;
    const uint64_t *return_slot = end > self->pointer ? slot_at(self, end - sizeof end) : NULL;
    if (!return_slot)
        return false;
    if (rule.rbp_offset != 0 || rule.rbp_is_by_rbp) {
        self->rbp_slot =
            slot_at(self, (rule.rbp_is_by_rbp ? self->rbp : end) + (uint64_t)rule.rbp_offset);
        self->rbp = self->rbp_slot ? *self->rbp_slot : 0;
    }
    check_later(self, return_slot);
    self->address = *return_slot - 1;
    self->pointer = end;
    self->context = NULL;
    return true;
}

/* Fills the sampler's frames, and returns what lies beyond them. A coroutine's stack has bounds
 * that nobody knows, so it is not read. */
static uint64_t unwind(walk *self, uint64_t site, bool *is_python)
{
    medea_sampler *sampler = self->sampler;
    const bool is_own_stack =
        self->pointer > sampler->stack_low + RED_ZONE_BYTES && self->pointer < sampler->stack_high;
    for (sampler->frame_count = 0; sampler->frame_count < MEDEA_DEEPEST_STACK;) {
        if (site && self->address + 1 == site) {
            sampler->frame_count = 0;
            site = 0;
        }
        const medea_code_place *place = place_of(sampler, self->address);
        if (!place->module && sampler->frame_count > 0) /* more likely a wrong step than a caller */
            break;
        if (place->is_python && !*is_python) {
            *is_python = true;
            if (medea_python_add_frames(sampler, !self->known))
                return MEDEA_STACK_WHOLE;
        }
        sampler->frames[sampler->frame_count++] =
            (medea_stack_frame){place->module, place->offset, place->function};
        if (place->rule.kind == MEDEA_UNWIND_OUTERMOST)
            return MEDEA_STACK_WHOLE;
        if (!is_own_stack || !step(self, place->rule))
            break;
    }
    return MEDEA_STACK_CUT;
}

static uint64_t define_frames(medea_sampler *sampler, uint64_t id)
{
    for (size_t i = sampler->frame_count; i-- > 0;) {
        const medea_stack_frame *frame = &sampler->frames[i];
        const uint64_t caller = id;
        id = medea_hash_number(caller, frame->module + frame->offset);
        if (medea_samples_lack(sampler, id))
            MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_FRAME, 0, id, caller, frame->module,
                                frame->offset, frame->function);
    }
    return id;
}

uint64_t medea_stack_of_sample(medea_sampler *sampler, const ucontext_t *context)
{
    walk self = {.sampler = sampler,
                 .context = context,
                 .address = interrupted_register(context, MEDEA_RIP),
                 .pointer = interrupted_register(context, MEDEA_RSP),
                 .rbp = interrupted_register(context, MEDEA_RBP)};
    bool is_python = false;
    return define_frames(sampler, unwind(&self, 0, &is_python));
}

uint64_t medea_stack_of_call(medea_sampler *sampler, medea_caller caller, uint64_t site,
                             medea_known_site *known)
{
    walk self = {.sampler = sampler,
                 .address = caller.address - 1,
                 .pointer = caller.pointer,
                 .rbp = caller.rbp,
                 .rbp_slot = (const uint64_t *)pointer_to(caller.pointer) - 2,
                 .known = known};
    bool is_python = false;
    known->pointer = known->count = 0;
    known->generation = medea_stacks_generation();
    check_later(&self, (const uint64_t *)pointer_to(caller.pointer) - 1);
    const uint64_t frame =
        define_frames(sampler, unwind(&self, medea_code_untagged(site), &is_python));
    known->site = site;
    known->id = medea_hash_number(frame, site) | MEDEA_SITE_BIT;
    if (known->count <= MEDEA_CHECKED_SLOTS && !is_python) /* whose frames are not on this stack */
        known->pointer = caller.pointer;
    if (medea_samples_lack(sampler, known->id))
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_SITE, 0, known->id, frame, site);
    return known->id;
}
