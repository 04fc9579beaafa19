#include "analysis/dynamics/dynamics.h"
#include "analysis/dynamics/telling.h"

static medea_status add_details(medea_review *review, size_t count,
                                const medea_dynamics_options *options, medea_result *result,
                                medea_error *err)
{
    medea_result_value(result, "iterations", medea_integer(count), MEDEA_UNIT_NONE);
    medea_result_value(result, "series", medea_integer(review->examined), MEDEA_UNIT_NONE);
    medea_tabulate_review(review, result);
    if (review->history || !options->in_report)
        medea_tell_phases(review, options->lists_all, result);
    medea_tell_scales(review, result);
    medea_draw_review(review, result);
    return review->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static const char *too_few(const char *noun, size_t count, medea_result *result)
{
    return medea_pool_format(&result->pool, "there are too few %ss: %zu, and it takes %d or more",
                             noun, count, MEDEA_SHORTEST_SERIES);
}

static medea_status say_too_little(const medea_stored_run *stored, size_t count, bool in_report,
                                   medea_result *result, medea_error *err)
{
    const char *reason =
        count == 0 ? medea_history_absence(stored) : too_few("iteration", count, result);
    if (in_report)
        return medea_fail(err, MEDEA_ERR_DATA, "%s", reason);
    medea_headline(result, "How %s changes over time cannot be told, since %s.", stored->run->name,
                   reason);
    if (count == 0)
        medea_note(result, medea_is_trace(stored)
                               ? "Name the region of an iteration with --iteration, or mark it "
                                 "with medea_iteration_begin."
                               : "`record --profile` and traces have iterations.");
    return MEDEA_OK;
}

static void introduce(const medea_review *review, medea_result *result)
{
    const medea_history *history = review->history;
    medea_finding(result,
                  "The run has %s iterations, %s. They take %s each and %s in all, %s of the run.",
                  medea_show_number(history->count), history->origin,
                  medea_show_seconds(review->loop_seconds / (double)history->count),
                  medea_show_seconds(review->loop_seconds),
                  medea_show_share(fmin(review->loop_seconds / history->run_seconds, 1)));
    if (history->numbers[history->count - 1] != (int64_t)history->count - 1)
        medea_note(result,
                   "Sentences and figures use the program's numbers, from %lld; tables count the "
                   "iterations from 0.",
                   (long long)history->numbers[0]);
}

medea_status medea_dynamics_of_run(const medea_stored_run *stored,
                                   const medea_dynamics_options *options, medea_result *result,
                                   medea_error *err)
{
    medea_history history;
    medea_review review = {.noun = "iteration", .in_report = options->in_report};
    medea_status status = medea_history_load(stored, &options->history, result, &history, err);
    if (status == MEDEA_OK)
        status = history.count < MEDEA_SHORTEST_SERIES
                     ? say_too_little(stored, history.count, options->in_report, result, err)
                     : medea_review_run(&review, &history, 1, err);
    if (status == MEDEA_OK && review.history) {
        medea_tell_findings(&review, result);
        introduce(&review, result);
    }
    if (status == MEDEA_OK)
        status = add_details(&review, history.count, options, result, err);
    medea_review_release(&review);
    medea_history_release(&history);
    return status;
}

medea_status medea_dynamics_of_columns(const medea_dataset *data,
                                       const medea_dynamics_options *options, medea_result *result,
                                       medea_error *err)
{
    medea_review review = {.noun = data->noun, .in_report = options->in_report};
    size_t longest = 0;
    medea_status status = medea_review_columns(&review, data, options->by, result, err);
    for (size_t i = 0; i < review.course_count; i++)
        longest = MEDEA_MAX(longest, review.courses[i].count);
    if (status == MEDEA_OK && options->in_report && longest < MEDEA_SHORTEST_SERIES)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s", too_few(data->noun, longest, result));
    if (status == MEDEA_OK) {
        medea_tell_findings(&review, result);
        status = add_details(&review, longest, options, result, err);
    }
    medea_review_release(&review);
    return status;
}
