#include "src/denoise/repair/dust.h"

#include <math.h>

#include "src/denoise/noise/layer.h"

/* Odds are natural logarithms. A speck needs the first in a picture with enough certain ones, and
 * the second in a picture with none. */
#define ODDS_IF_DUSTY  (-0.5f)
#define ODDS_IF_CLEAN  3.0f
#define CERTAIN_ODDS   4.0f
#define ENOUGH_CERTAIN 4
/* What twice the sensitivity is worth. */
#define ODDS_PER_DOUBLING 2
/* As a Suspect stores them. */
#define ODDS_EVEN 128
#define ODDS_ONE  8
/* Training has few limbs and balls, so more is asked of what is large amid other suspects, of what
 * has a colour, and of what may have bounced. The first of each pair is a fact's value. */
#define LARGE_AREA    2.0f
#define LARGE_DOUBT   3.0f
#define SOME_COLOUR   0.6f
#define COLOUR_DOUBT  4.0f
#define NEAR_LIKENESS 1.4f
#define BOUNCE_DOUBT  17.0f
/* Little but a tape or a sensor draws a line of this length along a single row. */
#define LEAST_LINE 32
#define LINE_ODDS  5.0f
/* A speck is not worth judging unless it is this many times higher than its better view is off. */
#define LEAST_STANDOUT 2.0f
/* Nor if it has more pixels than this, and more than this share of the picture's. */
#define MOST_AREA  450
#define MOST_SHARE 0.0022f

/* tools/training/dust.py trains these. */
static const struct {
    LAYER(facts, sizeof(SpeckFacts) / sizeof(float), 32);
    LAYER(deeper, 32, 16);
    LAYER(odds, 16, 1);
} layers = {
#include "kernels/weights/dust.inc"
};

static bool is_worth_judging(const Speck *speck)
{
    const Surface *luma = speck->own->planes;
    return !speck_is_cut_off(speck) &&
           speck->height > LEAST_STANDOUT * fmin2(speck->views[0].misfit, speck->views[1].misfit) &&
           speck->area <= imax(MOST_AREA, (int)(MOST_SHARE * (float)(luma->width * luma->height)));
}

/* The logarithm of the odds that it is dust, in a picture that has some. */
static float odds_of(const Duster *duster, const Speck *speck)
{
    SpeckFacts facts;
    speck_facts(&facts, speck, duster->shapes, duster->planes);
    if (duster->watcher)
        duster->watcher(duster->opaque, speck, &facts);
    float first[COUNT_OF(layers.facts[0])], second[COUNT_OF(layers.deeper[0])], odds[1];
    LAYER_RUN(first, layers.facts, (const float *)&facts);
    rectify(first, COUNT_OF(first));
    LAYER_RUN(second, layers.deeper, first);
    rectify(second, COUNT_OF(second));
    LAYER_RUN(odds, layers.odds, second);
    const uint64_t *rows = speck->core.rows + MASK_MIDDLE;
    const bool is_line = speck->area >= LEAST_LINE && !(rows[-2] | rows[2]) &&
                         4 * __builtin_popcountll(*rows) > 3 * speck->area;
    return odds[0] + (is_line ? LINE_ODDS : 0) -
           BOUNCE_DOUBT * fmax2(NEAR_LIKENESS - facts.likenesses[1], 0) -
           LARGE_DOUBT * fmax2(facts.area - LARGE_AREA, 0) * facts.crowds[0] -
           COLOUR_DOUBT * fmax2(facts.colour - SOME_COLOUR, 0);
}

static void settle_suspects(const Speck *speck)
{
    const Witness *own = speck->own;
    const Shift middle = {speck->corner.x + MASK_MIDDLE, speck->corner.y + MASK_MIDDLE};
    FOR_EACH_CELL_NEAR (own->fields, middle, MASK_MIDDLE / BLOCK, column, row) {
        const Shift place = suspect_place(own, column, row);
        own->suspects[row * own->fields->columns + column].is_judged |=
            mask_has(&speck->core, place.x - speck->corner.x, place.y - speck->corner.y);
    }
}

/* Of the speck that is found from this cell's suspect; the lowest if there is none. */
static float judge(const Duster *duster, const Witness *own, int cell, Standing least)
{
    const int columns = own->fields->columns;
    Speck speck;
    if (own->suspects[cell].stands_out < least || own->suspects[cell].is_judged ||
        !speck_outline(&speck, own, cell % columns, cell / columns))
        return -INFINITY;
    settle_suspects(&speck);
    return is_worth_judging(&speck) ? odds_of(duster, &speck) : -INFINITY;
}

/* Faint suspects are most of the work. They are spared if no clear one is dust. */
static bool may_have_dust(const Duster *duster, const Witness *own)
{
    const int cells = own->fields->columns * own->fields->rows;
    bool found = duster->sensitivity > 1 || duster->watcher;
    for (int i = 0; !found && i < cells; i++)
        found =
            own->suspects[i].stands_out && judge(duster, own, i, STANDS_CLEARLY) > ODDS_IF_CLEAN;
    for (int i = 0; i < cells; i++)
        own->suspects[i].is_judged = false;
    return found;
}

/* Leaves the odds with the suspect that each speck was found from. Returns how many are certain. */
static int judge_suspects(const Duster *duster, const Witness *own)
{
    int certain = 0;
    for (int i = 0; i < own->fields->columns * own->fields->rows; i++) {
        if (!own->suspects[i].stands_out)
            continue;
        const float odds = judge(duster, own, i, STANDS_FAINTLY);
        own->suspects[i].odds = (uint8_t)fclip(ODDS_EVEN + ODDS_ONE * odds, 0, UINT8_MAX);
        certain += odds > CERTAIN_ODDS;
    }
    return certain;
}

/* A doubtful speck is more likely dust in a picture that has certain ones. */
int dust_remove(const Duster *duster, const Surface *planes, const Witness *own)
{
    if (!may_have_dust(duster, own))
        return 0;
    const float certain = (float)judge_suspects(duster, own);
    const float dustiness = fmin2(sqrtf(certain / ENOUGH_CERTAIN), 1);
    const float needed = ODDS_IF_CLEAN + (ODDS_IF_DUSTY - ODDS_IF_CLEAN) * dustiness -
                         ODDS_PER_DOUBLING * log2f(duster->sensitivity);
    const int columns = own->fields->columns, least = imax((int)(ODDS_EVEN + ODDS_ONE * needed), 0);
    int specks = 0;
    for (int i = 0; i < columns * own->fields->rows; i++) {
        Speck speck;
        if (own->suspects[i].odds > least && speck_outline(&speck, own, i % columns, i / columns)) {
            speck_fill(&speck, planes, duster->shapes, duster->planes);
            specks++;
        }
    }
    return specks;
}
