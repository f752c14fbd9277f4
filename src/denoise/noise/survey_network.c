/* tools/training/survey.py has the same steps, and trains their layers. */
#include "src/denoise/noise/survey_network.h"

#include <math.h>

#include "src/denoise/noise/layer.h"

#define INPUT_SCALE      0.3f
#define SCATTER_SCALE    3 /* for differences between inputs, which are small */
#define RHYTHM_FLOOR     0.02f
#define UNEVENNESS_SCALE 2
/* What a pool counts before any tube is in it. */
#define LEAST_TRUST 0.05f

enum {
    FACTS = 4,          /* whether it is chroma, and whether its tubes have 1, 2 or 4 blocks */
    RHYTHM = 2 * BLOCK, /* see find_rhythm() */
    SHAPE = POWERS + 1 + RHYTHM, /* a tube's powers over their mean, that mean, and its rhythm */
    TRAITS = 24,                 /* what the network makes of a tube */
    CHOICES = 3, /* ways to weigh the tubes; the first is for those that show the noise */
    CLASS_FACTS = (CHOICES + 2) * BANDS + 2, /* see find_class() */
    ADVICE = 24,                             /* what the whole picture says to one class */
    CONTEXT = 16,                            /* what the network makes of the whole picture */
    POOLED = 5,              /* a level, its square, two notes, and the trust in them */
    SOURCES = 3 * BANDS + 1, /* that the noise of a class is a mean of */
    HIDDEN = 24,
};

/* All the tubes, summed up. */
typedef struct Overview {
    float shapes[CHOICES][SHAPE];
    float least[POWERS];     /* a soft minimum */
    float scatter[POWERS];   /* noise alone has about the same power in every tube, */
    float together[CLASSES]; /* and its fast band does not rise with the still one */
    float chosen_traits[CHOICES][TRAITS], all_traits[TRAITS];
    float facts[FACTS];
} Overview;

/* In measured tubes, around a cell. */
static const int pool_radii[] = {1, 2, 4, 10};
#define POOLS COUNT_OF(pool_radii)

static const struct {
    LAYER(tube, SHAPE + 1 + FACTS, 32);
    LAYER(traits, 32, TRAITS);
    LAYER(choices, TRAITS, CHOICES);
    LAYER(overview, sizeof(Overview) / sizeof(float), 64);
    LAYER(deeper, 64, 64);
    LAYER(advice, 64, CLASSES *ADVICE);
    LAYER(kind, CLASS_FACTS, ADVICE);
    LAYER(kind_deeper, ADVICE, 32);
    LAYER(spectrum, 32, BANDS);
    LAYER(sources, 32, BANDS *SOURCES);
    LAYER(blend, 64, POWERS);
    LAYER(context, 64, CONTEXT);
    LAYER(frozen, 64, 1);
    LAYER(opinion, CONTEXT + TRAITS + BANDS, HIDDEN);
    LAYER(opinion_out, HIDDEN, 4);
    LAYER(bin, CONTEXT + POOLED + 1, HIDDEN);
    LAYER(bin_out, HIDDEN, 2);
    LAYER(cell, CONTEXT + POOLS * POOLED, HIDDEN);
    LAYER(cell_out, HIDDEN, POOLS + 1);
} layers = {
#include "kernels/weights/survey.inc"
};

typedef struct Measured {
    float *powers; /* in the estimate */
    float mean, shape[SHAPE];
    float quietness[POWERS]; /* not a logarithm: 1 over the root of the power */
    float traits[TRAITS], weights[CHOICES];
    float bands[BANDS]; /* the level that each band suggests */
    float level, notes[2], trust;
} Measured;

/* Sums over some tubes, each times its trust. */
typedef struct Tally {
    double at[POOLED];
} Tally;

struct SurveyScratch {
    const NoiseSurvey *survey;
    int count;
    float facts[FACTS], context[CONTEXT];
    float blend[POWERS], level;
    Estimate estimate;
    Measured tubes[MAP_CELLS];
    Tally corners[MAP_CELLS]; /* of the tubes up to this row and column */
};

