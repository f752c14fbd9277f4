/*
 * Transforming a tube of up to LONGEST blocks, and its guide if CUBES is 2. A group has one tube,
 * and a thread one line of its cube: along y, along x and along time in turn. Its team and its
 * number there are then (t, x), (t, y) and (y, x).
 */

#include "kernels/gpu/teams.inc"

#define PLANE_WORDS (BLOCK_AREA + BLOCK)

SHARED int cubes[CUBES * LONGEST * PLANE_WORDS];
SHARED uint path[LONGEST * PATH_WORDS];
SHARED int sample_range[2];

KERNEL_BEGIN(TubeParams)

#include "kernels/gpu/tubes/places.inc"

#define GUIDE_CUBE ((CUBES - 1) * LONGEST) /* its first plane */

HINT(known_longest);

FUNCTION int blocks()
{
    return LONGEST == 1 || known_longest ? LONGEST : params.blocks;
}

/* Most tubes are of full length, and of those the short ones mostly have 8 bits. */
#define RUN_TUBE(call)                                                                             \
    SPECIALISE(                                                                                    \
        known_longest, params.blocks == LONGEST,                                                   \
        SPECIALISE(known_narrow, known_longest && LONGEST == SHORT_TUBE && depth() == 8, call))

/* The mean of a sum over the blocks is this many bits less. */
FUNCTION int length_bits()
{
    return LONGEST == 1 || known_longest ? highest_bit(LONGEST) : params.kind;
}

FUNCTION bool guided()
{
    return CUBES > 1 && (LONGEST == SHORT_TUBE || params.guide != GUIDED_BY_NOTHING);
}

/* Padded, so that none of the three kinds of line meets a bank conflict. */
FUNCTION int cube_index(int plane, int y, int x)
{
    return plane * PLANE_WORDS + y * BLOCK + (y & 4) + x;
}

/* Of the thread's own spatial frequency. */
FUNCTION int own_index(int plane)
{
    return cube_index(plane, team(), member());
}

FUNCTION Block block_at(int t)
{
    return unpack_block(path[PATH_WORDS * t], path[PATH_WORDS * t + 1]);
}

