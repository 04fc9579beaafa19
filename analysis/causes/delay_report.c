#include "analysis/causes/blame.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_NAMED = 3, MOST_BARS = 10 };

static const double least_share = 0.1;    /* of the waiting, to be told in a sentence */
static const double least_waiting = 0.01; /* of the threads' time, to make a headline */

/* A group's cost by location, and the locations, costliest first. */
typedef struct {
    double *seconds;
    size_t *order;
    size_t main_count; /* those that together carry nine tenths */
} culprits;

static culprits find_culprits(medea_blames *self, uint32_t subject)
{
    const medea_inquiry *inquiry = self->inquiry;
    const size_t count = inquiry->run->location_count;
    culprits all = {.seconds = medea_pool_take(&self->pool, count, sizeof *all.seconds),
                    .order = medea_pool_take(&self->pool, count, sizeof *all.order)};
    if (!all.seconds || !all.order)
        return all;
    for (const medea_delay_cost *cost = inquiry->costs.items;
         cost < inquiry->costs.items + inquiry->costs.count; cost++)
        if (self->subjects.of_place[cost->place] == subject)
            all.seconds[cost->location] += (cost->direct_ns + cost->indirect_ns) / 1e9;
    medea_order_descending(all.seconds, count, all.order);
    for (double sum = 0; all.main_count < count && sum < 0.9 * self->subjects.sums[subject].cost;)
        sum += all.seconds[all.order[all.main_count++]];
    return all;
}

static const medea_place *first_place(const medea_blames *self, uint32_t subject)
{
    uint32_t place = 0;
    while (self->subjects.of_place[place] != subject)
        place++;
    return &self->inquiry->places.items[place];
}

static void add_culprits(const medea_blames *self, const culprits *all, medea_text *text)
{
    const size_t named = MEDEA_MIN(all->main_count, MOST_NAMED);
    for (size_t i = 0; i < named; i++) {
        medea_text_add_separator(text, i, named);
        medea_text_format(text, "%s from %s",
                          medea_show_share(all->seconds[all->order[i]] / self->waiting),
                          self->inquiry->run->locations[all->order[i]].name);
    }
    if (all->main_count > named)
        medea_text_format(text, ", and most of the rest from %s other%s",
                          medea_show_number(all->main_count - named),
                          medea_plural(all->main_count - named));
}

uint32_t medea_delay_culprit(medea_blames *self, uint32_t subject)
{
    const culprits all = find_culprits(self, subject);
    return all.main_count == 1 ? (uint32_t)all.order[0] : MEDEA_NONE;
}

const char *medea_delay_sentence(medea_blames *self, uint32_t subject)
{
    const medea_places *places = &self->inquiry->places;
    const medea_place *place = first_place(self, subject);
    const culprits all = find_culprits(self, subject);
    const bool is_one = all.main_count == 1;
    const double cost = is_one ? all.seconds[all.order[0]] : self->subjects.sums[subject].cost;
    medea_text text = {0};
    if (is_one)
        medea_text_format(&text, "%s's ", places->run->locations[all.order[0]].name);
    if (place == &places->items[places->idle])
        medea_text_add(&text, "starting late");
    else
        medea_text_format(&text, "extra time in %s", self->subjects.names.strings[subject]);
    medea_text_format(&text, " causes %s of all %swaiting%s (%s)%s",
                      medea_show_share(cost / self->waiting),
                      medea_inquiry_blind_spot(self->inquiry) ? "known " : "",
                      self->device_waiting > 0 ? " for other ranks and threads" : "",
                      medea_show_seconds(cost), is_one ? "" : ": ");
    if (!is_one)
        add_culprits(self, &all, &text);
    medea_text_add(&text, ".");
    if (place->use == MEDEA_USE_MPI && medea_is_communication(place->activity))
        medea_text_add(&text, " That time is not waiting for a partner's call: look for slow "
                              "transfers, or more ranks than cores.");
    const char *sentence = medea_pool_text(&self->pool, medea_text_string(&text));
    self->pool.failed |= text.failed;
    medea_text_release(&text);
    return sentence;
}

