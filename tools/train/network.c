#include "tools/train/network.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/tubes/gain.h"
#include "tools/train/random.h"

#define BROAD_ONE (4 * BLOCK_AREA)
/* Tables of biases see few samples each, and move more slowly. */
#define BIAS_RATE 0.4f
/* In sigmas. */
#define THRESHOLD_START 0.5f
#define THRESHOLD_WIDTH 2.0f

static int local_inputs(const Network *network)
{
    return network->guided ? LOCAL_INPUTS : INPUT_GUIDE;
}

static int broad_inputs(const Network *network)
{
    return network->guided ? BROAD_INPUTS : BROAD_GUIDE;
}

typedef struct Scaling {
    float centre, slope;
} Scaling;

/* Pure noise has a mean magnitude of 0.8. */
static Scaling scaling(bool of_guide, float spread, int one)
{
    return (Scaling){(of_guide ? 0.5f : 0.8f) * MAGNITUDE_ONE * (float)one,
                     1 / ((of_guide ? 2.0f : 1.0f) * spread * MAGNITUDE_ONE * (float)one)};
}

static Scaling local_scaling(int input)
{
    const bool single = input < INPUT_SURPRISE && input % 2 == 0;
    return scaling(input >= INPUT_GUIDE && input < INPUT_SURPRISE, single ? 2 : 1, 1);
}

static Scaling broad_scaling(int input)
{
    return scaling(input >= BROAD_GUIDE, 0.5f, BROAD_ONE);
}

void network_start(Network *network, int units, bool guided)
{
    memset(network, 0, sizeof(*network));
    network->units = units;
    network->guided = guided;
    for (int set = 0; set < GAIN_SETS; set++) {
        Unit *unit = network->value.unit[set];
        unit->local[INPUT_OWN] = 0.3f;
        unit->local[INPUT_AROUND] = 0.15f;
        unit->to_gain = 1;
        for (int t = 0; t < 2 * TUBE_MAX; t++)
            unit->time[t] = set == SET_MOVING ? 0.15f : 0.3f;
        for (int u = 1; u < units; u++) {
            unit[u].to_gain = (u % 2 ? 1.0f : -1.0f) * fmin2(2.5f / sqrtf((float)units), 1);
            for (int input = 0; input < local_inputs(network); input++)
                unit[u].local[input] = random_between(-0.1f, 0.1f);
            for (int input = 0; input < broad_inputs(network); input++)
                unit[u].broad[input] = random_between(-0.1f, 0.1f);
        }
    }
}

typedef struct Range {
    float low, high;
} Range;

static void add_table(Range *range, const float *biases, int count)
{
    Range own = {0, 0};
    for (int i = 0; i < count; i++)
        own = (Range){fmin2(own.low, biases[i]), fmax2(own.high, biases[i])};
    *range = (Range){range->low + own.low, range->high + own.high};
}

static void add_input(Range *range, float weight, Scaling scaling, int limit)
{
    const float ends[2] = {-scaling.centre * scaling.slope * weight,
                           ((float)limit - scaling.centre) * scaling.slope * weight};
    add_table(range, ends, 2);
}

/* The largest factor under which no weight and no sum overflows, rounding included. */
static float unit_scale(const Unit *unit)
{
    Range range = {0, 0};
    float scale = INFINITY;
    add_table(&range, unit->position, BLOCK_AREA);
    add_table(&range, unit->time, 2 * TUBE_MAX);
    for (int i = 0; i < LOCAL_INPUTS; i++) {
        add_input(&range, unit->local[i], local_scaling(i), MAGNITUDE_LIMIT);
        scale = fmin2(scale, INT8_MAX / (fabsf(unit->local[i]) * local_scaling(i).slope + 1e-9f));
    }
    for (int i = 0; i < BROAD_INPUTS; i++)
        add_input(&range, unit->broad[i], broad_scaling(i), MAGNITUDE_LIMIT * BROAD_ONE);
    return fmin2(scale, 27000 / (fmax2(-range.low, range.high) + 1e-3f));
}

static int16_t word(float value)
{
    return (int16_t)lrintf(fclip(value, -INT16_MAX, INT16_MAX));
}

