/* Gives the camera's vector to the cells whose own one rests on nothing but noise. */

SHARED uint patches[MATCH_ROWS * MATCH_SIZE / 4 * GROUP_SIZE];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

#include "kernels/gpu/motion/patch.inc"

FUNCTION void run()
{
    if (params.camera_known == 0 || !has_cell())
        return;
    const Pair place = own_place(),
               own = whole_pixels(own_vector(params.vectors, place.x, place.y));
    const int sign = 2 * GROUP_Y - 1;
    const Pair camera = pair_of(sign * params.camera_x, sign * params.camera_y),
               there = whole_pixels(camera);
    const int x = place.x * BLOCK - MATCH_MARGIN, y = place.y * BLOCK - MATCH_MARGIN;
    const Window match = window_at(to_origin(), x + own.x, y + own.y);
    load_patch(window_at(from_origin(), x, y), match);
    const int cost = patch_cost(match);
    if (patch_cost(window_at(to_origin(), x + own.x + STEADY_ASIDE, y + own.y + STEADY_ASIDE)) *
                16 <=
            cost * STEADY_DETAIL &&
        patch_cost(window_at(to_origin(), x + there.x, y + there.y)) * 16 <= cost * STEADY_SLACK)
        store_pair(own_field(params.vectors), camera);
}

KERNEL_END(steady)
