#include "ingest/sacct/jobs.h"
#include "ingest/sacct/ids.h"
#include "ingest/sacct/times.h"
#include <ctype.h>
#include <stdlib.h>

typedef struct medea_sacct_job {
    const char *id, *name, *status, *user, *account, *queue, *partition;
    double submit, start, wait, run, cpus, nodes, cpu_time, memory;
    double eligible, gpus, energy;
    double asked_cpus, asked_time, asked_memory;
    double step_cpu_time;
    uint32_t attempt;
    bool has_steps, id_is_cut, memory_is_unknown;
} sacct_job;

static const char *keep(medea_sacct_jobs *jobs, medea_field text, medea_log *log)
{
    if (text.length == 0)
        return NULL;
    const uint32_t id = medea_names_add(&jobs->words, text.text, text.length);
    log->run->pool.failed |= id == MEDEA_NONE;
    return id == MEDEA_NONE ? NULL : jobs->words.strings[id];
}

/* "CANCELLED by 1001", "CANCELLED+", "OUT_OF_ME+" and "CA" */
static const char *keep_status(medea_sacct_jobs *jobs, medea_field state, medea_log *log)
{
    static const char *const known[][2] = {
        {"completed", "cd"}, {"failed", "f"},   {"cancelled", "ca"},      {"timeout", "to"},
        {"running", "r"},    {"pending", "pd"}, {"out_of_memory", "oom"}, {"node_fail", "nf"},
        {"preempted", "pr"}, {"requeued", "rq"}};
    char word[32];
    size_t length = 0;
    for (; length < MEDEA_MIN(state.length, sizeof word) && !strchr(" +", state.text[length]);
         length++)
        word[length] = (char)tolower((unsigned char)state.text[length]);
    for (size_t i = 0; length > 0 && i < MEDEA_COUNT(known); i++)
        if (length > 3 ? strncmp(known[i][0], word, length) == 0
                       : medea_field_is((medea_field){word, length}, known[i][1]))
            return known[i][0];
    return keep(jobs, (medea_field){word, length}, log);
}

static double used_cpu_time(const double *numbers)
{
    return medea_either(numbers[MEDEA_SACCT_TOTAL_CPU],
                        numbers[MEDEA_SACCT_USER_CPU] + numbers[MEDEA_SACCT_SYSTEM_CPU]);
}

/* Slurm's own steps run one script or shell, and one CPU has room for one task. */
static double task_count(medea_sacct_record *record)
{
    const medea_field id = *medea_sacct_text(record, MEDEA_SACCT_ID);
    const char *dot = id.length ? memchr(id.text, '.', id.length - 1) : NULL;
    const bool is_one =
        (dot && isalpha((unsigned char)dot[1])) || record->numbers[MEDEA_SACCT_CPUS] == 1 ||
        medea_field_is(*medea_sacct_text(record, MEDEA_SACCT_NAME), "batch|extern|interactive");
    return medea_either(record->numbers[MEDEA_SACCT_TASKS], is_one ? 1 : NAN);
}

/* MaxRSS and AveRSS are of one task. */
static double used_memory(sacct_job *job, medea_sacct_record *record, medea_log *log)
{
    const double *numbers = record->numbers;
    const double tasks = task_count(record), peak = numbers[MEDEA_SACCT_PEAK_MEMORY];
    const double mean = numbers[MEDEA_SACCT_MEAN_MEMORY];
    const double total = medea_either(numbers[MEDEA_SACCT_TOTAL_MEMORY], mean * tasks);
    if (!isnan(total) || !(medea_either(peak, mean) > 0))
        return total;
    if (tasks != 1)
        medea_run_repair(log->run, "estimated_memory", 1,
                         isnan(tasks)
                             ? "line %zu: without NTasks, only one task's memory is given, so "
                               "the job's is unknown"
                             : "line %zu: memory is MaxRSS times NTasks, an upper bound; "
                               "TRESUsageInTot or AveRSS would give the sum",
                         log->input->line_number);
    job->memory_is_unknown |= isnan(tasks) != 0;
    return medea_either(peak, mean) * tasks;
}

static void add_step(sacct_job *job, medea_sacct_record *record, medea_log *log)
{
    if (!job) {
        medea_run_repair(log->run, "step_without_job", 1,
                         "line %zu is a step of a job that has no line, and was left out",
                         log->input->line_number);
        return;
    }
    job->has_steps = true;
    job->step_cpu_time += medea_either(used_cpu_time(record->numbers), 0);
    job->memory = fmax(job->memory, used_memory(job, record, log));
}

