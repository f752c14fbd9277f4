/* Holding a tube's blocks against its first. A thread has a template of its own, at 8 bits. */

STRUCT(Tracker)
{
    bool follows;       /* whether the template has anything to follow */
    int mean_x, mean_y; /* of the template's slopes */
    int settled, margin;
    int xx, xy, yy, determinant; /* the slopes' products, stiffened, less `shift` bits */
    int shift;
};

STRUCT(Comparison)
{
    int cost; /* the squared difference but for a change of brightness, or -1 outside the plane */
    int along_x, along_y;
};

/* Nine samples at 8 bits. */
STRUCT(Bytes)
{
    uint left, right;
    int ninth;
};

FUNCTION Tracker no_tracker()
{
    Tracker tracker;
    tracker.follows = false;
    tracker.mean_x = tracker.mean_y = tracker.settled = tracker.margin = 0;
    tracker.xx = tracker.xy = tracker.yy = tracker.determinant = tracker.shift = 0;
    return tracker;
}

FUNCTION uint narrow_pair(uint word)
{
    const int low = imin(to_int(word & 0xffffu), sample_limit()) >> (params.ring.depth - 8);
    const int high = imin(to_int(word >> 16), sample_limit()) >> (params.ring.depth - 8);
    return to_uint(low | high << 8);
}

/* The ninth may lie past the end of the row, and a ring has a spare word for that. */
FUNCTION Bytes load_bytes(int t, int x, int y)
{
    const int at = word_index(params.ring, t, x, y);
    uint first = load_word(BUFFER_SAMPLES, at), second = load_word(BUFFER_SAMPLES, at + 1);
    uint third = load_word(BUFFER_SAMPLES, at + 2);
    if (params.ring.depth > 8) {
        first = narrow_pair(first) | narrow_pair(second) << 16;
        second = narrow_pair(third) | narrow_pair(load_word(BUFFER_SAMPLES, at + 3)) << 16;
        third = narrow_pair(load_word(BUFFER_SAMPLES, at + 4));
    }
    const int skipped = x & ((1 << word_shift()) - 1);
    Bytes bytes;
    bytes.left = shift_bytes(first, second, skipped);
    bytes.right = shift_bytes(second, third, skipped);
    bytes.ninth = to_int(third >> 8 * skipped & 255u);
    return bytes;
}

FUNCTION int byte_at(Bytes bytes, int x)
{
    return x == BLOCK ? bytes.ninth
                      : to_int((x < 4 ? bytes.left : bytes.right) >> 8 * (x & 3) & 255u);
}

FUNCTION Bytes template_row(int y)
{
    const int at = 2 * iclip(y, 0, BLOCK - 1) * GROUP_SIZE + THREAD;
    Bytes bytes;
    bytes.left = templates[at];
    bytes.right = templates[at + GROUP_SIZE];
    bytes.ninth = 0;
    return bytes;
}

FUNCTION int slope_in(Bytes row, int x)
{
    return byte_at(row, imin(x + 1, BLOCK - 1)) - byte_at(row, imax(x - 1, 0));
}

/* Leaves the sums as they are for slopes less their mean, and not yet stiffened. */
FUNCTION Tracker load_template(int t, Pair corner)
{
    ROLLED
    for (int y = 0; y < BLOCK; y++) {
        const Bytes bytes = load_bytes(t, corner.x, corner.y + y);
        templates[2 * y * GROUP_SIZE + THREAD] = bytes.left;
        templates[(2 * y + 1) * GROUP_SIZE + THREAD] = bytes.right;
    }

    int sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    ROLLED
    for (int y = 0; y < BLOCK; y++) {
        const Bytes up = template_row(y - 1), own = template_row(y), down = template_row(y + 1);
        UNROLL
        for (int x = 0; x < BLOCK; x++) {
            const int slope_x = slope_in(own, x), slope_y = byte_at(down, x) - byte_at(up, x);
            sum_x += slope_x;
            sum_y += slope_y;
            xx += slope_x * slope_x;
            xy += slope_x * slope_y;
            yy += slope_y * slope_y;
        }
    }

    Tracker tracker = no_tracker();
    tracker.mean_x = round_shift(sum_x, 6);
    tracker.mean_y = round_shift(sum_y, 6);
    const int rest_x = sum_x - BLOCK_AREA * tracker.mean_x;
    const int rest_y = sum_y - BLOCK_AREA * tracker.mean_y;
    tracker.xx = xx - tracker.mean_x * (sum_x + rest_x);
    tracker.xy = xy - tracker.mean_x * sum_y - tracker.mean_y * rest_x;
    tracker.yy = yy - tracker.mean_y * (sum_y + rest_y);
    return tracker;
}

