/* Single precision. MUFU is exact here, and only close in the hardware. */
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "decoder.h"

static float as_float(u32 bits)
{
    float value;
    memcpy(&value, &bits, 4);
    return value;
}

static u32 as_bits(float value)
{
    u32 bits;
    memcpy(&bits, &value, 4);
    return bits;
}

static float flush(float value, bool ftz)
{
    return ftz && std::fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

static float read(const Warp &w, const Source &source, int lane, bool ftz)
{
    const float value = flush(as_float(w.raw(source)[lane]), ftz);
    const float size = source.absolute ? fabsf(value) : value;
    return source.negate ? -size : size;
}

static int rounding(Decoder &i, std::initializer_list<const char *> zero_down_up)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    return modes[i.one_of(zero_down_up) + 1];
}

/* Keeps the compiler from moving the arithmetic out of the rounding mode. */
template <typename Function> static Action rounded(int mode, Function f)
{
    const Action action = f;
    return mode == FE_TONEAREST ? action : [=](Warp &w) {
        fesetround(mode);
        action(w);
        fesetround(FE_TONEAREST);
    };
}

/* d = f(a, b, c), with the usual modifiers. */
static Action arithmetic(Decoder &i, int operands, float (*f)(float, float, float), int mode)
{
    const bool ftz = i.has("FTZ"), saturate = i.has("SAT");
    const Target d = i.target();
    Source s[3];
    for (int n = 0; n < operands; n++)
        s[n] = i.source();
    return rounded(mode, [=](Warp &w) {
        Row result = {};
        LANES_OF(l, w.mask)
        {
            const float v = f(read(w, s[0], l, ftz), read(w, s[1], l, ftz), read(w, s[2], l, ftz));
            result[l] = as_bits(flush(saturate ? fminf(fmaxf(v, 0), 1) : v, ftz));
        }
        w.put(d, result);
    });
}

INSTRUCTION(FADD)
{
    const int mode = rounding(i, {"RZ", "RM", "RP"});
    return arithmetic(
        i, 2, [](float a, float b, float) { return a + b; }, mode);
}

INSTRUCTION(FMUL)
{
    const int mode = rounding(i, {"RZ", "RM", "RP"});
    return arithmetic(
        i, 2, [](float a, float b, float) { return a * b; }, mode);
}

INSTRUCTION(FFMA)
{
    return arithmetic(i, 3, fmaf, rounding(i, {"RZ", "RM", "RP"}));
}

INSTRUCTION(FRND)
{
    const int mode = rounding(i, {"TRUNC", "FLOOR", "CEIL"});
    return arithmetic(
        i, 1, [](float a, float, float) { return nearbyintf(a); }, mode);
}

INSTRUCTION(MUFU)
{
    static float (*const functions[])(float, float, float) = {
        [](float a, float, float) { return 1 / a; },
        [](float a, float, float) { return float(1 / sqrt(double(a))); },
        [](float a, float, float) { return sqrtf(a); },
        [](float a, float, float) { return exp2f(a); },
        [](float a, float, float) { return log2f(a); },
    };
    const int which = i.one_of({"RCP", "RSQ", "SQRT", "EX2", "LG2"});
    i.require(which >= 0);
    return arithmetic(i, 1, functions[which], FE_TONEAREST);
}

INSTRUCTION(FMNMX)
{
    const bool ftz = i.has("FTZ");
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    const Predicate least = i.predicate();
    return [=](Warp &w) {
        Row result = {};
        LANES_OF(l, w.mask)
        {
            const float x = read(w, a, l, ftz), y = read(w, b, l, ftz);
            result[l] = as_bits(w.test(least) >> l & 1 ? fminf(x, y) : fmaxf(x, y));
        }
        w.put(d, result);
    };
}

INSTRUCTION(FSEL)
{
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    const Predicate p = i.predicate();
    return [=](Warp &w) {
        Row result = {};
        LANES_OF(l, w.mask)
        result[l] = as_bits(read(w, w.test(p) >> l & 1 ? a : b, l, false));
        w.put(d, result);
    };
}