static void set_times(sacct_job *job, const medea_sacct_record *record, medea_log *log)
{
    const medea_sacct_times times = medea_sacct_times_of(record, log);
    job->submit = times.submit;
    job->eligible = times.eligible;
    job->start = times.start;
    job->wait = times.wait;
    job->run = times.run;
    if (isnan(job->run) && record->numbers[MEDEA_SACCT_CPUS] > 0)
        job->run = record->numbers[MEDEA_SACCT_ALLOCATED_TIME] / record->numbers[MEDEA_SACCT_CPUS];
}

/* A job that is cancelled in the queue gets that moment as its Start and End. */
static bool never_started(const sacct_job *job, medea_sacct_record *record)
{
    const medea_field nodes = *medea_sacct_text(record, MEDEA_SACCT_NODE_LIST);
    const medea_field status = medea_field_of(job->status ? job->status : "");
    if (record->never_started || medea_field_is(status, "pending"))
        return true;
    if (job->run > 0)
        return false;
    if (nodes.length > 0)
        return medea_field_starts(nodes, "None ") || medea_field_is(nodes, "None|(null)");
    return job->run == 0 && (medea_field_is(status, "cancelled|deadline|revoked") ||
                             record->numbers[MEDEA_SACCT_CPUS] == 0);
}

static void set_resources(sacct_job *job, medea_sacct_record *record, medea_log *log)
{
    const double *numbers = record->numbers;
    job->cpus = medea_either(numbers[MEDEA_SACCT_CPUS],
                             job->run > 0 ? numbers[MEDEA_SACCT_ALLOCATED_TIME] / job->run : NAN);
    job->nodes = numbers[MEDEA_SACCT_NODES];
    job->gpus = medea_either(numbers[MEDEA_SACCT_GPUS], numbers[MEDEA_SACCT_ASKED_GPUS]);
    job->energy = numbers[MEDEA_SACCT_ENERGY];
    job->cpu_time = used_cpu_time(numbers);
    job->memory = used_memory(job, record, log);
    job->asked_cpus = numbers[MEDEA_SACCT_ASKED_CPUS];
    job->asked_time = numbers[MEDEA_SACCT_LIMIT];
    const double shares = record->memory_per == 'c' ? (job->cpus > 0 ? job->cpus : job->asked_cpus)
                          : record->memory_per == 'n'
                              ? (job->nodes > 0 ? job->nodes : numbers[MEDEA_SACCT_ASKED_NODES])
                              : 1;
    job->asked_memory = numbers[MEDEA_SACCT_ASKED_MEMORY] * shares;
    if (isnan(shares))
        medea_run_repair(log->run, "memory_per_unit", 1,
                         "line %zu: ReqMem is per %s, whose number is not given, so it is unknown",
                         log->input->line_number, record->memory_per == 'c' ? "CPU" : "node");
    if (!never_started(job, record))
        return;
    /* Until a job starts, sacct gives its request in the columns of its allocation. */
    job->asked_cpus = medea_either(job->asked_cpus, job->cpus > 0 ? job->cpus : NAN);
    job->wait = job->run = job->cpus = job->nodes = job->gpus = job->cpu_time = NAN;
}

static sacct_job make_job(medea_sacct_jobs *jobs, medea_sacct_record *record, medea_log *log)
{
    sacct_job job = {.name = keep(jobs, *medea_sacct_text(record, MEDEA_SACCT_NAME), log),
                     .status = keep_status(jobs, *medea_sacct_text(record, MEDEA_SACCT_STATE), log),
                     .user = keep(jobs, *medea_sacct_text(record, MEDEA_SACCT_USER), log),
                     .account = keep(jobs, *medea_sacct_text(record, MEDEA_SACCT_ACCOUNT), log),
                     .queue = keep(jobs, *medea_sacct_text(record, MEDEA_SACCT_QOS), log),
                     .partition = keep(jobs, *medea_sacct_text(record, MEDEA_SACCT_PARTITION), log),
                     .attempt = 1,
                     .id_is_cut = record->id_is_cut};
    set_times(&job, record, log);
    set_resources(&job, record, log);
    return job;
}

