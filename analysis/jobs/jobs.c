#include "analysis/jobs/jobs.h"

void medea_jobs_report(const medea_dataset *jobs, medea_outline *outline)
{
    static const struct {
        const char *name, *title;
        medea_job_analysis *run;
    } steps[] = {{"overview", "Overview", medea_jobs_totals},
                 {"replay", "What would shorten the waits", medea_jobs_prospects},
                 {"waste", "Waste", medea_jobs_waste},
                 {"waits", "Who waits", medea_jobs_waits},
                 {"utilisation", "Utilisation", medea_jobs_utilisation},
                 {"arrivals", "Arrivals", medea_jobs_arrivals},
                 {"requests", "Requests", medea_jobs_requests}};
    for (size_t i = 0; i < MEDEA_COUNT(steps); i++)
        (void)MEDEA_STEP(outline, steps[i].name, steps[i].title,
                         steps[i].run(jobs, outline->result, &outline->error));
}
