/*
 * Transforming a tube of up to LONGEST blocks, and its guide if CUBES is 2. A group has one tube,
 * and a thread one line of its cube: along y, along x and along time in turn.
 */

SHARED int cubes[CUBES * LONGEST * BLOCK_AREA];
SHARED uint block_corners[LONGEST];
SHARED uint block_details[LONGEST];
SHARED int thread_sums[2 * GROUP_SIZE];
SHARED int eighth_sums[BLOCK];
SHARED int sample_range[2];

KERNEL_BEGIN(TubeParams)

#include "kernels/gpu/tubes/places.inc"

#define GUIDE_CUBE ((CUBES - 1) * LONGEST) /* its first plane */

/* A thread is (t, x), (t, y) or (y, x), as the line that it has requires. */
FUNCTION int major()
{
    return THREAD >> 3;
}

FUNCTION int minor()
{
    return THREAD & 7;
}

FUNCTION int blocks()
{
    return LONGEST == 1 ? 1 : params.blocks;
}

FUNCTION bool guided()
{
    return CUBES > 1 && params.guide != GUIDED_BY_NOTHING;
}

/* Shuffled, so that none of the three kinds of line meets a bank conflict. */
FUNCTION int cube_index(int plane, int y, int x)
{
    return plane * BLOCK_AREA + (y * (BLOCK + 1) ^ x ^ (plane & 3) * BLOCK);
}

/* Of the thread's own spatial frequency. */
FUNCTION int own_index(int plane)
{
    return cube_index(plane, major(), minor());
}

FUNCTION Block block_at(int t)
{
    return unpack_block(block_corners[t], block_details[t]);
}

/* Of the eight from `first`. Threads start at different ones, and so in different banks. */
FUNCTION int sum_of_eight(int first)
{
    int sum = 0;
    ROLLED
    for (int i = 0; i < BLOCK; i++)
        sum += thread_sums[first + ((i + (THREAD >> 2)) & 7)];
    return sum;
}

/* Has two barriers. */
FUNCTION int group_sum(int value)
{
    thread_sums[THREAD] = value;
    BARRIER();
    if (THREAD < BLOCK)
        eighth_sums[THREAD] = sum_of_eight(THREAD * BLOCK);
    BARRIER();
    int sum = 0;
    ROLLED
    for (int i = 0; i < BLOCK; i++)
        sum += eighth_sums[i];
    return sum;
}

/* Has a barrier. Returns whether there is a tube. */
FUNCTION bool load_path()
{
    const int at = ((GROUP_Y * params.columns + GROUP_X) * blocks() + THREAD) * PATH_WORDS;
    if (THREAD < blocks()) {
        block_corners[THREAD] = load_word(BUFFER_PATHS, at);
        block_details[THREAD] = load_word(BUFFER_PATHS, at + 1);
    }
    BARRIER();
    return block_corners[0] != NO_TUBE;
}

/* Samples are taken as 16 bits around zero, less `centre`, times 2^bits. */
STRUCT(Zoom)
{
    int centre, bits;
};

FUNCTION Zoom no_zoom()
{
    Zoom zoom;
    zoom.centre = zoom.bits = 0;
    return zoom;
}

FUNCTION int full_scale(int value)
{
    return imin(value, sample_limit()) << (16 - params.ring.depth);
}

/* Fills `sample_range` with the lowest and highest of the tube, and ends with a barrier. */
FUNCTION void find_range()
{
    if (THREAD < 2)
        sample_range[THREAD] = THREAD == 0 ? 65535 : 0;
    BARRIER();
    int low = 65535, high = 0;
    for (int t = 0; t < blocks(); t++) {
        const Block block = block_at(t);
        const int value = full_scale(ring_sample(t, block.x + minor(), block.y + major()));
        low = imin(low, value);
        high = imax(high, value);
    }
    shared_min(sample_range[0], low);
    shared_max(sample_range[1], high);
    BARRIER();
}