INSTRUCTION(FSETP)
{
    const int relation = 1 + i.one_of({"LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU",
                                       "EQU", "LEU", "GTU", "NEU", "GEU"}); /* <, =, >, NaN */
    const int how = i.one_of({"AND", "OR", "XOR"});
    const bool ftz = i.has("FTZ");
    const Predicate out = i.predicate(), opposite = i.predicate();
    const Source a = i.source(), b = i.source();
    const Predicate other = i.predicate();
    return [=](Warp &w) {
        Mask holds = 0;
        LANES_OF(l, w.mask)
        {
            const float x = read(w, a, l, ftz), y = read(w, b, l, ftz);
            holds |= u32(relation >> (x < y ? 0 : x == y ? 1 : x > y ? 2 : 3) & 1) << l;
        }
        const Mask with = w.test(other);
        w.put(out, join(how, holds, with));
        w.put(opposite, join(how, ~holds, with));
    };
}

/* Whether a division needs its slow path, which is right for all values. */
INSTRUCTION(FCHK)
{
    const Predicate out = i.predicate();
    const Source a = i.source(), b = i.source();
    const auto extreme = [](u32 v) { return abs(int(v >> 23 & 255) - 127) > 48; };
    return [=](Warp &w) {
        w.put(out, lanes_where(extreme, w.raw(a)) | lanes_where(extreme, w.raw(b)));
    };
}

struct IntegerType {
    int bits;
    bool is_signed;
};

static IntegerType integer_type(Decoder &i)
{
    const int type = i.one_of({"U8", "S8", "U16", "S16", "U32", "S32", "U64", "S64"});
    i.ignore({"F32"});
    return type < 0 ? IntegerType{32, true} : IntegerType{8 << type / 2, bool(type & 1)};
}

INSTRUCTION(I2F)
{
    const IntegerType from = integer_type(i);
    const int mode = rounding(i, {"RZ", "RM", "RP"});
    const Target d = i.target();
    const int byte = i.suffix({".B1", ".B2", ".B3"}) + 1, half = i.suffix({".H1"}) + 1;
    const Source a = i.source();
    const int unused = 64 - from.bits;
    const auto f = [=](u32 low, u32 high) {
        const u64 top = pair(high, low) >> (8 * byte + 16 * half) << unused;
        return as_bits(from.is_signed ? float(s64(top) >> unused) : float(top >> unused));
    };
    return rounded(mode, lanewise(d, f, a, a + (from.bits == 64)));
}
ALIAS(I2FP, I2F)

INSTRUCTION(F2I)
{
    i.ignore({"NTZ"});
    const IntegerType to = integer_type(i);
    const bool ftz = i.has("FTZ");
    const int mode = rounding(i, {"TRUNC", "FLOOR", "CEIL"});
    const Target d = i.target();
    const Source a = i.source();
    const long double high = ldexpl(1, to.bits - to.is_signed) - 1,
                      low = to.is_signed ? -high - 1 : 0;
    return rounded(mode, [=](Warp &w) {
        Row lower = {}, upper = {};
        LANES_OF(l, w.mask)
        {
            const long double v = nearbyintf(read(w, a, l, ftz));
            const u64 result = v != v ? 0 : v < 0 ? s64(std::max(v, low)) : u64(std::min(v, high));
            lower[l] = result, upper[l] = result >> 32;
        }
        w.put(d, lower);
        if (to.bits == 64)
            w.put(d + 1, upper);
    });
}

static u32 half_bits(float value)
{
    const float size = fabsf(value);
    const int exponent = std::max(size ? ilogbf(size) : -14, -14);
    return std::signbit(value) << 15 |
           (std::isinf(size) ? 0x7c00
                             : ((exponent + 14) << 10) + lrintf(ldexpf(size, 10 - exponent)));
}

/* Only as the compiler's way to load a constant: -0 * 0 + two halves. */
INSTRUCTION(HFMA2)
{
    i.ignore({"MMA"});
    const Target d = i.target();
    i.require(i.word() == "-RZ" && i.word() == "RZ");
    const float high = as_float(i.number()), low = as_float(i.number());
    i.require(high == high && low == low);
    const u32 value = half_bits(high) << 16 | half_bits(low);
    return lanewise(d, [=] { return value; });
}