/* Has a barrier. Returns whether there is a tube. */
FUNCTION bool load_path()
{
    if (THREAD < blocks() * PATH_WORDS)
        path[THREAD] = load_word(BUFFER_PATHS, GROUP * blocks() * PATH_WORDS + THREAD);
    BARRIER();
    return path[0] != NO_TUBE;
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
    return imin(value, sample_limit()) << (16 - depth());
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
        const int value = full_scale(ring_sample(t, block.x + member(), block.y + team()));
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
    if (depth() > 8 && inverse >= INVERSE_LEVEL_ONE) {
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

/* Row k of one of the matrices at `table`, with two entries to the word. */
FUNCTION Quad packed_row(int table, int shift, int k)
{
    return load_quad(BUFFER_CONSTANTS, AT_HALVES + table / 2 + shift * (BLOCK_AREA / 2), k);
}

FUNCTION int pair_at(Line line, int i)
{
    return (line.at[i] & 0xffff) + line.at[i + 1] * 65536;
}

/* The line times such a row, less some bits. */
FUNCTION int product(Line line, int table, int shift, int k, int bits)
{
#ifdef HAS_DOT_HALVES
    const Quad row = packed_row(table, shift, k);
    const int sum =
        dot_halves(row.x, pair_at(line, 0), dot_halves(row.y, pair_at(line, 2), 1 << bits >> 1));
    return dot_halves(row.z, pair_at(line, 4), dot_halves(row.w, pair_at(line, 6), sum)) >> bits;
#else
    const int matrix = table + shift * BLOCK_AREA;
    const Quad a = load_quad(BUFFER_CONSTANTS, matrix, 2 * k),
               b = load_quad(BUFFER_CONSTANTS, matrix, 2 * k + 1);
    return round_shift(line.at[0] * a.x + line.at[1] * a.y + line.at[2] * a.z + line.at[3] * a.w +
                           line.at[4] * b.x + line.at[5] * b.y + line.at[6] * b.z +
                           line.at[7] * b.w,
                       bits);
#endif
}

FUNCTION void transform_column(bool guide, int t, Block block, Zoom zoom)
{
    const int x = block.x + member(), first = word_index(params.ring, t, x, block.y);
    const int plane = (guide ? GUIDE_CUBE : 0) + t;
    uint words[BLOCK];
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const int at = first + y * row_words(params.ring);
        words[y] = guide ? load_word(BUFFER_GUIDES, at) : load_word(BUFFER_SAMPLES, at);
    }
#ifdef HAS_MIXED_DOT
    if (depth() == 8) {
        const int around_zero = to_int(0x80808080u), bits = FORWARD_Y_SHIFT - 8;
        const int upper = gather_bytes(words[0], words[1], words[2], words[3], x & 3) ^ around_zero;
        const int lower = gather_bytes(words[4], words[5], words[6], words[7], x & 3) ^ around_zero;
        UNROLL
        for (int v = 0; v < BLOCK; v++) {
            const Quad row = packed_row(AT_BASIS, block.shift_y, v);
            cubes[cube_index(plane, v, member())] =
                dot_mixed(row.x, row.y, upper, dot_mixed(row.z, row.w, lower, 1 << bits >> 1)) >>
                bits;
        }
        return;
    }
#endif
    Line column;
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const int centred = full_scale(sample_in(words[y], x)) - 32768 - zoom.centre;
        column.at[y] = iclip(centred, -32768 >> zoom.bits, 32767 >> zoom.bits) * (1 << zoom.bits);
    }
    ROLLED
    for (int v = 0; v < BLOCK; v++)
        cubes[cube_index(plane, v, member())] =
            product(column, AT_BASIS, block.shift_y, v, FORWARD_Y_SHIFT);
}

FUNCTION Line read_row(int plane, int y)
{
    Line line;
    UNROLL
    for (int x = 0; x < BLOCK; x++)
        line.at[x] = cubes[cube_index(plane, y, x)];
    return line;
}

/* The bases are orthonormal, so the bits that are dropped leave nothing to saturate. */
FUNCTION void transform_blocks(bool guide, Zoom zoom)
{
    ROLLED
    for (int first = 0; first < LONGEST; first += TEAMS) {
        const int t = first + team(), plane = (guide ? GUIDE_CUBE : 0) + t;
        const Block block = block_at(imin(t, blocks() - 1));
        if (t < blocks())
            transform_column(guide, t, block, zoom);
        TEAM_BARRIER();
        if (t < blocks()) {
            const Line row = read_row(plane, member());
            ROLLED
            for (int u = 0; u < BLOCK; u++)
                cubes[cube_index(plane, member(), u)] =
                    product(row, AT_BASIS, block.shift_x, u, FORWARD_X_SHIFT);
        }
    }
}