/* Without a whole id, a step shows by its name, or by having no user and no partition. Without
 * those, a cut id that starts like the last job's is a step, unless that job's was cut too and the
 * line has its name, as the next task of an array does. */
static bool looks_like_step(const medea_sacct_jobs *jobs, medea_sacct_record *record)
{
    const sacct_job *last = jobs->count ? &jobs->items[jobs->count - 1] : NULL;
    const medea_field id = *medea_sacct_text(record, MEDEA_SACCT_ID);
    const medea_field name = *medea_sacct_text(record, MEDEA_SACCT_NAME);
    if (medea_field_is(name, "batch|extern|interactive"))
        return true;
    if (jobs->has_owners)
        return medea_sacct_text(record, MEDEA_SACCT_USER)->length == 0 &&
               medea_sacct_text(record, MEDEA_SACCT_PARTITION)->length == 0;
    if (!record->id_is_cut || !last || !last->id || strncmp(last->id, id.text, id.length - 1) != 0)
        return false;
    return !last->id_is_cut ||
           (last->has_steps && last->name && !medea_field_equal(name, medea_field_of(last->name)));
}

/* An id comes again after a requeue, in queries that overlap, or once Slurm's counter has wrapped.
 */
static size_t place_repeat(const medea_sacct_jobs *jobs, size_t before, sacct_job *job,
                           medea_log *log)
{
    const sacct_job *earlier = &jobs->items[before];
    if (job->id_is_cut)
        return jobs->count;
    if (job->submit == earlier->submit &&
        (job->start == earlier->start ||
         (isnan(earlier->start) && (job->status == earlier->status || isnan(earlier->run))))) {
        medea_run_repair(log->run, "duplicate_job", 1,
                         "line %zu lists job %s again; it counts once", log->input->line_number,
                         job->id);
        job->attempt = earlier->attempt;
        return before;
    }
    if (job->user == earlier->user &&
        !(earlier->status && strcmp(earlier->status, "completed") == 0))
        job->attempt = earlier->attempt + 1;
    return jobs->count;
}

static bool add_job(medea_sacct_jobs *jobs, sacct_job job, medea_field id, medea_log *log)
{
    size_t place = jobs->count;
    if (jobs->has_ids) {
        const size_t id_count = jobs->ids.count;
        const uint32_t known = medea_names_add(&jobs->ids, id.text, id.length);
        if (known == MEDEA_NONE ||
            !medea_reserve(jobs->latest, jobs->latest_capacity, id_count + 1))
            return false;
        job.id = jobs->ids.strings[known];
        place = known < id_count ? place_repeat(jobs, jobs->latest[known], &job, log) : place;
        jobs->latest[known] = place;
    }
    if (!medea_reserve(jobs->items, jobs->capacity, jobs->count + 1))
        return false;
    jobs->items[place] = job;
    jobs->count += place == jobs->count;
    return true;
}

/* One line stands for all the tasks of an array that have not started. */
static bool add_tasks(medea_sacct_jobs *jobs, const sacct_job *job, medea_field id, medea_log *log)
{
    medea_sacct_array array;
    const size_t count = medea_sacct_array_open(&array, id);
    if (count == 0 || jobs->task_count + count > MEDEA_SACCT_MOST_TASKS) {
        if (memchr(id.text, '[', id.length))
            medea_run_repair(log->run, "array_as_one", 1,
                             "line %zu: the waiting tasks of '%.*s' count as one job, because %s",
                             log->input->line_number, MEDEA_QUOTE(id),
                             count ? "the log has too many"
                                   : "their list is cut short; set SLURM_BITSTR_LEN=0 for sacct");
        return add_job(jobs, *job, id, log);
    }
    jobs->task_count += count;
    bool fits = true;
    for (medea_label task; fits && medea_sacct_array_next(&array, &task);)
        fits = add_job(jobs, *job, medea_field_of(task.text), log);
    return fits;
}

