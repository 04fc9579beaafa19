/* The fastest choice of some factors, for each case of the others. */
#include "analysis/compare/sections.h"
#include "analysis/series/series.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_WINNERS = 4, MOST_CASES_NAMED = 2, MOST_CHOICES_DRAWN = 24, MOST_CASES_DRAWN = 32 };

typedef struct {
    size_t best, second, entrants; /* configurations */
    medea_repeated_ratio margin;   /* the second's time over the best's */
} contest;

typedef struct {
    const medea_grid *grid;
    const medea_lineup *lineup;
    unsigned chosen, others;
    uint32_t *cases, *choices; /* by configuration */
    size_t case_count, choice_count, held;
    contest *contests; /* by case */
    medea_pool *pool;
} tournament;

static double seconds_of(const tournament *self, size_t side)
{
    return medea_lineup_total(self->lineup, side).mean;
}

static void hold_contests(tournament *self)
{
    for (size_t side = 0; side < self->grid->side_count; side++) {
        contest *round = &self->contests[self->cases[side]];
        if (round->entrants == 0 || seconds_of(self, side) < seconds_of(self, round->best)) {
            round->second = round->best;
            round->best = side;
        } else if (round->entrants == 1 ||
                   seconds_of(self, side) < seconds_of(self, round->second)) {
            round->second = side;
        }
        self->held += ++round->entrants == 2;
    }
    for (contest *round = self->contests; round < self->contests + self->case_count; round++)
        round->margin = medea_repeated_compare(medea_lineup_total(self->lineup, round->second),
                                               medea_lineup_total(self->lineup, round->best));
}

static const char *choice_of(const tournament *self, size_t side)
{
    return medea_grid_label(self->grid, side, self->chosen, self->pool);
}

static const char *case_of(const tournament *self, size_t side)
{
    return medea_grid_label(self->grid, side, self->others, self->pool);
}

static bool is_won_by(const tournament *self, const contest *round, size_t choice)
{
    return round->entrants > 1 && !(round->margin.p >= MEDEA_SIGNIFICANCE) &&
           self->choices[round->best] == choice;
}

static void add_winner(const tournament *self, size_t choice, size_t wins, medea_text *text)
{
    const char *cases[MOST_CASES_NAMED + 1], *name = "";
    double least = INFINITY, most = 0;
    size_t count = 0;
    for (const contest *round = self->contests; round < self->contests + self->case_count;
         round++) {
        if (!is_won_by(self, round, choice))
            continue;
        if (count == 0)
            name = choice_of(self, round->best);
        if (count < MEDEA_COUNT(cases))
            cases[count++] = case_of(self, round->best);
        least = fmin(least, round->margin.ratio - 1);
        most = fmax(most, round->margin.ratio - 1);
    }
    medea_text_format(text, "%s%s is fastest", text->length ? " " : "", name);
    if (wins == self->held && wins > 1) {
        medea_text_format(text, " in all %zu cases", wins);
    } else if (self->others) {
        medea_text_add(text, " with ");
        medea_text_add_some(text, cases, wins, MOST_CASES_NAMED);
    }
    medea_text_format(text, "; the next takes %s%s%s longer.", medea_show_share(least),
                      most > least ? " to " : "", most > least ? medea_show_share(most) : "");
}

/* That the smallest problem is the quickest is no news. */
static bool is_obvious(const tournament *self, size_t winner, size_t wins)
{
    for (size_t i = 0; i < self->grid->factor_count; i++)
        if (self->chosen == 1u << i)
            return self->grid->factors[i].numbers && winner == 0 && wins == self->held;
    return false;
}

static void say(const tournament *self, medea_result *result)
{
    double *wins = medea_pool_take(self->pool, self->choice_count, sizeof *wins);
    size_t *order = medea_pool_take(self->pool, self->choice_count, sizeof *order), ties = 0,
           unrepeated = 0;
    const contest *tie = NULL;
    if (self->pool->failed)
        return;
    for (const contest *round = self->contests; round < self->contests + self->case_count;
         round++) {
        wins[self->choices[round->best]] += is_won_by(self, round, self->choices[round->best]);
        const bool is_tie = round->entrants > 1 && round->margin.p >= MEDEA_SIGNIFICANCE;
        ties += is_tie;
        tie = is_tie ? round : tie;
        unrepeated += round->entrants > 1 && isnan(round->margin.p);
    }
    medea_order_descending(wins, self->choice_count, order);
    medea_text text = {0};
    for (size_t i = 0; i < MEDEA_MIN(self->choice_count, MOST_WINNERS) && wins[order[i]] > 0; i++)
        add_winner(self, order[i], (size_t)wins[order[i]], &text);
    if (tie)
        medea_text_format(
            &text,
            "%sIn %zu of %zu case%s the two fastest are within their noise: %s and %s%s%s%s.",
            text.length ? " " : "", ties, self->held, medea_plural(self->held),
            choice_of(self, tie->best), choice_of(self, tie->second), self->others ? " with " : "",
            self->others ? case_of(self, tie->best) : "", ties > 1 ? ", for one" : "");
    if (unrepeated > 0)
        medea_text_add(&text, " Without repetitions, the noise between runs is unknown.");
    (is_obvious(self, order[0], (size_t)wins[order[0]]) ? medea_finding : medea_headline)(
        result, "%s", medea_text_string(&text));
    medea_text_release(&text);
}

