/*
 * Tracing and transforming a tube. A group has one tube, and a thread one line of its cube: along
 * y, along x and along time in turn. The pitches keep each of those free of bank conflicts.
 */

#define ROW_PITCH   (BLOCK + 1)
#define PLANE_PITCH (BLOCK * ROW_PITCH)
#define BASIS_PITCH (BLOCK_AREA + 4)
#define TAPS        (BRIGHTNESS_TAPS * BRIGHTNESS_TAPS)

SHARED float cube[TUBE_MAX * PLANE_PITCH];
SHARED float bases[BASIS_SHIFTS * BASIS_PITCH];
SHARED int block_x[TUBE_MAX];
SHARED int block_y[TUBE_MAX];
SHARED int basis_x[TUBE_MAX]; /* where its bases start */
SHARED int basis_y[TUBE_MAX];
SHARED int block_counts[TUBE_MAX];
SHARED int taps[TAPS];

KERNEL_BEGIN(TubeParams)

#include "kernels/gpu/vectors.inc"

STRUCT(Line)
{
    float at[BLOCK];
};

/* A thread is (t, x), (t, y) or (y, x), as the line that it has requires. */
FUNCTION int major()
{
    return THREAD >> 3;
}

FUNCTION int minor()
{
    return THREAD & 7;
}

FUNCTION int cube_index(int t, int y, int x)
{
    return t * PLANE_PITCH + y * ROW_PITCH + x;
}

FUNCTION int ring_slot(int first, int t, int slots)
{
    return first + t < slots ? first + t : first + t - slots;
}

/* Where block t lies, in sixteenths of a luma pixel. */
FUNCTION Pair follow(Pair start, int t)
{
    const int backward = t < params.anchor ? 1 : 0;
    Pair at =
        pair_of(start.x * VECTOR_ONE << params.shift_x, start.y * VECTOR_ONE << params.shift_y);
    for (int from = params.anchor; from != t; from += 1 - 2 * backward) {
        const int field = 2 * ring_slot(params.field_slot, from, params.field_slots) + backward;
        const Pair vector = load_vector(
            field * params.field_columns * params.field_rows, params.field_columns,
            params.field_rows, ((at.x >> VECTOR_SHIFT) + (BLOCK / 2 << params.shift_x)) >> 3,
            ((at.y >> VECTOR_SHIFT) + (BLOCK / 2 << params.shift_y)) >> 3);
        at = pair_of(at.x + vector.x, at.y + vector.y);
    }
    return at;
}

FUNCTION void place_block(Pair start, int t)
{
    const Pair at = follow(start, t);
    const int eighths_x = (((at.x >> params.shift_x) + 1) >> 1) + BASIS_UNSHIFTED;
    const int eighths_y = (((at.y >> params.shift_y) + 1) >> 1) + BASIS_UNSHIFTED;
    const int x = iclip(eighths_x >> 3, 0, params.width - BLOCK);
    const int y = iclip(eighths_y >> 3, 0, params.height - BLOCK);
    const int outside = iabs(x - (eighths_x >> 3)) | iabs(y - (eighths_y >> 3));
    const int travelled = iabs(x - start.x) | iabs(y - start.y);
    block_x[t] = x;
    block_y[t] = y;
    block_counts[t] = outside < BLOCK && travelled < TUBE_REACH ? 1 : 0;
    basis_x[t] = iclip(eighths_x - x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1) * BASIS_PITCH;
    basis_y[t] = iclip(eighths_y - y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1) * BASIS_PITCH;
}

FUNCTION void load_tap(Pair start, int tap)
{
    const int x = (start.x + 2 * (tap % BRIGHTNESS_TAPS) + 1) << params.shift_x;
    const int y = (start.y + 2 * (tap / BRIGHTNESS_TAPS) + 1) << params.shift_y;
    taps[tap] = load_sample(SURFACE_ANCHOR_LUMA, imin(x, params.luma_width - 1),
                            imin(y, params.luma_height - 1));
}

/* Fills the cube with samples, and ends with a barrier. */
FUNCTION void load_tube()
{
    const Pair start = pair_of(iclip(params.x + GROUP_X * params.step, 0, params.width - BLOCK),
                               iclip(params.y + GROUP_Y * params.step, 0, params.height - BLOCK));
    if (THREAD < params.blocks)
        place_block(start, THREAD);
    if (THREAD >= GROUP_SIZE - TAPS)
        load_tap(start, THREAD - (GROUP_SIZE - TAPS));
    UNROLL
    for (int shift = 0; shift < BASIS_SHIFTS; shift++)
        bases[shift * BASIS_PITCH + THREAD] =
            load_float(BUFFER_CONSTANTS, AT_BASIS + shift * BLOCK_AREA + THREAD);
    BARRIER();

    UNROLL
    for (int t = 0; t < TUBE_MAX; t++)
        if (t < params.blocks)
            cube[cube_index(t, major(), minor())] =
                to_float(load_sample(t, block_x[t] + minor(), block_y[t] + major()));
    BARRIER();
}

FUNCTION float brightness()
{
    int sum = 0;
    UNROLL
    for (int tap = 0; tap < TAPS; tap++)
        sum += taps[tap];
    return to_float(imin((sum >> (params.depth - 8)) / TAPS, BRIGHTNESS_RANGE - 1));
}

FUNCTION Line read_line(int first, int pitch, int count)
{
    Line line;
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        line.at[i] = i < count ? cube[first + i * pitch] : 0.0f;
    return line;
}

FUNCTION void write_line(int first, int pitch, Line line)
{
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        cube[first + i * pitch] = line.at[i];
}

/* In space, by the basis that starts at `basis`, or else in time. */
FUNCTION Line transform_line(Line line, bool in_time, int basis, bool undo)
{
    Line result;
    UNROLL
    for (int k = 0; k < BLOCK; k++) {
        result.at[k] = 0.0f;
        UNROLL
        for (int i = 0; i < BLOCK; i++) {
            const int entry = basis + (undo ? i * BLOCK + k : k * BLOCK + i);
            result.at[k] +=
                line.at[i] * (in_time ? load_float(BUFFER_CONSTANTS, entry) : bases[entry]);
        }
    }
    return result;
}

FUNCTION Line transformed_column(bool undo)
{
    return transform_line(read_line(cube_index(major(), 0, minor()), ROW_PITCH, BLOCK), false,
                          basis_y[major()], undo);
}

FUNCTION void transform_rows(bool undo)
{
    const int first = cube_index(major(), minor(), 0);
    if (major() < params.blocks)
        write_line(first, 1,
                   transform_line(read_line(first, 1, BLOCK), false, basis_x[major()], undo));
}

/* The table has zeros past a short tube's end, so what lies there comes out as zero. */
FUNCTION Line transform_time(Line line, bool undo)
{
    return transform_line(line, true, AT_TEMPORAL + params.kind * TUBE_MAX * TUBE_MAX, undo);
}

/* The coefficients at the spatial frequency THREAD. */
FUNCTION Line transform_tube()
{
    if (major() < params.blocks)
        write_line(cube_index(major(), 0, minor()), ROW_PITCH, transformed_column(false));
    BARRIER();
    transform_rows(false);
    BARRIER();
    return transform_time(read_line(cube_index(0, major(), minor()), PLANE_PITCH, params.blocks),
                          false);
}
