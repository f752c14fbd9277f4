#include "src/denoise/repair/speck_facts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATCH = 16,      /* the side of the part that is searched for in the witnesses */
    MATCH_REACH = 8, /* in pixels */
    CROWD_REACH = 4, /* in cells, as are the next two */
    LEAST_REACH = 6,
    MOST_REACH = 16,
    MOST_LIKENESSES = 24,
};

static float logarithm(float value)
{
    return logf(1 + value) / 2;
}

/* Of one quantity over a mask. */
typedef struct Moments {
    float count, sum, squares;
} Moments;

static void add_value(Moments *moments, int value)
{
    *moments = (Moments){moments->count + 1, moments->sum + (float)value,
                         moments->squares + (float)(value * value)};
}

static float mean_of(Moments moments)
{
    return moments.sum / fmax2(moments.count, 1);
}

static float spread_of(Moments moments)
{
    return sqrtf(
        fmax2(moments.squares / fmax2(moments.count, 1) - mean_of(moments) * mean_of(moments), 0));
}

/* Returns the mean of its pixels. */
static float describe_shape(SpeckFacts *out, const Speck *speck)
{
    Moments own = {0}, apart = {0}, around = {0}, outside = {0};
    FOR_EACH_IN_MASK (&speck->core, x, y) {
        add_value(&own, speck_own_at(speck, x, y));
        add_value(&apart, abs(speck_view_at(speck, speck->views, x, y) -
                              speck_view_at(speck, speck->views + 1, x, y)));
    }
    const float sign = (float)speck->sign, value = mean_of(own);
    float alike = 0;
    FOR_EACH_IN_MASK (&speck->ring, x, y) {
        add_value(&around, speck_own_at(speck, x, y));
        alike += (float)(sign * (value - (float)speck_own_at(speck, x, y)) < speck->height / 2);
    }
    Mask rim = speck->wider;
    mask_remove(&rim, &speck->core);
    FOR_EACH_IN_MASK (&rim, x, y)
        add_value(&outside, speck_own_at(speck, x, y));

    out->attachment = 2 * sqrtf(alike / around.count);
    out->disagreement = logarithm(mean_of(apart));
    out->contrast = fclip(sign * (value - mean_of(around)) / speck->height, -1, 2);
    out->sharpness = fclip(sign * (value - mean_of(outside)) / speck->height, -1, 2);
    out->extremeness = sign * (value - 128) / 64;
    out->thinness = logarithm(outside.count * outside.count / (4 * (float)M_PI * own.count));
    out->roughness = logarithm(spread_of(own));
    out->texture = logarithm(spread_of(around));
    return value;
}

/* Dust greys the colour under it, or leaves it. */
static float own_colour(const Speck *speck, const PlaneShape *shapes, int planes)
{
    float sum = 0;
    for (int p = 1; p < planes; p++) {
        const int grey = 1 << (shapes[p].depth - 1);
        int64_t own = 0, under = 0, count = 0;
        FOR_EACH_IN_MASK (&speck->core, x, y) {
            if (count && (x ^ y) & 1)
                continue;
            const int column = (speck->corner.x + x) >> shapes[p].shift_x;
            const int row = (speck->corner.y + y) >> shapes[p].shift_y;
            own += surface_sample(&speck->own->planes[p], column, row) - grey;
            under += speck_filling(speck, p, &shapes[p], column, row) - grey;
            count++;
        }
        const float nearest = fclip((float)own, fmin2((float)under, 0), fmax2((float)under, 0));
        sum += ldexpf(fabsf((float)own - nearest) / (float)count, 8 - shapes[p].depth);
    }
    return logarithm(sum);
}

/* The middle of the speck with its rim, and zeros around. */
typedef struct Patch {
    uint8_t values[PATCH * PATCH], covers[PATCH * PATCH];
    int top, rows, area; /* the rows above `top` are left out */
} Patch;

