#include "src/denoise/repair/speck.h"

#include <stdlib.h>

enum {
    RING_WIDTH = 3,
    MOST_PROBES = 64, /* pixels of the ring that a view is fitted by */
    LEAST_PROBES = 12,
    MOST_STEPS = 4,
    LEAST_EDGE = 4,
    HAIR_WIDTH = 16,          /* at most, or half of that where it crosses the square */
    MOST_MOVES = 3,           /* of the square */
    RIVAL_PIXELS = 3 * BLOCK, /* to the cells whose vectors are tried too */
};

/* A speck ends where it falls under this share of its peak, or of the picture's usual unrest. */
#define EDGE_OF_PEAK   0.25f
#define EDGE_OF_UNREST 0.42f

/* One so small, and lower than this, is left to the tubes. */
#define SPARK_AREA      3
#define SPARK_OF_UNREST 1.5f

static int sample_near(const Surface *plane, int x, int y)
{
    return surface_sample(plane, iclip(x, 0, plane->width - 1), iclip(y, 0, plane->height - 1));
}

static bool is_inside(const Speck *speck, int x, int y)
{
    return x >= 0 && y >= 0 && x < MASK_SIDE && y < MASK_SIDE &&
           (unsigned)(speck->corner.x + x) < (unsigned)speck->own->bytes.width &&
           (unsigned)(speck->corner.y + y) < (unsigned)speck->own->bytes.height;
}

static bool flood(Speck *speck)
{
    const int peak = speck_height_at(speck, MASK_MIDDLE, MASK_MIDDLE);
    const int edge = imax(
        (int)fmax2(EDGE_OF_PEAK * (float)peak, EDGE_OF_UNREST * (float)speck->own->usual_unrest),
        LEAST_EDGE);
    if (peak <= edge)
        return false;
    struct {
        uint8_t x, y;
    } found[MASK_SIDE * MASK_SIDE];
    const Surface *bytes = &speck->own->bytes;
    const int right = imin(bytes->width - speck->corner.x, MASK_SIDE);
    const uint64_t inside =
        UINT64_MAX << imax(-speck->corner.x, 0) & UINT64_MAX >> (MASK_SIDE - right);
    const int top = imax(-speck->corner.y, 0),
              bottom = imin(bytes->height - speck->corner.y, MASK_SIDE);
    uint64_t seen[MASK_SIDE] = {[MASK_MIDDLE] = UINT64_C(1) << MASK_MIDDLE};
    speck->core = (Mask){0};
    found[0].x = found[0].y = MASK_MIDDLE;
    int area = 1;
    for (int next = 0; next < area; next++) {
        mask_add(&speck->core, found[next].x, found[next].y);
        const uint64_t own = UINT64_C(1) << found[next].x,
                       near = (own | own << 1 | own >> 1) & inside;
        const int last = imin(found[next].y + 1, bottom - 1);
        for (int y = imax(found[next].y - 1, top); y <= last; y++) {
            for (uint64_t fresh = near & ~seen[y]; fresh; fresh &= fresh - 1) {
                const int x = __builtin_ctzll(fresh);
                found[area].x = (uint8_t)x;
                found[area].y = (uint8_t)y;
                area += speck_height_at(speck, x, y) > edge;
            }
            seen[y] |= near;
        }
    }
    speck->area = area;
    if (speck->area <= SPARK_AREA &&
        (float)peak < SPARK_OF_UNREST * (float)speck->own->usual_unrest)
        return false;
    speck->wider = speck->core;
    mask_widen(&speck->wider);
    speck->ring = speck->wider;
    for (int i = 0; i < RING_WIDTH; i++)
        mask_widen(&speck->ring);
    mask_remove(&speck->ring, &speck->wider);
    return true;
}

bool speck_is_cut_off(const Speck *speck)
{
    const Mask *core = &speck->core;
    int cut = __builtin_popcountll(core->rows[0]) + __builtin_popcountll(core->rows[MASK_SIDE - 1]);
    for (int y = core->top; y < core->bottom; y++)
        cut += (int)(core->rows[y] & 1) + (int)(core->rows[y] >> (MASK_SIDE - 1));
    return cut > HAIR_WIDTH;
}

