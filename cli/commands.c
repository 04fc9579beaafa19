/* The one list of commands. It drives the command line, the REPL, help and completion. */
#include "cli/command.h"
#include <string.h>

extern const medea_command medea_analyze_command, medea_report_command, medea_plot_command,
    medea_help_command, medea_import_command, medea_runs_command, medea_sql_command,
    medea_export_command, medea_remove_command, medea_script_command, medea_components_command,
    medea_describe_command, medea_pca_command, medea_cluster_command, medea_fit_command,
    medea_curve_command, medea_model_command, medea_synth_command, medea_profile_command,
    medea_check_command, medea_waits_command, medea_patterns_command, medea_critical_path_command,
    medea_efficiency_command, medea_devices_command, medea_dynamics_command, medea_compare_command,
    medea_series_command, medea_scaling_command, medea_predict_command, medea_whatif_command,
    medea_record_command, medea_cc_command, medea_calibrate_command;

static const medea_command *const commands[] = {
    &medea_analyze_command,   &medea_report_command,        &medea_plot_command,
    &medea_help_command,      &medea_import_command,        &medea_runs_command,
    &medea_sql_command,       &medea_export_command,        &medea_remove_command,
    &medea_script_command,    &medea_components_command,    &medea_describe_command,
    &medea_pca_command,       &medea_cluster_command,       &medea_fit_command,
    &medea_curve_command,     &medea_model_command,         &medea_synth_command,
    &medea_profile_command,   &medea_check_command,         &medea_waits_command,
    &medea_patterns_command,  &medea_critical_path_command, &medea_efficiency_command,
    &medea_devices_command,   &medea_dynamics_command,      &medea_compare_command,
    &medea_series_command,    &medea_scaling_command,       &medea_predict_command,
    &medea_whatif_command,    &medea_record_command,        &medea_cc_command,
    &medea_calibrate_command,
};

const medea_command *medea_command_at(size_t index)
{
    return index < MEDEA_COUNT(commands) ? commands[index] : NULL;
}

const medea_command *medea_command_find(const char *name)
{
    for (size_t i = 0; i < MEDEA_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}
