/* One level of the motion search. It tries the same offsets in the same order as the CPU. */

#define ROW_WORDS (MATCH_SIZE / 4)

/* Every thread's own window, interleaved so that threads use different banks. */
SHARED uint patches[MATCH_SIZE * ROW_WORDS * GROUP_SIZE];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion.inc"

STRUCT(Search)
{
    Pair corner, prior, best;
    int cost;
};

FUNCTION int patch_index(int i, int y)
{
    return (y * ROW_WORDS + i) * GROUP_SIZE + THREAD;
}

FUNCTION Window target(Search search, int x, int y)
{
    return window_at(GROUP_Y == 0 ? params.second.origin : params.first.origin, search.corner.x + x,
                     search.corner.y + y);
}

/* The cell's window, made as bright as the one at the prior. */
FUNCTION void load_patch(Search search)
{
    const Window own = window_at(GROUP_Y == 0 ? params.first.origin : params.second.origin,
                                 search.corner.x, search.corner.y);
    const Window other = target(search, search.prior.x, search.prior.y);
    int difference = MATCH_SIZE * MATCH_SIZE / 2;
    for (int y = 0; y < MATCH_SIZE; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++) {
            const uint word = window_word(own, i, y);
            patches[patch_index(i, y)] = word;
            difference += sad_bytes(window_word(other, i, y), 0u) - sad_bytes(word, 0u);
        }
    }
    const int offset = difference >> 8;
    for (int i = 0; offset != 0 && i < MATCH_SIZE * ROW_WORDS; i++) {
        const uint word = patches[patch_index(i, 0)];
        uint brightened = 0u;
        UNROLL
        for (int bit = 0; bit < 32; bit += 8)
            brightened |= to_uint(iclip(to_int(word >> bit & 255u) + offset, 0, 255)) << bit;
        patches[patch_index(i, 0)] = brightened;
    }
}

FUNCTION int compare(Window window, bool squared)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++) {
            const uint a = patches[patch_index(i, y)], b = window_word(window, i, y);
            sum += squared ? ssd_bytes(a, b) : sad_bytes(a, b);
        }
    }
    return sum;
}

FUNCTION Search try_offset(Search search, int x, int y)
{
    const int stray = imin(iabs(x - search.prior.x) + iabs(y - search.prior.y), STRAY_LIMIT);
    const int cost = compare(target(search, x, y), false) + STRAY_COST / (params.level + 2) * stray;
    if (cost < search.cost) {
        search.cost = cost;
        search.best = pair_of(x, y);
    }
    return search;
}

FUNCTION Search try_square(Search search, int radius)
{
    const Pair centre = search.best;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            if (x != 0 || y != 0)
                search = try_offset(search, centre.x + x, centre.y + y);
    return search;
}

/* 0 is the centre; then come left, right, up and down. */
FUNCTION Pair cross_point(int i)
{
    return pair_of(i == 1 ? -1 : i == 2 ? 1 : 0, i == 3 ? -1 : i == 4 ? 1 : 0);
}

FUNCTION bool same(Pair a, Pair b)
{
    return a.x == b.x && a.y == b.y;
}

FUNCTION Search try_neighbours(Search search, Pair parent)
{
    for (int i = 1; i <= 5; i++) {
        const Pair vector =
            own_vector(params.parents, parent.x + cross_point(i).x, parent.y + cross_point(i).y);
        const Pair offset = i < 5 ? whole_pixels(2 * vector.x, 2 * vector.y) : pair_of(0, 0);
        if (!same(offset, search.prior) && !same(offset, search.best))
            search = try_offset(search, offset.x, offset.y);
    }
    return search;
}

FUNCTION int squared_error(Search search, int x, int y)
{
    return compare(target(search, search.best.x + x, search.best.y + y), true);
}

/* The lowest point of the parabola through three costs, plus pull * (distance to the prior)^2. */
FUNCTION int with_fraction(int whole, int before, int centre, int after, int prior)
{
    const int pull = imax(FLAT_PULL >> 2 * params.level, 1), reach = STRAY_LIMIT * VECTOR_ONE;
    const int curvature = imax(before + after - 2 * centre, 0) + pull;
    const int slope = (before - after) * (VECTOR_ONE / 2) +
                      pull * iclip(prior - whole * VECTOR_ONE, -reach, reach);
    const int size = imin((iabs(slope) + curvature / 2) / curvature, FRACTION_LIMIT);
    return whole * VECTOR_ONE + (slope < 0 ? -size : size);
}

FUNCTION void run()
{
    if (!has_cell())
        return;
    const bool top = params.parents.columns == 0;
    const Pair place = own_place(), parent = pair_of(place.x / 2, place.y / 2);
    const Pair inherited = top ? pair_of(0, 0) : own_vector(params.parents, parent.x, parent.y);

    Search search;
    search.corner = pair_of(place.x * BLOCK - MATCH_MARGIN, place.y * BLOCK - MATCH_MARGIN);
    search.prior = whole_pixels(2 * inherited.x, 2 * inherited.y);
    search.best = search.prior;
    search.cost = 0x7fffffff;
    load_patch(search);
    search = try_offset(search, search.prior.x, search.prior.y);
    if (!top)
        search = try_neighbours(search, parent);
    for (int rounds = top ? 1 : REFINE_ROUNDS; rounds > 0; rounds--) {
        const Pair before = search.best;
        search = try_square(search, top ? TOP_RADIUS : 1);
        if (same(search.best, before))
            break;
    }

    const int centre = squared_error(search, 0, 0);
    const int x = with_fraction(search.best.x, squared_error(search, -1, 0), centre,
                                squared_error(search, 1, 0), 2 * inherited.x);
    const int y = with_fraction(search.best.y, squared_error(search, 0, -1), centre,
                                squared_error(search, 0, 1), 2 * inherited.y);
    store_vector(params.found, pair_of(x, y));
}

KERNEL_END(search)
