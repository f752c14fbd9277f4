/* Filters every tube of a job, and adds the noise that it finds to the sums. */

#include "kernels/gpu/tubes/guide.inc"

#include "kernels/gpu/tubes/flicker.inc"

/* What row y of a block adds to the sums. */
FUNCTION uint sum_word(Line column, Block block, Zoom zoom, int weight, int y)
{
    const int share =
        (to_int(load_later(BUFFER_CONSTANTS, AT_WINDOW + member(), y * BLOCK)) * weight >> 16) + 1;
    const int removed = round_shift(removed_at(column, block, zoom, y) * share, SHARE_SHIFT);
    return to_uint((share << WEIGHT_SHIFT) + removed);
}

/* In both versions, neighbouring threads add to neighbouring samples, so that their atomics merge.
 * Nothing waits for an atomic's answer until all have been sent. */
#ifdef HAS_WIDE_ADD

#define ROW_PAIRS (BLOCK / 2 + 1)

/* A sum that was full stays so, and what it has carried into its neighbour is taken back. */
FUNCTION void keep_full(int at, Wide before, Wide added)
{
    if (to_uint(before) + to_uint(added) < to_uint(before))
        add_word(BUFFER_RESULT, at + 1, ~0u);
    if ((to_uint(before) & SUM_FULL) != 0u)
        or_word(BUFFER_RESULT, at, SUM_FULL);
    if ((to_uint(before >> 32) & SUM_FULL) != 0u && added >> 32 != 0u)
        or_word(BUFFER_RESULT, at + 1, SUM_FULL);
}

FUNCTION void add_words(Line column, Block block, Zoom zoom, int weight, int first)
{
    const int odd = block.y & 1;
    Wide added[ROW_PAIRS], before[ROW_PAIRS], any = 0u;
    uint left_over = 0u;
    UNROLL
    for (int i = 0; i < BLOCK / 2; i++) {
        const uint upper = sum_word(column, block, zoom, weight, 2 * i);
        const uint lower = sum_word(column, block, zoom, weight, 2 * i + 1);
        added[i] = odd != 0 ? wide_of(left_over, upper) : wide_of(upper, lower);
        left_over = lower;
    }
    added[BLOCK / 2] = left_over;
    UNROLL
    for (int i = 0; i < ROW_PAIRS; i++) {
        const int at = first - odd + 2 * i * sums_pitch();
        before[i] = i < BLOCK / 2 + odd ? add_wide(BUFFER_RESULT, at, added[i]) : 0u;
        any |= before[i];
    }
    if ((any & wide_of(SUM_FULL, SUM_FULL)) == 0u)
        return;
    UNROLL
    for (int i = 0; i < ROW_PAIRS; i++)
        keep_full(first - odd + 2 * i * sums_pitch(), before[i], added[i]);
}

#undef ROW_PAIRS

#else

FUNCTION void add_words(Line column, Block block, Zoom zoom, int weight, int first)
{
    uint words[BLOCK], full_rows = 0u;
    ROLLED
    for (int y = 0; y < BLOCK; y++)
        words[y] = sum_word(column, block, zoom, weight, y);
    ROLLED
    for (int y = 0; y < BLOCK; y++)
        full_rows =
            full_rows << 1 | add_word(BUFFER_RESULT, first + y * sums_pitch(), words[y]) >> 31;
    NEVER_UNROLL
    for (int y = BLOCK - 1; full_rows != 0u; y--, full_rows >>= 1)
        if ((full_rows & 1u) != 0u)
            or_word(BUFFER_RESULT, first + y * sums_pitch(), SUM_FULL);
}

#endif

FUNCTION void add_column(int t, Zoom zoom, int weight)
{
    const Block block = block_at(t);
    if (block.counted)
        add_words(read_column(t), block, zoom, weight, sums_index(t, block.x + member(), block.y));
}

FUNCTION void filter_tube()
{
    if (!load_path())
        return;
    const Zoom zoom = choose_zoom(inverse_level());
    transform_tube(zoom);
    level_flicker(zoom);
    const NoiseScale level = own_scale(zoom);
    if (guided() && params.guide == GUIDED_BY_LUMA)
        fit_guide();
    const bool mixed = LONGEST > SHORT_TUBE && params.sweeps > 0 && pilot_changes(level);
    if (mixed) {
        concentrate();
        mix_planes(false);
    }
    post_sum(TALLY_KEPT, isolate_noise(level));
    if (mixed)
        mix_planes(true);
    keep_points(level);
    invert_tube();

    const int half_at = HALF_WEIGHT_AT << GAIN_BITS;
    const int weight =
        quotient(params.weight_limit * half_at, half_at + (total(TALLY_KEPT) >> GAIN_BITS));
    ROLLED
    for (int first = 0; first < LONGEST; first += TEAMS)
        if (first + team() < blocks())
            add_column(first + team(), zoom, weight);
}

FUNCTION void run()
{
    RUN_TUBE(filter_tube());
}