#define FOR_EACH_TUBE(tube, scratch)                                                               \
    for (Measured * (tube) = (scratch)->tubes; (tube) < (scratch)->tubes + (scratch)->count;       \
         (tube)++)

size_t survey_scratch_size(void)
{
    return sizeof(SurveyScratch);
}

static const NoiseSample *sample_of(const SurveyScratch *scratch, const Measured *tube)
{
    return survey_sample(scratch->survey, (int)(tube - scratch->tubes));
}

static float sigmoid(float value)
{
    return 1 / (1 + expf(-value));
}

/* Turns scores that lie `stride` floats apart into weights that add up to 1. */
static void share_out(float *scores, int count, ptrdiff_t stride)
{
    float highest = scores[0], sum = 0;
    for (int i = 1; i < count; i++)
        highest = fmax2(highest, scores[i * stride]);
    for (int i = 0; i < count; i++)
        sum += scores[i * stride] = expf(fmax2(scores[i * stride] - highest, -30));
    for (int i = 0; i < count; i++)
        scores[i * stride] /= sum;
}

/* Noise spreads evenly over the temporal planes, or falls smoothly. Aliasing in a pan gathers in
 * those of its speed. The last figure says how uneven they are. */
static void find_rhythm(float *out, const float planes[BLOCK], float to_steps)
{
    float mean = 0, logarithms = 0;
    for (int t = 1; t < BLOCK; t++)
        mean += to_steps * planes[t] / (BLOCK - 1);
    const float least = RHYTHM_FLOOR * mean + LEAST_POWER;
    for (int t = 1; t < BLOCK; t++)
        logarithms += out[t - 1] = logf((to_steps * planes[t] + least) / (mean + least));
    out[BLOCK - 1] = UNEVENNESS_SCALE * sqrtf(fmax2(-logarithms / (BLOCK - 1), 0));
}

static void describe_tubes(SurveyScratch *scratch)
{
    const NoiseSurvey *survey = scratch->survey;
    const float to_steps = ldexpf(1, 2 * (8 - survey->depth));
    float start[COUNT_OF(layers.tube[0])];
    LAYER_START(start, layers.tube);
    LAYER_ADD(start, layers.tube, SHAPE + 1, scratch->facts, FACTS);
    FOR_EACH_TUBE (tube, scratch) {
        const NoiseSample *sample = sample_of(scratch, tube);
        tube->powers = scratch->estimate.powers[tube - scratch->tubes];
        sample_powers(tube->powers, sample, survey->tube_length);
        float sum = 0, hidden[COUNT_OF(start)];
        for (int i = 0; i < POWERS; i++) {
            const float power = fmax2(to_steps * tube->powers[i], 0) + LEAST_POWER;
            tube->powers[i] = logf(power);
            tube->quietness[i] = 1 / sqrtf(power);
            sum += i >= CLASSES ? tube->powers[i] : 0;
        }
        tube->mean = sum / (POWERS - CLASSES);
        memset(tube->shape, 0, sizeof(tube->shape));
        for (int i = 0; i < POWERS; i++)
            tube->shape[i] = INPUT_SCALE * (tube->powers[i] - tube->mean);
        tube->shape[POWERS] = INPUT_SCALE * tube->mean;
        for (int i = 0; survey->tube_length == BLOCK && i < 2; i++)
            find_rhythm(tube->shape + POWERS + 1 + i * BLOCK, sample->planes[i], to_steps);
        memcpy(hidden, start, sizeof(hidden));
        LAYER_ADD(hidden, layers.tube, 0, tube->shape, SHAPE);
        LAYER_ADD(hidden, layers.tube, SHAPE, &(float){sample->brightness < 0}, 1);
        rectify(hidden, COUNT_OF(hidden));
        LAYER_RUN(tube->traits, layers.traits, hidden);
        rectify(tube->traits, TRAITS);
        LAYER_RUN(tube->weights, layers.choices, tube->traits);
    }
    for (int i = 0; i < CHOICES; i++)
        share_out(&scratch->tubes->weights[i], scratch->count, sizeof(Measured) / sizeof(float));
}

