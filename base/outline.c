#include "base/outline.h"
#include "base/progress.h"

bool medea_outline_begin(medea_outline *outline, const char *name, const char *title)
{
    if (outline->status == MEDEA_OK)
        outline->status = medea_progress("analysing", -1, &outline->error);
    if (outline->status != MEDEA_OK)
        return false;
    outline->step_start = outline->result->item_count;
    medea_result_section(outline->result, name, title);
    return true;
}

bool medea_outline_end(medea_outline *outline, medea_status status)
{
    medea_result *result = outline->result;
    if (status == MEDEA_ERR_DATA && result->item_count > outline->step_start) {
        medea_text_format(&outline->left_out, "%s: %s.\n", result->items[outline->step_start].text,
                          outline->error.message);
        medea_result_truncate(result, outline->step_start);
    } else {
        outline->status = status;
    }
    outline->answered += status == MEDEA_OK;
    return status == MEDEA_OK;
}

void medea_outline_demote(medea_outline *outline)
{
    medea_result *result = outline->result;
    for (medea_item *item = result->items + outline->step_start;
         item < result->items + result->item_count; item++) {
        item->headline = false;
        if (item->kind == MEDEA_ITEM_SECTION)
            item->show = MEDEA_SHOW_DETAIL;
        if (item->kind == MEDEA_ITEM_WARNING)
            *item = (medea_item){MEDEA_ITEM_NOTE,
                                 .text = medea_pool_format(&result->pool, "%s.", item->text)};
    }
}

medea_status medea_outline_finish(medea_outline *outline, medea_error *err)
{
    medea_result *result = outline->result;
    size_t count;
    const char **reasons = medea_split(&result->pool, outline->left_out.data, '\n', &count);
    medea_text_release(&outline->left_out);
    if (outline->status != MEDEA_OK || outline->answered == 0)
        return medea_fail(err, outline->status == MEDEA_OK ? MEDEA_ERR_DATA : outline->status, "%s",
                          outline->error.message);
    if (count > 0) {
        outline->step_start = result->item_count;
        medea_result_section(result, "left_out", "What this data cannot tell");
        medea_outline_demote(outline);
    }
    for (size_t i = 0; i < count; i++)
        medea_note(result, "%s", reasons[i]);
    return MEDEA_OK;
}