static void cut_patch(Patch *out, const Speck *speck, int offset)
{
    const int first = MASK_MIDDLE - PATCH / 2, top = imax(speck->wider.top, first);
    *out = (Patch){.top = top - first, imin(speck->wider.bottom, first + PATCH) - top};
    FOR_EACH_IN_MASK (&speck->wider, x, y) {
        if ((unsigned)(x - first) >= PATCH || (unsigned)(y - first) >= PATCH)
            continue;
        const int at = (y - top) * PATCH + x - first;
        out->values[at] = (uint8_t)iclip(speck_own_at(speck, x, y) - offset, 0, UINT8_MAX);
        out->covers[at] = UINT8_MAX;
        out->area++;
    }
}

static float best_match(const Speck *speck, const View *view)
{
    enum {
        SIDE = PATCH + 2 * MATCH_REACH
    };
    Patch patch;
    cut_patch(&patch, speck, view->offset);
    const Surface *bytes = &view->witness->bytes;
    const int left = speck->corner.x + view->shift.x + MASK_MIDDLE - SIDE / 2;
    const int top = speck->corner.y + view->shift.y + MASK_MIDDLE - SIDE / 2 + patch.top;
    const int rows = patch.rows + 2 * MATCH_REACH;
    uint8_t area[SIDE][SIDE];
    for (int y = 0; y < rows; y++) {
        if (left >= 0 && left + SIDE <= bytes->width)
            memcpy(area[y], surface_at(bytes, left, iclip(top + y, 0, bytes->height - 1)), SIDE);
        else
            for (int x = 0; x < SIDE; x++)
                area[y][x] = (uint8_t)byte_near(bytes, left + x, top + y);
    }

    /* With a strip's rows end to end, a place takes one loop and one sum. */
    int least = INT32_MAX;
    uint8_t strip[SIDE * PATCH] = {0};
    for (int right = 0; right <= 2 * MATCH_REACH; right++) {
        for (int y = 0; y < rows; y++)
            memcpy(strip + y * PATCH, area[y] + right, PATCH);
        for (const uint8_t *place = strip; place <= strip + 2 * MATCH_REACH * PATCH;
             place += PATCH) {
            int error = 0;
            for (unsigned i = 0; i < (unsigned)patch.rows * PATCH; i++)
                error += abs((uint8_t)(place[i] & patch.covers[i]) - patch.values[i]);
            least = imin(least, error);
        }
    }
    return logarithm((float)least / (float)patch.area);
}

/* The speeds, against the picture's own motion, that would take the speck to them. */
typedef struct Likenesses {
    int count;
    struct {
        float x, y;
    } at[MOST_LIKENESSES];
    float nearest;
} Likenesses;

static void find_likenesses(Likenesses *out, const Speck *speck, const View *view, float value)
{
    const Witness *witness = view->witness;
    const Field *field = witness->fields;
    const Shift middle = {speck->corner.x + MASK_MIDDLE + view->shift.x,
                          speck->corner.y + MASK_MIDDLE + view->shift.y};
    const int reach = imin(LEAST_REACH + (int)sqrtf((float)speck->area) / 2, MOST_REACH);
    const int least = (int)(0.6f * speck->height);
    const float distance = (float)(witness - speck->own);
    *out = (Likenesses){.nearest = LEAST_REACH * BLOCK};
    FOR_EACH_CELL_NEAR (field, middle, reach, column, row) {
        const Suspect *suspect = &witness->suspects[row * field->columns + column];
        if (!suspect->stands_out || speck->sign * suspect->height < least ||
            fabsf((float)(suspect->value + view->offset) - value) > (float)least + 10)
            continue;
        const Shift place = suspect_place(witness, column, row);
        const float x = (float)(place.x - middle.x) / distance,
                    y = (float)(place.y - middle.y) / distance;
        out->nearest = fmin2(out->nearest, sqrtf(x * x + y * y));
        out->at[out->count].x = x;
        out->at[out->count].y = y;
        out->count += out->count < MOST_LIKENESSES - 1;
    }
}

