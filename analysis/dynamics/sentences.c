#include "analysis/dynamics/telling.h"

enum {
    MOST_TOLD = 8,
    MOST_HEADLINES = 2,
    MOST_PEAKS_TOLD = 3,
    MOST_AMOUNTS_TOLD = 2,
    MOST_NAMED = 2
};

typedef struct {
    const medea_review *review;
    size_t lead;
    const medea_property *property;
    const medea_course *course;
    medea_text *text;
    medea_pool *pool; /* of the phrases */
} teller;

static const char *moment(const teller *self, size_t index)
{
    const double *times = self->course->times;
    const char *name = medea_pool_format(self->pool, "%s %lld", self->review->noun,
                                         (long long)medea_course_number(self->course, index));
    return times && times[index] > times[0]
               ? medea_pool_format(self->pool, "%s (%s in)", name,
                                   medea_show_seconds(times[index] - times[0]))
               : name;
}

/* " 60%", where that says something. */
static const char *percentage(const teller *self, double share)
{
    return share > 0 && share < 10
               ? medea_pool_format(self->pool, share < 0.095 ? " %.2g%%" : " %.0f%%", 100 * share)
               : "";
}

static bool is_duration(const medea_course *course)
{
    return course->unit == MEDEA_UNIT_SECONDS && course->role != MEDEA_COURSE_AMOUNT;
}

/* What happens and when. */
static void add_movement(const teller *self, size_t stairs)
{
    const medea_property *is = self->property;
    const bool rises = is->after > is->before;
    const char *from = moment(self, is->from), *to = moment(self, is->to);
    const char *share =
        percentage(self, is->after >= 0 ? fabs(medea_property_size(is)) / is->before : 0);
    const char *verb = !is_duration(self->course) ? "has" : rises ? "degrades, in" : "improves, in";
    medea_text *text = self->text;
    if (stairs > 0)
        medea_text_format(text, " %s%s in %zu steps between %s and %s",
                          rises ? "climbs" : "descends", share, stairs, from, to);
    else if (is->kind == MEDEA_PROPERTY_STEP)
        medea_text_format(text, " steps %s%s%s at %s", is->returns ? "back " : "",
                          rises ? "up" : "down", share, from);
    else if (is->kind == MEDEA_PROPERTY_TREND)
        medea_text_format(text, " %s a trend that %s%s between %s and %s", verb,
                          rises ? "rises" : "falls", share, from, to);
    else if (is->kind == MEDEA_PROPERTY_PEAK && is->to > is->from)
        medea_text_format(text, " %s between %s and %s", rises ? "peaks" : "dips", from, to);
    else if (is->kind == MEDEA_PROPERTY_PEAK)
        medea_text_format(text, " %s at %s", rises ? "peaks" : "dips", from);
    else if (is->kind == MEDEA_PROPERTY_PERIODIC)
        medea_text_format(text, " is periodic: every %.*g %ss, first at %s",
                          (int)fmax(log10(is->period + 0.5) + 1, 3), is->period, self->review->noun,
                          from);
    else
        medea_text_format(text, " becomes %s variable at %s", rises ? "more" : "less", from);
}

static void add_levels(const teller *self)
{
    const medea_property *is = self->property;
    const bool ends = is->to + 1 + (size_t)is->period < self->course->count && !is->returns;
    if (is->period > 0 && ends)
        medea_text_format(self->text, " and until %s", moment(self, is->to));
    medea_text_format(self->text, ",%s from %s to %s%s", is->period > 0 ? " it goes" : "",
                      medea_show(is->before, self->course->unit).text,
                      medea_show(is->after, self->course->unit).text,
                      is->kind == MEDEA_PROPERTY_VARIABILITY ? " in standard deviation" : "");
    if (is->kind == MEDEA_PROPERTY_STEP && ends)
        medea_text_format(self->text, ", until %s", moment(self, is->to));
}

static void add_cost(const teller *self)
{
    const medea_property *property = self->property;
    const bool is_warm_up = property->kind == MEDEA_PROPERTY_STEP && property->excess < 0 &&
                            2 * property->from < property->to;
    const double seconds = is_warm_up ? property->area : property->excess;
    const double share =
        self->review->history ? fabs(seconds) / self->review->history->run_seconds : NAN;
    if (!is_duration(self->course) || isnan(seconds))
        return;
    medea_text_format(self->text, "; %s %s",
                      is_warm_up    ? "until then this costs"
                      : seconds > 0 ? "this costs"
                                    : "this saves",
                      medea_show_seconds(fabs(seconds)));
    if (share > 0 && share < 1)
        medea_text_format(self->text, ",%s of the run", percentage(self, share));
}

