/* Holding a tube's blocks against its first. A path has a template, at 8 bits. */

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
    uint left, right, ninth;
};

FUNCTION Tracker no_tracker()
{
    Tracker tracker;
    tracker.follows = false;
    tracker.mean_x = tracker.mean_y = tracker.settled = tracker.margin = 0;
    tracker.xx = tracker.xy = tracker.yy = tracker.determinant = tracker.shift = 0;
    return tracker;
}

/* The ninth may lie past the end of the row, and a ring has a spare word for that. */
FUNCTION Bytes load_bytes(int t, int x, int y)
{
    const int at = word_index(params.ring, t, x, y);
    uint first = load_word(BUFFER_SAMPLES, at), second = load_later(BUFFER_SAMPLES, at, 1);
    uint third = load_word(BUFFER_SAMPLES, at + 2);
    if (depth() > 8) {
        first = narrow_pair(first) | narrow_pair(second) << 16;
        second = narrow_pair(third) | narrow_pair(load_word(BUFFER_SAMPLES, at + 3)) << 16;
        third = narrow_pair(load_word(BUFFER_SAMPLES, at + 4));
    }
    const int skipped = x & ((1 << word_shift()) - 1);
    Bytes bytes;
    bytes.left = shift_bytes(first, second, skipped);
    bytes.right = shift_bytes(second, third, skipped);
    bytes.ninth = third >> 8 * skipped & 255u;
    return bytes;
}

FUNCTION int template_index(int path, int y)
{
    return path * TEMPLATE_WORDS + 2 * y;
}

FUNCTION Bytes eight(uint left, uint right)
{
    Bytes bytes;
    bytes.left = left;
    bytes.right = right;
    bytes.ninth = 0u;
    return bytes;
}

FUNCTION Bytes template_row(int path, int y)
{
    const int at = template_index(path, iclip(y, 0, BLOCK - 1));
    return eight(templates[at], templates[at + 1]);
}

/* A row of a template, and its neighbours on every side. Slopes are their differences. */
STRUCT(Cross)
{
    Bytes own, before, after, up, down;
};

FUNCTION Cross template_cross(int path, int y)
{
    Cross rows;
    const Bytes own = rows.own = template_row(path, y);
    rows.before =
        eight(shift_bytes(own.left << 24, own.left, 3), shift_bytes(own.left, own.right, 3));
    rows.after =
        eight(shift_bytes(own.left, own.right, 1), shift_bytes(own.right, own.right >> 24, 1));
    rows.up = template_row(path, y - 1);
    rows.down = template_row(path, y + 1);
    return rows;
}

/* Of the first eight samples. */
FUNCTION int row_dot(Bytes a, Bytes b)
{
    return dot_samples(a.left, b.left, dot_samples(a.right, b.right, 0));
}

FUNCTION int along_x(Bytes row, Cross rows)
{
    return row_dot(row, rows.after) - row_dot(row, rows.before);
}

FUNCTION int along_y(Bytes row, Cross rows)
{
    return row_dot(row, rows.down) - row_dot(row, rows.up);
}

FUNCTION Bytes ones()
{
    return eight(0x01010101u, 0x01010101u);
}

