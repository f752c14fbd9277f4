/* Integer arithmetic, bits and predicates. */
#include <algorithm>
#include <cstdlib>

#include "decoder.h"

static bool used(Predicate p)
{
    return p.index != Predicate::ALWAYS;
}

/* The carry into an instruction with .X. */
static Predicate carry_in(Decoder &i, bool extended)
{
    return extended ? i.predicate() : Predicate{Predicate::ALWAYS, true};
}

/* A term of a sum with carries: -x is ~x + 1, which may itself carry. */
static u64 term(const Source &source, u32 raw)
{
    return source.negate || source.invert ? u64(~raw) + source.negate : raw;
}

INSTRUCTION(MOV)
{
    const Target d = i.target();
    const Source a = i.source();
    return lanewise(
        d, [](u32 a) { return a; }, a);
}

INSTRUCTION(SEL)
{
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    return lanewise(
        d, [](u32 a, u32 b, u32 p) { return p ? a : b; }, a, b, i.predicate());
}

INSTRUCTION(IADD3)
{
    const bool extended = i.has("X");
    const Target d = i.target();
    const Predicate out1 = i.optional_predicate(), out2 = i.optional_predicate();
    const Source a = i.source(), b = i.source(), c = i.source();
    const Predicate in1 = carry_in(i, extended), in2 = carry_in(i, extended);
    if (!extended && !used(out1) && !used(out2))
        return lanewise(
            d, [](u32 a, u32 b, u32 c) { return a + b + c; }, a, b, c);
    return [=](Warp &w) {
        const Row x = w.raw(a), y = w.raw(b), z = w.raw(c), p = w.get(in1), q = w.get(in2);
        Row low, high;
        ALL_LANES(l)
        {
            const u64 sum = term(a, x[l]) + term(b, y[l]) + term(c, z[l]) + p[l] + q[l];
            low[l] = sum, high[l] = sum >> 32;
        }
        w.put(d, low);
        w.put(out1, lanes_where([](u32 carries) { return carries > 0; }, high));
        w.put(out2, lanes_where([](u32 carries) { return carries > 1; }, high));
    };
}

INSTRUCTION(VIADD)
{
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    if (!i.has("16x2"))
        return lanewise(
            d, [](u32 a, u32 b) { return a + b; }, a, b);
    i.require(!a.negate && !b.negate);
    return lanewise(
        d, [](u32 a, u32 b) { return u16(a + b) | ((a >> 16) + (b >> 16)) << 16; }, a, b);
}

INSTRUCTION(IMAD)
{
    i.ignore({"MOV", "SHL", "IADD"}); /* the disassembler's names for special operands */
    const bool is_unsigned = i.has("U32"), extended = i.has("X");
    const bool wide = i.has("WIDE"), high = i.has("HI");
    const Target d = i.target();
    const Predicate out = wide || high ? i.optional_predicate() : Predicate();
    const Source a = i.source(), b = i.source(), c = i.source();
    const Predicate in = carry_in(i, extended);
    if (!wide && !high && !extended)
        return lanewise(
            d, [](u32 a, u32 b, u32 c) { return a * b + c; }, a, b, c);
    if (!wide && !high)
        return lanewise(
            d, [](u32 a, u32 b, u32 c, u32 p) { return a * b + c + p; }, a, b, c, in);
    i.require(!(c.negate && used(out)));
    return [=](Warp &w) {
        const Row x = w.get(a), y = w.get(b), z0 = w.raw(c), z1 = w.raw(c + 1), p = w.get(in);
        const u64 flip = c.negate || c.invert ? ~u64(0) : 0;
        Row lower, upper, carry;
        ALL_LANES(l)
        {
            const u64 product = is_unsigned ? u64(x[l]) * y[l] : s64(s32(x[l])) * s32(y[l]);
            const u64 sum = product + (pair(z1[l], z0[l]) ^ flip) + c.negate + p[l];
            lower[l] = sum, upper[l] = sum >> 32, carry[l] = sum < product + p[l];
        }
        w.put(d, high ? upper : lower);
        if (wide)
            w.put(d + 1, upper);
        if (used(out))
            w.put(out, lanes_where([](u32 carry) { return carry; }, carry));
    };
}

