#include "stats/cluster/nearest.h"
#include <math.h>
#include <string.h>

typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

static inline pair where_less(pair a, pair b, pair then, pair otherwise)
{
    const pair_mask less = (pair_mask)(a < b);
    return (pair)(((pair_mask)then & less) | ((pair_mask)otherwise & ~less));
}

#define NAME nearest_portable
#define TARGET
#define LANES 2
#define VECTOR pair
#define LOWER(a, b) where_less(a, b, a, b)
#define HIGHER(a, b) where_less(a, b, b, a)
#define WHERE_LESS where_less
#include "stats/cluster/nearest_kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define NAME nearest_avx2
#define TARGET __attribute__((target("avx2")))
#define LANES 4
#define VECTOR __m256d
#define LOWER _mm256_min_pd
#define HIGHER _mm256_max_pd
#define WHERE_LESS(a, b, then, otherwise)                                                          \
    _mm256_blendv_pd(otherwise, then, _mm256_cmp_pd(a, b, _CMP_LT_OQ))
#include "stats/cluster/nearest_kernel.h"

#define NAME nearest_avx512
#define TARGET __attribute__((target("avx512f")))
#define LANES 8
#define VECTOR __m512d
#define LOWER _mm512_min_pd
#define HIGHER _mm512_max_pd
#define WHERE_LESS(a, b, then, otherwise)                                                          \
    _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), otherwise, then)
#include "stats/cluster/nearest_kernel.h"
#endif

medea_nearest_kernel *medea_nearest_kernel_at(size_t index)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && index-- == 0)
        return nearest_avx512;
    if (__builtin_cpu_supports("avx2") && index-- == 0)
        return nearest_avx2;
#endif
    return index == 0 ? nearest_portable : NULL;
}

void medea_nearest(const medea_points *points, const double *centres, size_t k, medea_batch *batch)
{
    medea_nearest_kernel_at(0)(points, centres, k, batch);
}

void medea_nearest_from(const medea_points *points, size_t from, size_t to, const double *centres,
                        size_t k, medea_batch *batch)
{
    batch->count = MEDEA_MIN(to - from, (size_t)MEDEA_BATCH);
    for (size_t i = 0; i < batch->count; i++)
        batch->indices[i] = (uint32_t)(from + i);
    medea_nearest(points, centres, k, batch);
}

void medea_nearest_label(const medea_points *points, const double *centres, size_t k,
                         uint32_t *labels)
{
    medea_batch batch;
    for (size_t from = 0; from < points->count; from += MEDEA_BATCH) {
        medea_nearest_from(points, from, points->count, centres, k, &batch);
        for (size_t at = 0; at < batch.count; at++)
            labels[from + at] = batch.labels[at];
    }
}
