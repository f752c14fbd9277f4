#include "src/denoise/stream/combing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/surface.h"

#define TAPS 5

/* The fields' order has to show at this many times what chance gives, in this share of the motion,
 * and by this much in the mean piece. */
#define CERTAIN       6
#define ORDER_SHARE   0.4f
#define LEAST_ORDER   0.003f
#define SUSPECT_SHARE 0.6f /* of all that */
/* Where the order shows, video must be this much rougher down than across. Motion that is too slow
 * to leave such a comb is followed better in whole frames. */
#define LEAST_COMB 0.095f
/* Grain that spans both fields makes video look uneven. A comb this plain and certain is enough. */
#define PLAIN_COMB    0.15f
#define PLAIN_CERTAIN 15
/* A frame moves if its worst weave stands out by this many times chance. It is like video if the
 * other two then differ by under this share of that. One film frame in five is so too. */
#define MOVING       3
#define EVEN_SHARE   0.3f
#define VIDEO_FRAMES 0.6f
#define FILM_FRAMES  0.4f
/* Two frames of film in five are combed, and mended by a weave with the frame before. */
#define MENDED_SHARE  0.5f
#define MENDED_FRAMES 0.22f

/* What each field gives to [1 -4 6 -4 1] down the rows, which passes little but a comb. */
typedef struct Halves {
    int16_t at[FIELDS][COMB_PIECE];
    int16_t sideways[2][COMB_PIECE]; /* the same along the middle row */
} Halves;

static ALWAYS_INLINE void load_halves(Halves *restrict out, const uint8_t *top, ptrdiff_t stride,
                                      Element element, int shift)
{
    int16_t rows[TAPS][COMB_PIECE];
    for (int y = 0; y < TAPS; y++)
        for (int x = 0; x < COMB_PIECE; x++)
            rows[y][x] = (int16_t)(row_sample(top + y * stride, element, x) >> shift & UINT8_MAX);
    int16_t middle[COMB_PIECE + TAPS - 1];
    for (int x = 0; x < COUNT_OF(middle); x++)
        middle[x] = (int16_t)(row_sample(top + 2 * stride, element, x) >> shift & UINT8_MAX);
    for (int x = 0; x < COMB_PIECE; x++) {
        out->sideways[0][x] = (int16_t)(middle[x] + 6 * middle[x + 2] + middle[x + 4]);
        out->sideways[1][x] = (int16_t)(4 * (middle[x + 1] + middle[x + 3]));
        out->at[FIELD_TOP][x] = (int16_t)(rows[0][x] + 6 * rows[2][x] + rows[4][x]);
        out->at[FIELD_BOTTOM][x] = (int16_t)(4 * (rows[1][x] + rows[3][x]));
    }
}

static void load_piece(Halves *out, const avd_planes *frame, int depth, int x, int y)
{
    const uint8_t *row = (const uint8_t *)frame->data[0] + y * frame->stride[0];
    if (depth > 8)
        load_halves(out, row + x * sizeof(uint16_t), frame->stride[0], ELEMENT_U16, depth - 8);
    else
        load_halves(out, row + x, frame->stride[0], ELEMENT_U8, 0);
}

static float comb(const int16_t a[COMB_PIECE], const int16_t b[COMB_PIECE])
{
    int sum = 0;
    for (int x = 0; x < COMB_PIECE; x++)
        sum += abs(a[x] - b[x]);
    return (float)sum;
}

static void add_piece(Combing *sums, int16_t old[FIELDS][COMB_PIECE], const Halves *new)
{
    const float own = comb(new->at[FIELD_TOP], new->at[FIELD_BOTTOM]);
    const float across[FIELDS] = {comb(new->at[FIELD_TOP], old[FIELD_BOTTOM]),
                                  comb(new->at[FIELD_BOTTOM], old[FIELD_TOP])};
    /* The last term is a comb of one step, which nobody sees. */
    const float scale = 1 / (own + across[0] + across[1] + 3 * 8 * COMB_PIECE);
    const float order = scale * (across[0] - across[1]);
    const float sideways = comb(new->sideways[0], new->sideways[1]);
    sums->visible -= order * (own - sideways) / (own + sideways + 8 * COMB_PIECE);
    sums->own += own;
    for (int field = 0; field < FIELDS; field++) {
        sums->across[field] += across[field];
        sums->excess[field] += scale * (across[field] - own);
    }
    sums->variance += order * order;
    sums->pieces++;
}