static void describe_course(SpeckFacts *out, const Speck *speck, float value)
{
    Likenesses a, b;
    find_likenesses(&a, speck, speck->views, value);
    find_likenesses(&b, speck, speck->views + 1, value);
    float least = 4;
    for (int i = 0; i < a.count; i++) {
        const float leeway =
            4 + sqrtf((float)speck->area) + 0.3f * (fabsf(a.at[i].x) + fabsf(a.at[i].y));
        for (int k = 0; k < b.count; k++)
            least = fmin2(least,
                          (fabsf(a.at[i].x - b.at[k].x) + fabsf(a.at[i].y - b.at[k].y)) / leeway);
    }
    out->off_course = 2 * logarithm(least);
    out->likenesses[0] = logarithm(fmin2(a.nearest, b.nearest));
    out->likenesses[1] = logarithm(fmax2(a.nearest, b.nearest));
}

/* The sum of the heights of the suspects, over the speck's own. */
static float crowd_in(const Speck *speck, const Witness *picture, Shift shift)
{
    const Shift middle = {speck->corner.x + MASK_MIDDLE + shift.x,
                          speck->corner.y + MASK_MIDDLE + shift.y};
    int sum = 0;
    FOR_EACH_CELL_NEAR (picture->fields, middle, CROWD_REACH, column, row) {
        const Suspect *suspect = &picture->suspects[row * picture->fields->columns + column];
        if (!suspect->stands_out)
            continue;
        const Shift place = suspect_place(picture, column, row);
        if (picture != speck->own ||
            !mask_has(&speck->core, place.x - speck->corner.x, place.y - speck->corner.y))
            sum += abs(suspect->height);
    }
    return logarithm(4 * (float)sum / speck->height);
}

static void describe_surroundings(SpeckFacts *out, const Speck *speck)
{
    const Witness *own = speck->own;
    const View *views = speck->views;
    const Field *field = &own->fields[views->witness > own ? FORWARD : BACKWARD];
    const Shift middle = {speck->corner.x + MASK_MIDDLE, speck->corner.y + MASK_MIDDLE};
    Moments across = {0}, down = {0}, unrest = {0};
    FOR_EACH_CELL_NEAR (field, middle, CROWD_REACH, column, row) {
        const int cell = row * field->columns + column;
        add_value(&across, field->vectors[cell].x);
        add_value(&down, field->vectors[cell].y);
        add_value(&unrest, own->suspects[cell].unrest);
    }
    const float crowds[2] = {crowd_in(speck, views[0].witness, views[0].shift),
                             crowd_in(speck, views[1].witness, views[1].shift)};
    out->crowds[0] = fmin2(crowds[0], crowds[1]);
    out->crowds[1] = fmax2(crowds[0], crowds[1]);
    out->crowd = crowd_in(speck, own, (Shift){0, 0});
    out->unrest = logarithm(spread_of(unrest) / 2);
    out->swirl = logarithm((spread_of(across) + spread_of(down)) / VECTOR_ONE * 4);
    const float ratio = (float)(views[1].witness - own) / (float)(views->witness - own);
    out->jolt = logarithm(fabsf((float)views[1].shift.x - ratio * (float)views->shift.x) +
                          fabsf((float)views[1].shift.y - ratio * (float)views->shift.y));
    out->one_sided = ratio > 0;
}

void speck_facts(SpeckFacts *out, const Speck *speck, const PlaneShape *shapes, int planes)
{
    const View *views = speck->views;
    const float matches[2] = {best_match(speck, views), best_match(speck, views + 1)};
    *out = (SpeckFacts){
        .height = logarithm(speck->height),
        .area = logarithm((float)speck->area),
        .noise = logarithm((float)speck->own->usual_unrest / 4),
        .misfits = {logarithm(fmin2(views[0].misfit, views[1].misfit)),
                    logarithm(fmax2(views[0].misfit, views[1].misfit))},
        .colour = own_colour(speck, shapes, planes),
        .matches = {fmin2(matches[0], matches[1]), fmax2(matches[0], matches[1])},
    };
    describe_course(out, speck, describe_shape(out, speck));
    describe_surroundings(out, speck);
}