/* (a << shift) + b. With .HI, the upper word of (c:a << shift). */
INSTRUCTION(LEA)
{
    const bool high = i.has("HI"), sign = i.has("SX32"), extended = i.has("X");
    const Target d = i.target();
    const Predicate out = i.optional_predicate();
    const Source a = i.source(), b = i.source(), c = high && !sign ? i.source() : Source();
    const u32 shift = i.number();
    const Predicate in = carry_in(i, extended);
    const auto shifted = [=](u32 a, u32 c) -> u32 {
        const u32 upper = sign ? s32(a) >> 31 : c;
        return !high ? a << shift : shift ? upper << shift | a >> (32 - shift) : upper;
    };
    if (!extended && !used(out) && !a.negate && !a.invert)
        return lanewise(
            d, [=](u32 a, u32 b, u32 c) { return shifted(a, c) + b; }, a, b, c);
    return [=](Warp &w) {
        const Row x = each_lane(shifted, w.raw(a), w.raw(c)), y = w.raw(b), p = w.get(in);
        const auto sum = [&](u32 x, u32 y, u32 p) { return term(a, x) + term(b, y) + p; };
        w.put(d, each_lane(sum, x, y, p));
        w.put(out, lanes_where([&](u32 x, u32 y, u32 p) { return sum(x, y, p) >> 32; }, x, y, p));
    };
}

/* The minimum if the predicate holds, else the maximum. `add` sums the first two operands. */
static Action extreme(Decoder &i, int operands, bool add)
{
    const int type = i.one_of({"U32", "U16x2", "S16x2"});
    const bool relu = i.has("RELU");
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = operands == 3 ? i.source() : b;
    const Predicate p = i.predicate();
    const u32 bias = type == 0 || type == 1 ? 0 : 1u << 31;
    const auto word = [=](u32 a, u32 b, u32 c, u32 least) {
        const auto pick = [=](u32 x, u32 y) { return ((x ^ bias) < (y ^ bias)) == least ? x : y; };
        const u32 result = pick(add ? a + b : pick(a, b), c);
        return relu && s32(result) < 0 ? 0 : result;
    };
    if (type < 1)
        return lanewise(d, word, a, b, c, p);
    i.require(!a.negate && !b.negate && !c.negate);
    const auto halves = [=](u32 a, u32 b, u32 c, u32 least) {
        return word(a << 16, b << 16, c << 16, least) >> 16 |
               word(a & ~0xffff, b & ~0xffff, c & ~0xffff, least);
    };
    return lanewise(d, halves, a, b, c, p);
}

INSTRUCTION(IMNMX)
{
    return extreme(i, 2, false);
}
ALIAS(VIMNMX, IMNMX)

INSTRUCTION(VIMNMX3)
{
    return extreme(i, 3, false);
}

INSTRUCTION(VIADDMNMX)
{
    return extreme(i, 3, true);
}

INSTRUCTION(IABS)
{
    const Target d = i.target();
    const Source a = i.source();
    return lanewise(
        d, [](s32 a) { return a < 0 ? -a : a; }, a);
}

INSTRUCTION(VABSDIFF)
{
    const u32 bias = i.has("U32") ? 0 : 1u << 31;
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto f = [=](u32 a, u32 b, u32 c) {
        return ((a ^ bias) > (b ^ bias) ? a - b : b - a) + c;
    };
    return lanewise(d, f, a, b, c);
}

INSTRUCTION(VABSDIFF4)
{
    i.require(i.has("U8"));
    const bool sum = i.has("ACC");
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto f = [=](u32 a, u32 b, u32 c) {
        u32 result = sum ? c : 0;
        for (int bit = 0; bit < 32; bit += 8)
            result += u32(abs(s32(a >> bit & 255) - s32(b >> bit & 255))) << (sum ? 0 : bit);
        return result;
    };
    return lanewise(d, f, a, b, c);
}

/* Element `index` of a packed word. */
static inline s32 element(u32 word, int index, int bits, bool is_signed)
{
    const u32 top = word << (32 - bits * (index + 1));
    return is_signed ? s32(top) >> (32 - bits) : top >> (32 - bits);
}

