/* Filters every tube of a job, and adds the noise that it finds to the sums. */

#include "kernels/gpu/tubes/guide.inc"

#include "kernels/gpu/tubes/flicker.inc"

/* Neighbouring threads add to neighbouring samples, so that their atomics merge. Nothing waits for
 * an atomic's answer until all have been sent. */
FUNCTION void add_column(int t, Zoom zoom, int weight)
{
    const Block block = block_at(t);
    if (!block.counted)
        return;
    const Line column = read_column(t);
    const int first = sums_index(t, block.x + member(), block.y);
    uint words[BLOCK], full_rows = 0u;
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const int share =
            (to_int(load_later(BUFFER_CONSTANTS, AT_WINDOW + member(), y * BLOCK)) * weight >> 16) +
            1;
        const int removed = round_shift(removed_at(column, block, zoom, y) * share, SHARE_SHIFT);
        words[y] = to_uint((share << WEIGHT_SHIFT) + removed);
    }
    ROLLED
    for (int y = 0; y < BLOCK; y++)
        full_rows =
            full_rows << 1 | add_word(BUFFER_RESULT, first + y * sums_pitch(), words[y]) >> 31;
    NEVER_UNROLL
    for (int y = BLOCK - 1; full_rows != 0u; y--, full_rows >>= 1)
        if ((full_rows & 1u) != 0u)
            or_word(BUFFER_RESULT, first + y * sums_pitch(), SUM_FULL);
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
