#include "analysis/overview/traffic.h"
#include "base/text.h"
#include <stdlib.h>

enum { MOST_SIDE = 128, SIZE_CLASSES = 65 };

/* Size class 0 is empty messages, and class k those from 2^(k-1) up to 2^k bytes. */
struct medea_traffic {
    const medea_blocks *blocks;
    bool has_sizes;
    size_t width, side; /* the matrix has `side` rows of `width` ranks */
    double matrix[MOST_SIDE * MOST_SIDE];
    double counts[SIZE_CLASSES], bytes[SIZE_CLASSES];
    size_t pairs, most_partners;
};

static void add_send(medea_traffic *self, uint32_t sender, const medea_envelope *send,
                     uint32_t *last_sender, size_t *partners)
{
    if (self->has_sizes) {
        const int class = send->bytes ? 64 - __builtin_clzll(send->bytes) : 0;
        self->counts[class]++;
        self->bytes[class] += (double)send->bytes;
    }
    if (send->peer >= self->blocks->run->process_count)
        return;
    self->matrix[sender / self->width * self->side + send->peer / self->width] +=
        self->has_sizes ? (double)send->bytes : 1;
    *partners += last_sender[send->peer] != sender + 1;
    last_sender[send->peer] = sender + 1;
}

/* `last_sender` is scratch, by process. */
static void count_sends(medea_traffic *self, uint32_t *last_sender)
{
    const medea_blocks *blocks = self->blocks;
    for (uint32_t sender = 0; sender < blocks->run->process_count; sender++) {
        size_t partners = 0;
        for (uint32_t i = blocks->process_start[sender]; i < blocks->process_start[sender + 1];
             i++) {
            const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
            for (size_t j = 0; j < at->send_count; j++)
                if (!at->sends[j].cancelled &&
                    (!blocks->window ||
                     medea_span_holds(blocks->window->spans[blocks->by_process[i]],
                                      at->calls[at->sends[j].start_call].enter_ns)))
                    add_send(self, sender, &at->envelopes[at->sends[j].envelope], last_sender,
                             &partners);
        }
        self->pairs += partners;
        self->most_partners = MEDEA_MAX(self->most_partners, partners);
    }
}

static void draw_matrix(medea_traffic *self, medea_result *result)
{
    const char *names[MOST_SIDE];
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < self->side; i++)
        names[i] = medea_pool_format(&result->pool, "%zu", i * self->width);
    for (double *cell = self->matrix; cell < self->matrix + self->side * self->side; cell++) {
        *cell = *cell > 0 ? *cell : NAN;
        least = fmin(least, *cell);
        most = fmax(most, *cell);
    }
    const char *caption = "Point-to-point messages only. A blank cell has none.";
    if (self->width > 1)
        caption = medea_pool_format(
            &result->pool, "%s A row or column sums %zu neighbouring ranks.", caption, self->width);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "communication-matrix",
                        .title = "Communication matrix",
                        .caption = caption,
                        .x = {"receiving rank", .categories = names, .category_count = self->side},
                        .y = {"sending rank", .categories = names, .category_count = self->side},
                        .colour = {self->has_sizes ? "sent" : "messages",
                                   self->has_sizes ? MEDEA_UNIT_BYTES : MEDEA_UNIT_NONE,
                                   .log = most > 100 * least, .from_zero = most <= 100 * least}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT, .count = self->side * self->side,
                                            .columns = self->side, .y = self->matrix});
}

static double class_start(size_t class)
{
    return class ? ldexp(1, (int)class - 1) : 0;
}

static size_t largest(const double *values)
{
    size_t best = 0;
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

static void add_size_finding(const medea_traffic *self, medea_result *result)
{
    const size_t common = largest(self->counts), heavy = largest(self->bytes);
    const double count = (double)self->blocks->stock.message_count,
                 bytes = (double)self->blocks->stock.message_bytes;
    medea_finding(
        result, "The commonest messages (%s) have about %s.%s",
        medea_show_share(self->counts[common] / count),
        medea_show_bytes(self->bytes[common] / self->counts[common]),
        heavy == common
            ? ""
            : medea_pool_format(&result->pool, " Most data (%s) travels in messages of about %s.",
                                medea_show_share(self->bytes[heavy] / bytes),
                                medea_show_bytes(self->bytes[heavy] / self->counts[heavy])));
}

static void add_sizes(const medea_traffic *self, medea_result *result)
{
    const char *names[SIZE_CLASSES];
    double shares[2][SIZE_CLASSES], seen = 0;
    size_t count = 0;
    for (size_t i = 0; i < SIZE_CLASSES && seen < (double)self->blocks->stock.message_count; i++) {
        seen += self->counts[i];
        if (seen == 0)
            continue;
        names[count] = medea_pool_text(&result->pool, medea_show_bytes(class_start(i)));
        shares[0][count] = self->counts[i] / (double)self->blocks->stock.message_count;
        shares[1][count++] = self->bytes[i] / (double)self->blocks->stock.message_bytes;
    }
    medea_figure *figure =
        count < 2
            ? NULL
            : medea_result_figure(
                  result,
                  &(medea_figure){.name = "message-sizes",
                                  .title = "Message sizes",
                                  .caption = "Each class reaches from its size to twice that. "
                                             "Small messages cost latency, large ones bandwidth.",
                                  .x = {"size", .categories = names, .category_count = count},
                                  .y = {"share", MEDEA_UNIT_SHARE, .from_zero = true}});
    for (int i = 0; i <= 1; i++)
        medea_figure_add(figure,
                         &(medea_layer){MEDEA_MARK_BARS, i ? "of the bytes" : "of the messages", i,
                                        .count = count, .y = shares[i]});
    medea_table *table =
        medea_result_table(result, "message_sizes", "Message sizes", MEDEA_SHOW_DETAIL,
                           "from:size below:size messages:int bytes:size");
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        if (self->counts[i] > 0)
            MEDEA_ROW(table, medea_real(class_start(i)), medea_real(class_start(i + 1)),
                      medea_integer(self->counts[i]), medea_real(self->bytes[i]));
}

medea_traffic *medea_traffic_count(const medea_blocks *blocks)
{
    const size_t processes = blocks->run->process_count;
    uint32_t *last_sender = calloc(processes + 1, sizeof *last_sender);
    medea_traffic *self = last_sender ? calloc(1, sizeof *self) : NULL;
    if (self) {
        self->blocks = blocks;
        self->has_sizes = blocks->stock.unsized_messages == 0 && blocks->stock.message_bytes > 0;
        self->width = (processes + MOST_SIDE - 1) / MOST_SIDE;
        self->side = (processes + self->width - 1) / self->width;
        count_sends(self, last_sender);
    }
    free(last_sender);
    return self;
}

medea_status medea_traffic_present(medea_traffic *self, medea_result *result, medea_error *err)
{
    const medea_run *run = self->blocks->run;
    const medea_stock *stock = &self->blocks->stock;
    if (stock->message_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "the trace records no point-to-point message");
    medea_finding(result,
                  "The ranks send %s message%s%s%s. A rank sends to %s others on average, and to "
                  "%s at most.",
                  medea_show_number(stock->message_count), medea_plural(stock->message_count),
                  self->has_sizes ? " with " : "",
                  self->has_sizes ? medea_show_bytes(stock->message_bytes) : "",
                  medea_show_roughly((double)self->pairs / (double)run->process_count),
                  medea_show_number(self->most_partners));
    if (self->has_sizes)
        add_size_finding(self, result);
    draw_matrix(self, result);
    if (self->has_sizes)
        add_sizes(self, result);
    return MEDEA_OK;
}
