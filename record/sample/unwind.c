/* The format is that of DWARF 5, section 6.4, with the changes of the Linux Standard Base. */
#include "record/sample/unwind.h"
#include <dwarf.h>
#include <stddef.h>
#include <string.h>

enum { REMEMBERED_RULES = 4, TABLE_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4 };

typedef struct {
    const uint8_t *next, *end;
} cursor;

typedef struct {
    medea_unwind_rule rule;
    bool is_outermost, is_odd; /* by where the return address is */
} row;

typedef struct {
    uint64_t target, address, code_factor;
    int64_t data_factor;
    uint8_t encoding;
    bool has_data;
    row now, initial, remembered[REMEMBERED_RULES];
    size_t depth;
} program;

static uint64_t take_fixed(cursor *at, size_t size)
{
    uint64_t value = 0;
    if ((size_t)(at->end - at->next) < size) {
        at->next = at->end;
        return 0;
    }
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)*at->next++ << 8 * i;
    return value;
}

static uint64_t take_number(cursor *at, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_fixed(at, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | ~UINT64_C(0) << shift : value;
}

static cursor take_block(cursor *at)
{
    const uint64_t size = take_number(at, false), left = (uint64_t)(at->end - at->next);
    const cursor block = {at->next, at->next + (size < left ? size : left)};
    at->next = block.end;
    return block;
}

static uint64_t take_encoded(cursor *at, uint8_t encoding)
{
    const uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)at->next : 0;
    if ((encoding & 0xf) == DW_EH_PE_sdata4)
        return base + (uint64_t)(int32_t)take_fixed(at, 4);
    return base + take_fixed(at, (encoding & 0xf) == DW_EH_PE_udata4 ? 4 : 8);
}

static void save_at(program *self, uint64_t number, int64_t factored)
{
    const int64_t offset = factored * self->data_factor;
    if (number == MEDEA_RBP) {
        self->now.rule.rbp_offset = (int16_t)offset;
        self->now.rule.rbp_is_by_rbp = false;
    } else if (number == MEDEA_RIP) {
        self->now.is_odd = offset != -8;
    }
}

static void restore(program *self, uint64_t number)
{
    if (number == MEDEA_RBP)
        save_at(self, number, 0);
    else if (number == MEDEA_RIP)
        self->now.is_odd = self->initial.is_odd;
}

static void set_base(program *self, uint64_t number)
{
    self->now.rule.kind = number < MEDEA_RIP ? MEDEA_UNWIND_PLAIN : MEDEA_UNWIND_UNKNOWN;
    self->now.rule.base = (uint8_t)number;
}

/* Compilers write two expressions: for a frame that realigns the stack, and for the PLT, whose
 * entries of 16 bytes push a word in their 11th. */
static void set_base_by(program *self, cursor block)
{
    medea_unwind_rule *rule = &self->now.rule;
    const uint64_t first = take_fixed(&block, 1);
    rule->offset = (int32_t)take_number(&block, true);
    const uint64_t second = take_fixed(&block, 1);
    rule->kind = MEDEA_UNWIND_UNKNOWN;
    if (first == DW_OP_breg6 && second == DW_OP_deref && block.next == block.end) {
        rule->kind = MEDEA_UNWIND_REALIGNED;
        rule->base = MEDEA_RBP;
    } else if (first == DW_OP_breg7 && second == DW_OP_breg16) {
        set_base(self, MEDEA_RSP);
        rule->offset += self->target % 16 >= 11 ? 8 : 0;
    }
}

static void save_by(program *self, uint64_t number, cursor block)
{
    if (number == MEDEA_RBP && take_fixed(&block, 1) == DW_OP_breg6) {
        self->now.rule.rbp_offset = (int16_t)take_number(&block, true);
        self->now.rule.rbp_is_by_rbp = true;
    }
    self->now.is_odd |= number == MEDEA_RIP;
}

