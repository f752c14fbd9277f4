/* In space, a vector of 32-bit sums holds four rows of half a block. Packing the left and the right
 * half gives whole rows again, so nothing is transposed. */
#include "kernels/cpu/x86/words512.h"

#include "kernels/cpu/x86/time_template.h"

#define PAIRS (BLOCK / 2)

/* Two rows of the left or the right half, interleaved, in every quarter of a vector. */
typedef Words RowPairs[PAIRS][2];

static ALWAYS_INLINE Words pack(Words left, Words right, int shift)
{
    return _mm512_packs_epi32(_mm512_srai_epi32(left, shift), _mm512_srai_epi32(right, shift));
}

static ALWAYS_INLINE Words half_of_a_step(int shift)
{
    return _mm512_set1_epi32(1 << shift >> 1);
}

static ALWAYS_INLINE void multiply_down(Words out[PARTS], const WideMatrix *matrix, RowPairs block,
                                        int shift)
{
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        Words left = half_of_a_step(shift), right = left;
        UNROLL
        for (int pair = 0; pair < PAIRS; pair++) {
            const Words factors = load_part(matrix->down[q][pair], 0);
            left = add_products(left, factors, block[pair][0]);
            right = add_products(right, factors, block[pair][1]);
        }
        out[q] = pack(left, right, shift);
    }
}

/* Each row's pairs go round past the lanes of its sums. */
static ALWAYS_INLINE void multiply_across(Words rows[PARTS], const WideMatrix *matrix, int shift)
{
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        const Words turned[PAIRS] = {
            rows[q],
            _mm512_shuffle_epi32(rows[q], _MM_PERM_ADCB),
            _mm512_shuffle_epi32(rows[q], _MM_PERM_BADC),
            _mm512_shuffle_epi32(rows[q], _MM_PERM_CBAD),
        };
        Words left = half_of_a_step(shift), right = left;
        UNROLL
        for (int turn = 0; turn < PAIRS; turn++) {
            left = add_products(left, turned[turn],
                                _mm512_broadcast_i32x4(load128(matrix->across[0][turn])));
            right = add_products(right, turned[turn],
                                 _mm512_broadcast_i32x4(load128(matrix->across[1][turn])));
        }
        rows[q] = pack(left, right, shift);
    }
}

/* The indices of the first pair's left half, as words. */
static ALWAYS_INLINE Words pair_order(int pair, int half)
{
    return _mm512_add_epi16(_mm512_broadcast_i32x4(_mm_setr_epi16(0, 8, 1, 9, 2, 10, 3, 11)),
                            words(2 * BLOCK * pair + PAIRS * half));
}

static ALWAYS_INLINE void pair_words(RowPairs out, const Words rows[PARTS])
{
    UNROLL
    for (int i = 0; i < 2 * PAIRS; i++)
        out[i / 2][i % 2] = _mm512_permutexvar_epi16(pair_order(i / 2 % 2, i % 2), rows[i / PAIRS]);
}

static ALWAYS_INLINE void pair_bytes(RowPairs out, const uint8_t *row, ptrdiff_t stride)
{
    const Words block = _mm512_xor_si512(load_eight_rows(row, stride), _mm512_set1_epi8(INT8_MIN));
    UNROLL
    for (int i = 0; i < 2 * PAIRS; i++)
        out[i / 2][i % 2] = _mm512_maskz_permutexvar_epi8(
            UINT64_C(0xaaaaaaaaaaaaaaaa), _mm512_slli_epi16(pair_order(i / 2, i % 2), 8), block);
}

static ALWAYS_INLINE void pair_deep(RowPairs out, const uint8_t *row, const TubeBlocks *blocks)
{
    Words rows[PARTS];
    UNROLL
    for (int q = 0; q < PARTS; q++, row += 4 * blocks->stride) {
        Words part =
            _mm512_min_epu16(load_four_rows(row, blocks->stride), words((1 << blocks->depth) - 1));
        part = _mm512_sll_epi16(part, _mm_cvtsi32_si128(16 - blocks->depth));
        part = _mm512_subs_epi16(_mm512_xor_si512(part, words(INT16_MIN)), words(blocks->centre));
        part = _mm512_min_epi16(_mm512_max_epi16(part, words(INT16_MIN >> blocks->zoom)),
                                words(INT16_MAX >> blocks->zoom));
        rows[q] = _mm512_sll_epi16(part, _mm_cvtsi32_si128(blocks->zoom));
    }
    pair_words(out, rows);
}

/* Each step runs over all blocks before the next starts, which keeps its chains short. */
static ALWAYS_INLINE void transform_blocks(Cube *restrict out, const TubeBlocks *blocks, bool deep,
                                           const Tables *tables)
{
    for (int t = 0; t < blocks->length; t++) {
        RowPairs pairs;
        if (deep)
            pair_deep(pairs, blocks->samples[t], blocks);
        else
            pair_bytes(pairs, blocks->samples[t], blocks->stride);
        multiply_down((Words *)out->at[t], &tables->wide_basis[blocks->shift_y[t]], pairs,
                      FORWARD_Y_SHIFT);
    }
    const Words backdrop = first_word(blocks->backdrop);
    for (int t = 0; t < blocks->length; t++) {
        Words rows[PARTS] = {load_part(out->at[t], 0), load_part(out->at[t], 1)};
        multiply_across(rows, &tables->wide_basis[blocks->shift_x[t]], FORWARD_X_SHIFT);
        store_part(out->at[t], 0, _mm512_sub_epi16(rows[0], backdrop));
        store_part(out->at[t], 1, rows[1]);
    }
}

static void transform(Cube *restrict out, const TubeBlocks *blocks, const Tables *tables)
{
    if (blocks->depth == 8)
        transform_blocks(out, blocks, false, tables);
    else
        transform_blocks(out, blocks, true, tables);
    transform_time(out, blocks->length, tables, false);
}

static ALWAYS_INLINE void invert_blocks(Cube *restrict cube, const TubeBlocks *blocks, int zoom,
                                        const Tables *tables)
{
    for (int t = 0; t < blocks->length; t++)
        multiply_across((Words *)cube->at[t], &tables->wide_transposed[blocks->shift_x[t]],
                        INVERSE_X_SHIFT);
    for (int t = 0; t < blocks->length; t++) {
        RowPairs pairs;
        pair_words(pairs, (const Words *)cube->at[t]);
        multiply_down((Words *)cube->at[t], &tables->wide_transposed[blocks->shift_y[t]], pairs,
                      INVERSE_Y_SHIFT + zoom);
    }
}

static void invert(Cube *restrict cube, const TubeBlocks *blocks, const Tables *tables)
{
    transform_time(cube, blocks->length, tables, true);
    if (blocks->zoom)
        invert_blocks(cube, blocks, blocks->zoom, tables);
    else
        invert_blocks(cube, blocks, 0, tables);
}

void dsp_init_transform_avx512(Dsp *dsp)
{
    dsp->transform = transform;
    dsp->invert = invert;
}
