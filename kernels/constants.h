/*
 * The numbers that define the filter. Macros only, so that every target's language reads them.
 * The filter is all integer arithmetic, so that every back end gives the same bytes.
 */
#ifndef KERNELS_CONSTANTS_H
#define KERNELS_CONSTANTS_H

#define MAX_PLANES 4 /* a frame's, and luma at half its size */
#define BLOCK      8
#define BLOCK_AREA 64
#define TUBE_MAX   16 /* blocks in a tube; the others have 8, 4, 2 or 1 */
#define TUBE_KINDS 5
#define SPAN_MAX   17 /* pictures in a job: the widest window of non-local means */

#define VECTOR_SHIFT    4 /* motion vectors count sixteenths of a luma pixel */
#define VECTOR_ONE      16
#define PLACE_SHIFT     6 /* and a tube's path 64ths of a pixel of its own plane */
#define PLACE_ONE       64
#define BASIS_SHIFTS    8 /* a block's leftover fraction, in eighths, picks its basis */
#define BASIS_UNSHIFTED 4

/* A cell's mean counts 64ths of an 8-bit step, and so equals the block's first coefficient. */
#define MEAN_SHIFT       6
#define MEAN_GRAY        8192
#define BRIGHTNESS_RANGE 256
#define BRIGHTNESS_BINS  8  /* that the noise is measured in */
#define BRIGHTNESS_STEPS 64 /* that it is tabulated for */

/* A tube's noise is one of these levels, which count down from the loudest. Its number is the sum
 * of one for its brightness and one for its cell of a map. */
#define NOISE_LEVELS      128
#define LEVELS_PER_OCTAVE 16
#define MAP_CELLS         1536
#define MAP_SCALE_BITS    16

/* Exposure multiplies what lies above this mean. */
#define MEAN_BLACK   1024
#define FLICKER_BITS 12

/* A measured tube's coarse frequencies lie below this one in both directions. */
#define COARSE_SIDE 3

/* A tube that changes less than its level would have it keeps only a share of that level. */
#define SHARE_BITS  8
#define SHARE_ALL   256
#define LEAST_SHARE 8

/* Tracking. Differences and variances count 256ths of a squared 8-bit step. */
#define RIVALS         4 /* cells whose vectors are tried, one on every side */
#define RIVAL_DISTANCE 3
#define RIVAL_APART    8 /* in sixteenths of a luma pixel; a vector nearer than this is no rival */
#define RIVAL_MARGIN   2 /* variances by which a rival has to win, besides a fifth */
#define PILOT_QUIET    3 /* a pilot counts as having the variance less this many bits */
/* In noisy samples, and in a pilot: below how many variances a match is good enough, and how many
 * 32nds of the variance hold a flat block back. */
#define NOISY_SETTLED   150
#define PILOT_SETTLED   4
#define NOISY_STIFFNESS 75
#define PILOT_STIFFNESS 8
/* A noisy block is not tracked if its slopes are under this many 16ths of the variance, where 15 is
 * what noise alone gives. */
#define NOISY_FLATNESS 17
#define VARIANCE_LIMIT 4194304

/* Coefficients count eighths of an 8-bit step, which is the most that fits 16 bits. */
#define COEFFICIENT_BITS 3
#define BASIS_BITS       14
#define HALF_ROOT_2      23170 /* like all temporal factors, over 2^15 */

/* The bits that each product of the spatial transform drops. Samples enter as 16 bits around zero,
 * and are transformed along y first. */
#define FORWARD_Y_SHIFT (BASIS_BITS + 2)
#define FORWARD_X_SHIFT (BASIS_BITS + 6 - COEFFICIENT_BITS)
#define INVERSE_X_SHIFT (BASIS_BITS - 1)
#define INVERSE_Y_SHIFT (BASIS_BITS + 1 + COEFFICIENT_BITS + 8 - REMOVED_BITS)