/* What to take off every block's first coefficient. */
FUNCTION int tube_backdrop(bool of_luma, Zoom zoom)
{
    int sum = 0;
    ROLLED
    for (int t = 0; t < LONGEST; t++)
        sum += t < blocks() ? block_at(t).backdrop : 0;
    const int mean = of_luma ? MEAN_GRAY : round_shift(sum, length_bits());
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

STRUCT(Factors)
{
    int at[TUBE_MAX / 2];
};

/* Frequency 2k + 1 of the DCT of length 2 * pairs. */
FUNCTION Factors odd_factors(int pairs, int k)
{
    Factors factors;
    UNROLL
    for (int t = 0; t < TUBE_MAX / 2; t += 4) {
        const Quad quad = load_quad(BUFFER_CONSTANTS, AT_ODD, (pairs + k) * (TUBE_MAX / 8) + t / 4);
        factors.at[t] = quad.x;
        factors.at[t + 1] = quad.y;
        factors.at[t + 2] = quad.z;
        factors.at[t + 3] = quad.w;
    }
    return factors;
}

FUNCTION int odd_plane(int level, int k)
{
    return (2 * k + 1) * (blocks() >> (level + 1));
}

/* A DCT's odd frequencies come from the differences of mirrored blocks, and its even ones are the
 * DCT of their sums. The planes that a short tube lacks are cleared. */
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
                    const int difference = sums.at[t] - mirrored;
                    /* It starts at 15 bits, and gains half a bit with each level. */
                    differences.at[t] = 8 * pairs > LONGEST ? difference : saturate(difference);
                    sums.at[t] = times(saturate(sums.at[t] + mirrored), HALF_ROOT_2);
                }
            }
            ROLLED
            for (int k = 0; k < pairs; k++) {
                const Factors factors = odd_factors(pairs, k);
                int sum = 0;
                UNROLL
                for (int t = 0; t < LONGEST / 2; t++)
                    if (t < pairs)
                        sum += times(differences.at[t], factors.at[t]);
                /* Eight blocks cannot overflow. */
                cubes[own_index(cube + odd_plane(level, k))] =
                    LONGEST > SHORT_TUBE ? low_half(sum) : sum;
            }
        }
    }
    cubes[own_index(cube)] = sums.at[0];
    for (int t = blocks(); t < LONGEST; t++)
        cubes[own_index(cube + t)] = 0;
}

/* Has a barrier, but leaves each thread only the coefficients of its own frequency to read. */
FUNCTION void transform_tube(Zoom zoom)
{
    const int cube_count = guided() ? 2 : 1;
    const bool by_luma = CUBES > 1 && params.guide == GUIDED_BY_LUMA;
    Zoom guide_zoom = zoom;
    if (by_luma)
        guide_zoom = no_zoom();
    ROLLED
    for (int i = 0; i < cube_count; i++)
        transform_blocks(i > 0, i > 0 ? guide_zoom : zoom);
    BARRIER();
    ROLLED
    for (int i = 0; i < cube_count; i++)
        transform_time(i * GUIDE_CUBE,
                       THREAD == 0 ? tube_backdrop(i > 0 && by_luma, i > 0 ? guide_zoom : zoom)
                                   : 0);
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
                const Factors factors = odd_factors(pairs, k);
                const int coefficient = cubes[own_index(odd_plane(level, k))];
                UNROLL
                for (int t = 0; t < LONGEST / 2; t++)
                    if (t < pairs)
                        history.at[(2 * pairs - 1 - t) & (TUBE_MAX - 1)] +=
                            times(coefficient, factors.at[t]);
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
        cubes[own_index(t)] = history.at[t];
}

/* All but the last step, which is removed_at(). A team may then read its own blocks. */
FUNCTION void invert_tube()
{
    invert_time();
    BARRIER();
    ROLLED
    for (int first = 0; first < LONGEST; first += TEAMS) {
        const int t = first + team();
        if (t < blocks()) {
            const int shift = block_at(t).shift_x;
            const Line row = read_row(t, member());
            ROLLED
            for (int x = 0; x < BLOCK; x++)
                cubes[cube_index(t, member(), x)] =
                    saturate(product(row, AT_TRANSPOSED, shift, x, INVERSE_X_SHIFT));
        }
    }
    TEAM_BARRIER();
}

FUNCTION Line read_column(int t)
{
    Line line;
    UNROLL
    for (int v = 0; v < BLOCK; v++)
        line.at[v] = cubes[cube_index(t, v, member())];
    return line;
}

FUNCTION int removed_at(Line column, Block block, Zoom zoom, int y)
{
    return saturate(product(column, AT_TRANSPOSED, block.shift_y, y, INVERSE_Y_SHIFT + zoom.bits));
}

FUNCTION int sums_index(int t, int x, int y)
{
    return index_in_sums(slot_after(params.sums_slot, t, params.sums_slots), x, y);
}