FUNCTION Tracker start_tracking(int t, Pair corner, int level)
{
    Tracker tracker = load_template(t, corner);
    const bool pilot = params.tracking == TRACK_PILOT;
    const int variance = constant(noise_level(level) + 1) >> (pilot ? PILOT_QUIET : 0);
    tracker.follows = pilot || tracker.xx + tracker.yy >= (variance >> 4) * NOISY_FLATNESS;
    tracker.settled = variance * (pilot ? PILOT_SETTLED : NOISY_SETTLED);
    tracker.margin = variance * RIVAL_MARGIN;

    const int largest = imax(tracker.xx, tracker.yy);
    const int stiffness =
        (variance * (pilot ? PILOT_STIFFNESS : NOISY_STIFFNESS) >> 5) + (largest >> 6) + 16;
    tracker.shift = imax(highest_bit(largest + stiffness) - 10, 0);
    tracker.xx = (tracker.xx + stiffness) >> tracker.shift;
    tracker.yy = (tracker.yy + stiffness) >> tracker.shift;
    tracker.xy >>= tracker.shift;
    tracker.determinant = tracker.xx * tracker.yy - tracker.xy * tracker.xy;
    return tracker;
}

FUNCTION Line blended_row(int t, int x, int y, int right)
{
    const Bytes bytes = load_bytes(t, x, y);
    Line row;
    UNROLL
    for (int i = 0; i < BLOCK; i++)
        row.at[i] = (16 - right) * byte_at(bytes, i) + right * byte_at(bytes, i + 1);
    return row;
}

FUNCTION Comparison no_comparison()
{
    Comparison sums;
    sums.cost = -1;
    sums.along_x = sums.along_y = 0;
    return sums;
}

FUNCTION bool can_compare(Pair place)
{
    const int left = place.x >> PLACE_SHIFT, top = place.y >> PLACE_SHIFT;
    return left >= 0 && left < params.ring.width - BLOCK && top >= 0 &&
           top < params.ring.height - BLOCK;
}

FUNCTION Comparison compare_at(Tracker tracker, int t, Pair place)
{
    const int left = place.x >> PLACE_SHIFT, top = place.y >> PLACE_SHIFT;
    const int right = place.x >> (PLACE_SHIFT - 4) & 15, sunk = place.y >> (PLACE_SHIFT - 4) & 15;
    Comparison sums = no_comparison();
    int squares = 0, sum = 0;
    Line upper = blended_row(t, left, top, right);
    Bytes own = template_row(0), up = own;
    ROLLED
    for (int y = 1; y <= BLOCK; y++) {
        const Line lower = blended_row(t, left, top + y, right);
        const Bytes down = template_row(y);
        UNROLL
        for (int x = 0; x < BLOCK; x++) {
            const int difference = 16 * byte_at(own, x) - upper.at[x] -
                                   round_shift((lower.at[x] - upper.at[x]) * sunk, 4);
            squares += difference * difference;
            sum += difference;
            sums.along_x += difference * slope_in(own, x);
            sums.along_y += difference * (byte_at(down, x) - byte_at(up, x));
        }
        upper = lower;
        up = own;
        own = down;
    }
    sums.cost = imax(squares - (sum >> 3) * (sum >> 3), 0);
    sums.along_x -= sum * tracker.mean_x;
    sums.along_y -= sum * tracker.mean_y;
    return sums;
}

/* One Lucas-Kanade step, of at most a pixel. */
FUNCTION Pair nudge(Pair place, Tracker tracker, Comparison comparison)
{
    const int x = saturate(comparison.along_x >> tracker.shift);
    const int y = saturate(comparison.along_y >> tracker.shift);
    const int scale = PLACE_ONE / 8; /* slopes are doubled, and differences times 16 */
    const int right = divide(scale * (tracker.yy * x - tracker.xy * y), tracker.determinant);
    const int down = divide(scale * (tracker.xx * y - tracker.xy * x), tracker.determinant);
    return pair_of(place.x + iclip(right, -PLACE_ONE, PLACE_ONE),
                   place.y + iclip(down, -PLACE_ONE, PLACE_ONE));
}
