/* Gives the camera's vector to the cells whose own one rests on nothing but noise. */

#define TALLIES 0
#include "kernels/gpu/teams.inc"

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/patch.inc"

FUNCTION void run()
{
    const Pair place = team_place();
    /* Only the thread that may replace the vector reads it. */
    const int cell = own_field(params.vectors) + team_cell();
    const Pair own = whole_pixels(unpack_pair(
        to_uint(team_sum(stores_for_team() ? to_int(load_word(BUFFER_VECTORS, cell)) : 0))));
    const int sign = goes_forward() ? 1 : -1;
    const Pair camera = pair_of(sign * params.camera_x, sign * params.camera_y),
               there = whole_pixels(camera);
    const int x = place.x * BLOCK - MATCH_MARGIN, y = place.y * BLOCK - MATCH_MARGIN;
    const Window match = window_at(to_origin(), x + own.x, y + own.y);
    const Row row = load_patch(window_at(from_origin(), x, y), match);
    const int cost = team_sum(row_cost(row, match));
    const int aside = team_sum(
        row_cost(row, window_at(to_origin(), x + own.x + STEADY_ASIDE, y + own.y + STEADY_ASIDE)));
    const int steadied = team_sum(row_cost(row, window_at(to_origin(), x + there.x, y + there.y)));
    if (stores_for_team() && aside * 16 <= cost * STEADY_DETAIL &&
        steadied * 16 <= cost * STEADY_SLACK)
        store_pair(own_field(params.vectors), place, camera);
}

KERNEL_END(steady)