/* The operations whose first operand is a register. Returns false for any other. */
static bool run_on_register(program *self, cursor *at, uint8_t operation)
{
    const uint64_t number = take_number(at, false);
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        save_at(self, number, (int64_t)take_number(at, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_restore_extended:
    case DW_CFA_same_value:
        restore(self, number);
        return true;
    case DW_CFA_undefined:
        self->now.is_outermost |= number == MEDEA_RIP;
        return true;
    case DW_CFA_register:
        take_number(at, false);
        self->now.is_odd |= number == MEDEA_RIP;
        return true;
    case DW_CFA_def_cfa:
        set_base(self, number);
        self->now.rule.offset = (int32_t)take_number(at, false);
        return true;
    case DW_CFA_def_cfa_sf:
        set_base(self, number);
        self->now.rule.offset = (int32_t)((int64_t)take_number(at, true) * self->data_factor);
        return true;
    case DW_CFA_def_cfa_register:
        set_base(self, number);
        return true;
    case DW_CFA_expression:
        save_by(self, number, take_block(at));
        return true;
    default:
        return operation == DW_CFA_GNU_args_size;
    }
}

static bool run_plain(program *self, cursor *at, uint8_t operation)
{
    switch (operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        self->address +=
            take_fixed(at, (size_t)1 << (operation - DW_CFA_advance_loc1)) * self->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (self->depth == REMEMBERED_RULES)
            return false;
        self->remembered[self->depth++] = self->now;
        return true;
    case DW_CFA_restore_state:
        if (self->depth == 0)
            return false;
        self->now = self->remembered[--self->depth];
        return true;
    case DW_CFA_def_cfa_offset:
        self->now.rule.offset = (int32_t)take_number(at, false);
        return true;
    case DW_CFA_def_cfa_offset_sf:
        self->now.rule.offset = (int32_t)((int64_t)take_number(at, true) * self->data_factor);
        return true;
    case DW_CFA_def_cfa_expression:
        set_base_by(self, take_block(at));
        return true;
    default:
        return run_on_register(self, at, operation);
    }
}

static bool run(program *self, cursor at)
{
    while (at.next < at.end && self->address <= self->target) {
        const uint8_t operation = *at.next++, operand = operation & 0x3f;
        if ((operation & 0xc0) == DW_CFA_advance_loc)
            self->address += operand * self->code_factor;
        else if ((operation & 0xc0) == DW_CFA_offset)
            save_at(self, operand, (int64_t)take_number(&at, false));
        else if ((operation & 0xc0) == DW_CFA_restore)
            restore(self, operand);
        else if (!run_plain(self, &at, operation))
            return false;
    }
    return true;
}

static cursor entry_at(const uint8_t *start)
{
    uint32_t size;
    memcpy(&size, start, sizeof size);
    return (cursor){start + sizeof size, start + sizeof size + (size == UINT32_MAX ? 0 : size)};
}

/* Runs the part that functions have in common. The frame of a signal, marked S, is not followed. */
static bool begin_program(program *self, cursor at)
{
    take_fixed(&at, 5); /* its id and version */
    const char *letters = (const char *)at.next;
    while (take_fixed(&at, 1) != 0)
        continue;
    self->code_factor = take_number(&at, false);
    self->data_factor = (int64_t)take_number(&at, true);
    if (take_fixed(&at, 1) != MEDEA_RIP)
        return false;
    self->has_data = *letters == 'z';
    cursor data = self->has_data ? take_block(&at) : at;
    for (letters += self->has_data; *letters; letters++) {
        if (!self->has_data || (*letters != 'R' && *letters != 'P' && *letters != 'L'))
            return false;
        const uint8_t encoding = (uint8_t)take_fixed(&data, 1);
        if (*letters == 'R')
            self->encoding = encoding;
        else if (*letters == 'P')
            take_encoded(&data, encoding);
    }
    const bool is_known = run(self, at);
    self->initial = self->now;
    return is_known;
}

/* The last entry that starts no later than `address`, or NULL. */
static const uint8_t *find_entry(const uint8_t *table, uint64_t address)
{
    if (!table || table[0] != 1 || (table[1] & 0xf) != DW_EH_PE_sdata4 ||
        table[2] != DW_EH_PE_udata4 || table[3] != TABLE_ENCODING)
        return NULL;
    const int32_t *words = (const int32_t *)(const void *)table, *pairs = words + 3;
    const int64_t wanted = (int64_t)(address - (uintptr_t)table);
    size_t low = 0, high = (uint32_t)words[2];
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (pairs[2 * middle] <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? table + pairs[2 * low - 1] : NULL;
}

medea_unwind_rule medea_unwind_rule_at(const void *table, uint64_t address, uint64_t *function)
{
    const medea_unwind_rule unknown = {.kind = MEDEA_UNWIND_UNKNOWN};
    const uint8_t *entry = find_entry(table, address);
    if (!entry)
        return unknown;
    cursor at = entry_at(entry);
    const uint8_t *common = at.next;
    common -= take_fixed(&at, 4);
    program self = {.target = address};
    if (at.next == at.end || !begin_program(&self, entry_at(common)))
        return unknown;
    self.address = take_encoded(&at, self.encoding);
    if (address - self.address >= take_encoded(&at, self.encoding & 0xf))
        return unknown;
    *function = self.address;
    if (self.has_data)
        take_block(&at);
    if (!run(&self, at) || self.now.is_odd)
        return unknown;
    if (self.now.is_outermost)
        self.now.rule.kind = MEDEA_UNWIND_OUTERMOST;
    return self.now.rule;
}
