/* What all versions of the guide's routines share. A tube's energy, its mean aside, is at most
 * 2^30, and that bounds every sum of products in them. */
#ifndef KERNELS_CPU_TUBES_GUIDE_H
#define KERNELS_CPU_TUBES_GUIDE_H

#include <stdlib.h>

#include "base/common.h"
#include "kernels/cpu/tubes/dsp.h"

/* The least-squares factor, over 2^15. */
static inline int16_t guide_factor(int products, int squares)
{
    return (int16_t)(iclip(products / ((squares >> 10) + 16), -1023, 1023) * 32);
}

/* The turn that leaves two planes uncorrelated, with more energy in the first. `x` is the
 * difference of their energies, and `y` twice their product. Its sine is 0 if they are to stay. */
static inline Turn turn_for(int x, int y, const Tables *tables)
{
    if (abs(y) <= x / TURN_IGNORED)
        return (Turn){0, 0};
    const int step = abs(y) / ((abs(x) + abs(y)) / TURN_STEPS + 1);
    const Turn turn = tables->turns[x < 0 ? 2 * TURN_STEPS - 1 - step : step];
    return (Turn){turn.cosine, (int16_t)(y < 0 ? -turn.sine : turn.sine)};
}

static inline void mixing_identity(Mixing *out)
{
    *out = (Mixing){0};
    for (int t = 0; t < TUBE_MAX; t++)
        out->at[t][t] = 1 << MIXING_BITS;
}

static inline void mixing_invert(Mixing *restrict out, const Mixing *mixing)
{
    for (int k = 0; k < TUBE_MAX; k++)
        for (int t = 0; t < TUBE_MAX; t++)
            out->at[t][k] = mixing->at[k][t];
}

typedef Turn FindTurn(const int16_t *a, const int16_t *b, const Tables *tables);
typedef void TurnRows(int16_t *a, int16_t *b, int count, Turn turn);

/* Dsp.concentrate for vectors. All pairs with one sum go together, so that their divisions overlap.
 */
static ALWAYS_INLINE void concentrate_in_batches(Mixing *out, Cube *pilot, int length, int sweeps,
                                                 const Tables *tables, FindTurn *find_turn,
                                                 TurnRows *turn_rows)
{
    mixing_identity(out);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int sum = 3; sum <= 2 * length - 3; sum++) {
            Turn turns[TUBE_MAX / 2];
            int firsts[TUBE_MAX / 2] = {0}, count = 0;
            for (int first = imax(sum - length + 1, 1); 2 * first < sum; first++) {
                firsts[count] = first;
                turns[count] = find_turn(pilot->at[first], pilot->at[sum - first], tables);
                count += turns[count].sine != 0;
            }
            for (int i = 0; i < count; i++) {
                turn_rows(pilot->at[firsts[i]], pilot->at[sum - firsts[i]], BLOCK_AREA, turns[i]);
                turn_rows(out->at[firsts[i]], out->at[sum - firsts[i]], TUBE_MAX, turns[i]);
            }
        }
    }
}

#endif
