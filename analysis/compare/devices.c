/* Runs on GPUs, compared by what their devices did. */
#include "analysis/compare/sections.h"
#include "analysis/devices/usage.h"

static void add_usage(medea_lineup *lineup, size_t run, const medea_device_usage *usage,
                      const medea_device_ranking *ranking)
{
    const medea_device_times *total = &usage->total;
    const double weight = 1e-9 / (double)usage->device_count;
    const double late_ns = total->reasons_ns[MEDEA_IDLE_HOST];
    const struct {
        const char *name;
        double time_ns;
    } parts[] = {{"compute", total->compute_ns},
                 {"exposed communication", total->exposed_communication_ns},
                 {"exposed memory", total->exposed_memory_ns},
                 {"waiting for launches", late_ns},
                 {"other idle time", total->idle_ns - late_ns}};
    medea_breakdown *view = &lineup->views[MEDEA_LINEUP_DEVICES];
    for (size_t i = 0; i < MEDEA_COUNT(parts); i++)
        medea_breakdown_add(view, run, medea_breakdown_part(view, parts[i].name),
                            parts[i].time_ns * weight);
    view = &lineup->views[MEDEA_LINEUP_KERNELS];
    for (size_t i = 0; i < ranking->kernel_count; i++)
        medea_breakdown_add(view, run, medea_breakdown_part(view, ranking->kernels[i].name),
                            ranking->kernels[i].total_ns * weight);
}

static medea_status add_run(medea_lineup *lineup, size_t run, medea_error *err)
{
    medea_inquiry own = {0};
    medea_inquiry *inquiry = medea_inquiry_for(&lineup->runs[run], lineup->rules, &own);
    medea_device_usage usage;
    medea_device_ranking ranking;
    medea_status status = medea_device_usage_find(inquiry, &usage, err);
    if (status == MEDEA_OK && !medea_device_ranking_make(inquiry->regions.roles, &usage, &ranking))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        add_usage(lineup, run, &usage, &ranking);
    medea_device_usage_release(&usage);
    medea_inquiry_release(&own);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status; /* as for a window without kernels */
}

medea_status medea_lineup_add_devices(medea_lineup *lineup, medea_error *err)
{
    for (size_t run = 0; run < lineup->run_count; run++)
        if (!medea_is_trace(&lineup->runs[run]) || !medea_has_streams(lineup->runs[run].run))
            return MEDEA_OK;
    medea_status status = MEDEA_OK;
    for (size_t run = 0; status == MEDEA_OK && run < lineup->run_count; run++)
        status = add_run(lineup, run, err);
    return status;
}

/* True if there was something to say. */
static bool tell(medea_comparison *self, const medea_changes *changes, const char *opening,
                 const char *figure)
{
    medea_changes_say(self, changes, opening, true);
    const char *phrase = medea_changes_phrase(self, changes, self->ranked[0]);
    if (phrase && self->opens_report)
        medea_lead(self->result, &(medea_lead_facts){.figure = figure}, "%s: %s.", opening, phrase);
    return phrase != NULL;
}

bool medea_compare_devices(medea_comparison *self)
{
    const medea_changes parts = medea_changes_find(self, MEDEA_LINEUP_DEVICES),
                        kernels = medea_changes_find(self, MEDEA_LINEUP_KERNELS);
    if (parts.count == 0)
        return false;
    medea_result_section(self->result, "devices", "What changed on the GPUs?");
    bool differs = tell(self, &parts, "By the GPUs' time", "devices");
    differs |= tell(self, &kernels, "By kernel", "kernels");
    medea_note(self->result, "These times are means over the GPUs. Kernels that run side by side "
                             "count once as compute, but each in full by kernel.");
    medea_changes_stack(self, &parts, "devices", "What the GPUs did",
                        "Each bar lasts from a GPU's first activity to its last.");
    medea_changes_table(self, &parts, "devices", "part", "The GPUs' time", MEDEA_SHOW_HEAD);
    medea_changes_draw(self, &kernels, "kernels", "The kernels that changed most");
    medea_changes_table(self, &kernels, "kernels", "kernel", "Kernels", MEDEA_SHOW_HEAD);
    return differs;
}
