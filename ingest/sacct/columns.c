#include "ingest/sacct/columns.h"
#include <ctype.h>
#include <math.h>

typedef enum {
    WORD,
    FREE_TEXT,
    JOB_ID,
    STATE,
    EXIT_CODE,
    STAMP,
    DURATION,
    SECONDS,
    MINUTES,
    COUNT,
    BYTES,
    MEGABYTES,
    JOULES,
    RESOURCES,
    GENERIC_RESOURCES
} spelling;

struct medea_sacct_column {
    const char *names;
    spelling spelling;
    medea_sacct_item item;
    bool is_second_best; /* it counts only if no other column gave the item */
};

static const medea_sacct_column columns[] = {
    {"JobID", JOB_ID, MEDEA_SACCT_ID, false},
    {"JobIDRaw", JOB_ID, MEDEA_SACCT_ID, true},
    {"JobName", FREE_TEXT, MEDEA_SACCT_NAME, false},
    {"State", STATE, MEDEA_SACCT_STATE, false},
    {"User", WORD, MEDEA_SACCT_USER, false},
    {"UID", WORD, MEDEA_SACCT_USER, true},
    {"Account", WORD, MEDEA_SACCT_ACCOUNT, false},
    {"Group|GID", WORD, MEDEA_SACCT_ACCOUNT, true},
    {"QOS", WORD, MEDEA_SACCT_QOS, false},
    {"QOSRAW", WORD, MEDEA_SACCT_QOS, true},
    {"Partition", WORD, MEDEA_SACCT_PARTITION, false},
    {"NodeList", WORD, MEDEA_SACCT_NODE_LIST, false},
    {"Submit", STAMP, MEDEA_SACCT_SUBMIT, false},
    {"Eligible", STAMP, MEDEA_SACCT_ELIGIBLE, false},
    {"Start", STAMP, MEDEA_SACCT_START, false},
    {"End", STAMP, MEDEA_SACCT_END, false},
    {"Elapsed", DURATION, MEDEA_SACCT_ELAPSED, false},
    {"ElapsedRaw", SECONDS, MEDEA_SACCT_ELAPSED, false},
    {"Planned|Reserved", DURATION, MEDEA_SACCT_PLANNED, false},
    {"Suspended", DURATION, MEDEA_SACCT_SUSPENDED, false},
    {"Timelimit", DURATION, MEDEA_SACCT_LIMIT, false},
    {"TimelimitRaw", MINUTES, MEDEA_SACCT_LIMIT, false},
    {"CPUTime", DURATION, MEDEA_SACCT_ALLOCATED_TIME, false},
    {"CPUTimeRAW", SECONDS, MEDEA_SACCT_ALLOCATED_TIME, false},
    {"TotalCPU", DURATION, MEDEA_SACCT_TOTAL_CPU, false},
    {"UserCPU", DURATION, MEDEA_SACCT_USER_CPU, false},
    {"SystemCPU", DURATION, MEDEA_SACCT_SYSTEM_CPU, false},
    {"AllocCPUS|NCPUS", COUNT, MEDEA_SACCT_CPUS, false},
    {"AllocNodes|NNodes", COUNT, MEDEA_SACCT_NODES, false},
    {"NTasks", COUNT, MEDEA_SACCT_TASKS, false},
    {"ReqCPUS", COUNT, MEDEA_SACCT_ASKED_CPUS, false},
    {"ReqNodes", COUNT, MEDEA_SACCT_ASKED_NODES, false},
    {"ReqMem", MEGABYTES, MEDEA_SACCT_ASKED_MEMORY, false},
    {"MaxRSS", BYTES, MEDEA_SACCT_PEAK_MEMORY, false},
    {"AveRSS", BYTES, MEDEA_SACCT_MEAN_MEMORY, false},
    {"AllocTRES", RESOURCES, MEDEA_SACCT_CPUS, true},
    {"ReqTRES", RESOURCES, MEDEA_SACCT_ASKED_CPUS, true},
    {"TRESUsageInTot", RESOURCES, MEDEA_SACCT_TOTAL_MEMORY, true},
    {"AllocGRES", GENERIC_RESOURCES, MEDEA_SACCT_GPUS, true},
    {"ConsumedEnergyRaw", JOULES, MEDEA_SACCT_ENERGY, false},
    {"ConsumedEnergy", JOULES, MEDEA_SACCT_ENERGY, true},
    {"ExitCode|DerivedExitCode", EXIT_CODE, MEDEA_SACCT_UNUSED, false},
    {"Comment|AdminComment|SystemComment|Extra|Constraints|SubmitLine|WorkDir|StdOut|StdErr|StdIn|"
     "Container|Licenses",
     FREE_TEXT, MEDEA_SACCT_UNUSED, false},
    {"Cluster|Priority|Reason|Flags|Layout|AssocID|DBIndex|BlockID|WCKey|WCKeyID|McsLabel|"
     "Reservation|ReservationId|Restarts|FailedNode|SLUID|QOSREQ|ReqGRES|"
     "PlannedCPU|PlannedCPURAW|ResvCPU|ResvCPURAW|AveCPU|MinCPU|"
     "MinCPUNode|MinCPUTask|AveCPUFreq|ReqCPUFreq|ReqCPUFreqMin|ReqCPUFreqMax|ReqCPUFreqGov|"
     "MaxRSSNode|MaxRSSTask|MaxVMSize|MaxVMSizeNode|MaxVMSizeTask|AveVMSize|MaxPages|MaxPagesNode|"
     "MaxPagesTask|AvePages|MaxDiskRead|MaxDiskReadNode|MaxDiskReadTask|AveDiskRead|MaxDiskWrite|"
     "MaxDiskWriteNode|MaxDiskWriteTask|AveDiskWrite",
     WORD, MEDEA_SACCT_UNUSED, false}};

