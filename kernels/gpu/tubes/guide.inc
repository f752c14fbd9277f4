/* Fitting a guide to its tube, and the temporal transform to a pilot. */

#define MIXING_PITCH (TUBE_MAX + 1)

SHARED int mixing[TUBE_MAX * MIXING_PITCH];

#include "kernels/gpu/tubes/gain.inc"

/* Scales luma's coefficients to predict chroma's. Has barriers. */
FUNCTION void fit_guide()
{
    if (THREAD == 0)
        cubes[own_index(GUIDE_CUBE)] = 0;
    int own_products = 0, own_squares = 0;
    for (int t = 0; t < blocks(); t++) {
        const int luma = cubes[own_index(GUIDE_CUBE + t)];
        own_products += luma * cubes[own_index(t)];
        own_squares += luma * luma;
    }
    const int products = group_sum(own_products);
    const int squares = group_sum(own_squares);
    const int factor = iclip(divide(products, (squares >> 10) + 16), -1023, 1023) * 32;
    for (int t = 0; t < blocks(); t++)
        cubes[own_index(GUIDE_CUBE + t)] = times(cubes[own_index(GUIDE_CUBE + t)], factor);
}

/* May have barriers. */
FUNCTION bool pilot_changes(NoiseScale level)
{
    if (blocks() <= 2)
        return false;
    return group_sum(magnitude(cubes[own_index(GUIDE_CUBE + 1)], level, inverse_spectrum(1)) +
                     magnitude(cubes[own_index(GUIDE_CUBE + 2)], level, inverse_spectrum(2))) >=
           TURN_LEAST_CHANGE;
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

/* Eight threads share two planes, and have a row of each. */
FUNCTION void compare_planes(int first, int second)
{
    int difference = 0, products = 0;
    ROLLED
    for (int u = 0; u < BLOCK; u++) {
        const int a = cubes[cube_index(GUIDE_CUBE + first, minor(), u)];
        const int b = cubes[cube_index(GUIDE_CUBE + second, minor(), u)];
        difference += a * a - b * b;
        products += a * b;
    }
    thread_sums[THREAD] = difference;
    thread_sums[GROUP_SIZE + THREAD] = products;
}

FUNCTION void turn_planes(int first, int second)
{
    const Turn turn =
        turn_for(sum_of_eight(major() * BLOCK), 2 * sum_of_eight(GROUP_SIZE + major() * BLOCK));
    if (turn.sine == 0)
        return;
    ROLLED
    for (int u = 0; u < BLOCK; u++) {
        const int i = cube_index(GUIDE_CUBE + first, minor(), u), a = cubes[i];
        const int j = cube_index(GUIDE_CUBE + second, minor(), u), b = cubes[j];
        cubes[i] = turned(a, b, turn.cosine, 1, turn.sine);
        cubes[j] = turned(b, a, turn.cosine, -1, turn.sine);
    }
    for (int t = minor(); t < blocks(); t += BLOCK) {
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
            const int first = imax(sum - blocks() + 1, 1) + major(), second = sum - first;
            if (first < second)
                compare_planes(first, second);
            BARRIER();
            if (first < second)
                turn_planes(first, second);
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