static void quantise_unit(GainUnit *out, const Unit *unit, int set)
{
    const float scale = unit_scale(unit);
    float centre = 0;
    for (int i = 0; i < LOCAL_INPUTS; i++) {
        out->local[i] = (int8_t)word(unit->local[i] * local_scaling(i).slope * scale);
        centre += (float)out->local[i] * local_scaling(i).centre;
    }
    for (int i = 0; i < BROAD_INPUTS; i++) {
        out->broad[i] = word(ldexpf(unit->broad[i] * broad_scaling(i).slope * scale, 15));
        centre += ldexpf(out->broad[i], -15) * broad_scaling(i).centre;
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        out->position[i] = word(unit->position[i] * scale);
    for (int length = 1; length <= TUBE_MAX; length *= 2)
        for (int t = 0; t < length; t++)
            if (gain_set(t, length) == set)
                out->time[length + t] = word(unit->time[length + t] * scale - centre);
    out->to_gain = word(ldexpf(unit->to_gain / scale, 15 + GAIN_BITS));
    out->to_trust = word(ldexpf(unit->to_trust / scale, 15 + GAIN_BITS));
}

void network_quantise(GainModel *out, const Network *network)
{
    *out = (GainModel){.units = network->units};
    for (int set = 0; set < GAIN_SETS; set++)
        for (int u = 0; u < network->units; u++)
            quantise_unit(&out->unit[set][u], &network->value.unit[set][u], set);
}

typedef float Plane[BLOCK_AREA];

static float dot(const Plane a, const Plane b)
{
    float sums[BLOCK] = {0};
    for (int i = 0; i < BLOCK_AREA; i += BLOCK)
        for (int lane = 0; lane < BLOCK; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (int width = BLOCK / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            sums[lane] += sums[lane + width];
    return sums[0];
}

static void add_scaled(float *restrict sum, const Plane plane, float factor)
{
    for (int i = 0; i < BLOCK_AREA; i++)
        sum[i] += factor * plane[i];
}

/* One temporal plane, on its way through the units. */
typedef struct Activity {
    int set, time;
    Plane local[LOCAL_INPUTS];
    float broad[BROAD_INPUTS];
    Plane units[MAX_UNITS];
    Plane gain, trust; /* and then the loss's slopes by them */
} Activity;

static void load_inputs(Activity *out, const Network *network, const GainInputs *in, int t,
                        int length)
{
    out->set = gain_set(t, length);
    out->time = length + t;
    for (int input = 0; input < local_inputs(network); input++) {
        const Scaling by = local_scaling(input);
        for (int i = 0; i < BLOCK_AREA; i++)
            out->local[input][i] = ((float)in->local[t][input][i] - by.centre) * by.slope;
    }
    for (int input = 0; input < broad_inputs(network); input++)
        out->broad[input] =
            ((float)in->broad[t][input] - broad_scaling(input).centre) * broad_scaling(input).slope;
}

static void forward(Activity *activity, const Network *network)
{
    memset(activity->gain, 0, sizeof(Plane));
    memset(activity->trust, 0, sizeof(Plane));
    for (int u = 0; u < network->units; u++) {
        const Unit *unit = &network->value.unit[activity->set][u];
        float shared = unit->time[activity->time];
        for (int input = 0; input < broad_inputs(network); input++)
            shared += unit->broad[input] * activity->broad[input];
        Plane sums;
        for (int i = 0; i < BLOCK_AREA; i++)
            sums[i] = shared + unit->position[i];
        for (int input = 0; input < local_inputs(network); input++)
            add_scaled(sums, activity->local[input], unit->local[input]);
        for (int i = 0; i < BLOCK_AREA; i++)
            activity->units[u][i] = fmax2(sums[i], u ? 0 : -INFINITY);
        add_scaled(activity->gain, activity->units[u], unit->to_gain);
        add_scaled(activity->trust, activity->units[u], unit->to_trust);
    }
}

static void backward(Network *network, const Activity *activity)
{
    for (int u = 0; u < network->units; u++) {
        const Unit *unit = &network->value.unit[activity->set][u];
        Unit *gradient = &network->gradient.unit[activity->set][u];
        gradient->to_gain += dot(activity->gain, activity->units[u]);
        gradient->to_trust += dot(activity->trust, activity->units[u]);

        Plane slopes = {0}, active;
        add_scaled(slopes, activity->gain, unit->to_gain);
        add_scaled(slopes, activity->trust, unit->to_trust);
        for (int i = 0; i < BLOCK_AREA; i++) {
            active[i] = activity->units[u][i] != 0;
            slopes[i] *= active[i];
        }
        const float total = dot(slopes, active);
        add_scaled(gradient->position, slopes, 1);
        gradient->time[activity->time] += total;
        for (int input = 0; input < broad_inputs(network); input++)
            gradient->broad[input] += total * activity->broad[input];
        for (int input = 0; input < local_inputs(network); input++)
            gradient->local[input] += dot(slopes, activity->local[input]);
    }
}

/* What is removed is (1 - gain) * (coefficient - trust * guide). */
void network_backpropagate(Network *network, const Spectrum *spectrum, const Cube *slopes,
                           float scale)
{
    static const Cube no_guide;
    const Cube *guide = spectrum->guide ? spectrum->guide : &no_guide;
    GainInputs in;
    gain_inputs(&in, spectrum->cube, spectrum->guide, &spectrum->gain);
    for (int t = 0; t < spectrum->gain.length; t++) {
        Activity activity;
        load_inputs(&activity, network, &in, t, spectrum->gain.length);
        forward(&activity, network);
        for (int i = 0; i < BLOCK_AREA; i++) {
            const float gain = fclip(activity.gain[i], 0, 1),
                        trust = fclip(activity.trust[i], -1, 1);
            const float slope =
                -scale * (float)(slopes->at[t][i] * !gain_is_forced(&in, t, i, spectrum->guide));
            const float guided = guide->at[t][i];
            activity.gain[i] = slope * ((float)spectrum->cube->at[t][i] - trust * guided) *
                               (float)(gain == activity.gain[i]);
            activity.trust[i] = slope * (1 - gain) * guided * (float)(trust == activity.trust[i]);
        }
        backward(network, &activity);
    }
}

void network_imitate_threshold(Network *network, const Spectrum *spectrum, float strength,
                               float importance)
{
    Gain gain = spectrum->gain;
    gain.inverse_level = imax((int)((float)gain.inverse_level / strength), 1);
    const float scale = importance / (float)(gain.length * BLOCK_AREA);
    GainInputs in;
    gain_inputs(&in, spectrum->cube, spectrum->guide, &gain);
    for (int t = 0; t < gain.length; t++) {
        Activity activity;
        load_inputs(&activity, network, &in, t, gain.length);
        forward(&activity, network);
        for (int i = 0; i < BLOCK_AREA; i++) {
            const float magnitude = (float)in.local[t][INPUT_OWN][i] / MAGNITUDE_ONE;
            const float ceiling = fmax2(magnitude - THRESHOLD_START, 0) / THRESHOLD_WIDTH;
            activity.gain[i] = scale * fmax2(activity.gain[i] - ceiling, 0);
            activity.trust[i] = 0;
        }
        backward(network, &activity);
    }
}

/* No direction in the picture is to be preferred, whatever the clips happen to show. */
static void symmetrise(float position[BLOCK_AREA])
{
    for (int v = 0; v < BLOCK; v++)
        for (int u = 0; u < v; u++)
            position[u * BLOCK + v] = position[v * BLOCK + u] += position[u * BLOCK + v];
}

void network_descend(Network *network, float rate)
{
    for (int i = 0; i < GAIN_SETS * network->units; i++) {
        const int set = i / network->units, u = i % network->units;
        symmetrise(network->gradient.unit[set][u].position);
        float *value = (float *)&network->value.unit[set][u];
        float *gradient = (float *)&network->gradient.unit[set][u];
        float *mean = (float *)&network->mean.unit[set][u];
        float *square = (float *)&network->square.unit[set][u];
        for (size_t k = 0; k < sizeof(Unit) / sizeof(float); k++) {
            const bool bias = k < offsetof(Unit, local) / sizeof(float);
            mean[k] += 0.1f * (gradient[k] - mean[k]);
            square[k] += 0.01f * (gradient[k] * gradient[k] - square[k]);
            value[k] -= rate * (bias ? BIAS_RATE : 1) * mean[k] / (sqrtf(square[k]) + 1e-9f);
            gradient[k] = 0;
        }
    }
}
