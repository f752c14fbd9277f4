/* A vector is one row of spatial frequencies. Inputs that do not vary with time, or only with
 * time, are weighted once, which leaves three products a unit for each coefficient. */
#include "kernels/cpu/gain.h"
#include "kernels/cpu/x86/avx2.h"

typedef const float Weights[GAIN_UNITS][GAIN_INPUTS];

typedef struct Inputs {
    __m256 own[TUBE_MAX][BLOCK];
    __m256 excess[TUBE_MAX][BLOCK];
    __m256 frequency[BLOCK];
    __m256 planes; /* a lane for each */
    float tube;
} Inputs;

static ALWAYS_INLINE __m256 weigh(Weights weights, int unit, int input, __m256 value, __m256 sum)
{
    return _mm256_fmadd_ps(splat(weights[unit][input]), value, sum);
}

static ALWAYS_INLINE __m256 lane_numbers(void)
{
    return _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7);
}

static ALWAYS_INLINE float sum_lanes(__m256 lanes)
{
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

/* Lane i is the sum of the lanes of rows[i]. */
static ALWAYS_INLINE __m256 sum_each(const __m256 rows[8])
{
    const __m256 low =
        _mm256_hadd_ps(_mm256_hadd_ps(rows[0], rows[1]), _mm256_hadd_ps(rows[2], rows[3]));
    const __m256 high =
        _mm256_hadd_ps(_mm256_hadd_ps(rows[4], rows[5]), _mm256_hadd_ps(rows[6], rows[7]));
    return _mm256_add_ps(_mm256_blend_ps(low, high, 0xf0), _mm256_permute2f128_ps(low, high, 0x21));
}

/* Left plus right neighbours. Loads shift more cheaply than lane-crossing shuffles do; the blends
 * mirror the ends. */
static ALWAYS_INLINE __m256 beside(const __m256 *row)
{
    const __m256 left = _mm256_loadu_ps((const float *)row - 1);
    const __m256 right = _mm256_loadu_ps((const float *)row + 1);
    return _mm256_add_ps(_mm256_blend_ps(left, right, 0x01), _mm256_blend_ps(right, left, 0x80));
}

static ALWAYS_INLINE void gather_inputs(Inputs *in, const Cube *cube, int length,
                                        const NoiseTable *noise, float inverse_level)
{
    __m256 planes[TUBE_MAX] = {0};
    for (int v = 0; v < BLOCK; v++) {
        __m256 frequency = _mm256_setzero_ps();
        UNROLL
        for (int t = 0; t < length; t++) {
            const __m256 size = _mm256_andnot_ps(splat(-0.0f), load_row(cube->at[t], v));
            const __m256 ratio = _mm256_mul_ps(
                _mm256_mul_ps(size, load_row(noise->inverse_spectrum[t], v)), splat(inverse_level));
            const __m256 own = _mm256_min_ps(ratio, splat(MAGNITUDE_LIMIT));
            in->own[t][v] = own;
            in->excess[t][v] = _mm256_sub_ps(ratio, own);
            planes[t] = _mm256_add_ps(planes[t], own);
            frequency = t ? _mm256_add_ps(frequency, own) : frequency;
        }
        in->frequency[v] = frequency;
    }
    in->planes = sum_each(planes);
    in->tube = sum_lanes(in->planes);
}

/* Each unit's sum over the inputs that depend on the plane alone: [unit][t]. */
static ALWAYS_INLINE void weigh_planes(float out[GAIN_UNITS][TUBE_MAX], const Inputs *in,
                                       Weights weights)
{
    UNROLL
    for (int unit = 0; unit < GAIN_UNITS; unit++) {
        __m256 sum = splat(weights[unit][INPUT_BIAS]);
        sum = weigh(weights, unit, INPUT_TIME, lane_numbers(), sum);
        sum = weigh(weights, unit, INPUT_PLANE, in->planes, sum);
        _mm256_storeu_ps(out[unit], weigh(weights, unit, INPUT_TUBE, splat(in->tube), sum));
    }
}

/* And over those that depend on the spatial frequency alone. */
static ALWAYS_INLINE void weigh_row(__m256 out[GAIN_UNITS], const Inputs *in, Weights weights,
                                    int v, __m256 still)
{
    const __m256 diagonal = _mm256_add_ps(lane_numbers(), splat((float)v));
    const __m256 axis = _mm256_min_ps(lane_numbers(), splat((float)imin(v, 2)));
    UNROLL
    for (int unit = 0; unit < GAIN_UNITS; unit++) {
        __m256 sum = _mm256_mul_ps(splat(weights[unit][INPUT_DIAGONAL]), diagonal);
        sum = weigh(weights, unit, INPUT_AXIS, axis, sum);
        sum = weigh(weights, unit, INPUT_FREQUENCY, in->frequency[v], sum);
        out[unit] = weigh(weights, unit, INPUT_STILL, still, sum);
    }
}

static ALWAYS_INLINE __m256 evaluate(const Inputs *in, Weights weights, int length, int t, int v,
                                     const __m256 by_row[GAIN_UNITS],
                                     float by_plane[GAIN_UNITS][TUBE_MAX])
{
    const __m256 *plane = in->own[t];
    const __m256 around = _mm256_add_ps(
        beside(&plane[v]), _mm256_add_ps(plane[mirror(v - 1, BLOCK)], plane[mirror(v + 1, BLOCK)]));
    const __m256 along = length == 1 ? _mm256_setzero_ps()
                                     : _mm256_add_ps(in->own[mirror(t - 1, length)][v],
                                                     in->own[mirror(t + 1, length)][v]);
    __m256 z = _mm256_setzero_ps();
    UNROLL
    for (int unit = 0; unit < GAIN_UNITS; unit++) {
        __m256 sum = _mm256_add_ps(by_row[unit], splat(by_plane[unit][t]));
        sum = weigh(weights, unit, INPUT_OWN, plane[v], sum);
        sum = weigh(weights, unit, INPUT_ALONG, along, sum);
        sum = weigh(weights, unit, INPUT_AROUND, around, sum);
        const __m256 rectified = _mm256_max_ps(sum, _mm256_setzero_ps());
        z = !unit ? _mm256_fmadd_ps(splat(EXCESS_WEIGHT), in->excess[t][v], sum)
            : gain_unit_sign(unit) > 0 ? _mm256_add_ps(z, rectified)
                                       : _mm256_sub_ps(z, rectified);
    }
    return z;
}

static ALWAYS_INLINE float isolate(Cube *cube, int length, const GainModel *model,
                                   const NoiseTable *noise, float inverse_level)
{
    /* beside() reads one float to either side of the magnitudes, and discards it. */
    struct {
        __m256 before;
        Inputs in;
    } guarded;
    const Inputs *in = &guarded.in;
    gather_inputs(&guarded.in, cube, length, noise, inverse_level);

    Cube z;
    __m256 by_row[GAIN_UNITS];
    float by_plane[GAIN_UNITS][TUBE_MAX];
    weigh_planes(by_plane, in, model->weight[0]);
    for (int v = 0; v < BLOCK; v++) {
        const __m256 corners = _mm256_add_ps(beside(&in->own[0][mirror(v - 1, BLOCK)]),
                                             beside(&in->own[0][mirror(v + 1, BLOCK)]));
        weigh_row(by_row, in, model->weight[0], v, corners);
        store_row(z.at[0], v, evaluate(in, model->weight[0], length, 0, v, by_row, by_plane));
    }
    z.at[0][0] = 1; /* the tube's mean is never changed */

    weigh_planes(by_plane, in, model->weight[1]);
    for (int v = 0; length > 1 && v < BLOCK; v++) {
        weigh_row(by_row, in, model->weight[1], v, in->own[0][v]);
        UNROLL
        for (int t = 1; t < length; t++)
            store_row(z.at[t], v, evaluate(in, model->weight[1], length, t, v, by_row, by_plane));
    }

    __m256 kept[2] = {0};
    for (int t = 0; t < length; t++) {
        UNROLL
        for (int v = 0; v < BLOCK; v++) {
            const __m256 step =
                _mm256_min_ps(_mm256_max_ps(load_row(z.at[t], v), _mm256_setzero_ps()), splat(1));
            const __m256 gain = _mm256_mul_ps(_mm256_mul_ps(step, step),
                                              _mm256_fmadd_ps(step, splat(-2), splat(3)));
            const __m256 coefficient = load_row(cube->at[t], v);
            store_row(cube->at[t], v, _mm256_fnmadd_ps(gain, coefficient, coefficient));
            kept[v & 1] = _mm256_fmadd_ps(gain, gain, kept[v & 1]);
        }
    }
    return sum_lanes(_mm256_add_ps(kept[0], kept[1]));
}

static float isolate_noise(Cube *cube, int length, const GainModel *model, const NoiseTable *noise,
                           float inverse_level)
{
    switch (length) {
    case 1:
        return isolate(cube, 1, model, noise, inverse_level);
    case 2:
        return isolate(cube, 2, model, noise, inverse_level);
    case 4:
        return isolate(cube, 4, model, noise, inverse_level);
    default:
        return isolate(cube, 8, model, noise, inverse_level);
    }
}

void dsp_init_gain_avx2(Dsp *dsp)
{
    dsp->isolate_noise = isolate_noise;
}