/* dp4a and dp2a */
INSTRUCTION(IDP)
{
    const bool four = i.has("4A");
    i.require(four || i.has("2A"));
    const int skip = i.one_of({"LO", "HI"}) == 1 ? 2 : 0;
    const bool a_signed = (four ? i.one_of({"U8", "S8"}) : i.one_of({"U16", "S16"})) == 1;
    const bool b_signed = i.one_of({"U8", "S8"}) == 1;
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto dp4a = [=](u32 a, u32 b, u32 c) {
        for (int n = 0; n < 4; n++)
            c += element(a, n, 8, a_signed) * element(b, n, 8, b_signed);
        return c;
    };
    const auto dp2a = [=](u32 a, u32 b, u32 c) {
        for (int n = 0; n < 2; n++)
            c += element(a, n, 16, a_signed) * element(b, n + skip, 8, b_signed);
        return c;
    };
    return four ? lanewise(d, dp4a, a, b, c) : lanewise(d, dp2a, a, b, c);
}

struct Saturation {
    int bits;
    s32 low, high;
};

static Saturation saturation(Decoder &i)
{
    const int type = i.one_of({"U8", "S8", "U16", "S16"}), bits = type < 2 ? 8 : 16;
    i.require(type >= 0 && i.has("S32") && i.has("SAT"));
    const s32 low = type & 1 ? -(1 << (bits - 1)) : 0;
    return {bits, low, low + (1 << bits) - 1};
}

INSTRUCTION(I2I)
{
    const Saturation to = saturation(i);
    const Target d = i.target();
    return lanewise(
        d, [=](s32 a) { return std::clamp(a, to.low, to.high); }, i.source());
}

/* Saturates a and b, and packs them below c. */
INSTRUCTION(I2IP)
{
    const Saturation to = saturation(i);
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto narrow = [=](s32 v) {
        return std::clamp(v, to.low, to.high) & ((1 << to.bits) - 1);
    };
    const auto f = [=](s32 a, s32 b, u64 c) {
        return (c << to.bits | narrow(a)) << to.bits | narrow(b);
    };
    return lanewise(d, f, a, b, c);
}

/* ---- Bits ---- */

static inline u32 look_up(u32 table, u32 a, u32 b, u32 c)
{
    const auto with_c = [=](int n) {
        return (-(table >> n & 1) & ~c) | (-(table >> (n + 1) & 1) & c);
    };
    const auto with_b = [=](int n) { return (with_c(n) & ~b) | (with_c(n + 2) & b); };
    return (with_b(0) & ~a) | (with_b(4) & a);
}

INSTRUCTION(LOP3)
{
    i.require(i.has("LUT"));
    const Predicate out = i.optional_predicate();
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const u32 table = i.number();
    const Predicate in = i.predicate();
    return [=](Warp &w) {
        const auto f = [=](u32 a, u32 b, u32 c) { return look_up(table, a, b, c); };
        const Row result = each_lane(f, w.get(a), w.get(b), w.get(c));
        w.put(d, result);
        if (used(out))
            w.put(out, lanes_where([](u32 v) { return v; }, result) | w.test(in));
    };
}

/* Shifts c:a by b. */
INSTRUCTION(SHF)
{
    const bool left = i.one_of({"R", "L"}) == 1, wrap = i.has("W"), high = i.has("HI");
    const int type = i.one_of({"U32", "S32", "U64", "S64"});
    const u32 bits = type < 2 ? 32 : 64;
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto with = [&](auto shift) {
        const auto f = [=](u32 a, u32 b, u32 c) {
            const u64 result = shift(pair(c, a), wrap ? b & (bits - 1) : std::min(b, bits));
            return u32(result >> (high ? 32 : 0));
        };
        return lanewise(d, f, a, b, c);
    };
    if (left)
        return with([](u64 v, u64 n) { return n < 64 ? v << n : 0; });
    if (type & 1)
        return with([](s64 v, u64 n) { return v >> std::min<u64>(n, 63); });
    return with([](u64 v, u64 n) { return n < 64 ? v >> n : 0; });
}

INSTRUCTION(PRMT)
{
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    const auto f = [](u32 a, u32 selector, u32 c) {
        u32 result = 0;
        for (int n = 0; n < 4; n++) {
            const u32 pick = selector >> 4 * n, byte = (pick & 4 ? c : a) >> 8 * (pick & 3) & 255;
            result |= (pick & 8 ? (byte >> 7) * 255 : byte) << 8 * n;
        }
        return result;
    };
    return lanewise(d, f, a, b, c);
}

/* Extends the low b bits. */
INSTRUCTION(SGXT)
{
    const bool is_signed = !i.has("U32"), wrap = i.has("W");
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    const auto f = [=](u32 a, u32 b) {
        const u32 bits = wrap ? b & 31 : std::min(b, 32u);
        return bits ? element(a, 0, bits, is_signed) : 0;
    };
    return lanewise(d, f, a, b);
}

