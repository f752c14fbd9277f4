/* Averages over the layers. A group has a tile, and a thread RUN samples of one column. */

#define RUN (NLMEANS_TILE * NLMEANS_TILE / GROUP_SIZE)
/* The sides of a tile with its patches, and with their search. */
#define APRON    (NLMEANS_TILE + 2 * MAX_PATCH_RADIUS)
#define SEARCHED (APRON + 2 * MAX_SEARCH_RADIUS)

SHARED int own[APRON * APRON]; /* with its scale in the upper half */
SHARED int other[SEARCHED * SEARCHED];
SHARED int squares[APRON * APRON];
SHARED int across[APRON * NLMEANS_TILE];

KERNEL_BEGIN(NlmeansParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

#include "kernels/gpu/nlmeans/layers.inc"

STRUCT(Means)
{
    int removed[RUN], weight[RUN];
};

FUNCTION int run_x()
{
    return THREAD % NLMEANS_TILE;
}

FUNCTION int run_y()
{
    return THREAD / NLMEANS_TILE * RUN;
}

FUNCTION int tile_columns()
{
    return (params.ring.width + NLMEANS_TILE - 1) / NLMEANS_TILE;
}

FUNCTION int tile_top()
{
    return quotient(GROUP, tile_columns()) * NLMEANS_TILE;
}

FUNCTION int tile_left()
{
    return GROUP * NLMEANS_TILE - tile_top() * tile_columns();
}

/* From a place in the tile to the nearest in the plane. */
FUNCTION int plane_x(int x)
{
    return inside_x(tile_left() + x);
}

FUNCTION int plane_y(int y)
{
    return inside_y(tile_top() + y);
}

FUNCTION int layer_sample(int t, int x, int y)
{
    return to_int(load_word(BUFFER_RESULT, layer_index(t, x, y)) >> 16 * (x & 1) & 0xffffu);
}

/* Shared arrays start at the corner of the first patch, or of the first that is searched. */
FUNCTION void load_own()
{
    for (int i = THREAD; i < APRON * APRON; i += GROUP_SIZE) {
        const int x = plane_x(i % APRON - params.patch_radius);
        const int y = plane_y(i / APRON - params.patch_radius);
        const uint scale = load_word(BUFFER_RESULT, note_index(params.anchor, x, y) + NOTE_SCALE);
        own[i] = layer_sample(params.anchor, x, y) | to_int(scale) << 16;
    }
}

FUNCTION void load_other(int t, int radius)
{
    const int reach = radius + params.patch_radius, side = NLMEANS_TILE + 2 * reach;
    for (int i = THREAD; i < side * side; i += GROUP_SIZE) {
        const int y = i / side, x = i - y * side;
        other[y * SEARCHED + x] = layer_sample(t, plane_x(x - reach), plane_y(y - reach));
    }
}

/* `offset` is the candidate's, in `other`. */
FUNCTION int difference_at(int x, int y, int offset)
{
    return (own[y * APRON + x] & 0xffff) - other[y * SEARCHED + x + offset];
}

FUNCTION void square_tile(int offset)
{
    const int side = NLMEANS_TILE + 2 * params.patch_radius;
    for (int i = THREAD; i < APRON * side; i += GROUP_SIZE)
        if (i % APRON < side)
            squares[i] = square(difference_at(i % APRON, i / APRON, offset), own[i] >> 16);
}

/* A thread slides a patch along half a row. */
FUNCTION void sum_across()
{
    const int span = 2 * params.patch_radius, y = THREAD >> 1, x = (THREAD & 1) * NLMEANS_TILE / 2;
    if (y >= NLMEANS_TILE + span)
        return;
    int sum = 0;
    for (int i = 0; i < span; i++)
        sum += squares[y * APRON + x + i];
    UNROLL
    for (int i = 0; i < NLMEANS_TILE / 2; i++) {
        sum += squares[y * APRON + x + i + span];
        across[y * NLMEANS_TILE + x + i] = sum;
        sum -= squares[y * APRON + x + i];
    }
}

FUNCTION int high_half(int a, int b)
{
    return to_int(to_uint(a) * to_uint(b) >> 16);
}

FUNCTION FalloffParams falloff_at(int dx, int dy, uint match)
{
    FalloffParams falloff = params.aligned;
    if (dx != 0 || dy != 0) {
        falloff = params.displaced;
        falloff.peak = divide(falloff.peak * NEARNESS_HALVED, NEARNESS_HALVED + dx * dx + dy * dy);
    }
    falloff.allowance = high_half(falloff.allowance, to_int(match & 0xffffu));
    falloff.peak = high_half(falloff.peak, to_int(match >> 16));
    return falloff;
}

FUNCTION int weight_of(int sum, FalloffParams falloff)
{
    const int excess = imax(imin(sum, DISTANCE_LIMIT) - falloff.allowance, 0);
    const int likeness = imax(LIKENESS_FULL - high_half(excess, falloff.slope), 0);
    const int squared = likeness * likeness;
    return high_half(high_half(squared, squared), falloff.peak);
}

FUNCTION Means weigh_run(Means means, int offset, FalloffParams falloff)
{
    const int radius = params.patch_radius, top = run_y() * NLMEANS_TILE + run_x();
    int sum = 0;
    for (int i = 0; i < 2 * radius; i++)
        sum += across[top + i * NLMEANS_TILE];
    UNROLL
    for (int i = 0; i < RUN; i++) {
        sum += across[top + (i + 2 * radius) * NLMEANS_TILE];
        const int weight = weight_of(sum, falloff);
        means.removed[i] += weight * difference_at(run_x() + radius, run_y() + i + radius, offset);
        means.weight[i] += weight;
        sum -= across[top + i * NLMEANS_TILE];
    }
    return means;
}

FUNCTION Means weigh_layer(Means means, int t)
{
    const int radius = t == params.anchor ? params.search_radius : params.neighbour_radius;
    const int stride = t == params.anchor ? params.search_step : 1;
    const uint match =
        load_word(BUFFER_RESULT, note_index(t, plane_x(run_x()), plane_y(run_y())) + NOTE_MATCH);
    load_other(t, radius * stride);
    BARRIER();
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            const int offset = ((dy + radius) * SEARCHED + dx + radius) * stride;
            square_tile(offset);
            BARRIER();
            sum_across();
            BARRIER();
            means = weigh_run(means, offset, falloff_at(dx, dy, match));
        }
    }
    BARRIER();
    return means;
}

