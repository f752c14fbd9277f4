/* Chooses and fits the vectors of one level. It tries the same ones in the same order as the CPU.
 */

#define ROW_WORDS (MATCH_SIZE / 4)

/* Every thread's own window, interleaved so that threads use different banks. */
SHARED uint patches[MATCH_ROWS * ROW_WORDS * GROUP_SIZE];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

FUNCTION int from_origin()
{
    return GROUP_Y == 0 ? params.second.origin : params.first.origin;
}

FUNCTION int to_origin()
{
    return GROUP_Y == 0 ? params.first.origin : params.second.origin;
}

#include "kernels/gpu/motion/fit.inc"

STRUCT(Search)
{
    Pair corner, prior; /* in pixels */
    Pair best;
    int cost;
};

FUNCTION int patch_index(int i, int y)
{
    return (y * ROW_WORDS + i) * GROUP_SIZE + THREAD;
}

FUNCTION Window target(Search search, int x, int y)
{
    return window_at(to_origin(), search.corner.x + x, search.corner.y + y);
}

/* The cell's window, made as bright as the one at the prior. */
FUNCTION void load_patch(Search search)
{
    const Window own = window_at(from_origin(), search.corner.x, search.corner.y);
    const Window other = target(search, search.prior.x, search.prior.y);
    int difference = MATCH_SIZE * MATCH_ROWS / 2;
    for (int y = 0; y < MATCH_ROWS; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++) {
            const uint word = window_word(own, i, 2 * y);
            patches[patch_index(i, y)] = word;
            difference += sad_bytes(window_word(other, i, 2 * y), 0u) - sad_bytes(word, 0u);
        }
    }
    const int offset = difference >> 7;
    for (int i = 0; offset != 0 && i < MATCH_ROWS * ROW_WORDS; i++) {
        const uint word = patches[patch_index(i, 0)];
        uint brightened = 0u;
        UNROLL
        for (int bit = 0; bit < 32; bit += 8)
            brightened |= to_uint(iclip(to_int(word >> bit & 255u) + offset, 0, 255)) << bit;
        patches[patch_index(i, 0)] = brightened;
    }
}

FUNCTION Search try_vector(Search search, Pair vector)
{
    const Pair at = whole_pixels(vector);
    const Window window = target(search, at.x, at.y);
    int cost = STRAY_COST / (params.level + 2) *
               imin(iabs(at.x - search.prior.x) + iabs(at.y - search.prior.y), STRAY_LIMIT);
    for (int y = 0; y < MATCH_ROWS; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++)
            cost += sad_bytes(patches[patch_index(i, y)], window_word(window, i, 2 * y));
    }
    if (cost < search.cost) {
        search.cost = cost;
        search.best = vector;
    }
    return search;
}

FUNCTION Search try_square(Search search, int radius)
{
    const Pair centre = whole_pixels(search.best);
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            if (x != 0 || y != 0)
                search = try_vector(
                    search, pair_of((centre.x + x) * VECTOR_ONE, (centre.y + y) * VECTOR_ONE));
    return search;
}

/* This scales where it could branch: a choice between two Pairs can make nvcc 13.0 hang. */
FUNCTION Pair candidate(Pair place, int i)
{
    const int shift = params.scale >> 1, scale = i < CANDIDATES - 1 ? params.scale : 0;
    const int reach = shift != 0 ? 1 : i < 5 ? SPREAD_AXIS : SPREAD_CORNER;
    const Pair vector = own_vector(params.source, (place.x >> shift) + reach * around(i).x,
                                   (place.y >> shift) + reach * around(i).y);
    return pair_of(scale * vector.x, scale * vector.y);
}

FUNCTION Pair choose(Pair place)
{
    const Pair first = candidate(place, 0);
    const bool top = params.scale == 0, has_choice = params.candidates > 1 || params.steps > 0;
    Search search;
    search.corner = pair_of(place.x * BLOCK - MATCH_MARGIN, place.y * BLOCK - MATCH_MARGIN);
    search.prior = whole_pixels(first);
    search.best = first;
    search.cost = 0x7fffffff;
    if (has_choice)
        load_patch(search);
    for (int i = 0; has_choice && i < params.candidates; i++) {
        const Pair vector = candidate(place, i);
        if (i == 0 || iabs(vector.x - first.x) + iabs(vector.y - first.y) >= VECTOR_ONE)
            search = try_vector(search, vector);
    }
    for (int steps = top ? 1 : params.steps; steps > 0; steps--) {
        const int before = search.cost;
        search = try_square(search, top ? TOP_RADIUS : 1);
        if (search.cost == before)
            break;
    }
    return search.best;
}

FUNCTION void run()
{
    if (!has_cell())
        return;
    store_fit(own_place(), choose(own_place()));
}

KERNEL_END(search)
