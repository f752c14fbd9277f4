/* Filters every tube of a grid, and adds the noise that it finds to the sums. */

SHARED float magnitudes[TUBE_MAX * BLOCK * (BLOCK + 1)]; /* laid out like the cube */
SHARED float row_sums[GROUP_SIZE];
SHARED float kept_by_thread[GROUP_SIZE];
SHARED float kept_by_row[BLOCK];

#include "kernels/gpu/tube.inc"

STRUCT(Inputs)
{
    float at[GAIN_INPUTS];
};

FUNCTION float noise_level()
{
    const float position =
        fclip(brightness() * (to_float(BRIGHTNESS_BINS) / to_float(BRIGHTNESS_RANGE)) - 0.5f, 0.0f,
              to_float(BRIGHTNESS_BINS - 1));
    const int bin = imin(to_int(position), BRIGHTNESS_BINS - 2);
    const float low = load_float(BUFFER_NOISE, params.noise + AT_LEVELS + bin);
    const float high = load_float(BUFFER_NOISE, params.noise + AT_LEVELS + bin + 1);
    return low + (high - low) * (position - to_float(bin));
}

/* Magnitudes before their limit. */
FUNCTION Line noise_ratios(Line coefficients)
{
    const float inverse_level = 1.0f / noise_level();
    Line ratios;
    UNROLL
    for (int t = 0; t < TUBE_MAX; t++)
        ratios.at[t] = fabs2(coefficients.at[t]) *
                       load_float(BUFFER_NOISE, params.noise + t * BLOCK_AREA + THREAD) *
                       inverse_level;
    return ratios;
}

/* Returns this thread's magnitudes once `magnitudes` and `row_sums` hold everyone's. */
FUNCTION Line share_magnitudes(Line ratios)
{
    Line own;
    UNROLL
    for (int t = 0; t < TUBE_MAX; t++) {
        own.at[t] = fmin2(ratios.at[t], MAGNITUDE_LIMIT);
        magnitudes[cube_index(t, major(), minor())] = own.at[t];
    }
    BARRIER();
    float sum = 0.0f;
    UNROLL
    for (int u = 0; u < BLOCK; u++)
        sum += magnitudes[cube_index(major(), minor(), u)];
    row_sums[THREAD] = sum;
    BARRIER();
    return own;
}

FUNCTION float magnitude_near(int t, int down, int right)
{
    const int v = iabs(major() + down), u = iabs(minor() + right);
    return magnitudes[cube_index(t, v < BLOCK ? v : BLOCK - 2, u < BLOCK ? u : BLOCK - 2)];
}

FUNCTION float evaluate(Inputs inputs, float excess, int weights)
{
    float z = EXCESS_WEIGHT * excess;
    UNROLL
    for (int unit = 0; unit < GAIN_UNITS; unit++) {
        const int first = weights + unit * GAIN_INPUTS;
        float sum = 0.0f;
        /* Backwards, the inputs that all planes share come early, and are weighted only once. */
        UNROLL
        for (int i = GAIN_INPUTS - 1; i >= 0; i--)
            if (i != INPUT_PLANE && i != INPUT_TIME)
                sum += load_float(BUFFER_CONSTANTS, first + i) * inputs.at[i];
        sum += load_float(BUFFER_CONSTANTS, first + INPUT_PLANE) * inputs.at[INPUT_PLANE];
        sum += load_float(BUFFER_CONSTANTS, first + INPUT_TIME) * inputs.at[INPUT_TIME];
        z += unit == 0 ? sum : unit % 2 == 1 ? fmax2(sum, 0.0f) : -fmax2(sum, 0.0f);
    }
    z = fclip(z, 0.0f, 1.0f);
    return z * z * (3.0f - 2.0f * z);
}

