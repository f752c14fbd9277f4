/* Fitting a guide to its tube, and the temporal transform to a pilot. */

#define MIXING_PITCH (TUBE_MAX + 1)

SHARED int mixing[TUBE_MAX * MIXING_PITCH];

#include "kernels/gpu/tubes/gain.inc"

/* Scales luma's coefficients to predict chroma's. Has a barrier. */
FUNCTION void fit_guide()
{
    if (THREAD == 0)
        cubes[own_index(GUIDE_CUBE)] = 0;
    int own_products = 0, own_squares = 0;
    ROLLED
    for (int t = 0; t < LONGEST; t++) {
        const int luma = cubes[own_index(GUIDE_CUBE + t)];
        own_products += luma * cubes[own_index(t)];
        own_squares += luma * luma;
    }
    post_sum(TALLY_PRODUCTS, own_products);
    post_sum(TALLY_SQUARES, own_squares);
    BARRIER();
    const int products = total(TALLY_PRODUCTS), squares = total(TALLY_SQUARES);
    const int factor = iclip(divide(products, (squares >> 10) + 16), -1023, 1023) * 32;
    ROLLED
    for (int t = 0; t < LONGEST; t++)
        cubes[own_index(GUIDE_CUBE + t)] = times(cubes[own_index(GUIDE_CUBE + t)], factor);
}

/* May have a barrier. */
FUNCTION bool pilot_changes(NoiseScale level)
{
    if (blocks() <= 2)
        return false;
    post_sum(TALLY_CHANGE,
             magnitude(cubes[own_index(GUIDE_CUBE + 1)], level, inverse_spectrum(1)) +
                 magnitude(cubes[own_index(GUIDE_CUBE + 2)], level, inverse_spectrum(2)));
    BARRIER();
    return total(TALLY_CHANGE) >= TURN_LEAST_CHANGE;
}

STRUCT(Turn)
{
    int cosine, sine;
};

/* As in kernels/cpu/tubes/guide.h. */
FUNCTION Turn turn_for(int x, int y)
{
    const int steps = divide(iabs(y), divide(iabs(x) + iabs(y), TURN_STEPS) + 1);
    const int at = AT_TURNS + 2 * (x < 0 ? 2 * TURN_STEPS - 1 - steps : steps);
    Turn turn;
    turn.cosine = constant(at);
    turn.sine = iabs(y) <= divide(x, TURN_IGNORED) ? 0 : constant(at + 1) * (y < 0 ? -1 : 1);
    return turn;
}

FUNCTION int turned(int own, int other, int cosine, int sense, int sine)
{
    return low_half(times(own, cosine) + sense * times(other, sine));
}

/* A team has two planes, if the first is before the second, and a thread one row of each. */
FUNCTION Turn compare_planes(int first, int second)
{
    int difference = 0, products = 0;
    ROLLED
    for (int u = 0; u < BLOCK && first < second; u++) {
        const int a = cubes[cube_index(GUIDE_CUBE + first, member(), u)];
        const int b = cubes[cube_index(GUIDE_CUBE + second, member(), u)];
        difference += a * a - b * b;
        products += a * b;
    }
    difference = team_sum(difference);
    return turn_for(difference, 2 * team_sum(products));
}

FUNCTION void turn_planes(int first, int second, Turn turn)
{
    ROLLED
    for (int u = 0; u < BLOCK; u++) {
        const int i = cube_index(GUIDE_CUBE + first, member(), u), a = cubes[i];
        const int j = cube_index(GUIDE_CUBE + second, member(), u), b = cubes[j];
        cubes[i] = turned(a, b, turn.cosine, 1, turn.sine);
        cubes[j] = turned(b, a, turn.cosine, -1, turn.sine);
    }
    for (int t = member(); t < blocks(); t += BLOCK) {
        const int i = first * MIXING_PITCH + t, a = mixing[i];
        const int j = second * MIXING_PITCH + t, b = mixing[j];
        mixing[i] = turned(a, b, turn.cosine, 1, turn.sine);
        mixing[j] = turned(b, a, turn.cosine, -1, turn.sine);
    }
}

/* One-sided Jacobi. Pairs with the same sum share no plane, and are turned at once. */
FUNCTION void concentrate()
{
    ROLLED
    for (int i = THREAD; i < TUBE_MAX * MIXING_PITCH; i += GROUP_SIZE)
        mixing[i] = i % (MIXING_PITCH + 1) == 0 ? 1 << MIXING_BITS : 0;
    BARRIER();
    for (int sweep = 0; sweep < params.sweeps; sweep++) {
        for (int sum = 3; sum <= 2 * blocks() - 3; sum++) {
            const int first = imax(sum - blocks() + 1, 1) + team(), second = sum - first;
            const Turn turn = compare_planes(first, second);
            if (first < second && turn.sine != 0)
                turn_planes(first, second, turn);
            BARRIER();
        }
    }
}

FUNCTION void mix_planes(bool undo)
{
    const History old = load_history(0, 0);
    for (int k = 1; k < blocks(); k++) {
        int sum = 0;
        UNROLL
        for (int t = 1; t < LONGEST; t++)
            sum += mixing[undo ? t * MIXING_PITCH + k : k * MIXING_PITCH + t] * old.at[t];
        cubes[own_index(k)] = saturate(round_shift(sum, MIXING_BITS));
    }
}