static void find_scatter(Overview *overview, SurveyScratch *scratch)
{
    FOR_EACH_TUBE (tube, scratch) {
        float apart[POWERS];
        for (int i = 0; i < POWERS; i++) {
            apart[i] = (tube->shape[i] - overview->shapes[0][i]) * SCATTER_SCALE;
            overview->scatter[i] += tube->weights[0] * apart[i] * apart[i];
        }
        for (int i = 0; i < CLASSES; i++)
            overview->together[i] += tube->weights[0] * apart[i] * apart[POWERS - CLASSES + i];
    }
    for (int i = 0; i < POWERS; i++)
        overview->scatter[i] =
            sqrtf(overview->scatter[i] + SCATTER_SCALE * SCATTER_SCALE * LEAST_POWER);
    for (int i = 0; i < CLASSES; i++)
        overview->together[i] /= overview->scatter[i] * overview->scatter[POWERS - CLASSES + i];
}

static void sum_up(Overview *overview, SurveyScratch *scratch)
{
    *overview = (Overview){0};
    FOR_EACH_TUBE (tube, scratch) {
        for (int i = 0; i < CHOICES; i++) {
            add_rows(overview->shapes[i], tube->shape, &tube->weights[i], 1, SHAPE);
            add_rows(overview->chosen_traits[i], tube->traits, &tube->weights[i], 1, TRAITS);
        }
        add_rows(overview->least, tube->quietness, &tube->weights[1], 1, POWERS);
        add_rows(overview->all_traits, tube->traits, &(float){1 / (float)scratch->count}, 1,
                 TRAITS);
    }
    memcpy(overview->facts, scratch->facts, sizeof(scratch->facts));
    for (int i = 0; i < POWERS; i++)
        overview->least[i] =
            -2 * INPUT_SCALE * logf(overview->least[i]) - overview->shapes[0][POWERS];
    find_scatter(overview, scratch);
}

/* A class's noise is a mean of what was seen of it and of white noise, and then corrected. */
static void find_class(float *spectrum, const Overview *overview, float advice[ADVICE], int class)
{
    const float own = overview->shapes[0][POWERS - CLASSES + class];
    enum {
        SEEN = (CHOICES + 1) * BANDS
    };
    float seen[SEEN],
        known[CLASS_FACTS] = {[SEEN] = own, [CLASS_FACTS - 1] = overview->together[class]};
    for (int band = 0, i = class; band < BANDS; band++, i += CLASSES) {
        for (int choice = 0; choice < CHOICES; choice++)
            seen[(choice ? choice + 1 : 0) * BANDS + band] = overview->shapes[choice][i];
        seen[BANDS + band] = overview->least[i];
        known[SEEN + 1 + band] = overview->scatter[i];
    }
    for (int i = 0; i < SEEN; i++)
        known[i] = SCATTER_SCALE * (seen[i] - own);
    float sources[SOURCES] = {[SOURCES - 1] = overview->shapes[0][POWERS - 1]};
    memcpy(sources, seen, (SOURCES - 1) * sizeof(float));
    float first[ADVICE], hidden[COUNT_OF(layers.kind_deeper[0])], noise[BANDS],
        shares[BANDS][SOURCES];
    LAYER_RUN(first, layers.kind, known);
    add_rows(first, advice, &(float){1}, 1, ADVICE);
    rectify(first, ADVICE);
    LAYER_RUN(hidden, layers.kind_deeper, first);
    rectify(hidden, COUNT_OF(hidden));
    LAYER_RUN(noise, layers.spectrum, hidden);
    LAYER_RUN((float *)shares, layers.sources, hidden);
    for (int band = 0; band < BANDS; band++) {
        share_out(shares[band], SOURCES, 1);
        for (int source = 0; source < SOURCES; source++)
            noise[band] += shares[band][source] * sources[source] / INPUT_SCALE;
        spectrum[band * CLASSES + class] = noise[band];
    }
}