const medea_sacct_column *medea_sacct_column_find(medea_field name, bool is_cut)
{
    const medea_sacct_column *end = columns + MEDEA_COUNT(columns);
    char letters[32];
    size_t length = 0;
    for (size_t i = 0; i < name.length && length < sizeof letters; i++)
        if (name.text[i] != ' ')
            letters[length++] = name.text[i];
    name = (medea_field){letters, length};
    for (const medea_sacct_column *column = columns; column < end; column++)
        if (medea_field_is(name, column->names))
            return column;
    if (medea_field_starts(name, "TRESUsage"))
        return end - 1;
    for (const medea_sacct_column *column = columns; is_cut && name.length > 3 && column < end;
         column++)
        if (strncasecmp(column->names, name.text, name.length) == 0)
            return column;
    return NULL;
}

bool medea_sacct_is_free_text(const medea_sacct_column *column)
{
    return column && column->spelling == FREE_TEXT;
}

medea_sacct_item medea_sacct_column_item(const medea_sacct_column *column)
{
    return column ? column->item : MEDEA_SACCT_UNUSED;
}

void medea_sacct_record_clear(medea_sacct_record *record)
{
    *record = (medea_sacct_record){0};
    for (size_t i = 0; i < MEDEA_SACCT_NUMBER_COUNT; i++)
        record->numbers[i] = NAN;
    for (size_t i = 0; i < MEDEA_SACCT_TEXT_COUNT; i++)
        record->texts[i].text = "";
}

/* Slurm's K to P are powers of 1024, for counts too. `bare` is the worth of a number without one.
 */
static bool read_scaled(medea_field value, double bare, double *out)
{
    static const char prefixes[] = "KMGTP";
    const char *prefix =
        value.length > 1 ? strchr(prefixes, toupper((unsigned char)value.text[value.length - 1]))
                         : NULL;
    value.length -= prefix != NULL;
    /* Only a spreadsheet writes 2,000 or 2.000 for a plain count. */
    const bool is_grouped =
        !prefix && value.length > 4 && strchr(".,", value.text[value.length - 4]);
    if (is_grouped || !medea_field_number(value, out) || *out < 0)
        return false;
    *out *= prefix ? ldexp(1, 10 * (int)(prefix - prefixes + 1)) : bare;
    return true;
}