/* Leaves the sums as they are for slopes less their mean, and not yet stiffened. Has a barrier. */
FUNCTION Tracker load_template(int t, Pair corner)
{
    const int path = path_in_group();
    ROLLED
    for (int i = 0; i < BLOCK / 2; i++) {
        const int y = 2 * i + goes_backward();
        const Bytes bytes = load_bytes(t, corner.x, corner.y + y);
        templates[template_index(path, y)] = bytes.left;
        templates[template_index(path, y) + 1] = bytes.right;
    }
    BARRIER();

    int sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    ROLLED
    for (int y = 0; y < BLOCK; y++) {
        const Cross rows = template_cross(path, y);
        sum_x += along_x(ones(), rows);
        sum_y += along_y(ones(), rows);
        xx += along_x(rows.after, rows) - along_x(rows.before, rows);
        xy += along_x(rows.down, rows) - along_x(rows.up, rows);
        yy += along_y(rows.down, rows) - along_y(rows.up, rows);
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

/* The samples i and i + 2 after sample 4 * side, in the halves of a word. */
FUNCTION uint spread(Bytes row, int side, int i)
{
    const uint low = side == 0 ? row.left : row.right, high = side == 0 ? row.right : row.ninth;
    return (i < 2 ? low >> 8 * i : shift_bytes(low, high, 2)) & 0xff00ffu;
}

FUNCTION uint mix_halves(uint a, uint b, int sixteenths)
{
    return a * to_uint(16 - sixteenths) + b * to_uint(sixteenths);
}

/* Samples between those of a picture, as whole steps and sixteenths. */
STRUCT(Blend)
{
    Bytes whole, fraction;
};

/* The place counts sixteenths. */
FUNCTION Blend blended_row(int t, int x16, int y16)
{
    const int right = x16 & 15, sunk = y16 & 15;
    const Bytes upper = load_bytes(t, x16 >> 4, y16 >> 4),
                lower = load_bytes(t, x16 >> 4, (y16 >> 4) + 1);
    uint pairs[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int side = i >> 1, x = i & 1;
        pairs[i] =
            mix_halves(mix_halves(spread(upper, side, x), spread(lower, side, x), sunk),
                       mix_halves(spread(upper, side, x + 1), spread(lower, side, x + 1), sunk),
                       right) +
            0x80008u;
    }
    const uint even = 0xff00ffu, nibbles = 0x0f0f0f0fu;
    Blend blend;
    blend.whole = eight((pairs[0] >> 8 & even) | (pairs[1] & ~even),
                        (pairs[2] >> 8 & even) | (pairs[3] & ~even));
    blend.fraction = eight(((pairs[0] >> 4 & even) | (pairs[1] << 4 & ~even)) & nibbles,
                           ((pairs[2] >> 4 & even) | (pairs[3] << 4 & ~even)) & nibbles);
    return blend;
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

FUNCTION void request_comparison(int number, int t, Pair place)
{
    requests[2 * number] = place.x >> (PLACE_SHIFT - 4) << 8 | THREAD;
    requests[2 * number + 1] = place.y >> (PLACE_SHIFT - 4) << 8 | t;
}

/* Sums over the differences from a template, which count sixteenths. */
STRUCT(Differences)
{
    int squares, sum, along_x, along_y;
};

/* A difference is 16 * (own - whole) - fraction. Multiplied out, all is dot products of bytes. */
FUNCTION Differences row_differences(Cross rows, Blend blend)
{
    const Bytes own = rows.own, whole = blend.whole, fraction = blend.fraction;
    Differences sums;
    sums.squares = 256 * (row_dot(own, own) + row_dot(whole, whole) - 2 * row_dot(own, whole)) -
                   32 * (row_dot(own, fraction) - row_dot(whole, fraction)) +
                   row_dot(fraction, fraction);
    sums.sum = 16 * (row_dot(own, ones()) - row_dot(whole, ones())) - row_dot(fraction, ones());
    sums.along_x = 16 * (along_x(own, rows) - along_x(whole, rows)) - along_x(fraction, rows);
    sums.along_y = 16 * (along_y(own, rows) - along_y(whole, rows)) - along_y(fraction, rows);
    return sums;
}

/* A team serves one request, and a thread one row. Spare teams stay idle, or repeat the last. */
FUNCTION void serve_request(int number, int count)
{
    if (!nearby(number < count))
        return;
    const int at = 2 * imin(number, count - 1), first = requests[at], second = requests[at + 1];
    const Differences row =
        row_differences(template_cross(first & (GROUP_PATHS - 1), member()),
                        blended_row(second & 255, first >> 8, (second >> 8) + 16 * member()));
    const int squares = team_sum(row.squares), sum = team_sum(row.sum);
    const int across = team_sum(row.along_x), down = team_sum(row.along_y);
    if (number < count && member() == 0) {
        const int answer = 4 * (first & 255);
        answers[answer] = squares;
        answers[answer + 1] = sum;
        answers[answer + 2] = across;
        answers[answer + 3] = down;
    }
}

FUNCTION Comparison read_answer(Tracker tracker)
{
    const int at = 4 * THREAD, sum = answers[at + 1];
    Comparison comparison;
    comparison.cost = imax(answers[at] - (sum >> 3) * (sum >> 3), 0);
    comparison.along_x = answers[at + 2] - sum * tracker.mean_x;
    comparison.along_y = answers[at + 3] - sum * tracker.mean_y;
    return comparison;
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