Combing combing_of(CombMemory *before, const avd_planes *frame, const PlaneShape *shape)
{
    /* An odd number of pairs of rows meets a codec's blocks in every phase. */
    int step = 6;
    while (shape->width / COMB_PIECE * ceil_div(shape->height, step) > COMB_PIECES)
        step += 4;
    Combing sums = {0};
    for (int y = 0; y + TAPS <= shape->height; y += step) {
        for (int x = 0; x + COMB_PIECE + TAPS <= shape->width; x += COMB_PIECE) {
            Halves new;
            load_piece(&new, frame, shape->depth, x, y);
            int16_t(*old)[COMB_PIECE] = before->pieces[sums.pieces];
            add_piece(&sums, old, &new);
            memcpy(old, new.at, sizeof(new.at));
        }
    }
    const bool compared = before->filled;
    before->filled = true;
    return compared ? sums : (Combing){0};
}

static float worst_weave(const Combing *frame, int first_field)
{
    return frame->excess[!first_field] - fmin2(frame->excess[first_field], 0);
}

/* Which field comes first in some frames, and how well that shows. */
typedef struct Order {
    int first;
    float size, variance, visible;
    float least; /* the size that counts */
} Order;

static Order order_in(const Combing *frames, int count)
{
    float order = 0, variance = 0, pieces = 0, visible = 0, motion = 0;
    for (const Combing *frame = frames; frame < frames + count; frame++) {
        order += frame->excess[FIELD_BOTTOM] - frame->excess[FIELD_TOP];
        variance += frame->variance;
        visible += frame->visible;
        pieces += (float)frame->pieces;
    }
    const int first = order > 0 ? FIELD_TOP : FIELD_BOTTOM;
    for (const Combing *frame = frames; frame < frames + count; frame++)
        motion += fmax2(worst_weave(frame, first), 0);
    return (Order){
        first, fabsf(order), variance, order != 0 ? visible / order : 0,
        fmax2(fmax2(CERTAIN * sqrtf(variance), ORDER_SHARE * motion), LEAST_ORDER * pieces)};
}

bool combing_is_suspect(const Combing so_far[COMB_FRAMES])
{
    for (int i = 0; i < COMB_FRAMES; i++)
        if (!so_far[i].pieces)
            return true;
    const Order all = order_in(so_far, COMB_FRAMES), last = order_in(&so_far[COMB_FRAMES - 1], 1);
    return all.size > SUSPECT_SHARE * all.least || last.size > last.least;
}

CombVerdict combing_judge(const Combing around[COMB_FRAMES])
{
    const Order order = order_in(around, COMB_FRAMES);
    const int first = order.first;
    if (order.size <= order.least)
        return (CombVerdict){CADENCE_UNKNOWN, first};
    float moving = 0, even = 0, mended = 0;
    for (const Combing *frame = around; frame < around + COMB_FRAMES; frame++) {
        const float near = frame->excess[first], worst = worst_weave(frame, first);
        const bool moves = worst > MOVING * sqrtf(frame->variance);
        moving += (float)moves;
        even += (float)(moves && fabsf(near) < EVEN_SHARE * worst);
        mended += (float)(moves && near < -MENDED_SHARE * worst);
    }
    const bool plain = order.visible > PLAIN_COMB &&
                       order.size > PLAIN_CERTAIN * sqrtf(order.variance) &&
                       moving >= COMB_RADIUS && 2 * mended < MENDED_FRAMES * moving;
    if (even >= VIDEO_FRAMES * moving || plain)
        return (CombVerdict){order.visible > LEAST_COMB ? CADENCE_VIDEO : CADENCE_UNKNOWN, first};
    const bool film =
        even <= FILM_FRAMES * moving && moving > 2 && mended >= MENDED_FRAMES * moving;
    return (CombVerdict){film ? CADENCE_FILM : CADENCE_UNKNOWN, first};
}
