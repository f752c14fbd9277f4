/* Filters every tube of a job, and adds the noise that it finds to the sums. */

#include "kernels/gpu/tubes/guide.inc"

#include "kernels/gpu/tubes/flicker.inc"

/* Neighbouring threads add to neighbouring samples, so that their atomics merge. */
FUNCTION void add_column(int t, Zoom zoom, int weight)
{
    const Block block = block_at(t);
    if (!block.counted)
        return;
    const Line column = read_column(t);
    const int first = sums_index(t, block.x + minor(), block.y);
    ROLLED
    for (int y = 0; y < BLOCK; y++) {
        const int share = (constant(AT_WINDOW + y * BLOCK + minor()) * weight >> 16) + 1;
        const int removed = round_shift(removed_at(column, block, zoom, y) * share, SHARE_SHIFT);
        accumulate(BUFFER_RESULT, first + y * sums_pitch(),
                   to_uint((share << WEIGHT_SHIFT) + removed));
    }
}

FUNCTION void run()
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
    const int kept = group_sum(isolate_noise(level));
    if (mixed)
        mix_planes(true);
    keep_points(level);
    invert_tube();

    const int half_at = HALF_WEIGHT_AT << GAIN_BITS;
    const int weight = divide(params.weight_limit * half_at, half_at + (kept >> GAIN_BITS));
    for (int t = major(); t < blocks(); t += BLOCK)
        add_column(t, zoom, weight);
}
