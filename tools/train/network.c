#include "tools/train/network.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cpu/tubes/gain.h"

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
    for (int u = 0; u < network->units; u++) {
        const FittedUnit *unit = &network->fitted[activity->set][u];
        float shared = unit->time[activity->time];
        for (int input = 0; input < broad_inputs(network); input++)
            shared += unit->weights.broad[input] * activity->broad[input];
        Plane sums;
        for (int i = 0; i < BLOCK_AREA; i++)
            sums[i] = shared + unit->position[i];
        for (int input = 0; input < local_inputs(network); input++)
            add_scaled(sums, activity->local[input], unit->weights.local[input]);
        for (int i = 0; i < BLOCK_AREA; i++)
            activity->units[u][i] = fmax2(sums[i], u ? 0 : -INFINITY);
        add_scaled(activity->gain, activity->units[u], unit->weights.to_gain);
        add_scaled(activity->trust, activity->units[u], unit->weights.to_trust);
    }
}

static void backward(Network *network, const Activity *activity)
{
    for (int u = 0; u < network->units; u++) {
        const FittedUnit *unit = &network->fitted[activity->set][u];
        FittedUnit *gradient = &network->slopes[activity->set][u];
        gradient->weights.to_gain += dot(activity->gain, activity->units[u]);
        gradient->weights.to_trust += dot(activity->trust, activity->units[u]);

        Plane slopes = {0}, active;
        add_scaled(slopes, activity->gain, unit->weights.to_gain);
        add_scaled(slopes, activity->trust, unit->weights.to_trust);
        for (int i = 0; i < BLOCK_AREA; i++) {
            active[i] = activity->units[u][i] != 0;
            slopes[i] *= active[i];
        }
        const float total = dot(slopes, active);
        add_scaled(gradient->position, slopes, 1);
        gradient->time[activity->time] += total;
        for (int input = 0; input < broad_inputs(network); input++)
            gradient->weights.broad[input] += total * activity->broad[input];
        for (int input = 0; input < local_inputs(network); input++)
            gradient->weights.local[input] += dot(slopes, activity->local[input]);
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
