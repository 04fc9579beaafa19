/* A name's number is twice its place in its side, plus 1 on the devices' side. */
#include "ingest/device_calls.h"
#include "ingest/field.h"
#include "ingest/mpi_calls.h"
#include "ingest/spans/spans.h"

uint32_t medea_span_name(medea_span_book *book, medea_span_kind kind, const char *text,
                         size_t length)
{
    const bool on_stream = kind >= MEDEA_SPAN_KERNEL;
    medea_names *names = &book->sides[on_stream].names;
    const size_t known = names->count;
    const uint32_t id =
        medea_reserve(book->sides[on_stream].meanings, book->sides[on_stream].capacity, known + 1)
            ? medea_names_add(names, text, length)
            : MEDEA_NONE;
    if (id == MEDEA_NONE) {
        book->run->pool.failed = true;
        return MEDEA_NONE;
    }
    book->has_frames |= kind == MEDEA_SPAN_FRAME;
    if (id == known)
        book->sides[on_stream].meanings[id] = (medea_span_meaning){.kind = kind};
    return 2 * id + on_stream;
}

uint32_t medea_span_find_name(const medea_span_book *book, bool on_stream, const char *text,
                              size_t length)
{
    const uint32_t id = medea_names_find(&book->sides[on_stream].names, text, length);
    return id == MEDEA_NONE ? id : 2 * id + on_stream;
}

const char *medea_span_name_text(const medea_span_book *book, uint32_t name)
{
    return book->sides[name % 2].names.strings[name / 2];
}

void medea_span_name_range(medea_span_book *book, medea_raw_span *span, const char *text,
                           size_t length, bool any_step)
{
    size_t digits = length;
    while (digits > 0 && medea_is_digit(text[digits - 1]))
        digits--;
    medea_field word = {text, digits};
    while (digits < length && word.length > 0 && strchr("# _-:=", text[word.length - 1]))
        word.length--;
    int64_t step;
    if (digits < length &&
        medea_field_is(word, any_step ? "ProfilerStep|step|iter|iteration|batch|train_step|timestep"
                                      : "ProfilerStep") &&
        medea_parse_integer(text + digits, length - digits, &step)) {
        length = word.length;
        medea_span_attach(book, span,
                          (medea_event){.kind = MEDEA_EVENT_ITERATION, .sequence = (uint64_t)step});
    }
    span->name = medea_span_name(book, MEDEA_SPAN_RANGE, text, length);
}

/* clang and uftrace give a program's own functions, which may be called clMain or acc_sum. */
static medea_region host_region(const char *name, medea_span_kind kind, bool has_devices)
{
    if (kind == MEDEA_SPAN_OVERHEAD)
        return (medea_region){.name = name, .paradigm = "measurement_system", .role = "artificial"};
    const char *paradigm = medea_gpu_paradigm(name);
    if (kind != MEDEA_SPAN_CALL &&
        !(paradigm && (has_devices || strcmp(paradigm, "hip") == 0) && !strpbrk(name, " (:")))
        return (medea_region){.name = name};
    return (medea_region){
        .name = name, .paradigm = paradigm ? paradigm : "cuda", .role = medea_gpu_call_role(name)};
}

static const char *activity_role(const char *name, medea_span_kind kind)
{
    if (kind == MEDEA_SPAN_ACTIVITY)
        return medea_gpu_activity_role(name);
    if (kind == MEDEA_SPAN_KERNEL)
        return medea_gpu_kernel_role(name);
    return kind == MEDEA_SPAN_COPY ? MEDEA_ROLE_COPY : MEDEA_ROLE_FILL;
}

static void define_host_regions(medea_span_book *book)
{
    const medea_names *names = &book->sides[0].names, *kernels = &book->sides[1].names;
    for (size_t i = 0; i < names->count; i++) {
        medea_span_meaning *meaning = &book->sides[0].meanings[i];
        const char *name = *names->strings[i] ? names->strings[i] : "(unnamed)";
        medea_region region = host_region(name, meaning->kind, kernels->count > 0);
        if (medea_names_find(kernels, name, strlen(name)) != MEDEA_NONE)
            region.name = medea_pool_format(&book->run->pool, "%s (host)", name);
        meaning->region = medea_mpi_add_region(book->run, region);
        if (!region.role)
            continue;
        meaning->is_referred_to = medea_gpu_role_is_referred_to(region.role);
        meaning->waits = !meaning->is_referred_to && strcmp(region.role, "wrapper") != 0;
        book->is_hip |= strcmp(region.paradigm, "hip") == 0;
    }
}

void medea_span_define_regions(medea_span_book *book)
{
    define_host_regions(book);
    const medea_names *names = &book->sides[1].names;
    for (size_t i = 0; i < names->count; i++) {
        medea_span_meaning *meaning = &book->sides[1].meanings[i];
        const char *name = *names->strings[i] ? names->strings[i] : "(unnamed kernel)";
        meaning->region = medea_run_add_region(
            book->run, &(medea_region){.name = name,
                                       .paradigm = book->is_hip ? "hip" : "cuda",
                                       .role = activity_role(name, meaning->kind)});
    }
}
