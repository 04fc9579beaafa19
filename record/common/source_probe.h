/* What instrumented source and the recorder agree on. cc/prelude.c writes the same declarations
 * into programs, which outlive this medea: any change needs a new medea_source_probes_N. */
#ifndef MEDEA_RECORD_SOURCE_PROBE_H
#define MEDEA_RECORD_SOURCE_PROBE_H

typedef enum {
    MEDEA_PROBE_FUNCTION,
    MEDEA_PROBE_LOOP,       /* reports each trip while it is asked to */
    MEDEA_PROBE_INNER_LOOP, /* reports only their number, at its end */
    MEDEA_PROBE_CALL,
    MEDEA_PROBE_BRANCH,
    MEDEA_PROBE_KIND_COUNT,
    MEDEA_PROBE_ORIGIN = 255 /* no probe: its name is the path that the compiler wrote to */
} medea_probe_kind;

typedef struct {
    unsigned char is_on, is_noted, kind;
    unsigned line;
    const char *name, *function, *file;
    unsigned long id; /* the same in every build and process */
} medea_source_probe;

/* A token stands for one visit. It is 0 if nothing was entered, and odd while trips are wanted. */
typedef struct {
    void (*offer)(medea_source_probe *probes, unsigned long count);
    unsigned long (*enter)(medea_source_probe *probe);
    void (*leave)(const medea_source_probe *probe, unsigned long token, unsigned long trips);
    unsigned long (*trip)(unsigned long token);
    void (*count)(medea_source_probe *probe, int is_taken);
    void (*resume)(unsigned long token); /* after a longjmp into the visit */
} medea_source_probes;

#endif
