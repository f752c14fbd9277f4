/* Chooses and fits the vectors of one level, trying the same ones in the same order as the CPU. */

#define TALLIES 0
#include "kernels/gpu/teams.inc"

SHARED uint candidates[GROUP_SIZE]; /* of each team, those from around its cell */
SHARED int best_of_teams[TEAMS];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/patch.inc"

#include "kernels/gpu/motion/fit.inc"

STRUCT(Search)
{
    Row own;
    int origin;         /* of the other picture */
    Pair corner, prior; /* in pixels */
    Pair best;
    int cost, stray_cost;
};

FUNCTION Window target(Search search, Pair at)
{
    return window_at(search.origin, search.corner.x + at.x, search.corner.y + at.y);
}

FUNCTION int cost_at(Search search, Pair at)
{
    return team_sum(row_cost(search.own, target(search, at))) +
           search.stray_cost *
               imin(iabs(at.x - search.prior.x) + iabs(at.y - search.prior.y), STRAY_LIMIT);
}

FUNCTION Search start_search(Pair place, Pair first)
{
    Search search;
    search.origin = to_origin();
    search.corner = pair_of(place.x * BLOCK - MATCH_MARGIN, place.y * BLOCK - MATCH_MARGIN);
    search.prior = whole_pixels(first);
    search.best = first;
    search.stray_cost = quotient(STRAY_COST, params.level + 2);
    search.own = load_patch(window_at(from_origin(), search.corner.x, search.corner.y),
                            target(search, search.prior));
    search.cost = cost_at(search, search.prior);
    return search;
}

FUNCTION Search try_vector(Search search, Pair vector, bool wanted)
{
    if (nearby(wanted)) {
        const int cost = cost_at(search, whole_pixels(vector));
        if (wanted && cost < search.cost) {
            search.cost = cost;
            search.best = vector;
        }
    }
    return search;
}

/* Of a square, row by row. */
FUNCTION Pair in_square(int i, int radius)
{
    return pair_of(i % (2 * radius + 1) - radius, i / (2 * radius + 1) - radius);
}

/* Teams take places in turn. A place's number stands below its cost, so that the first wins a tie,
 * and the middle counts as coming before all. */
FUNCTION Pair search_top(Search search)
{
    const int count = (2 * TOP_RADIUS + 1) * (2 * TOP_RADIUS + 1);
    int best = search.cost << 8;
    NEVER_UNROLL
    for (int first = 0; first < count; first += TEAMS) {
        const int i = imin(first + team(), count - 1);
        best = imin(best, cost_at(search, in_square(i, TOP_RADIUS)) << 8 | (i + 1));
    }
    if (member() == 0)
        best_of_teams[team()] = best;
    BARRIER();
    ROLLED
    for (int i = 0; i < TEAMS; i++)
        best = imin(best, best_of_teams[i]);
    const Pair at = in_square((best & 255) == 0 ? count / 2 : (best & 255) - 1, TOP_RADIUS);
    return pair_of(at.x * VECTOR_ONE, at.y * VECTOR_ONE);
}

FUNCTION Pair candidate(Pair place, int i)
{
    const int shift = params.scale >> 1;
    const int reach = shift != 0 ? 1 : i < 5 ? SPREAD_AXIS : SPREAD_CORNER;
    const Pair vector = own_vector(params.source, (place.x >> shift) + reach * around(i).x,
                                   (place.y >> shift) + reach * around(i).y);
    return pair_of(params.scale * vector.x, params.scale * vector.y);
}

/* The last candidate is no motion. */
FUNCTION Search try_candidates(Search search, Pair place)
{
    const Pair first = search.best;
    candidates[THREAD] = pack_pair(candidate(place, 1 + member()));
    TEAM_BARRIER();
    NEVER_UNROLL
    for (int i = 0; i < params.candidates - 1; i++) {
        const Pair vector = unpack_pair(i < TEAM_SIZE ? candidates[team() * TEAM_SIZE + i] : 0u);
        search = try_vector(search, vector,
                            iabs(vector.x - first.x) + iabs(vector.y - first.y) >= VECTOR_ONE);
    }
    return search;
}

FUNCTION Search walk(Search search)
{
    bool moving = true;
    for (int step = 0; step < params.steps; step++) {
        const Pair centre = whole_pixels(search.best);
        const int before = search.cost;
        NEVER_UNROLL
        for (int i = 0; i < 8; i++) {
            const Pair aside = in_square(i < 4 ? i : i + 1, 1);
            search = try_vector(
                search,
                pair_of((centre.x + aside.x) * VECTOR_ONE, (centre.y + aside.y) * VECTOR_ONE),
                moving);
        }
        moving = search.cost < before;
    }
    return search;
}

FUNCTION Pair choose(Pair place)
{
    const Pair first = candidate(place, 0);
    if (params.candidates == 1)
        return first;
    const Search search = start_search(place, first);
    if (is_top())
        return search_top(search);
    return walk(try_candidates(search, place)).best;
}

FUNCTION void run()
{
    const Pair place = team_place();
    store_fit(place, choose(place));
}

KERNEL_END(search)
