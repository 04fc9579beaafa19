/* Links: the dependencies of a trace besides matched messages, collectives and barriers. */
#ifndef MEDEA_ANALYSIS_REPLAY_LINKS_H
#define MEDEA_ANALYSIS_REPLAY_LINKS_H
#include "analysis/replay/pieces.h"
#include "store/matching/blocks.h"

typedef enum {
    MEDEA_LINK_LOCK,       /* an acquisition follows the release before it */
    MEDEA_LINK_START,      /* a thread starts, or joins a team, when its master says so */
    MEDEA_LINK_TEAM_END,   /* the master goes on when its workers are done */
    MEDEA_LINK_THREAD_END, /* presumed: a thread ended while its master was blocked */
    MEDEA_LINK_MESSAGE /* presumed: the other end of an unmatched message began during this call */
} medea_link_kind;

/** `location` is blocked from `from_ns` to `to_ns`, and cannot go on before what `cause` does at
 * `cause_ns`, which is not after `to_ns`. */
typedef struct {
    int64_t from_ns, to_ns, cause_ns;
    uint32_t location, cause;
    medea_link_kind kind;
} medea_link;

typedef struct {
    medea_link *items; /* by location; free them */
    size_t count, capacity;
    bool failed;
} medea_links;

/** False if memory runs out. */
bool medea_links_find(const medea_blocks *blocks, const medea_places *places,
                      const medea_pieces *pieces, medea_links *out);

#endif