/* For noise of this NoiseLevel.inverse. May have barriers. */
FUNCTION Zoom choose_zoom(int inverse)
{
    int bits = 0, centre = 0;
    if (params.ring.depth > 8 && inverse >= INVERSE_LEVEL_ONE) {
        find_range();
        const int low = sample_range[0], high = sample_range[1];
        UNROLL
        for (int i = 0; i < MAX_ZOOM; i++)
            bits += inverse >> i >= INVERSE_LEVEL_ONE && high - low + 8 < 32767 >> i ? 1 : 0;
        centre = bits > 0 ? ((low + high) >> 3) * 4 - 32768 : 0;
    }
    Zoom zoom;
    zoom.centre = centre;
    zoom.bits = bits;
    return zoom;
}

/* The line times row k of one of the matrices at `table`, less some bits. */
FUNCTION int product(Line line, int table, int shift, int k, int bits)
{
    const int row = table + shift * BLOCK_AREA + k * BLOCK;
    const Quad a = load_quad(BUFFER_CONSTANTS, row), b = load_quad(BUFFER_CONSTANTS, row + 4);
    const int sum = line.at[0] * a.x + line.at[1] * a.y + line.at[2] * a.z + line.at[3] * a.w +
                    line.at[4] * b.x + line.at[5] * b.y + line.at[6] * b.z + line.at[7] * b.w;
    return saturate(round_shift(sum, bits));
}

FUNCTION void load_column(bool guide, int t, Zoom zoom)
{
    const Block block = block_at(t);
    const int x = block.x + minor(), first = word_index(params.ring, t, x, block.y);
    Line line;
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const int at = first + y * row_words(params.ring);
        const uint word = guide ? load_word(BUFFER_GUIDES, at) : load_word(BUFFER_SAMPLES, at);
        const int centred = full_scale(sample_in(word, x)) - 32768 - zoom.centre;
        line.at[y] = iclip(centred, -32768 >> zoom.bits, 32767 >> zoom.bits) * (1 << zoom.bits);
    }
    ROLLED
    for (int v = 0; v < BLOCK; v++)
        cubes[cube_index((guide ? GUIDE_CUBE : 0) + t, v, minor())] =
            product(line, AT_BASIS, block.shift_y, v, FORWARD_Y_SHIFT);
}

FUNCTION void transform_rows(int cube, int table, int bits)
{
    for (int t = major(); t < blocks(); t += BLOCK) {
        const int shift = block_at(t).shift_x;
        Line line;
        UNROLL
        for (int x = 0; x < BLOCK; x++)
            line.at[x] = cubes[cube_index(cube + t, minor(), x)];
        ROLLED
        for (int u = 0; u < BLOCK; u++)
            cubes[cube_index(cube + t, minor(), u)] = product(line, table, shift, u, bits);
    }
}

/* What to take off every block's first coefficient. */
FUNCTION int tube_backdrop(bool of_luma, Zoom zoom)
{
    int sum = 0;
    for (int t = 0; t < blocks(); t++)
        sum += block_at(t).backdrop;
    const int mean = of_luma ? MEAN_GRAY : round_shift(sum, params.kind);
    return iclip((mean - MEAN_GRAY - (zoom.centre >> 2)) * (1 << zoom.bits), -MEAN_GRAY, MEAN_GRAY);
}

STRUCT(History)
{
    int at[TUBE_MAX];
};

FUNCTION History load_history(int cube, int offset)
{
    History history;
    UNROLL
    for (int t = 0; t < LONGEST; t++)
        history.at[t] = t < blocks() ? cubes[own_index(cube + t)] - offset : 0;
    return history;
}

/* Frequency 2k + 1 of the DCT of length 2 * pairs. */
FUNCTION int odd_factor(int pairs, int k, int t)
{
    return constant(AT_ODD + (pairs + k) * (TUBE_MAX / 2) + t);
}

FUNCTION int odd_plane(int level, int k)
{
    return (2 * k + 1) * (blocks() >> (level + 1));
}

/* A DCT's odd frequencies come from the differences of mirrored blocks, and its even ones are the
 * DCT of their sums. */