void medea_delays_add_findings(medea_blames *self, medea_result *result)
{
    const size_t *order = medea_blames_by_cost(self, &self->subjects);
    if (!order || self->explained == 0)
        return;
    /* Waiting is not small just because much is unknown. */
    const double unknown =
        medea_account_total(&self->inquiry->account, self->inquiry->run).ns[MEDEA_TIME_UNKNOWN] /
        1e9;
    const double weight = self->waiting / (self->thread_seconds - unknown);
    if (weight >= least_waiting)
        medea_headline(result, "Traced to its cause, %s",
                       medea_delay_sentence(self, (uint32_t)order[0]));
    else
        medea_finding(result, "Waiting%s takes only %s of the threads' %stime, and %s",
                      self->device_waiting > 0 ? " for other ranks and threads" : "",
                      medea_show_share(weight), unknown > 0 ? "known " : "",
                      medea_delay_sentence(self, (uint32_t)order[0]));
    for (size_t i = 1; weight >= least_waiting && i < MOST_NAMED; i++)
        if (self->subjects.sums[order[i]].cost >= least_share * self->waiting)
            medea_finding(result, "Next, %s", medea_delay_sentence(self, (uint32_t)order[i]));
}

void medea_delays_add_table(medea_blames *self, medea_result *result)
{
    const medea_inquiry *inquiry = self->inquiry;
    const size_t most = inquiry->costs.count;
    medea_delay_cost *rows = medea_pool_take(&self->pool, most, sizeof *rows);
    double *totals = medea_pool_take(&self->pool, most, sizeof *totals);
    size_t *order = medea_pool_take(&self->pool, most, sizeof *order);
    medea_map index = {0};
    for (size_t i = 0; !self->pool.failed && i < most; i++) {
        const medea_delay_cost *cost = &inquiry->costs.items[i];
        const uint64_t *row = medea_map_insert(
            &index, medea_pair_key(cost->location, self->callpaths.of_place[cost->place]),
            index.count);
        self->pool.failed |= !row;
        if (row) {
            rows[*row] = (medea_delay_cost){cost->location, cost->place,
                                            rows[*row].direct_ns + cost->direct_ns,
                                            rows[*row].indirect_ns + cost->indirect_ns};
            totals[*row] += (cost->direct_ns + cost->indirect_ns) / 1e9;
        }
    }
    const size_t count = self->pool.failed ? 0 : index.count;
    medea_order_descending(totals, count, order);
    medea_table *table = medea_result_table(
        result, "delays", "Delays, and the waiting that they cause", MEDEA_SHOW_HEAD,
        "location:id name:text callpath:text seconds:seconds share:share direct:seconds "
        "indirect:seconds");
    for (size_t i = 0; i < count; i++) {
        const medea_delay_cost *row = &rows[order[i]];
        MEDEA_ROW(table, medea_integer(row->location),
                  medea_string(inquiry->run->locations[row->location].name),
                  medea_string(self->callpaths.names.strings[self->callpaths.of_place[row->place]]),
                  medea_real(totals[order[i]]), medea_real(totals[order[i]] / self->waiting),
                  medea_real(row->direct_ns / 1e9), medea_real(row->indirect_ns / 1e9));
    }
    medea_map_release(&index);
}

void medea_delays_draw(medea_blames *self, medea_result *result)
{
    const size_t *order = medea_blames_by_cost(self, &self->subjects);
    const medea_delay_costs *costs = &self->inquiry->costs;
    const char *names[MOST_BARS];
    double shares[2][MOST_BARS] = {0};
    size_t count = 0;
    for (; order && count < MEDEA_MIN(self->subjects.names.count, MOST_BARS) &&
           self->subjects.sums[order[count]].cost > 0.002 * self->waiting;
         count++) {
        names[count] = self->subjects.names.strings[order[count]];
        for (size_t i = 0; i < costs->count; i++) {
            const bool is_own = self->subjects.of_place[costs->items[i].place] == order[count];
            shares[0][count] += is_own ? costs->items[i].direct_ns / 1e9 / self->waiting : 0;
            shares[1][count] += is_own ? costs->items[i].indirect_ns / 1e9 / self->waiting : 0;
        }
    }
    if (count == 0)
        return;
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = "delays",
                                .title = "What causes the waiting",
                                .caption = "Extra time in a region makes its partners wait "
                                           "directly, and their partners indirectly.",
                                .x = {"share of all waiting", MEDEA_UNIT_SHARE, .from_zero = true},
                                .y = {.categories = names, .category_count = count}});
    for (int i = 0; i <= 1; i++)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_BARS, i ? "indirect" : "direct",
                                                i, .count = count, .y = shares[i]});
}