/* A sample is its own candidate, so it has a weight. */
FUNCTION int result_at(int x, int y, int removed, int weight)
{
    const int mean = divide(removed + (removed < 0 ? -(weight >> 1) : weight >> 1), weight);
    const int noise = round_shift(mean * params.amount, LAYER_BITS + AMOUNT_BITS - depth());
    return iclip(ring_sample(params.anchor, x, y) - noise, 0, sample_limit());
}

/* From `squares`, in words. */
FUNCTION void store_tile()
{
    for (int i = THREAD << word_shift(); i < NLMEANS_TILE * NLMEANS_TILE;
         i += GROUP_SIZE << word_shift()) {
        const int x = tile_left() + i % NLMEANS_TILE, y = tile_top() + i / NLMEANS_TILE;
        uint word = 0u;
        for (int j = 0; j < 1 << word_shift(); j++)
            word |= to_uint(squares[i + j]) << j * sample_bits();
        if (y < params.ring.height)
            store_word(BUFFER_OUTPUT, word_index(params.ring, params.anchor, x, y), word);
    }
}

FUNCTION void run()
{
    Means means;
    UNROLL
    for (int i = 0; i < RUN; i++)
        means.removed[i] = means.weight[i] = 0;
    load_own();
    for (int t = 0; t < params.count; t++)
        means = weigh_layer(means, t);

    const int x = tile_left() + run_x(), y = tile_top() + run_y();
    UNROLL
    for (int i = 0; i < RUN; i++)
        squares[(run_y() + i) * NLMEANS_TILE + run_x()] =
            x < params.ring.width && y + i < params.ring.height
                ? result_at(x, y + i, means.removed[i], means.weight[i])
                : 0;
    BARRIER();
    store_tile();
}

KERNEL_END(nlmeans)

#undef RUN
#undef APRON
#undef SEARCHED