/* Eighths are too coarse for faint noise in deep samples. A tube of those is doubled up to this
 * many times, while it fits and its noise stays under two steps. */
#define MAX_ZOOM 4

/* Turning two temporal planes. Their angle is told by |y| / (|x| + |y|), in this many steps. */
#define TURN_STEPS        64
#define TURN_IGNORED      10  /* x over |y|, beyond which the turn is not worth making */
#define TURN_LEAST_CHANGE 250 /* the magnitudes of the pilot's planes 1 and 2, summed */
#define MIXING_BITS       14

/* A magnitude is |coefficient| / sigma. A coefficient is kept whole if it is at the limit, or its
 * difference from the guide is, whatever the units make of input unlike their training. */
#define MAGNITUDE_ONE   20
#define MAGNITUDE_LIMIT 127
/* NoiseLevel.inverse at a level of one step, and the inverse spectrum at its loudest. */
#define INVERSE_LEVEL_ONE    1024
#define INVERSE_SPECTRUM_ONE 160
/* After the zoom. With any more, a capped coefficient could fall short of MAGNITUDE_LIMIT. */
#define INVERSE_LEVEL_LIMIT 13000

/* What stands out this far in the mean of a tube's noise is a point of the picture, such as a star.
 * It is put back: not at all at the first magnitude, and whole from 2^POINT_RAMP_BITS more. */
#define POINT_MAGNITUDE 68
#define POINT_RAMP_BITS 5
/* Leaves the samples of an inverse transform in the units of coefficients. */
#define POINT_ZOOM (REMOVED_BITS - 8 - COEFFICIENT_BITS)

/* The trained gain has one linear unit and some rectified ones, in a set for each of these. */
#define SET_STILL  0 /* temporal plane 0 */
#define SET_MOVING 1
#define GAIN_SETS  2
#define MAX_UNITS  25
#define GAIN_BITS  10
#define GAIN_LIMIT 1023

/* Its inputs, in pairs. Means round down, and edges are mirrored. A guide's magnitudes count
 * double, since it has little noise. */
#define INPUT_OWN       0 /* the coefficient's magnitude */
#define INPUT_AROUND    1 /* the mean of its four neighbours in spatial frequency */
#define INPUT_STILL     2 /* its twin in plane 0; in plane 0, the mean of its diagonal neighbours */
#define INPUT_FREQUENCY 3 /* the rounded mean of its twins in planes 1 and up */
#define INPUT_GUIDE     4 /* the same four, of the guide */
#define INPUT_SURPRISE  8 /* the magnitude of its difference from the guide */
#define INPUT_ALONG     9 /* the mean of its two neighbours in temporal frequency */
#define LOCAL_INPUTS    10
/* And those that a whole plane shares: means of magnitudes, times 256. */
#define BROAD_PLANE  0
#define BROAD_TUBE   1
#define BROAD_GUIDE  2 /* the same two, of the guide */
#define BROAD_INPUTS 4

/*
 * Aggregation. A sample's sum is one word. A block adds its share of the sample to the top bits,
 * and to the others that share of the noise that it has `removed`, in 2^-REMOVED_BITS of full
 * scale, over SHARE_ONE. While the shares add up to less than WEIGHT_FULL, the two can be told
 * apart.
 *
 * A word that reaches SUM_FULL stays at least there, in whatever order it was added up. Such a
 * word spoils its whole cell, and one of zero only itself. These holes get filtered as a still.
 */
#define REMOVED_BITS   16
#define SHARE_SHIFT    9
#define SHARE_ONE      512
#define WEIGHT_SHIFT   19
#define WEIGHT_FULL    4096
#define SUM_FULL       0x80000000u
#define HALF_WEIGHT_AT 32 /* the sum of a tube's squared gains at which it counts half */
#define AMOUNT_BITS    8  /* of the share of that noise which is subtracted */
#define AMOUNT_ALL     256

#endif
