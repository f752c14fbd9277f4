#include "kernels/cpu/lanes.h"
#include "kernels/cpu/motion/field.h"
#include "kernels/cpu/x86/avx2.h"

#define LANES 8

typedef struct Equations {
    __m256i row_x, row_y; /* pairs of 16 bits */
    __m256i slope_x, slope_y;
} Equations;

static ALWAYS_INLINE __m256i low_halves(__m256i pairs)
{
    return _mm256_madd_epi16(pairs, _mm256_set1_epi32(1));
}

static ALWAYS_INLINE __m256i high_halves(__m256i pairs)
{
    return _mm256_srai_epi32(pairs, 16);
}

static ALWAYS_INLINE void add_equations(Equations *sum, __m256i own, const FitRow *row, int column)
{
    const __m256i apart = _mm256_sub_epi16(load256(row->part[FIT_VECTOR] + column), own);
    const __m256i distance = _mm256_madd_epi16(_mm256_abs_epi16(apart), _mm256_set1_epi16(1));
    const __m256i agrees = _mm256_cmpgt_epi32(_mm256_set1_epi32(SAME_OBJECT), distance);
    const __m256i row_x = _mm256_and_si256(agrees, load256(row->part[FIT_ROW_X] + column));
    const __m256i row_y = _mm256_and_si256(agrees, load256(row->part[FIT_ROW_Y] + column));
    const __m256i slope = _mm256_and_si256(agrees, load256(row->part[FIT_SLOPE] + column));
    sum->row_x = _mm256_add_epi16(sum->row_x, row_x);
    sum->row_y = _mm256_add_epi16(sum->row_y, row_y);
    sum->slope_x = _mm256_add_epi32(_mm256_add_epi32(sum->slope_x, low_halves(slope)),
                                    _mm256_madd_epi16(row_x, apart));
    sum->slope_y = _mm256_add_epi32(_mm256_add_epi32(sum->slope_y, high_halves(slope)),
                                    _mm256_madd_epi16(row_y, apart));
}

/* Exact, since a double holds both with bits to spare. */
static ALWAYS_INLINE __m128i divide(__m128i a, __m128i b)
{
    return _mm256_cvttpd_epi32(_mm256_div_pd(_mm256_cvtepi32_pd(a), _mm256_cvtepi32_pd(b)));
}

/* (a * p - b * q) / determinant */
static ALWAYS_INLINE __m256i limited_step(__m256i a, __m256i p, __m256i b, __m256i q,
                                          __m256i determinant)
{
    const __m256i numerator = _mm256_sub_epi32(_mm256_mullo_epi32(a, p), _mm256_mullo_epi32(b, q));
    const __m256i top =
        _mm256_add_epi32(_mm256_abs_epi32(numerator), _mm256_srli_epi32(determinant, 1));
    const __m256i size = _mm256_setr_m128i(
        divide(_mm256_castsi256_si128(top), _mm256_castsi256_si128(determinant)),
        divide(_mm256_extracti128_si256(top, 1), _mm256_extracti128_si256(determinant, 1)));
    return _mm256_sign_epi32(_mm256_min_epi32(size, _mm256_set1_epi32(STEP_LIMIT)), numerator);
}

static ALWAYS_INLINE __m256i solve_cells(const FitRow rows[3], int column)
{
    const __m256i own = load256(rows[1].part[FIT_VECTOR] + column);
    Equations sum = {0};
    add_equations(&sum, own, &rows[0], column);
    add_equations(&sum, own, &rows[2], column);
    UNROLL
    for (int i = -1; i <= 1; i++)
        add_equations(&sum, own, &rows[1], column + i);

    const __m256i xx = low_halves(sum.row_x), yy = high_halves(sum.row_y);
    const __m256i mixed = high_halves(sum.row_x), diagonal = _mm256_mullo_epi32(xx, yy);
    const __m256i square = _mm256_mullo_epi32(mixed, mixed);
    const __m256i has_minimum =
        _mm256_cmpgt_epi32(_mm256_sub_epi32(diagonal, _mm256_srli_epi32(diagonal, 4)), square);
    const __m256i xy = _mm256_and_si256(has_minimum, mixed);
    const __m256i determinant = _mm256_sub_epi32(diagonal, _mm256_and_si256(has_minimum, square));
    const __m256i x = limited_step(yy, sum.slope_x, xy, sum.slope_y, determinant);
    const __m256i y = limited_step(xx, sum.slope_y, xy, sum.slope_x, determinant);
    return _mm256_add_epi16(own, _mm256_blend_epi16(x, _mm256_slli_epi32(y, 16), 0xaa));
}

static void solve_row(Vector *out, const FitRow rows[3], int columns)
{
    WALK_ROW(column, columns, LANES, out[column] = solve_cell(rows, column, columns),
             store256(out + column, solve_cells(rows, column)))
}

static ALWAYS_INLINE __m256i median3(__m256i a, __m256i b, __m256i c)
{
    return _mm256_max_epi16(_mm256_min_epi16(a, b), _mm256_min_epi16(_mm256_max_epi16(a, b), c));
}

static ALWAYS_INLINE __m256i median_cells(const Vector *const rows[3], int column)
{
    __m256i lows = _mm256_set1_epi16(INT16_MIN), highs = _mm256_set1_epi16(INT16_MAX), middles[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Vector *own = rows[i] + column;
        const __m256i a = load256(own - 1), b = load256(own), c = load256(own + 1);
        lows = _mm256_max_epi16(lows, _mm256_min_epi16(_mm256_min_epi16(a, b), c));
        highs = _mm256_min_epi16(highs, _mm256_max_epi16(_mm256_max_epi16(a, b), c));
        middles[i] = median3(a, b, c);
    }
    return median3(lows, median3(middles[0], middles[1], middles[2]), highs);
}

static void median_row(Vector *out, const Vector *const rows[3], int columns)
{
    WALK_ROW(column, columns, LANES, out[column] = median_cell(rows, column, columns),
             store256(out + column, median_cells(rows, column)))
}

void dsp_init_field_avx2(MotionDsp *dsp)
{
    dsp->solve_row = solve_row;
    dsp->median_row = median_row;
}