static bool shares_location(const medea_course *a, const medea_course *b)
{
    for (size_t i = 0; i < a->location_count; i++)
        for (size_t j = 0; j < b->location_count; j++)
            if (a->locations[i] == b->locations[j])
                return true;
    return false;
}

typedef enum { UNTOLD, OTHERS_WAIT, WAITS_LESS, LIKEWISE, CONTRARY } relation;

static relation relation_of(const teller *self, const medea_sighting *other)
{
    const medea_course *course = &self->review->courses[other->course];
    const double size = medea_property_size(self->property);
    const bool is_likewise = medea_property_size(&other->property) * size > 0;
    const bool is_work = self->course->role == MEDEA_COURSE_WORK;
    if (is_work && course->role == MEDEA_COURSE_WAIT && size > 0 &&
        self->property->kind != MEDEA_PROPERTY_VARIABILITY &&
        is_likewise != shares_location(course, self->course))
        return is_likewise ? OTHERS_WAIT : WAITS_LESS;
    if (is_work && course->role == MEDEA_COURSE_AMOUNT &&
        course->callpath != self->course->callpath && course->callpath != MEDEA_NONE &&
        !medea_history_waits_in(self->review->history, course->callpath))
        return UNTOLD;
    if (course->role == MEDEA_COURSE_WHOLE ||
        (course->role == MEDEA_COURSE_LOSS && self->course->role < MEDEA_COURSE_WAIT))
        return UNTOLD;
    return is_likewise ? LIKEWISE : CONTRARY;
}

/* Adds `opening` and the names of those that are related so, if there are any. */
static bool add_related(const teller *self, relation wanted, const char *opening)
{
    const medea_review *review = self->review;
    const char *names[MOST_NAMED + 1];
    size_t count = 0;
    for (size_t i = 0; i < review->sighting_count && review->sightings[i].lead != SIZE_MAX; i++) {
        const medea_course *course = &review->courses[review->sightings[i].course];
        if (i == self->lead || review->sightings[i].lead != self->lead ||
            relation_of(self, &review->sightings[i]) != wanted)
            continue;
        const char *name = wanted < LIKEWISE
                               ? medea_history_region(review->history, course->callpath)
                               : course->subject;
        if (review->history && medea_starts_with(name, "The "))
            name = medea_pool_format(self->pool, "t%s", name + 1);
        bool is_new = true;
        for (size_t j = 0; j < MEDEA_MIN(count, MEDEA_COUNT(names)); j++)
            is_new &= strcmp(names[j], name) != 0;
        if (is_new && count++ < MEDEA_COUNT(names))
            names[count - 1] = name;
    }
    if (count > 0) {
        medea_text_add(self->text, opening);
        medea_text_add_some(self->text, names, count, MOST_NAMED);
    }
    return count > 0;
}

void medea_tell_event(const medea_review *review, size_t lead, medea_text *text)
{
    medea_pool pool = {0};
    const medea_sighting *sighting = &review->sightings[lead];
    const medea_property *told = sighting->stair_count ? &sighting->staircase : &sighting->property;
    const teller self = {review, lead, told, &review->courses[sighting->course], text, &pool};
    const medea_run *run = review->history ? review->history->run : NULL;
    medea_text_add(text, self.course->subject);
    add_movement(&self, sighting->stair_count);
    add_levels(&self);
    add_cost(&self);
    const bool has_threads = run && run->location_count > run->process_count;
    if (!add_related(&self, OTHERS_WAIT,
                     has_threads ? ", and the other threads wait for it in "
                                 : ", and the other ranks wait for it in "))
        (void)add_related(&self, WAITS_LESS, ", while it waits less in ");
    medea_text_add(text, ".");
    if (add_related(&self, LIKEWISE, " The same shows in "))
        medea_text_add(text, ".");
    if (add_related(&self, CONTRARY, " The opposite shows in "))
        medea_text_add(text, ".");
    text->failed |= pool.failed;
    medea_pool_release(&pool);
}

