#include "tools/train/network.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/tubes/gain.h"
#include "tools/train/random.h"

/* Tables of biases and what goes with a trait see few samples each, and move more slowly. */
#define SLOW_RATE 0.4f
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

void network_start(Network *network, int units, bool guided)
{
    memset(network, 0, sizeof(*network));
    network->value.units = units;
    network->guided = guided;
    for (int set = 0; set < TRAINED_SETS; set++) {
        TrainedUnit *unit = network->value.unit[set];
        unit->dials[TRAIT_ONE] = (Dials){.bias = set == SET_MOVING ? 0.15f : 0.3f,
                                         .local = {[INPUT_OWN] = 0.3f, [INPUT_AROUND] = 0.15f},
                                         .to_gain = 1};
        for (int u = 1; u < units; u++) {
            Dials *dials = &unit[u].dials[TRAIT_ONE];
            dials->to_gain = (u % 2 ? 1.0f : -1.0f) * fmin2(2.5f / sqrtf((float)units), 1);
            for (int input = 0; input < local_inputs(network); input++)
                dials->local[input] = random_between(-0.1f, 0.1f);
            for (int input = 0; input < broad_inputs(network); input++)
                dials->broad[input] = random_between(-0.1f, 0.1f);
        }
    }
}

void network_fit(Network *network, const NoiseModel *noise, int length)
{
    gain_circumstances(&network->given, noise, length, 1);
    memset(network->slopes, 0, sizeof(network->slopes));
    for (int set = 0; set < GAIN_SETS; set++)
        for (int u = 0; u < network->value.units; u++)
            gain_fit_unit(&network->fitted[set][u],
                          &network->value.unit[trained_set(set, length)][u], &network->given, set);
}

static void gather_unit(TrainedUnit *gradient, FittedUnit *slopes, const Circumstances *given,
                        int set)
{
    Dials *dials = &slopes->dials;
    for (int f = 0; f < BLOCK_AREA; f++) {
        gradient->position[f] += slopes->position[f];
        dials->by_radius += slopes->position[f] * radius_of(f);
        dials->by_spectrum += slopes->position[f] * given->spectrum[set][f];
        dials->by_picture += slopes->position[f] * given->picture[set][f];
    }
    for (int t = 0; t < given->length; t++) {
        gradient->time[given->length + t] += slopes->time[t];
        dials->bias += slopes->time[t];
        dials->by_plane += slopes->time[t] * given->planes[t];
    }
    for (int trait = 0; trait < NOISE_TRAITS; trait++)
        for (size_t i = 0; i < sizeof(*dials) / sizeof(float); i++)
            ((float *)&gradient->dials[trait])[i] += given->traits[trait] * ((float *)dials)[i];
}

void network_gather(Network *network)
{
    for (int set = 0; set < GAIN_SETS; set++)
        for (int u = 0; u < network->value.units; u++)
            gather_unit(&network->gradient.unit[trained_set(set, network->given.length)][u],
                        &network->slopes[set][u], &network->given, set);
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

static void load_inputs(Activity *out, const Network *network, const GainInputs *in, int t)
{
    out->set = t ? SET_MOVING : SET_STILL;
    out->time = t;
    for (int input = 0; input < local_inputs(network); input++) {
        const Scaling by = gain_local_scaling(input);
        for (int i = 0; i < BLOCK_AREA; i++)
            out->local[input][i] = ((float)in->local[t][input][i] - by.centre) * by.slope;
    }
    for (int input = 0; input < broad_inputs(network); input++)
        out->broad[input] = ((float)in->broad[t][input] - gain_broad_scaling(input).centre) *
                            gain_broad_scaling(input).slope;
}

static void forward(Activity *activity, const Network *network)
{
    memset(activity->gain, 0, sizeof(Plane));
    memset(activity->trust, 0, sizeof(Plane));
    for (int u = 0; u < network->value.units; u++) {
        const FittedUnit *unit = &network->fitted[activity->set][u];
        float shared = unit->time[activity->time];
        for (int input = 0; input < broad_inputs(network); input++)
            shared += unit->dials.broad[input] * activity->broad[input];
        Plane sums;
        for (int i = 0; i < BLOCK_AREA; i++)
            sums[i] = shared + unit->position[i];
        for (int input = 0; input < local_inputs(network); input++)
            add_scaled(sums, activity->local[input], unit->dials.local[input]);
        for (int i = 0; i < BLOCK_AREA; i++)
            activity->units[u][i] = fmax2(sums[i], u ? 0 : -INFINITY);
        add_scaled(activity->gain, activity->units[u], unit->dials.to_gain);
        add_scaled(activity->trust, activity->units[u], unit->dials.to_trust);
    }
}

static void backward(Network *network, const Activity *activity)
{
    for (int u = 0; u < network->value.units; u++) {
        const FittedUnit *unit = &network->fitted[activity->set][u];
        FittedUnit *gradient = &network->slopes[activity->set][u];
        gradient->dials.to_gain += dot(activity->gain, activity->units[u]);
        gradient->dials.to_trust += dot(activity->trust, activity->units[u]);

        Plane slopes = {0}, active;
        add_scaled(slopes, activity->gain, unit->dials.to_gain);
        add_scaled(slopes, activity->trust, unit->dials.to_trust);
        for (int i = 0; i < BLOCK_AREA; i++) {
            active[i] = activity->units[u][i] != 0;
            slopes[i] *= active[i];
        }
        const float total = dot(slopes, active);
        add_scaled(gradient->position, slopes, 1);
        gradient->time[activity->time] += total;
        for (int input = 0; input < broad_inputs(network); input++)
            gradient->dials.broad[input] += total * activity->broad[input];
        for (int input = 0; input < local_inputs(network); input++)
            gradient->dials.local[input] += dot(slopes, activity->local[input]);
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
        load_inputs(&activity, network, &in, t);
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
        load_inputs(&activity, network, &in, t);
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
    for (int i = 0; i < TRAINED_SETS * network->value.units; i++) {
        const int set = i / network->value.units, u = i % network->value.units;
        symmetrise(network->gradient.unit[set][u].position);
        float *value = (float *)&network->value.unit[set][u];
        float *gradient = (float *)&network->gradient.unit[set][u];
        float *mean = (float *)&network->mean.unit[set][u];
        float *square = (float *)&network->square.unit[set][u];
        for (size_t k = 0; k < sizeof(TrainedUnit) / sizeof(float); k++) {
            const bool slow = k < offsetof(TrainedUnit, dials) / sizeof(float) ||
                              k >= offsetof(TrainedUnit, dials[1]) / sizeof(float);
            mean[k] += 0.1f * (gradient[k] - mean[k]);
            square[k] += 0.01f * (gradient[k] * gradient[k] - square[k]);
            value[k] -= rate * (slow ? SLOW_RATE : 1) * mean[k] / (sqrtf(square[k]) + 1e-9f);
            gradient[k] = 0;
        }
    }
}