/* Returns NoiseModel.frozen. */
static float find_spectrum(SurveyScratch *scratch)
{
    Overview overview;
    sum_up(&overview, scratch);
    float first[COUNT_OF(layers.overview[0])], hidden[COUNT_OF(layers.deeper[0])];
    float advice[CLASSES][ADVICE], frozen[1];
    LAYER_RUN(first, layers.overview, (const float *)&overview);
    rectify(first, COUNT_OF(first));
    LAYER_RUN(hidden, layers.deeper, first);
    rectify(hidden, COUNT_OF(hidden));
    LAYER_RUN((float *)advice, layers.advice, hidden);
    LAYER_RUN(scratch->blend, layers.blend, hidden);
    LAYER_RUN(scratch->context, layers.context, hidden);
    LAYER_RUN(frozen, layers.frozen, hidden);
    for (int class = 0; class < CLASSES; class ++)
        find_class(scratch->estimate.spectrum, &overview, advice[class], class);
    for (int i = 0; i < POWERS; i += CLASSES)
        share_out(scratch->blend + i, CLASSES, 1);
    return sigmoid(frozen[0]);
}

/* The sums of a layer whose first inputs are the context. */
#define START_WITH_CONTEXT(sums, layer, scratch)                                                   \
    (LAYER_START(sums, layer), LAYER_ADD(sums, layer, 0, (scratch)->context, CONTEXT))

/* Leaves each tube's own idea of its level, less the picture's. */
static void find_levels(SurveyScratch *scratch)
{
    float usual = 0, start[HIDDEN], levels = 0, trusts = 0;
    FOR_EACH_TUBE (tube, scratch) {
        memset(tube->bands, 0, sizeof(tube->bands));
        for (int i = 0; i < POWERS; i++)
            tube->bands[i / CLASSES] +=
                scratch->blend[i] * (tube->powers[i] - scratch->estimate.spectrum[i]);
        usual += tube->weights[0] * tube->bands[BAND_FAST];
    }
    START_WITH_CONTEXT(start, layers.opinion, scratch);
    FOR_EACH_TUBE (tube, scratch) {
        const float fast = tube->bands[BAND_FAST];
        const float leads[BANDS] = {tube->bands[BAND_STILL] - fast, tube->bands[BAND_SLOW] - fast,
                                    fast - usual};
        float hidden[HIDDEN], out[COUNT_OF(layers.opinion_out[0])];
        memcpy(hidden, start, sizeof(hidden));
        LAYER_ADD(hidden, layers.opinion, CONTEXT, tube->traits, TRAITS);
        LAYER_ADD(hidden, layers.opinion, CONTEXT + TRAITS, leads, BANDS);
        rectify(hidden, HIDDEN);
        LAYER_RUN(out, layers.opinion_out, hidden);
        tube->level = fast + out[0];
        tube->trust = sigmoid(out[1]) + LEAST_POWER;
        memcpy(tube->notes, out + 2, sizeof(tube->notes));
        levels += tube->trust * tube->level;
        trusts += tube->trust;
    }
    scratch->level = levels / trusts;
    FOR_EACH_TUBE (tube, scratch)
        tube->level -= scratch->level;
}

static void tally_tube(Tally *tally, const Measured *tube)
{
    const float values[POOLED] = {tube->level, INPUT_SCALE * tube->level * tube->level,
                                  tube->notes[0], tube->notes[1], 1};
    for (int i = 0; i < POOLED; i++)
        tally->at[i] += tube->trust * values[i];
}

static void tally_means(float *out, const Tally *tally)
{
    const float trust = (float)tally->at[POOLED - 1] + LEAST_TRUST;
    for (int i = 0; i < POOLED - 1; i++)
        out[i] = (float)tally->at[i] / trust;
    out[POOLED - 1] = INPUT_SCALE * logf(trust);
}