bool medea_is_worth_telling(const medea_review *review, size_t index)
{
    const medea_sighting *sighting = &review->sightings[index];
    return sighting->lead == index && !sighting->is_later_stair &&
           !medea_is_descheduling(&review->courses[sighting->course]) &&
           !(sighting->property.kind == MEDEA_PROPERTY_PEAK &&
             review->courses[sighting->course].role == MEDEA_COURSE_AMOUNT);
}

static void tell_steadiness(const medea_review *review, bool has_peaks, medea_result *result)
{
    size_t known = 0;
    for (size_t i = 0; i < review->course_count; i++)
        known += review->courses[i].behaviour.known >= MEDEA_SHORTEST_SERIES;
    const bool swings = review->course_count > 0 && review->courses->behaviour.correlation > 0.5;
    const bool is_brief =
        review->history && review->loop_seconds < review->history->run_seconds / 2;
    const char *subject = is_brief ? "The iterations, which take less than half of the run, are"
                          : review->history ? "The run is"
                          : known > 1       ? "The series are"
                                            : "The series is";
    if (known == 0)
        medea_headline(
            result,
            "There are too few values to say how they change over time: that takes %d or more.",
            MEDEA_SHORTEST_SERIES);
    else if (swings)
        medea_finding(result,
                      "No change stands out, but %s swings slowly: each value is much like the "
                      "last (correlation %.2f), and such noise can hide one.",
                      review->courses->name, review->courses->behaviour.correlation);
    else if (has_peaks)
        medea_finding(result, "%s steady but for peaks.", subject);
    else
        medea_finding(result,
                      "%s steady: no step, trend, peak, period or change of variability stands out "
                      "from the noise%s.",
                      subject, review->history ? " and costs enough to matter" : "");
}

static void warn_of_limits(const medea_review *review, medea_result *result)
{
    size_t short_ones = 0, wanderers = 0;
    const char *wanderer = NULL;
    for (size_t i = 0; i < review->examined; i++) {
        const medea_course *course = &review->courses[i];
        short_ones += course->behaviour.known < MEDEA_SHORTEST_SERIES;
        if (course->behaviour.wanders && course->role != MEDEA_COURSE_AMOUNT && wanderers++ == 0)
            wanderer = course->name;
    }
    if (short_ones > 0 && short_ones < review->examined && !review->history)
        medea_warn(result, "%zu of the %zu series have under %d values, too few to examine",
                   short_ones, review->examined, MEDEA_SHORTEST_SERIES);
    if (wanderer)
        (review->in_report ? medea_note : medea_warn)(
            result,
            "%s%s no steady level to test against, like a random walk; the main movements "
            "are given, without a confidence%s",
            wanderer, wanderers > 1 ? " and others have" : " has", review->in_report ? "." : "");
}

void medea_tell_findings(medea_review *review, medea_result *result)
{
    size_t told = 0, untold = 0, peaks = 0, amounts = 0, others = 0;
    medea_text text = {0};
    for (size_t i = 0; i < review->sighting_count; i++)
        others += review->sightings[i].property.kind != MEDEA_PROPERTY_PEAK &&
                  !medea_is_descheduling(&review->courses[review->sightings[i].course]);
    if (others == 0)
        tell_steadiness(review, review->sighting_count > 0, result);
    for (size_t i = 0; i < review->sighting_count; i++) {
        const medea_sighting *sighting = &review->sightings[i];
        const bool is_peak = sighting->property.kind == MEDEA_PROPERTY_PEAK;
        if (!medea_is_worth_telling(review, i) ||
            sighting->property.returns) /* told with its start */
            continue;
        if (told == MOST_TOLD || (is_peak && peaks++ >= MOST_PEAKS_TOLD) ||
            (review->courses[sighting->course].role == MEDEA_COURSE_AMOUNT &&
             amounts++ >= MOST_AMOUNTS_TOLD)) {
            untold++;
            continue;
        }
        medea_text_clear(&text);
        medea_tell_event(review, i, &text);
        const bool is_main =
            told++ < (review->in_report ? 1 : MOST_HEADLINES) && sighting->weight >= 0.02;
        (is_main ? medea_headline : medea_finding)(result, "%s", medea_text_string(&text));
    }
    if (untold > 0)
        medea_finding(result, "The table `properties` has %s smaller one%s too.",
                      medea_show_number(untold), medea_plural(untold));
    warn_of_limits(review, result);
    review->pool.failed |= text.failed;
    medea_text_release(&text);
}