/* Keeps of each coefficient the part that is noise, and fills `kept_by_thread`. */
FUNCTION Line isolate_noise(Line coefficients)
{
    const Line ratios = noise_ratios(coefficients);
    const Line own = share_magnitudes(ratios);
    Line planes;
    Inputs inputs;
    inputs.at[INPUT_FREQUENCY] = 0.0f;
    inputs.at[INPUT_TUBE] = 0.0f;
    inputs.at[INPUT_DIAGONAL] = to_float(major() + minor());
    inputs.at[INPUT_AXIS] = to_float(imin(imin(major(), minor()), 2));
    inputs.at[INPUT_BIAS] = 1.0f;
    UNROLL
    for (int t = 0; t < TUBE_MAX; t++) {
        planes.at[t] = 0.0f;
        UNROLL
        for (int v = 0; v < BLOCK; v++)
            planes.at[t] += row_sums[t * BLOCK + v];
        inputs.at[INPUT_TUBE] += planes.at[t];
        inputs.at[INPUT_FREQUENCY] += t > 0 ? own.at[t] : 0.0f;
    }

    float kept = 0.0f;
    UNROLL
    for (int t = 0; t < TUBE_MAX; t++) {
        const float earlier = own.at[iabs(t - 1)];
        inputs.at[INPUT_OWN] = own.at[t];
        inputs.at[INPUT_AROUND] = magnitude_near(t, 0, -1) + magnitude_near(t, 0, 1) +
                                  magnitude_near(t, -1, 0) + magnitude_near(t, 1, 0);
        inputs.at[INPUT_ALONG] =
            earlier + (t + 1 < params.blocks ? own.at[(t + 1) % TUBE_MAX] : earlier);
        inputs.at[INPUT_STILL] = t > 0 ? own.at[0]
                                       : magnitude_near(0, -1, -1) + magnitude_near(0, -1, 1) +
                                             magnitude_near(0, 1, -1) + magnitude_near(0, 1, 1);
        inputs.at[INPUT_PLANE] = planes.at[t];
        inputs.at[INPUT_TIME] = to_float(t);
        float gain = evaluate(inputs, ratios.at[t] - own.at[t],
                              AT_GAIN + (2 * params.kind + imin(t, 1)) * GAIN_WORDS);
        if (t == 0 && THREAD == 0)
            gain = 1.0f; /* the tube's mean is never changed */
        coefficients.at[t] *= 1.0f - gain;
        kept += t < params.blocks ? gain * gain : 0.0f;
    }
    kept_by_thread[THREAD] = kept;
    return coefficients;
}

/* Neighbouring threads add to neighbouring samples, so that their atomics merge. */
FUNCTION void add_column(Line removed)
{
    float kept = 0.0f;
    UNROLL
    for (int v = 0; v < BLOCK; v++)
        kept += kept_by_row[v];
    const float weight = WEIGHT_SCALE / (1.0f + kept);
    const int t = major(), slot = ring_slot(params.sums_slot, t, params.sums_slots);
    const int first = (slot * params.height + block_y[t]) * params.width + block_x[t] + minor();
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const float window = load_float(BUFFER_CONSTANTS, AT_WINDOW + y * BLOCK + minor());
        const int share = round_to_int(fmax2(weight * window, 1.0f));
        const float noise =
            fclip(removed.at[y] * params.removed_scale, -REMOVED_LIMIT, REMOVED_LIMIT);
        accumulate(BUFFER_RESULT, first + y * params.width, share,
                   round_to_int(noise * to_float(share)));
    }
}

FUNCTION void run()
{
    load_tube();
    const Line noise = isolate_noise(transform_tube());
    write_line(cube_index(0, major(), minor()), PLANE_PITCH, transform_time(noise, true));
    BARRIER();
    transform_rows(true);
    if (THREAD < BLOCK) {
        float kept = 0.0f;
        UNROLL
        for (int v = 0; v < BLOCK; v++)
            kept += kept_by_thread[v * BLOCK + THREAD];
        kept_by_row[THREAD] = kept;
    }
    BARRIER();
    if (major() < params.blocks && block_counts[major()] != 0)
        add_column(transformed_column(true));
}

KERNEL_END(tubes)