/* A request of 0 is for all of a node's memory, however much that is. */
static bool read_asked_memory(medea_field value, medea_sacct_record *record, double *out)
{
    const char last = value.text[value.length - 1];
    const bool qualified = last == 'c' || last == 'n' || last == '?';
    value.length -= qualified;
    if (!read_scaled(value, 0x1p20, out))
        return false;
    if (*out == 0 || last == '?')
        *out = NAN;
    else
        record->memory_per = (char)(qualified ? last : '\0');
    return true;
}

static void set_if_unknown(medea_sacct_record *record, medea_sacct_item item, medea_field value,
                           double bare)
{
    double number;
    if (isnan(record->numbers[item]) && read_scaled(value, bare, &number))
        record->numbers[item] = number;
}

/* Only in energy do Slurm's prefixes stand for powers of 1000. Without a meter it prints 0, or its
 * own code for no value, which is just below 2^64. */
static bool read_energy(medea_field value, double *out)
{
    static const char prefixes[] = "KMGTPE";
    const char *prefix = strchr(prefixes, toupper((unsigned char)value.text[value.length - 1]));
    value.length -= prefix != NULL;
    if (!medea_field_number(value, out) || *out < 0)
        return false;
    *out *= prefix ? pow(1000, (double)(prefix - prefixes + 1)) : 1;
    *out = *out > 0 && *out < 1e18 ? *out : NAN;
    return true;
}

/* Takes the next of "name=value,name=value" off `list`. An item without the sign has no value. */
static bool next_resource(medea_field *list, char sign, medea_field *name, medea_field *value)
{
    if (list->length == 0)
        return false;
    const char *end = list->text + list->length, *comma = memchr(list->text, ',', list->length);
    const char *stop = comma ? comma : end;
    const char *mark = memrchr(list->text, sign, (size_t)(stop - list->text));
    *name = medea_field_between(list->text, mark ? mark : stop);
    *value = medea_field_between(mark ? mark + 1 : stop, stop);
    *list = medea_field_between(comma ? comma + 1 : end, end);
    return true;
}

/* "gres/gpu=4" is the sum of the typed counts such as "gres/gpu:a100=4"; either may be missing. */
static double count_gpus(medea_field list, const char *word, char sign)
{
    const size_t length = strlen(word);
    double all = 0, typed = 0, count;
    for (medea_field name, value; next_resource(&list, sign, &name, &value);) {
        if (!medea_field_starts(name, word) || !read_scaled(value, 1, &count))
            continue;
        if (name.length == length)
            all += count;
        else if (name.text[length] == ':')
            typed += count;
    }
    return fmax(all, typed);
}

/* billing=4,cpu=4,gres/gpu=1,mem=8G,node=1 */
static bool read_resources(medea_field list, medea_sacct_item item, medea_sacct_record *record)
{
    const bool is_usage = item == MEDEA_SACCT_TOTAL_MEMORY, is_given = item == MEDEA_SACCT_CPUS;
    double *gpus = &record->numbers[is_given ? MEDEA_SACCT_GPUS : MEDEA_SACCT_ASKED_GPUS];
    double *energy = &record->numbers[MEDEA_SACCT_ENERGY];
    if (!is_usage)
        *gpus = fmax(*gpus, count_gpus(list, "gres/gpu", '='));
    for (medea_field name, value; next_resource(&list, '=', &name, &value);) {
        if (name.text + name.length == value.text)
            return false;
        if (medea_field_is(name, "mem"))
            set_if_unknown(record, is_usage ? item : MEDEA_SACCT_ASKED_MEMORY, value,
                           is_usage ? 1 : 0x1p20);
        else if (!is_usage && medea_field_is(name, "cpu"))
            set_if_unknown(record, item, value, 1);
        else if (!is_usage && medea_field_is(name, "node"))
            set_if_unknown(record, is_given ? MEDEA_SACCT_NODES : MEDEA_SACCT_ASKED_NODES, value,
                           1);
        else if (is_given && medea_field_is(name, "energy") && isnan(*energy) &&
                 !(value.length > 0 && read_energy(value, energy)))
            *energy = NAN;
    }
    return true;
}

