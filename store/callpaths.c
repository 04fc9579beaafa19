#include "store/callpaths.h"
#include <string.h>

enum { LONGEST_CALLERS_BYTES = 1000 };

const char **medea_callpath_texts(const medea_run *run, medea_pool *pool)
{
    const char **texts = medea_pool_take(pool, run->callpath_count, sizeof *texts);
    for (size_t i = 0; texts && i < run->callpath_count; i++) {
        const uint32_t parent = run->callpaths[i].parent;
        const char *name = run->regions[run->callpaths[i].region].name;
        if (parent == MEDEA_NONE)
            texts[i] = medea_pool_text(pool, name);
        else if (strnlen(texts[parent], LONGEST_CALLERS_BYTES) < LONGEST_CALLERS_BYTES)
            texts[i] = medea_pool_format(pool, "%s/%s", texts[parent], name);
        else
            texts[i] = medea_pool_format(pool, "(call path %u)/%s", parent, name);
    }
    return pool->failed ? NULL : texts;
}
