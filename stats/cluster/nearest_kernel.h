/* The body of a kernel, included by nearest.c once for each vector width. It needs NAME, TARGET,
 * LANES, VECTOR, and on vectors LOWER(a, b), HIGHER(a, b) and WHERE_LESS(a, b, then, otherwise).
 *
 * A lane is a point, so each distance is summed in the order of the dimensions at any width.
 * GROUP vectors of points are transposed into a tile that stays in the first-level cache while
 * the centres pass by, and their independent sums hide the adder's latency. */

TARGET static void NAME(const medea_points *points, const double *centres, size_t k,
                        medea_batch *batch)
{
    enum { GROUP = 4, TILE = GROUP * LANES };
    const size_t dimensions = points->dimensions;
    const VECTOR zero = {0};
    union {
        VECTOR vectors[GROUP];
        double lanes[TILE];
    } tile[MEDEA_MAX_DIMENSIONS];

    for (size_t start = 0; start < batch->count; start += TILE) {
        for (size_t lane = 0; lane < TILE; lane++) {
            const size_t at = MEDEA_MIN(start + lane, batch->count - 1);
            const double *point = medea_point(points, batch->indices[at]);
            __builtin_prefetch(
                medea_point(points, batch->indices[MEDEA_MIN(at + TILE, batch->count - 1)]));
#pragma GCC unroll 4
            for (size_t j = 0; j < dimensions; j++)
                tile[j].lanes[lane] = point[j];
        }
        VECTOR first[GROUP], second[GROUP], labels[GROUP], label = zero;
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            first[i] = second[i] = zero + INFINITY;
            labels[i] = zero;
        }
        for (const double *centre = centres; centre < centres + k * dimensions;
             centre += dimensions, label += 1) {
            VECTOR sums[GROUP] = {zero, zero, zero, zero};
            for (size_t j = 0; j < dimensions; j++) {
#pragma GCC unroll 4
                for (int i = 0; i < GROUP; i++) {
                    const VECTOR difference = tile[j].vectors[i] - centre[j];
                    sums[i] += difference * difference;
                }
            }
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++) {
                labels[i] = WHERE_LESS(sums[i], first[i], label, labels[i]);
                second[i] = LOWER(second[i], HIGHER(first[i], sums[i]));
                first[i] = LOWER(first[i], sums[i]);
            }
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < GROUP; i++) {
            typedef int32_t whole __attribute__((vector_size(LANES * sizeof(int32_t))));
            const whole numbers = __builtin_convertvector(labels[i], whole);
            const VECTOR nearest = first[i], next = second[i];
            memcpy(batch->labels + start + i * LANES, &numbers, sizeof numbers);
            memcpy(batch->first + start + i * LANES, &nearest, sizeof nearest);
            memcpy(batch->second + start + i * LANES, &next, sizeof next);
        }
    }
}

#undef NAME
#undef TARGET
#undef LANES
#undef VECTOR
#undef LOWER
#undef HIGHER
#undef WHERE_LESS
