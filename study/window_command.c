#include "study/window_command.h"
#include "analysis/timeline/timeline.h"
#include "base/text.h"
#include <string.h>

/* As a shell takes it literally. */
static void add_word(medea_text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./=,:+@-";
    if (*word && !word[strspn(word, plain)]) {
        medea_text_add(text, word);
        return;
    }
    medea_text_add(text, "'");
    for (const char *at = word; *at; at++)
        medea_text_add_bytes(text, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    medea_text_add(text, "'");
}

static void add_option(medea_text *text, const char *name, const char *value)
{
    if (value) {
        medea_text_format(text, " --%s ", name);
        add_word(text, value);
    }
}

void medea_offer_window_command(const char *run, const char *store,
                                const medea_report_options *options, medea_result *result)
{
    medea_text before = {0}, after = {0};
    const bool looks_like_option = *run == '-';
    medea_text_add(&before, "medea report");
    medea_text_add(&after, "-o ");
    add_word(&after, medea_pool_format(&result->pool, "%s/window", options->folder));
    medea_text_add(looks_like_option ? &after : &before, looks_like_option ? " -- " : " ");
    add_word(looks_like_option ? &after : &before, run);
    add_option(&before, "db", store);
    add_option(&before, "rules", options->rules);
    add_option(&before, "iteration", options->part.iteration);
    medea_timeline_command(result, medea_text_string(&before), medea_text_string(&after));
    result->pool.failed |= before.failed || after.failed;
    medea_text_release(&before);
    medea_text_release(&after);
}
