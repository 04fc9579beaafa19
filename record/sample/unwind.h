/*
 * From a frame to its caller, by the tables in .eh_frame, which every x86-64 program has.
 *
 * libunwind and libgcc do this too, but not as a signal handler in another's program must: they
 * take the loader's lock, keep a pipe open or crash on a wrong table. This takes no lock, makes no
 * system call, and reads nothing but the tables and the thread's own stack.
 */
#ifndef MEDEA_RECORD_UNWIND_H
#define MEDEA_RECORD_UNWIND_H
#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. */
enum { MEDEA_RBP = 6, MEDEA_RSP = 7, MEDEA_RIP = 16, MEDEA_REGISTER_COUNT };

typedef enum {
    MEDEA_UNWIND_UNKNOWN,
    MEDEA_UNWIND_OUTERMOST,
    MEDEA_UNWIND_PLAIN,    /* the caller's stack pointer is `base` + `offset` */
    MEDEA_UNWIND_REALIGNED /* it is stored there */
} medea_unwind_kind;

typedef struct {
    int32_t offset;
    int16_t rbp_offset; /* where the caller's rbp is; 0 if it is still in the register */
    uint8_t kind, base;
    bool rbp_is_by_rbp; /* rbp_offset, even 0, counts from rbp and not from that stack pointer */
} medea_unwind_rule;

/** The rule at `address`, by the module's .eh_frame_hdr. Sets `*function` if a rule covers it. */
medea_unwind_rule medea_unwind_rule_at(const void *table, uint64_t address, uint64_t *function);

#endif