static void draw(const tournament *self, medea_result *result)
{
    if (!result->wants_figures || self->case_count > MOST_CASES_DRAWN ||
        self->choice_count > MOST_CHOICES_DRAWN)
        return;
    const char *cases[MOST_CASES_DRAWN], *choices[MOST_CHOICES_DRAWN];
    double excess[MOST_CASES_DRAWN * MOST_CHOICES_DRAWN];
    for (size_t i = 0; i < MEDEA_COUNT(excess); i++)
        excess[i] = NAN;
    for (size_t side = 0; side < self->grid->side_count; side++) {
        cases[self->cases[side]] = case_of(self, side);
        choices[self->choices[side]] = choice_of(self, side);
        excess[self->cases[side] * self->choice_count + self->choices[side]] =
            seconds_of(self, side) / seconds_of(self, self->contests[self->cases[side]].best) - 1;
    }
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = "best",
                                .title = "Time beyond the fastest choice of each case",
                                .caption = "The fastest of each row is at 0%.",
                                .x = {.categories = choices, .category_count = self->choice_count},
                                .y = {.categories = cases, .category_count = self->case_count},
                                .colour = {"extra time", MEDEA_UNIT_SHARE, .from_zero = true}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_HEAT, .count = self->case_count * self->choice_count,
                                    .columns = self->choice_count, .y = excess});
}

static void play(tournament *self, medea_table *table, medea_result *result)
{
    const size_t count = self->grid->side_count;
    self->others = medea_grid_all(self->grid) & ~self->chosen;
    self->cases = medea_pool_take(self->pool, count, sizeof *self->cases);
    self->choices = medea_pool_take(self->pool, count, sizeof *self->choices);
    self->contests = medea_pool_take(self->pool, count, sizeof *self->contests);
    if (self->pool->failed ||
        !(self->case_count = medea_grid_group(self->grid, self->others, self->cases)) ||
        !(self->choice_count = medea_grid_group(self->grid, self->chosen, self->choices))) {
        self->pool->failed = true;
        return;
    }
    hold_contests(self);
    if (self->held == 0)
        return;
    say(self, result);
    draw(self, result);
    for (const contest *round = self->contests; round < self->contests + self->case_count; round++)
        if (round->entrants > 1)
            MEDEA_ROW(table, medea_string(case_of(self, round->best)),
                      medea_string(choice_of(self, round->best)),
                      medea_real(seconds_of(self, round->best)),
                      medea_string(choice_of(self, round->second)), medea_real(round->margin.ratio),
                      medea_real(round->margin.p));
}

static medea_status find_factors(const medea_grid *grid, const char *list, medea_pool *pool,
                                 unsigned *out, medea_error *err)
{
    size_t count;
    const char **names = medea_split(pool, list, ',', &count);
    for (size_t i = 0; i < count; i++) {
        size_t factor = 0;
        while (factor < grid->factor_count && strcasecmp(grid->factors[factor].name, names[i]) != 0)
            factor++;
        if (factor == grid->factor_count)
            return medea_fail(
                err, MEDEA_ERR_DATA,
                "--choose: '%s' is not a parameter that varies; the first configuration is %s",
                names[i], grid->sides->name);
        *out |= 1u << factor;
    }
    return MEDEA_OK;
}

medea_status medea_series_best(const medea_grid *grid, const medea_lineup *lineup,
                               const char *choose, medea_result *result, medea_error *err)
{
    medea_pool pool = {0};
    unsigned chosen = 0;
    medea_table *table = medea_table_create(
        "best", "case:text best:text seconds:seconds next:text ratio:real p:real");
    medea_status status = find_factors(grid, choose, &pool, &chosen, err);
    if (status == MEDEA_OK && chosen)
        play(&(tournament){grid, lineup, chosen, .pool = &pool}, table, result);
    for (unsigned one = 1; status == MEDEA_OK && !chosen && one <= medea_grid_others(grid);
         one <<= 1)
        play(&(tournament){grid, lineup, one, .pool = &pool}, table, result);
    medea_result_adopt_table(result, "best",
                             "The fastest of each case, and the next one's ratio to it",
                             MEDEA_SHOW_HEAD, table);
    if (status == MEDEA_OK && pool.failed)
        status = medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}