/* b ones, from bit a. */
INSTRUCTION(BMSK)
{
    const bool wrap = i.has("W");
    const Target d = i.target();
    const Source a = i.source(), b = i.source();
    const auto limit = [=](u32 n) { return wrap ? n & 31 : std::min(n, 32u); };
    return lanewise(
        d, [=](u32 a, u32 b) { return ((u64(1) << limit(b)) - 1) << limit(a); }, a, b);
}

INSTRUCTION(FLO)
{
    const bool is_signed = !i.has("U32"), as_shift = i.has("SH");
    const Target d = i.target();
    const auto f = [=](u32 a) {
        a = is_signed && s32(a) < 0 ? ~a : a;
        return !a ? -1 : as_shift ? __builtin_clz(a) : 31 - __builtin_clz(a);
    };
    return lanewise(d, f, i.source());
}

INSTRUCTION(POPC)
{
    const Target d = i.target();
    return lanewise(
        d, [](u32 a) { return __builtin_popcount(a); }, i.source());
}

INSTRUCTION(BREV)
{
    const Target d = i.target();
    const auto f = [](u32 a) {
        u32 result = 0;
        for (int bit = 0; bit < 32; bit++)
            result = result << 1 | (a >> bit & 1);
        return result;
    };
    return lanewise(d, f, i.source());
}

/* ---- Predicates ---- */

/* With .EX these are upper words, and the last predicate is the verdict on the lower ones. */
INSTRUCTION(ISETP)
{
    const int relation = i.one_of({"LT", "EQ", "LE", "GT", "NE", "GE"}) + 1; /* bits: <, =, > */
    const int how = i.one_of({"AND", "OR", "XOR"});
    const u32 bias = i.has("U32") ? 0 : 1u << 31;
    const bool extended = i.has("EX");
    const Predicate out = i.predicate(), opposite = i.predicate();
    const Source a = i.source(), b = i.source();
    const Predicate other = i.predicate(), lower = extended ? i.predicate() : Predicate();
    return [=](Warp &w) {
        const Row x = w.get(a), y = w.get(b);
        const Mask less = lanes_where([=](u32 x, u32 y) { return (x ^ bias) < (y ^ bias); }, x, y);
        const Mask equal = lanes_where([](u32 x, u32 y) { return x == y; }, x, y);
        const Mask if_equal = extended ? w.test(lower) : relation & 2 ? ~0u : 0;
        const Mask holds =
            (relation & 1 ? less : 0) | (equal & if_equal) | (relation & 4 ? ~(less | equal) : 0);
        const Mask with = w.test(other);
        w.put(out, join(how, holds, with));
        w.put(opposite, join(how, ~holds, with));
    };
}

INSTRUCTION(PLOP3)
{
    i.require(i.has("LUT"));
    const Predicate out1 = i.predicate(), out2 = i.predicate();
    const Predicate a = i.predicate(), b = i.predicate(), c = i.predicate();
    const u32 table1 = i.number(), table2 = i.number();
    return [=](Warp &w) {
        const Mask x = w.test(a), y = w.test(b), z = w.test(c);
        w.put(out1, look_up(table1, x, y, z));
        w.put(out2, look_up(table2, x, y, z));
    };
}

INSTRUCTION(P2R)
{
    const int shift = 8 * (i.one_of({"B1", "B2", "B3"}) + 1);
    const Target d = i.target();
    i.require(i.word() == "PR");
    const Source a = i.source();
    const u32 chosen = i.number();
    return [=](Warp &w) {
        Row result = w.get(a);
        LANES_OF(p, chosen & 127)
        ALL_LANES(l)
        result[l] = (result[l] & ~(1u << (p + shift))) | (w.predicates[p] >> l & 1) << (p + shift);
        w.put(d, result);
    };
}

INSTRUCTION(R2P)
{
    i.require(i.word() == "PR");
    const int byte = i.suffix({".B1", ".B2", ".B3"}) + 1;
    const Source a = i.source();
    const u32 chosen = i.number();
    return [=](Warp &w) {
        LANES_OF(p, chosen & 127)
        w.put(Predicate{int(p)},
              lanes_where([=](u32 a) { return a >> (p + 8 * byte) & 1; }, w.get(a)));
    };
}