/* A suspect may lie at the rim of a large speck, so the square moves to its middle. */
static bool flood_whole(Speck *speck)
{
    bool found = flood(speck);
    for (int move = 0; found && move < MOST_MOVES && speck_is_cut_off(speck); move++) {
        Shift sum = {0};
        FOR_EACH_IN_MASK (&speck->core, x, y)
            sum = (Shift){sum.x + x - MASK_MIDDLE, sum.y + y - MASK_MIDDLE};
        const Shift step = {sum.x / speck->area, sum.y / speck->area};
        if ((!step.x && !step.y) ||
            !mask_has(&speck->core, MASK_MIDDLE + step.x, MASK_MIDDLE + step.y))
            break;
        speck->corner = (Shift){speck->corner.x + step.x, speck->corner.y + step.y};
        found = flood(speck);
    }
    return found;
}

typedef struct Probes {
    int count;
    Shift low, high;                                   /* the corners of a box around them */
    int places[MOST_PROBES];                           /* from its first, in a plane of bytes */
    int16_t values[MOST_PROBES], counted[MOST_PROBES]; /* -1 for a probe, and 0 beyond them */
} Probes;

static bool find_probes(Probes *out, const Speck *speck)
{
    Shift all[MASK_SIDE * MASK_SIDE];
    int size = 0;
    *out = (Probes){.low = {MASK_SIDE, MASK_SIDE}};
    FOR_EACH_IN_MASK (&speck->ring, x, y) {
        if (!is_inside(speck, x, y))
            continue;
        all[size++] = (Shift){x, y};
        out->low = (Shift){imin(out->low.x, x), imin(out->low.y, y)};
        out->high = (Shift){imax(out->high.x, x), y};
    }
    for (int i = 0; i < size; i += ceil_div(size, MOST_PROBES), out->count++) {
        out->places[out->count] =
            (all[i].y - out->low.y) * (int)speck->own->bytes.stride + all[i].x - out->low.x;
        out->values[out->count] = (int16_t)speck_own_at(speck, all[i].x, all[i].y);
        out->counted[out->count] = -1;
    }
    out->low = (Shift){out->low.x + speck->corner.x, out->low.y + speck->corner.y};
    out->high = (Shift){out->high.x + speck->corner.x, out->high.y + speck->corner.y};
    return out->count >= LEAST_PROBES;
}

/* Returns whether it fits better. Only half of a new offset is believed, or any gradient would do.
 */
static bool try_shift(View *view, const Probes *probes, int usual_offset, Shift shift)
{
    const Surface *bytes = &view->witness->bytes;
    const bool whole = probes->low.x + shift.x >= 0 && probes->low.y + shift.y >= 0 &&
                       probes->high.x + shift.x < bytes->width &&
                       probes->high.y + shift.y < bytes->height;
    const Shift corner = {probes->low.x + shift.x, probes->low.y + shift.y};
    const int stride = (int)bytes->stride;
    int16_t differences[MOST_PROBES] = {0}, sum = 0;
    for (int i = 0; whole && i < probes->count; i++)
        differences[i] = bytes->data[corner.y * bytes->stride + corner.x + probes->places[i]];
    for (int i = 0; !whole && i < probes->count; i++)
        differences[i] = (int16_t)byte_near(bytes, corner.x + probes->places[i] % stride,
                                            corner.y + probes->places[i] / stride);
    /* Loops of a fixed length in 16 bits are vectorised. */
    for (int i = 0; i < MOST_PROBES; i++)
        sum = (int16_t)(sum + (differences[i] = (int16_t)(probes->values[i] - differences[i])));
    const int16_t offset = (int16_t)((sum / probes->count + usual_offset) / 2);
    uint16_t errors = 0;
    for (int i = 0; i < MOST_PROBES; i++) {
        const int16_t error = (int16_t)(differences[i] - offset), opposite = (int16_t)-error;
        errors += (error > opposite ? error : opposite) & probes->counted[i];
    }
    const float misfit = (float)errors / (float)probes->count;
    if (misfit >= view->misfit)
        return false;
    *view = (View){view->witness, shift, offset, misfit};
    return true;
}

