#include "cli/preparing.h"

static const medea_option options[] = {
    {"k", MEDEA_OPTION_INTEGER, "N|auto", "the number of clusters (default: auto)", .min = 1,
     .max = MEDEA_MAX_CLUSTERS},
    {"max-k", MEDEA_OPTION_INTEGER, "N", "the most that auto may choose (default: up to 100)",
     .min = 2, .max = MEDEA_MAX_AUTOMATIC_CLUSTERS},
    MEDEA_PREPARE_OPTIONS,
    {"method", MEDEA_OPTION_CHOICE, MEDEA_CLUSTER_METHOD_NAMES,
     .help = "how to cluster (default: phases for a monitor's series, else kmeans)"},
    {"eps", MEDEA_OPTION_REAL, "R|auto", "DBSCAN's radius, in the scaled space (default: auto)",
     .min = 1e-150, .max = 1e150},
    {"min-points", MEDEA_OPTION_INTEGER, "N|auto",
     "the rows within that radius that make a place dense (default: auto)", .min = 1,
     .max = MEDEA_MAX_MIN_POINTS},
    {"stability",
     .help =
         "give the stability even for over 100 clusters, or DBSCAN or phases of over 20,000 rows"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_source source = medea_call_source(call);
    const medea_cluster_options wanted = {.prepare = medea_call_prepare_options(call),
                                          .k = (size_t)medea_call_integer(call, "k", 0),
                                          .max_k = (size_t)medea_call_integer(call, "max-k", 0),
                                          .method = medea_call_choice(call, "method", MEDEA_KMEANS),
                                          .is_default_method = !medea_call_has(call, "method"),
                                          .eps = medea_call_real(call, "eps", 0),
                                          .min_points =
                                              (size_t)medea_call_integer(call, "min-points", 0),
                                          .stability = medea_call_has(call, "stability"),
                                          .seed = call->seed};
    return medea_study_cluster(call->study, &source, &wanted, medea_call_wants_rows(call), result,
                               err);
}

const medea_command medea_cluster_command = {
    .name = "cluster",
    .arguments = "SOURCE",
    .summary = "divide the rows into classes, and say what each class is",
    .description = "Clusters the rows by their scaled columns, and describes each cluster by its "
                   "centre and by the regions, ranks, users or queues in it. Clusters are numbered "
                   "by size. --save or --table assignments gives the source's rows with their "
                   "clusters.",
    .examples = "cluster jobs --columns run_time,processors --scale log\n"
                "cluster melt --from burst --method dbscan --scale auto --report bursts\n"
                "cluster timings.csv --k 4 --save classes",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .saved_table = "assignments",
    .run = run,
};
