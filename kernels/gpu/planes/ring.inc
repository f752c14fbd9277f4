/* Where a plane's samples and cells are. `t` counts from the job's first picture. */

HINT(known_narrow);

FUNCTION int depth()
{
    return known_narrow ? 8 : params.ring.depth;
}

FUNCTION int slot_after(int first, int t, int slots)
{
    return first + t < slots ? first + t : first + t - slots;
}

FUNCTION int ring_slot(int t)
{
    return slot_after(params.ring.slot, t, params.ring.slots);
}

/* log2 of the samples in a word. */
FUNCTION int word_shift()
{
    return depth() > 8 ? 1 : 2;
}

FUNCTION int sample_bits()
{
    return 32 >> word_shift();
}

FUNCTION int sample_limit()
{
    return (1 << depth()) - 1;
}

FUNCTION int row_words(Ring ring)
{
    return ((ring.width - 1) >> word_shift() | (ROW_UNIT - 1)) + 1;
}

FUNCTION int word_index(Ring ring, int t, int x, int y)
{
    return (ring_slot(t) * ring.height + y) * row_words(ring) + (x >> word_shift());
}

FUNCTION int sample_in(uint word, int x)
{
    return to_int(word >> (x * sample_bits() & 31)) & ((1 << sample_bits()) - 1);
}

/* As it came, and so perhaps over the limit. */
FUNCTION int ring_sample(int t, int x, int y)
{
    return sample_in(load_word(BUFFER_SAMPLES, word_index(params.ring, t, x, y)), x);
}

/* Two deep samples at 8 bits. */
FUNCTION uint narrow_pair(uint word)
{
    const int low = imin(to_int(word & 0xffffu), sample_limit()) >> (depth() - 8);
    const int high = imin(to_int(word >> 16), sample_limit()) >> (depth() - 8);
    return to_uint(low | high << 8);
}

FUNCTION int cell_columns()
{
    return (params.ring.width + BLOCK - 1) >> 3;
}

FUNCTION int cell_rows()
{
    return (params.ring.height + BLOCK - 1) >> 3;
}

/* Where two words can be added to at once, the sums of two rows take turns. */
#ifdef HAS_WIDE_ADD
#define SUMS_STEP 2
#else
#define SUMS_STEP 1
#endif

FUNCTION int sums_pitch()
{
    return cell_columns() * BLOCK;
}

/* Cells outside the plane repeat its edge. */
FUNCTION int cell_index(int t, int columns, int rows, int column, int row)
{
    return (ring_slot(t) * rows + iclip(row, 0, rows - 1)) * columns +
           iclip(column, 0, columns - 1);
}

FUNCTION int index_in_sums(int slot, int x, int y)
{
    const int row = slot * ((params.ring.height + 1) & ~1) + (y & -SUMS_STEP);
    return row * sums_pitch() + x * SUMS_STEP + (y & (SUMS_STEP - 1));
}