static Shift shift_near(const Speck *speck, const View *view, int right, int down)
{
    return shift_of(witness_vector(speck->own, (int)(view->witness - speck->own),
                                   speck->corner.x + MASK_MIDDLE + right,
                                   speck->corner.y + MASK_MIDDLE + down),
                    &(PlaneShape){0});
}

/* The speck itself may have misled the motion. */
static void fit_view(View *view, const Speck *speck, const Probes *probes)
{
    static const Shift sides[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    const int offset = view->offset;
    try_shift(view, probes, offset, view->shift);
    if (4 * view->misfit < (float)speck->own->usual_unrest) /* as good as the noise allows */
        return;
    for (const Shift *side = sides; side < sides + COUNT_OF(sides); side++) {
        const Shift rival = shift_near(speck, view, RIVAL_PIXELS * side->x, RIVAL_PIXELS * side->y);
        if (abs(rival.x - view->shift.x) + abs(rival.y - view->shift.y) > 1)
            try_shift(view, probes, offset, rival);
    }
    bool moved = true;
    Shift before = view->shift;
    for (int step = 0; moved && step < MOST_STEPS; step++) {
        const Shift from = view->shift;
        moved = false;
        for (const Shift *side = sides; side < sides + COUNT_OF(sides); side++) {
            const Shift to = {from.x + side->x, from.y + side->y};
            moved |= (to.x != before.x || to.y != before.y) && try_shift(view, probes, offset, to);
        }
        before = from;
    }
}

bool speck_outline(Speck *out, const Witness *own, int column, int row)
{
    const Suspect *suspect = &own->suspects[row * own->fields->columns + column];
    const Shift place = suspect_place(own, column, row);
    *out = (Speck){
        own, {place.x - MASK_MIDDLE, place.y - MASK_MIDDLE}, .sign = suspect->height > 0 ? 1 : -1};
    for (int i = 0; i < 2; i++) {
        View *view = &out->views[i];
        *view = (View){own + suspect->pair[i], .misfit = UINT16_MAX};
        view->shift = shift_near(out, view, 0, 0);
        view->offset = witness_offset(own, suspect->pair[i], suspect->value - suspect->height);
    }
    Probes probes;
    if (!flood_whole(out) || !find_probes(&probes, out))
        return false;
    for (int i = 0; i < 2; i++)
        fit_view(&out->views[i], out, &probes);
    if (!flood_whole(out))
        return false;
    int heights = 0;
    FOR_EACH_IN_MASK (&out->core, x, y)
        heights += speck_height_at(out, x, y);
    out->height = (float)heights / (float)out->area;
    return true;
}

/* The view that fits the ring better counts for more. */
int speck_filling(const Speck *speck, int plane, const PlaneShape *shape, int x, int y)
{
    float sum = 0, weights = 0;
    for (const View *view = speck->views; view < speck->views + 2; view++) {
        const float misfit = view->misfit + 1, weight = 1 / (misfit * misfit * misfit);
        const Shift shift = shift_of(
            (Vector){(int16_t)(view->shift.x * VECTOR_ONE), (int16_t)(view->shift.y * VECTOR_ONE)},
            shape);
        const int sample = sample_near(&view->witness->planes[plane], x + shift.x, y + shift.y);
        sum += weight * (float)(sample + (plane ? 0 : view->offset * (1 << (shape->depth - 8))));
        weights += weight;
    }
    return iclip((int)(sum / weights + 0.5f), 0, (1 << shape->depth) - 1);
}

/* The soft edge is filled only where it leans the way of the speck. */
void speck_fill(const Speck *speck, const Surface *planes, const PlaneShape *shapes, int count)
{
    FOR_EACH_IN_MASK (&speck->wider, x, y) {
        const int own = speck_own_at(speck, x, y);
        const int lean = 2 * own - speck_view_at(speck, speck->views, x, y) -
                         speck_view_at(speck, speck->views + 1, x, y);
        if (!is_inside(speck, x, y) || speck->sign * lean <= 0)
            continue;
        for (int p = 0; p < count; p++) {
            const int column = (speck->corner.x + x) >> shapes[p].shift_x;
            const int row = (speck->corner.y + y) >> shapes[p].shift_y;
            row_store(surface_at(&planes[p], 0, row), planes[p].element, column,
                      speck_filling(speck, p, &shapes[p], column, row));
        }
    }
}
