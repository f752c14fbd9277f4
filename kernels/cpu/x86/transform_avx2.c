/* In space, a vector is one row of 32-bit sums. Both products broadcast pairs of their left factor
 * from memory, so nothing is transposed. */
#include <stdbool.h>

#include "kernels/cpu/tubes/dsp.h"
#include "kernels/cpu/x86/words.h"

#include "kernels/cpu/x86/time_template.h"

/*
 * Two rows of a product, each as columns 0 to 3 in the low half and 4 to 7 in the high one. The
 * four pairs of each row of the left factor are at these offsets. `right` has its rows interleaved
 * two by two.
 */
static ALWAYS_INLINE __m256i multiply_rows(const int16_t *left, bool halved,
                                           const __m256i right[PARTS], int shift)
{
    __m256i sums[2];
    UNROLL
    for (int row = 0; row < 2; row++) {
        sums[row] = _mm256_set1_epi32(1 << shift >> 1);
        UNROLL
        for (int pair = 0; pair < PARTS; pair++) {
            const int at = halved ? pair / 2 * 8 + row * 4 + pair % 2 * 2 : row * BLOCK + 2 * pair;
            sums[row] = add_products(sums[row], splat_pair(left + at), right[pair]);
        }
    }
    return _mm256_packs_epi32(_mm256_srai_epi32(sums[0], shift), _mm256_srai_epi32(sums[1], shift));
}

static ALWAYS_INLINE __m256i join_halves(__m256i rows)
{
    return _mm256_permute4x64_epi64(rows, 0xd8);
}

static ALWAYS_INLINE __m256i interleave_halves(__m256i rows)
{
    return permute_row(rows, 0, 4, 1, 5, 2, 6, 3, 7);
}

static SampleRange sample_range(const TubeBlocks *blocks)
{
    __m128i low = _mm_set1_epi16(-1), high = _mm_setzero_si128();
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = blocks->samples[t];
        UNROLL
        for (int y = 0; y < BLOCK; y++, row += blocks->stride) {
            low = _mm_min_epu16(low, load128(row));
            high = _mm_max_epu16(high, load128(row));
        }
    }
    const __m128i below_top = _mm_minpos_epu16(_mm_xor_si128(high, _mm_set1_epi16(-1)));
    return (SampleRange){_mm_extract_epi16(_mm_minpos_epu16(low), 0),
                         UINT16_MAX - _mm_extract_epi16(below_top, 0)};
}

/* Both load two rows, interleaved. */
static ALWAYS_INLINE __m256i load_deep(const uint8_t *row, ptrdiff_t stride, int depth, int centre,
                                       int zoom)
{
    __m256i rows =
        _mm256_sll_epi16(load_deep_rows(row, row + stride, depth), _mm_cvtsi32_si128(16 - depth));
    rows = _mm256_subs_epi16(_mm256_xor_si256(rows, words(INT16_MIN)), words(centre));
    rows = _mm256_min_epi16(_mm256_max_epi16(rows, words(INT16_MIN >> zoom)),
                            words(INT16_MAX >> zoom));
    return interleave_halves(join_halves(_mm256_sll_epi16(rows, _mm_cvtsi32_si128(zoom))));
}

static ALWAYS_INLINE __m256i load_bytes(const uint8_t *row, ptrdiff_t stride)
{
    const __m256i rows = _mm256_blend_epi32(_mm256_broadcastq_epi64(load64(row)),
                                            _mm256_broadcastq_epi64(load64(row + stride)), 0xcc);
    const __m256i to_high_bytes =
        _mm256_setr_epi8(-1, 0, -1, 8, -1, 1, -1, 9, -1, 2, -1, 10, -1, 3, -1, 11, //
                         -1, 4, -1, 12, -1, 5, -1, 13, -1, 6, -1, 14, -1, 7, -1, 15);
    return _mm256_xor_si256(_mm256_shuffle_epi8(rows, to_high_bytes), words(INT16_MIN));
}

static ALWAYS_INLINE void load_pairs(__m256i out[PARTS], const void *pairs)
{
    UNROLL
    for (int q = 0; q < PARTS; q++)
        out[q] = load_part(pairs, q);
}

/* Leaves the rows in halves. */
static ALWAYS_INLINE void transform_columns(Cube *out, const TubeBlocks *blocks, bool deep,
                                            const Tables *tables)
{
    const ptrdiff_t stride = blocks->stride;
    const int depth = blocks->depth, centre = blocks->centre, zoom = blocks->zoom;
    for (int t = 0, length = blocks->length; t < length; t++) {
        const int16_t(*basis)[BLOCK] = tables->basis[blocks->shift_y[t]];
        __m256i rows[PARTS];
        const uint8_t *row = blocks->samples[t];
        UNROLL
        for (int q = 0; q < PARTS; q++, row += 2 * stride)
            rows[q] = deep ? load_deep(row, stride, depth, centre, zoom) : load_bytes(row, stride);
        UNROLL
        for (int q = 0; q < PARTS; q++)
            store_part(
                out->at[t], q,
                multiply_rows((const int16_t *)&basis[2L * q], false, rows, FORWARD_Y_SHIFT));
    }
}

/* Each direction runs over all blocks before the next starts, so no product waits for a store. */
static void transform(Cube *out, const TubeBlocks *blocks, const Tables *tables)
{
    const int length = blocks->length;
    if (blocks->depth == 8)
        transform_columns(out, blocks, false, tables);
    else
        transform_columns(out, blocks, true, tables);

    const __m256i backdrop =
        _mm256_insert_epi16(_mm256_setzero_si256(), (short)blocks->backdrop, 0);
    for (int t = 0; t < length; t++) {
        __m256i basis[PARTS];
        load_pairs(basis, tables->basis_pairs[blocks->shift_x[t]]);
        UNROLL
        for (int q = 0; q < PARTS; q++) {
            const __m256i rows = join_halves(
                multiply_rows(&out->at[t][2L * BLOCK * q], true, basis, FORWARD_X_SHIFT));
            store_part(out->at[t], q, q ? rows : _mm256_sub_epi16(rows, backdrop));
        }
    }
    transform_time(out, length, tables, false);
}

static ALWAYS_INLINE void invert_blocks(Cube *cube, const TubeBlocks *blocks, int zoom,
                                        const Tables *tables)
{
    const int length = blocks->length;
    for (int t = 0; t < length; t++) {
        const int16_t(*transposed)[BLOCK] = tables->transposed[blocks->shift_y[t]];
        __m256i basis[PARTS], rows[PARTS];
        load_pairs(basis, tables->transposed_pairs[blocks->shift_x[t]]);
        UNROLL
        for (int q = 0; q < PARTS; q++)
            rows[q] = interleave_halves(
                multiply_rows(&cube->at[t][2L * BLOCK * q], false, basis, INVERSE_X_SHIFT));
        UNROLL
        for (int q = 0; q < PARTS; q++)
            store_part(cube->at[t], q,
                       join_halves(multiply_rows((const int16_t *)&transposed[2L * q], false, rows,
                                                 INVERSE_Y_SHIFT + zoom)));
    }
}

static void invert(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    transform_time(cube, blocks->length, tables, true);
    if (blocks->zoom)
        invert_blocks(cube, blocks, blocks->zoom, tables);
    else
        invert_blocks(cube, blocks, 0, tables);
}

void dsp_init_transform_avx2(Dsp *dsp)
{
    dsp->sample_range = sample_range;
    dsp->transform = transform;
    dsp->invert = invert;
}
