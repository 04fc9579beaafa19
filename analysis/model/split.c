#include "analysis/model/split.h"
#include "base/sort.h"
#include <string.h>

enum { LEAST_PART = 25 }; /* jobs, so that marginals can be fitted and give no row away */

typedef struct {
    medea_partition *partition;
    const double *runs, *widths; /* by row of the table */
    double *keys;
    size_t *order, *rows;
} splitter;

typedef struct {
    double gain;
    double width; /* wider jobs form the new cluster */
} cluster_cut;

/* A job holds others up by its work times its width. The best cut halves the cluster's sum of that,
 * and gains as much as the smaller side has. */
static cluster_cut best_cut(const splitter *self, size_t k)
{
    const size_t *rows = self->partition->rows + self->partition->starts[k];
    const size_t count = self->partition->starts[k + 1] - self->partition->starts[k];
    double all = 0, so_far = 0;
    cluster_cut best = {0};
    for (size_t i = 0; i < count; i++) {
        self->keys[i] = self->widths[rows[i]];
        all += self->runs[rows[i]] * self->keys[i] * self->keys[i];
    }
    medea_order_descending(self->keys, count, self->order);
    for (size_t wide = 1; wide + LEAST_PART <= count; wide++) {
        const size_t last = self->order[wide - 1], next = self->order[wide];
        so_far += self->runs[rows[last]] * self->keys[last] * self->keys[last];
        const double gain = fmin(so_far, all - so_far);
        if (wide >= LEAST_PART && self->keys[next] < self->keys[last] && gain > best.gain)
            best = (cluster_cut){gain, self->keys[next]};
    }
    return best;
}

/* The wide jobs of cluster k become the last cluster. */
static void cut(const splitter *self, size_t k, double width)
{
    medea_partition *partition = self->partition;
    size_t kept = partition->starts[k], moved = 0;
    for (size_t i = kept; i < partition->row_count; i++) {
        const size_t row = partition->rows[i];
        if (i < partition->starts[k + 1] && self->widths[row] > width)
            self->rows[moved++] = row;
        else
            partition->rows[kept++] = row;
    }
    memcpy(partition->rows + kept, self->rows, moved * sizeof *self->rows);
    for (size_t i = k + 1; i <= partition->cluster_count; i++)
        partition->starts[i] -= moved;
    partition->starts[++partition->cluster_count] = partition->row_count;
}

medea_status medea_partition_split(medea_partition *partition, const double *runs,
                                   const double *widths, size_t most, medea_error *err)
{
    medea_pool pool = {0};
    const size_t count = partition->row_count;
    const splitter self = {partition,
                           runs,
                           widths,
                           medea_pool_take(&pool, count, sizeof(double)),
                           medea_pool_take(&pool, count, sizeof(size_t)),
                           medea_pool_take(&pool, count, sizeof(size_t))};
    const bool has_room = self.keys && self.order && self.rows;
    cluster_cut cuts[MEDEA_MOST_MODEL_CLUSTERS] = {0};
    for (size_t k = 0; has_room && k < partition->cluster_count; k++)
        cuts[k] = best_cut(&self, k);
    for (; has_room && most > 0 && partition->cluster_count < MEDEA_MOST_MODEL_CLUSTERS; most--) {
        size_t best = 0;
        for (size_t k = 1; k < partition->cluster_count; k++)
            best = cuts[k].gain > cuts[best].gain ? k : best;
        if (!(cuts[best].gain > 0))
            break;
        cut(&self, best, cuts[best].width);
        cuts[best] = best_cut(&self, best);
        cuts[partition->cluster_count - 1] = best_cut(&self, partition->cluster_count - 1);
    }
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
