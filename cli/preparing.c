#include "cli/preparing.h"
#include <string.h>

medea_prepare_options medea_call_prepare_options(const medea_call *call)
{
    return (medea_prepare_options){medea_call_choice(call, "scale", MEDEA_SCALE_ZSCORE),
                                   medea_call_choice(call, "transform", MEDEA_TRANSFORM_NONE),
                                   medea_call_real(call, "trim", 0)};
}

bool medea_call_wants_rows(const medea_call *call)
{
    const char *table = medea_call_text(call, "table", NULL);
    return table ? strcmp(table, call->command->saved_table) == 0 : medea_call_has(call, "save");
}