FUNCTION void transform_time(int cube, int offset)
{
    History sums = load_history(cube, offset), differences = sums;
    UNROLL
    for (int level = TUBE_KINDS - 2; level >= 0; level--) {
        const int pairs = 1 << level;
        if (pairs < LONGEST && pairs < blocks()) {
            UNROLL
            for (int t = 0; t < LONGEST / 2; t++) {
                if (t < pairs) {
                    const int mirrored = sums.at[(2 * pairs - 1 - t) & (TUBE_MAX - 1)];
                    differences.at[t] = saturate(sums.at[t] - mirrored);
                    sums.at[t] = times(saturate(sums.at[t] + mirrored), HALF_ROOT_2);
                }
            }
            ROLLED
            for (int k = 0; k < pairs; k++) {
                int sum = 0;
                UNROLL
                for (int t = 0; t < LONGEST / 2; t++)
                    if (t < pairs)
                        sum += times(differences.at[t], odd_factor(pairs, k, t));
                cubes[own_index(cube + odd_plane(level, k))] = low_half(sum);
            }
        }
    }
    cubes[own_index(cube)] = sums.at[0];
}

/* Has barriers, but leaves each thread only the coefficients of its own frequency to read. */
FUNCTION void transform_tube(Zoom tube_zoom)
{
    ROLLED
    for (int i = 0; i < (guided() ? 2 : 1); i++) {
        const bool guide = CUBES > 1 && i == 1, luma = guide && params.guide == GUIDED_BY_LUMA;
        const Zoom zoom = luma ? no_zoom() : tube_zoom;
        for (int t = major(); t < blocks(); t += BLOCK)
            load_column(guide, t, zoom);
        BARRIER();
        transform_rows(i * GUIDE_CUBE, AT_BASIS, FORWARD_X_SHIFT);
        BARRIER();
        transform_time(i * GUIDE_CUBE, THREAD == 0 ? tube_backdrop(luma, zoom) : 0);
    }
}

FUNCTION void invert_time()
{
    History history;
    UNROLL
    for (int t = 0; t < LONGEST; t++)
        history.at[t] = t == 0 ? cubes[own_index(0)] : 0;
    UNROLL
    for (int level = 0; level < TUBE_KINDS - 1; level++) {
        const int pairs = 1 << level;
        if (pairs < LONGEST && pairs < blocks()) {
            /* The odd part of a pair gathers in the place of its later block, which is empty. */
            ROLLED
            for (int k = 0; k < pairs; k++) {
                const int coefficient = cubes[own_index(odd_plane(level, k))];
                UNROLL
                for (int t = 0; t < LONGEST / 2; t++)
                    if (t < pairs)
                        history.at[(2 * pairs - 1 - t) & (TUBE_MAX - 1)] +=
                            times(coefficient, odd_factor(pairs, k, t));
            }
            UNROLL
            for (int t = 0; t < LONGEST / 2; t++) {
                if (t < pairs) {
                    const int later = (2 * pairs - 1 - t) & (TUBE_MAX - 1);
                    const int even = times(history.at[t], HALF_ROOT_2), odd = history.at[later];
                    history.at[t] = low_half(even + odd);
                    history.at[later] = low_half(even - odd);
                }
            }
        }
    }
    UNROLL
    for (int t = 0; t < LONGEST; t++)
        if (t < blocks())
            cubes[own_index(t)] = history.at[t];
}

/* All but the last step, which is removed_at(). Ends with a barrier. */
FUNCTION void invert_tube()
{
    invert_time();
    BARRIER();
    transform_rows(0, AT_TRANSPOSED, INVERSE_X_SHIFT);
    BARRIER();
}

FUNCTION Line read_column(int t)
{
    Line line;
    UNROLL
    for (int v = 0; v < BLOCK; v++)
        line.at[v] = cubes[cube_index(t, v, minor())];
    return line;
}

FUNCTION int removed_at(Line column, Block block, Zoom zoom, int y)
{
    return product(column, AT_TRANSPOSED, block.shift_y, y, INVERSE_Y_SHIFT + zoom.bits);
}

FUNCTION int sums_index(int t, int x, int y)
{
    const int slot = slot_after(params.sums_slot, t, params.sums_slots);
    return (slot * params.ring.height + y) * sums_pitch() + x;
}
