#include "kernels/cpu/nlmeans/nlmeans.h"

#include "kernels/cpu/fixed.h"

static Falloff falloff_at(const NlmeansWeights *rule, int dx, int dy)
{
    if (!dx && !dy)
        return rule->aligned;
    Falloff falloff = rule->displaced;
    falloff.peak = falloff.peak * NEARNESS_HALVED / (NEARNESS_HALVED + dx * dx + dy * dy);
    return falloff;
}

static void weigh_layer(TileSums *sums, Candidate *candidate, const Stack *stack,
                        const NlmeansWeights *rule, int t, int x, int y)
{
    const Layer *layer = &stack->layers[t];
    const int radius = t == stack->anchor ? rule->search_radius : rule->neighbour_radius;
    const int step = t == stack->anchor ? rule->search_step : 1;
    candidate->noise_left = surface_at(&layer->noise_left, x / BLOCK, y / BLOCK);
    candidate->trust = surface_at(&layer->trust, x / BLOCK, y / BLOCK);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            candidate->other = surface_at(&layer->samples, x + dx * step, y + dy * step);
            candidate->falloff = falloff_at(rule, dx, dy);
            stack->dsp->weigh(sums, candidate);
        }
    }
}

static ALWAYS_INLINE void subtract_row(void *row, Element element, const TileSums *sums, int y,
                                       int width, int depth, int amount)
{
    const int limit = (1 << depth) - 1;
    for (int x = 0; x < width; x++) {
        const int removed = sums->removed[y][x], weight = imax(sums->weight[y][x], 1);
        const int mean = (removed + (removed < 0 ? -weight : weight) / 2) / weight;
        const int noise = round_shift(mean * amount, LAYER_BITS + AMOUNT_BITS - depth);
        row_store(row, element, x, iclip(row_sample(row, element, x) - noise, 0, limit));
    }
}

void nlmeans_tile(const Surface *plane, const Stack *stack, const NlmeansWeights *rule, int amount,
                  int x, int y)
{
    const Layer *own = &stack->layers[stack->anchor];
    Candidate candidate = {
        .own = surface_at(&own->samples, x, y),
        .scales = surface_at(&stack->scales, x, y),
        .stride = own->samples.stride >> ELEMENT_U16,
        .cell_stride = own->trust.stride >> ELEMENT_U16,
        .width = imin(TILE_WIDTH, plane->width - x),
        .height = imin(TILE_HEIGHT, plane->height - y),
        .patch_radius = rule->patch_radius,
    };
    TileSums sums = {0};
    for (int t = 0; t < stack->count; t++)
        weigh_layer(&sums, &candidate, stack, rule, t, x, y);

    for (int j = 0; j < candidate.height; j++) {
        void *row = surface_at(plane, x, y + j);
        if (plane->element == ELEMENT_U8)
            subtract_row(row, ELEMENT_U8, &sums, j, candidate.width, 8, amount);
        else
            subtract_row(row, ELEMENT_U16, &sums, j, candidate.width, stack->shape.depth, amount);
    }
}
