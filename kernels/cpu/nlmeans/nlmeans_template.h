/*
 * The routines of nlmeans_dsp.c, on vectors of LANES 16-bit numbers. The file that includes this
 * defines Lanes and the operations on it. Sums that saturate do not depend on their order, so
 * distances come out as in plain C.
 */

#define APRON_HEIGHT (TILE_HEIGHT + 2 * MAX_PATCH_RADIUS)
#define APRON_WIDTH  (TILE_WIDTH + 2 * BLOCK)

static ALWAYS_INLINE Lanes interpolate(const Lanes at[4], int phase)
{
    const Lanes before = rounded_product(minus(at[0], at[1]), all(TAP_BEFORE(phase)));
    const Lanes next = rounded_product(minus(at[2], at[1]), all(TAP_NEXT(phase)));
    const Lanes last = rounded_product(minus(at[3], at[1]), all(TAP_LAST(phase)));
    return plus(plus(at[1], before), plus(next, last));
}

static ALWAYS_INLINE Lanes load_source(const uint8_t *row, int x, int depth)
{
    if (depth == 8)
        return low_product(load_cell_bytes(row + x), all(1 << (LAYER_BITS - 8)));
    const Lanes samples = least(load_cell((const uint16_t *)row + x), all((1 << depth) - 1));
    return high_product(low_product(samples, all(1 << (16 - depth))), all(1 << LAYER_BITS));
}

static ALWAYS_INLINE void warp_across(Lanes out[WARP_SOURCE], const uint8_t *source,
                                      ptrdiff_t stride, int depth, int phase)
{
    for (int y = 0; y < WARP_SOURCE; y++, source += stride) {
        const Lanes row[4] = {load_source(source, 0, depth), load_source(source, 1, depth),
                              load_source(source, 2, depth), load_source(source, 3, depth)};
        out[y] = interpolate(row, phase);
    }
}

static void warp(int16_t *out, ptrdiff_t stride, const uint8_t *source, ptrdiff_t source_stride,
                 int depth, int phase_x, int phase_y)
{
    Lanes across[WARP_SOURCE];
    if (depth == 8)
        warp_across(across, source, source_stride, 8, phase_x);
    else
        warp_across(across, source, source_stride, depth, phase_x);
    for (int y = 0; y < BLOCK; y++, out += stride)
        store_cell(out, least(not_negative(interpolate(&across[y], phase_y)), all(LAYER_LIMIT)));
}

static ALWAYS_INLINE Lanes square(Lanes own, Lanes other, Lanes scales)
{
    const Lanes scaled = least(rounded_product(apart(own, other), scales), all(DIFFERENCE_LIMIT));
    return low_product(scaled, scaled);
}

static int cell_distance(const int16_t *own, const int16_t *other, ptrdiff_t stride, int scale)
{
    Lanes sums = all(0);
    for (int y = 0; y < BLOCK; y++, own += stride, other += stride)
        sums = capped_plus(sums, square(load_cell(own), load_cell(other), all(scale)));
    uint16_t columns[BLOCK];
    store_cell(columns, sums);
    int sum = 0;
    for (int x = 0; x < BLOCK; x++)
        sum += columns[x];
    return imin(sum, DISTANCE_LIMIT);
}

/* From a cell to the left of the tile, and a patch's radius above it. */
static void square_tile(uint16_t out[APRON_HEIGHT][APRON_WIDTH], const Candidate *candidate)
{
    const Candidate c = *candidate;
    for (int y = 0; y < c.height + 2 * c.patch_radius; y++) {
        const ptrdiff_t at = (y - c.patch_radius) * c.stride - BLOCK;
        for (int x = 0; x < c.width + 2 * BLOCK; x += LANES)
            store_lanes(&out[y][x], square(load_lanes(c.own + at + x), load_lanes(c.other + at + x),
                                           load_lanes(c.scales + at + x)));
    }
}

static ALWAYS_INLINE Lanes sum_across(const uint16_t *middle, int radius)
{
    Lanes sum = load_lanes(middle);
    UNROLL
    for (int i = 1; i <= radius; i++)
        sum = capped_plus(sum, capped_plus(load_lanes(middle - i), load_lanes(middle + i)));
    return sum;
}

static ALWAYS_INLINE Lanes weight_of(Lanes distance, Lanes allowance, Lanes slope, Lanes peak)
{
    const Lanes excess = floored_minus(distance, allowance);
    const Lanes likeness = floored_minus(all(LIKENESS_FULL), high_product(excess, slope));
    const Lanes squared = low_product(likeness, likeness);
    return high_product(high_product(squared, squared), peak);
}

/* Goes down LANES columns, with the sums of a patch's rows in registers. */
static ALWAYS_INLINE void weigh_strip(TileSums *sums, const Candidate *c, const uint16_t *squares,
                                      int x, int radius)
{
    Lanes rows[2 * MAX_PATCH_RADIUS + 1];
    UNROLL
    for (int i = 1; i <= 2 * radius; i++, squares += APRON_WIDTH)
        rows[i] = sum_across(squares, radius);

    for (int top = 0; top < c->height; top += BLOCK) {
        const ptrdiff_t cell = top / BLOCK * c->cell_stride + x / BLOCK;
        const Lanes allowance =
            high_product(all(c->falloff.allowance), spread_cells(c->noise_left + cell));
        const Lanes peak = high_product(all(c->falloff.peak), spread_cells(c->trust + cell));
        for (int y = top; y < imin(top + BLOCK, c->height); y++, squares += APRON_WIDTH) {
            const Lanes newest = sum_across(squares, radius);
            Lanes distance = newest;
            UNROLL
            for (int i = 0; i < 2 * radius; i++) {
                rows[i] = rows[i + 1];
                distance = capped_plus(distance, rows[i]);
            }
            rows[2 * (ptrdiff_t)radius] = newest;

            const ptrdiff_t at = y * c->stride + x;
            const Lanes weight = weight_of(distance, allowance, all(c->falloff.slope), peak);
            add_products(&sums->removed[y][x], weight,
                         minus(load_lanes(c->own + at), load_lanes(c->other + at)));
            store_lanes(&sums->weight[y][x], plus(load_lanes(&sums->weight[y][x]), weight));
        }
    }
}

static void weigh(TileSums *sums, const Candidate *candidate)
{
    _Alignas(32) uint16_t squares[APRON_HEIGHT][APRON_WIDTH];
    square_tile(squares, candidate);

    const Candidate c = *candidate; /* a copy, which no store can be taken to change */
    for (int x = 0; x < c.width; x += LANES) {
        const uint16_t *strip = (const uint16_t *)squares + BLOCK + x;
        switch (c.patch_radius) {
        case 0:
            weigh_strip(sums, &c, strip, x, 0);
            break;
        case 1:
            weigh_strip(sums, &c, strip, x, 1);
            break;
        case 2:
            weigh_strip(sums, &c, strip, x, 2);
            break;
        case 3:
            weigh_strip(sums, &c, strip, x, 3);
            break;
        default:
            weigh_strip(sums, &c, strip, x, MAX_PATCH_RADIUS);
        }
    }
}
