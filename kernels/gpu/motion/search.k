/* Chooses and fits the vectors of one level. It tries the same ones in the same order as the CPU.
 */

SHARED uint patches[MATCH_ROWS * MATCH_SIZE / 4 * GROUP_SIZE];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

#include "kernels/gpu/motion/patch.inc"

#include "kernels/gpu/motion/fit.inc"

STRUCT(Search)
{
    Pair corner, prior; /* in pixels */
    Pair best;
    int cost;
};

FUNCTION Window target(Search search, int x, int y)
{
    return window_at(to_origin(), search.corner.x + x, search.corner.y + y);
}

FUNCTION Search try_vector(Search search, Pair vector)
{
    const Pair at = whole_pixels(vector);
    const int cost =
        patch_cost(target(search, at.x, at.y)) +
        STRAY_COST / (params.level + 2) *
            imin(iabs(at.x - search.prior.x) + iabs(at.y - search.prior.y), STRAY_LIMIT);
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
        load_patch(window_at(from_origin(), search.corner.x, search.corner.y),
                   target(search, search.prior.x, search.prior.y));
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
