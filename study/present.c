#include "study/present.h"

medea_status medea_present_report(medea_result *result, const char *folder, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++)
        if (result->items[i].show != MEDEA_SHOW_NONE)
            status = medea_item_collect(&result->items[i], err);
    return status == MEDEA_OK ? medea_report_write(result, folder, err) : status;
}