bool medea_sacct_jobs_add(medea_sacct_jobs *jobs, medea_sacct_record *record, medea_log *log)
{
    medea_field id = *medea_sacct_text(record, MEDEA_SACCT_ID);
    /* pandas writes whole numbers as 7.0, and no step has a user. */
    if (medea_field_ends(id, ".0") && medea_sacct_text(record, MEDEA_SACCT_USER)->length > 0 &&
        medea_names_find(&jobs->ids, id.text, id.length - 2) == MEDEA_NONE)
        id.length -= 2;
    const bool is_array = memchr(id.text, '[', id.length) != NULL;
    const char *dot = is_array ? NULL : memchr(id.text, '.', id.length);
    sacct_job *last = jobs->count ? &jobs->items[jobs->count - 1] : NULL;
    if (dot) {
        const uint32_t known = medea_names_find(&jobs->ids, id.text, (size_t)(dot - id.text));
        add_step(known == MEDEA_NONE ? NULL : &jobs->items[jobs->latest[known]], record, log);
        return true;
    }
    if (!is_array && (!jobs->has_ids || record->id_is_cut) && looks_like_step(jobs, record)) {
        add_step(last, record, log);
        return true;
    }
    if (record->id_is_cut)
        medea_run_repair(log->run, "cut_text", 1,
                         "line %zu: sacct cut '%.*s' short; sacct -P prints whole values",
                         log->input->line_number, MEDEA_QUOTE(id));
    const sacct_job job = make_job(jobs, record, log);
    return is_array ? add_tasks(jobs, &job, id, log) : add_job(jobs, job, id, log);
}

/* A job's own line sums its steps, unless sacct -X left them out and printed zero. */
static double cpu_time_of(const sacct_job *job, medea_log *log)
{
    if (job->cpu_time > 0 || job->step_cpu_time > 0)
        return job->cpu_time > 0 ? job->cpu_time : job->step_cpu_time;
    if (job->cpu_time != 0 || job->has_steps || job->run == 0)
        return job->cpu_time;
    medea_run_repair(
        log->run, "no_usage", 1,
        "job %s has no steps and a CPU time of zero, as with sacct -X, so its cpu_time "
        "is unknown",
        job->id ? job->id : "without an id");
    return NAN;
}

void medea_sacct_jobs_write(const medea_sacct_jobs *jobs, medea_log *log)
{
    double origin = NAN;
    for (size_t i = 0; i < jobs->count; i++)
        origin = fmin(origin, jobs->items[i].submit);
    origin = floor(origin);
    if (!isnan(origin))
        medea_log_fact(log, "start_time", medea_field_of(medea_real_text(origin).text));
    for (size_t i = 0; i < jobs->count; i++) {
        const sacct_job *job = &jobs->items[i];
        const medea_value row[MEDEA_JOB_COLUMN_COUNT] = {
            [MEDEA_JOB_NAME] = medea_string(job->id),
            [MEDEA_JOB_ATTEMPT] = medea_integer(job->attempt),
            [MEDEA_JOB_SUBMIT_TIME] = medea_real(job->submit - origin),
            [MEDEA_JOB_WAIT_TIME] = medea_real(job->wait),
            [MEDEA_JOB_RUN_TIME] = medea_real(job->run),
            [MEDEA_JOB_PROCESSORS] = medea_job_count(job->cpus),
            [MEDEA_JOB_NODES] = medea_job_count(job->nodes),
            [MEDEA_JOB_CPU_TIME] = medea_real(cpu_time_of(job, log)),
            [MEDEA_JOB_MEMORY] = medea_real(job->memory_is_unknown ? NAN : job->memory),
            [MEDEA_JOB_REQUESTED_PROCESSORS] = medea_job_count(job->asked_cpus),
            [MEDEA_JOB_REQUESTED_TIME] = medea_real(job->asked_time),
            [MEDEA_JOB_REQUESTED_MEMORY] = medea_real(job->asked_memory),
            [MEDEA_JOB_STATUS] = medea_string(job->status),
            [MEDEA_JOB_USER] = medea_string(job->user),
            [MEDEA_JOB_ACCOUNT] = medea_string(job->account),
            [MEDEA_JOB_APPLICATION] = medea_string(job->name),
            [MEDEA_JOB_QUEUE] = medea_string(job->queue),
            [MEDEA_JOB_PARTITION] = medea_string(job->partition),
            [MEDEA_JOB_GPUS] = medea_job_count(job->gpus),
            [MEDEA_JOB_ELIGIBLE_TIME] = medea_real(job->eligible - origin),
            [MEDEA_JOB_ENERGY] = medea_real(job->energy)};
        medea_log_add(log, row);
    }
}

void medea_sacct_jobs_release(medea_sacct_jobs *jobs)
{
    free(jobs->items);
    free(jobs->latest);
    medea_names_release(&jobs->ids);
    medea_names_release(&jobs->words);
}
