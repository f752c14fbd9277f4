/* The numbers that define the filter. Macros only, so that every target's language reads them. */
#ifndef KERNELS_CONSTANTS_H
#define KERNELS_CONSTANTS_H

#define MAX_PLANES 3
#define BLOCK      8
#define BLOCK_AREA 64
#define TUBE_MAX   8 /* blocks in a tube; short scenes use 4, 2 or 1 */
#define TUBE_KINDS 4

#define VECTOR_SHIFT     4 /* motion vectors count sixteenths of a pixel */
#define VECTOR_ONE       16
#define BASIS_SHIFTS     8 /* a block's leftover fraction, in eighths, picks its basis */
#define BASIS_UNSHIFTED  4
#define BRIGHTNESS_TAPS  4 /* a tube's brightness is the mean of this many luma samples squared */
#define BRIGHTNESS_BINS  8
#define BRIGHTNESS_RANGE 256

/* The trained gain: a linear unit, and rectified units that are added and subtracted in turn. */
#define GAIN_UNITS      5
#define MAGNITUDE_LIMIT 6.0f
/* What is cut off at the limit is added with this weight, so that whatever the units make of
 * input unlike their training, a coefficient far above the noise is kept. */
#define EXCESS_WEIGHT 0.25f

/* Its inputs. A magnitude is |coefficient| / sigma, up to the limit; edges are mirrored. */
#define INPUT_OWN       0 /* the coefficient's magnitude */
#define INPUT_AROUND    1 /* the sum of its four neighbours in spatial frequency */
#define INPUT_ALONG     2 /* the sum of its two neighbours in temporal frequency */
#define INPUT_STILL     3 /* its twin in plane 0; in plane 0, the sum of its diagonal neighbours */
#define INPUT_FREQUENCY 4 /* the sum of its twins in planes 1 and up */
#define INPUT_PLANE     5 /* the sum of its plane */
#define INPUT_TUBE      6 /* the sum of the tube */
#define INPUT_DIAGONAL  7 /* u + v */
#define INPUT_AXIS      8 /* min(u, v, 2) */
#define INPUT_TIME      9 /* t */
#define INPUT_BIAS      10
#define GAIN_INPUTS     11

/*
 * Aggregation. Every block adds weight * removed and weight to two 32-bit integers per sample,
 * where `removed` is the noise taken out, in 2^-REMOVED_BITS of full scale.
 *
 * |removed| < 2^13, so the first sum is exact in 32 bits while the second is at most 2^18. A weight
 * is below 2^10, which leaves room for 256 blocks of full weight where 8 are usual. Should tubes
 * converge beyond that, the first sum may have wrapped, and the sample is left as it came.
 *
 * The second sum cannot wrap: only blocks within TUBE_REACH of their anchor count, so at most
 * (2 * 512 / 8 + 3)^2 < 2^15 tubes of a grid reach one sample, and a picture lies in under 2^5
 * grids.
 */
#define TUBE_REACH       512
#define REMOVED_BITS     14
#define REMOVED_LIMIT    8191.0f
#define WEIGHT_SCALE     2046.0f
#define WEIGHT_SUM_LIMIT 262144

#endif
