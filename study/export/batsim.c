/* A job log as a Batsim workload. Each job sleeps for its run time, and jobs of one run time share
 * a profile. */
#include "analysis/jobs/replay.h"
#include "base/json_writer.h"
#include "base/sort.h"
#include "study/export.h"

/* Batsim stops a job at its walltime, so one that runs exactly so long gets a little more. */
static const double walltime_margin = 0.001;

static void put_job(medea_json_writer *json, const medea_rigid_job *job, size_t number,
                    double first_submit)
{
    medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
    medea_json_text(json, "id", medea_real_text((double)number).text);
    medea_json_number(json, "subtime", job->submit - first_submit);
    medea_json_number(json, "walltime", fmax(job->estimate, job->run + walltime_margin));
    medea_json_value(json, "res", medea_integer(job->processors));
    medea_json_text(json, "profile", medea_real_text(job->run).text);
    medea_json_close(json);
}

/* Returns how many jobs it wrote. `runs` has room for all. */
static size_t put_workload(medea_json_writer *json, const medea_job_stream *stream,
                           double processors, bool is_version_5, double *runs)
{
    size_t count = 0;
    medea_json_open(json, NULL, MEDEA_JSON_OBJECT_LINES);
    medea_json_value(json, "nb_res", medea_integer(processors));
    medea_json_open(json, "jobs", MEDEA_JSON_ARRAY_LINES);
    for (const medea_rigid_job *job = stream->jobs; job < stream->jobs + stream->count; job++) {
        if (job->processors > processors)
            continue;
        runs[count++] = job->run;
        put_job(json, job, count, stream->jobs->submit);
    }
    medea_json_close(json);
    medea_sort(runs, count);
    medea_json_open(json, "profiles", MEDEA_JSON_OBJECT_LINES);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && runs[i] == runs[i - 1])
            continue;
        medea_json_open(json, medea_real_text(runs[i]).text, MEDEA_JSON_OBJECT);
        medea_json_text(json, "type", is_version_5 ? "DelayProfile" : "delay");
        medea_json_number(json, "delay", runs[i]);
        medea_json_close(json);
    }
    medea_json_close(json);
    medea_json_close(json);
    return count;
}

static medea_status put_jobs(const medea_dataset *jobs, bool is_version_5, FILE *file,
                             medea_result *result, medea_error *err)
{
    medea_pool pool = {0};
    medea_json_writer json = {.stream = file};
    const medea_job_stream stream = medea_job_stream_of(jobs->table, &pool);
    const medea_job_machine machine = medea_job_machine_of(jobs, &stream, &pool);
    double *runs = medea_pool_take(&pool, stream.count, sizeof *runs);
    if (runs && stream.count > 0) {
        const size_t count = put_workload(&json, &stream, machine.processors, is_version_5, runs);
        medea_warn_of_machine(machine, result);
        medea_result_value(result, "jobs", medea_integer(count), MEDEA_UNIT_NONE);
        if (count < jobs->table->row_count)
            medea_warn(
                result,
                "left out %s that did not run, lacked a value or needed more than the machine",
                medea_show_count(jobs->table->row_count - count, "job"));
    }
    const medea_status status =
        pool.failed || json.text.failed ? medea_fail_memory(err)
        : stream.count > 0
            ? MEDEA_OK
            : medea_fail(err, MEDEA_ERR_DATA,
                         "%s has no job with a submit_time, a run_time above 0 and processors",
                         jobs->table->name);
    medea_text_release(&json.text);
    medea_pool_release(&pool);
    return status;
}

medea_status medea_export_batsim(medea_study *study, medea_source source, bool is_version_5,
                                 FILE *stream, medea_result *result, medea_error *err)
{
    medea_dataset jobs = {0};
    source.any_columns = true;
    medea_status status = medea_study_load(study, &source, result, &jobs, err);
    if (status == MEDEA_OK)
        status = put_jobs(&jobs, is_version_5, stream, result, err);
    medea_dataset_release(&jobs);
    return status;
}