static const char *read_stamp(medea_field value, medea_date_order order, medea_sacct_record *record,
                              double *out)
{
    medea_date date;
    int64_t unix_time;
    if (medea_parse_integer(value.text, value.length, &unix_time) && unix_time > 100000000) {
        *out = (double)unix_time;
        record->has_zone = true;
        return NULL;
    }
    if (!medea_parse_date(value, &date))
        return "a whole date (run sacct without SLURM_TIME_FORMAT)";
    *out = medea_date_seconds(date, order);
    record->has_zone = date.has_zone;
    return isnan(*out) ? "a clear date; say --dates day-first or --dates month-first" : NULL;
}

static const char *read_number(const medea_sacct_column *column, medea_field value,
                               medea_date_order order, medea_sacct_record *record, double *out)
{
    switch (column->spelling) {
    case STAMP:
        return read_stamp(value, order, record, out);
    case DURATION:
        return medea_parse_duration(value, out) ? NULL : "a duration";
    case MEGABYTES:
        return read_asked_memory(value, record, out) ? NULL : "an amount of memory";
    case RESOURCES:
        return read_resources(value, column->item, record) ? NULL : "a list of resources";
    case GENERIC_RESOURCES:
        *out = count_gpus(value, "gpu", ':');
        return NULL;
    case JOULES:
        return read_energy(value, out) ? NULL : "an amount of energy";
    case COUNT:
    case BYTES:
        return read_scaled(value, 1, out) ? NULL : "a number";
    default:
        return medea_is_digit(value.text[value.length - 1]) &&
                       read_scaled(value, column->spelling == MINUTES ? 60 : 1, out)
                   ? NULL
                   : "a number";
    }
}

static const char *check_text(spelling kind, medea_field value)
{
    if (kind == JOB_ID && (value.length == 0 || !medea_is_digit(*value.text)))
        return "a job's id";
    if (kind == STATE && value.length > 0 && !isalpha((unsigned char)*value.text))
        return "a state";
    if (kind == EXIT_CODE && value.length > 0 && !medea_is_digit(*value.text))
        return "an exit code";
    return NULL;
}

const char *medea_sacct_read(const medea_sacct_column *column, medea_field value,
                             medea_date_order order, medea_sacct_record *record)
{
    if (!column)
        return NULL;
    if (column->item >= MEDEA_SACCT_ID) {
        if (column->item != MEDEA_SACCT_UNUSED &&
            !(column->is_second_best && medea_sacct_text(record, column->item)->length > 0))
            *medea_sacct_text(record, column->item) = value;
        return check_text(column->spelling, value);
    }
    if (value.length == 0 && column->spelling == GENERIC_RESOURCES)
        value = medea_field_of("gpu:0");
    if (value.length == 0 ||
        (!medea_is_digit(*value.text) &&
         medea_field_is(value,
                        "Unknown|None|UNLIMITED|INFINITE|Partition_Limit|INVALID|N/A|NA|NaN"))) {
        record->never_started |= column->item == MEDEA_SACCT_START && value.length > 0;
        return NULL;
    }
    double number = NAN;
    const char *expected = read_number(column, value, order, record, &number);
    if (!expected && !isnan(number) &&
        !(column->is_second_best && record->numbers[column->item] > 0))
        record->numbers[column->item] = number;
    return expected;
}