/* Takes the curve out of the tubes' levels. */
static void find_curve(float *curve, SurveyScratch *scratch)
{
    Tally bins[BRIGHTNESS_BINS] = {0};
    FOR_EACH_TUBE (tube, scratch) {
        const float brightness = sample_of(scratch, tube)->brightness;
        if (brightness >= 0)
            tally_tube(&bins[(int)brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE], tube);
    }
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        float in[POOLED + 1], hidden[HIDDEN], out[2];
        tally_means(in, &bins[bin]);
        in[POOLED] = (float)bin / 4 - 1;
        START_WITH_CONTEXT(hidden, layers.bin, scratch);
        LAYER_ADD(hidden, layers.bin, CONTEXT, in, POOLED + 1);
        rectify(hidden, HIDDEN);
        LAYER_RUN(out, layers.bin_out, hidden);
        curve[bin] = sigmoid(out[0]) * in[0] + out[1];
    }
    FOR_EACH_TUBE (tube, scratch) {
        const float brightness = sample_of(scratch, tube)->brightness;
        tube->level -= brightness < 0 ? 0 : noise_curve_at(curve, brightness);
    }
}

static void add_corner(Tally *tally, const SurveyScratch *scratch, int column, int row, int sign)
{
    const Grid *grid = &scratch->survey->grid;
    if (column < 0 || row < 0)
        return;
    const Tally *corner =
        &scratch
             ->corners[imin(row, grid->rows - 1) * grid->columns + imin(column, grid->columns - 1)];
    for (int i = 0; i < POOLED; i++)
        tally->at[i] += sign * corner->at[i];
}

static void sum_corners(SurveyScratch *scratch)
{
    const Grid *grid = &scratch->survey->grid;
    for (int row = 0, i = 0; row < grid->rows; row++) {
        Tally along = {0};
        for (int column = 0; column < grid->columns; column++, i++) {
            tally_tube(&along, &scratch->tubes[i]);
            scratch->corners[i] = along;
            add_corner(&scratch->corners[i], scratch, column, row - 1, 1);
        }
    }
}

/* A cell lies between four measured tubes. */
static float cell_level(const SurveyScratch *scratch, const float *start, int column, int row)
{
    float in[POOLS][POOLED], hidden[HIDDEN], out[POOLS + 1];
    memcpy(hidden, start, sizeof(hidden));
    for (int pool = 0; pool < POOLS; pool++) {
        const int radius = pool_radii[pool];
        Tally tally = {0};
        add_corner(&tally, scratch, column + radius, row + radius, 1);
        add_corner(&tally, scratch, column - radius, row + radius, -1);
        add_corner(&tally, scratch, column + radius, row - radius, -1);
        add_corner(&tally, scratch, column - radius, row - radius, 1);
        tally_means(in[pool], &tally);
        LAYER_ADD(hidden, layers.cell, CONTEXT + pool * POOLED, in[pool], POOLED);
    }
    rectify(hidden, HIDDEN);
    LAYER_RUN(out, layers.cell_out, hidden);
    float level = out[POOLS];
    for (int pool = 0; pool < POOLS; pool++)
        level += sigmoid(out[pool]) * in[pool][0];
    return level;
}

const Estimate *survey_estimate(SurveyScratch *scratch, const NoiseSurvey *survey)
{
    const int length = survey->tube_length;
    const float facts[FACTS] = {survey->chroma, length == 1, length == 2, length == 4};
    memcpy(scratch->facts, facts, sizeof(facts));
    scratch->survey = survey;
    scratch->count = survey->grid.columns * survey->grid.rows;

    Estimate *estimate = &scratch->estimate;
    describe_tubes(scratch);
    estimate->frozen = find_spectrum(scratch);
    find_levels(scratch);
    find_curve(estimate->curve, scratch);
    FOR_EACH_TUBE (tube, scratch)
        estimate->says[tube - scratch->tubes] = tube->weights[0] * expf(-tube->mean);

    float start[HIDDEN];
    START_WITH_CONTEXT(start, layers.cell, scratch);
    sum_corners(scratch);
    const Grid cells = survey_cells(survey);
    for (int i = 0; i < cells.columns * cells.rows; i++)
        estimate->cells[i] =
            scratch->level + cell_level(scratch, start, i % cells.columns, i / cells.columns);
    return estimate;
}
