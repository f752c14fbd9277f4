/* Loads, stores and atomics, in every memory space. */
#include <algorithm>
#include <array>

#include "decoder.h"

using Pointers = std::array<u8 *, 32>;

/* A memory space: checks the access of each lane, and finds its bytes. */
using Locate = std::function<void(Warp &, Pointers &)>;

struct Width {
    u32 size;
    bool is_signed;
};

static Width width(Decoder &i)
{
    static const Width widths[] = {{4, false}, {1, false}, {1, true},  {2, false},
                                   {2, true},  {4, false}, {8, false}, {16, false}};
    return widths[i.one_of({"U8", "S8", "U16", "S16", "32", "64", "128"}) + 1];
}

static void ignore_caching(Decoder &i)
{
    i.ignore({"CONSTANT", "STRONG", "CTA", "SM", "GPU", "SYS", "EF", "EL", "EU", "LU", "NA",
              "BYPASS", "LTC64B", "LTC128B", "LTC256B"});
}

static Row offsets(const Warp &w, const Address &at)
{
    const auto f = [&](u32 base, u32 uniform) { return base * at.scale + uniform + at.offset; };
    return each_lane(f, w.raw(at.base), w.raw(at.uniform));
}

/* ---- Spaces ---- */

static Locate global(Decoder &i, u32 size, Access kind)
{
    i.require(i.has("E"));
    ignore_caching(i);
    const Address at = i.address();
    return [=](Warp &w, Pointers &pointers) {
        const Row low = w.raw(at.base), high = at.narrow ? Row{} : w.raw(at.base + 1);
        const u64 start = pair(w.raw(at.uniform + 1)[0], w.raw(at.uniform)[0]) + at.offset;
        u64 last = 0;
        u8 *bytes = nullptr;
        LANES_OF(l, w.mask)
        {
            const u64 address = start + pair(high[l], low[l]);
            if (!bytes || address != last)
                bytes = global_access(last = address, size, kind);
            pointers[l] = bytes;
        }
        w.counts->loads += kind == READ;
    };
}

static Locate shared(Decoder &i, u32 size, Access kind, bool unordered = false)
{
    const Address at = i.address();
    if (kind == WRITE)
        i.kernel.shared_grain = std::min(i.kernel.shared_grain, __builtin_ctz(size));
    return [=](Warp &w, Pointers &pointers) {
        const Row addresses = offsets(w, at);
        check_shared(w, addresses, size, kind, unordered);
        u8 *bytes = w.group->shared.data();
        ALL_LANES(l)
        pointers[l] = bytes + addresses[l];
    };
}

static void check_range(const char *space, u32 address, u32 size, size_t limit)
{
    if (u64(address) + size > limit)
        fail("out of range: %u bytes at offset %d of %zu in %s", size, s32(address), limit, space);
    if (address & (size - 1))
        fail("misaligned: %u bytes at offset %u of %s", size, address, space);
}

static Locate local(Decoder &i, u32 size)
{
    ignore_caching(i);
    const Address at = i.address();
    const u32 stack = i.kernel.stack;
    return [=](Warp &w, Pointers &pointers) {
        const Row addresses = offsets(w, at);
        LANES_OF(l, w.mask)
        {
            check_range("local memory", addresses[l], size, stack);
            pointers[l] = &w.group->stacks[(32 * w.index + l) * stack + addresses[l]];
        }
    };
}

static Locate constant(Decoder &i, u32 size)
{
    const Address at = i.address();
    i.require(at.bank >= 0 && at.bank < 5);
    const Bank bank = i.kernel.banks[at.bank];
    return [=](Warp &w, Pointers &pointers) {
        const Row addresses = offsets(w, at);
        LANES_OF(l, w.mask)
        {
            check_range("constant memory", addresses[l], size, bank.size);
            pointers[l] = bank.bytes + addresses[l];
        }
    };
}

/* ---- Loads and stores ---- */

template <typename Type> static Action load_as(Target d, int words, Locate locate)
{
    return [=](Warp &w) {
        Pointers pointers;
        locate(w, pointers);
        for (int n = 0; n < words; n++) {
            Row row = {};
            LANES_OF(l, w.mask)
            row[l] = ((const Type *)pointers[l])[n];
            w.put(d + n, row);
        }
    };
}

static Action load(Target d, Width of, Locate locate)
{
    if (of.size == 1)
        return of.is_signed ? load_as<int8_t>(d, 1, locate) : load_as<u8>(d, 1, locate);
    if (of.size == 2)
        return of.is_signed ? load_as<int16_t>(d, 1, locate) : load_as<u16>(d, 1, locate);
    return load_as<u32>(d, of.size / 4, locate);
}

static Action store(Source value, u32 size, Locate locate)
{
    return [=](Warp &w) {
        Pointers pointers;
        locate(w, pointers);
        for (u32 at = 0; at < size; at += 4) {
            const Row row = w.raw(value + at / 4);
            LANES_OF(l, w.mask)
            {
                if (size >= 4)
                    memcpy(pointers[l] + at, &row.lanes[l], 4);
                else
                    memcpy(pointers[l], &row.lanes[l], size);
            }
        }
    };
}

INSTRUCTION(LDG)
{
    const Width of = width(i);
    const Target d = i.target();
    return load(d, of, global(i, of.size, READ));
}

INSTRUCTION(LDS)
{
    const Width of = width(i);
    const Target d = i.target();
    return load(d, of, shared(i, of.size, READ));
}

INSTRUCTION(LDL)
{
    const Width of = width(i);
    const Target d = i.target();
    return load(d, of, local(i, of.size));
}

INSTRUCTION(LDC)
{
    const Width of = width(i);
    const Target d = i.target();
    return load(d, of, constant(i, of.size));
}

INSTRUCTION(STG)
{
    const u32 size = width(i).size;
    const Locate locate = global(i, size, WRITE);
    return store(i.source(), size, locate);
}

INSTRUCTION(STS)
{
    const u32 size = width(i).size;
    const Locate locate = shared(i, size, WRITE);
    return store(i.source(), size, locate);
}

INSTRUCTION(STL)
{
    const u32 size = width(i).size;
    const Locate locate = local(i, size);
    return store(i.source(), size, locate);
}

/* cp.async, done at once. */
INSTRUCTION(LDGSTS)
{
    const u32 size = width(i).size;
    const Locate to = shared(i, size, WRITE), from = global(i, size, READ);
    return [=](Warp &w) {
        Pointers targets, sources;
        to(w, targets);
        from(w, sources);
        LANES_OF(l, w.mask)
        memcpy(targets[l], sources[l], size);
    };
}

/* ---- Atomics ---- */

Combine combination(Decoder &i, u32 size, const char *unnamed)
{
    static const std::map<std::string, Combine> operations = {
        {"ADD", [](u64 a, u64 b) { return a + b; }},
        {"SUM", [](u64 a, u64 b) { return a + b; }},
        {"AND", [](u64 a, u64 b) { return a & b; }},
        {"OR", [](u64 a, u64 b) { return a | b; }},
        {"XOR", [](u64 a, u64 b) { return a ^ b; }},
        {"EXCH", [](u64, u64 b) { return b; }},
        {"INC", [](u64 a, u64 b) { return a >= b ? 0 : a + 1; }},
        {"MIN", [](u64 a, u64 b) { return a < b ? a : b; }},
        {"MAX", [](u64 a, u64 b) { return a > b ? a : b; }},
        {"MIN.S32", [](u64 a, u64 b) { return s32(a) < s32(b) ? a : b; }},
        {"MAX.S32", [](u64 a, u64 b) { return s32(a) > s32(b) ? a : b; }},
    };
    std::string name = unnamed;
    for (const auto &operation : operations)
        if (i.has(operation.first.c_str()))
            name = operation.first;
    if (size == 4 && i.has("S32") && name[0] == 'M')
        name += ".S32";
    i.require(operations.count(name));
    return operations.at(name);
}

/* d gets the old value; with .CAST, whether the swap was made. */
static Action atomic(Decoder &i, Target d, bool in_shared)
{
    const u32 size = width(i).size;
    const bool count = i.has("POPC") && i.has("INC");
    const bool tell = i.has("CAST") && i.has("SPIN"), swap = tell || i.has("CAS");
    const Combine combine = combination(i, size, swap ? "EXCH" : count ? "ADD" : "");
    /* The compiler's .CAST loops begin with a plain load, which is no race. */
    const Locate locate = in_shared ? shared(i, size, ATOMIC, tell) : global(i, size, ATOMIC);
    const Source expected = swap ? i.source() : Source();
    const Source value = count ? Source{.value = 1} : i.source();
    i.require(size == 4 || size == 8);
    return [=](Warp &w) {
        Pointers pointers;
        locate(w, pointers);
        const auto upper = [&](const Source &s) { return size == 8 ? w.raw(s + 1) : Row{}; };
        const Row v0 = w.raw(value), v1 = upper(value), e0 = w.raw(expected), e1 = upper(expected);
        Row low = {}, high = {};
        LANES_OF(l, w.mask)
        {
            u64 old = 0;
            memcpy(&old, pointers[l], size);
            const bool write = !swap || old == pair(e1[l], e0[l]);
            const u64 result = write ? combine(old, pair(v1[l], v0[l])) : old;
            memcpy(pointers[l], &result, size);
            low[l] = tell ? write : old, high[l] = tell ? 0 : old >> 32;
        }
        w.put(d, low);
        if (size == 8)
            w.put(d + 1, high);
        w.counts->atomics += __builtin_popcount(w.mask);
    };
}

INSTRUCTION(ATOMS)
{
    return atomic(i, i.target(), true);
}

INSTRUCTION(ATOMG)
{
    i.require(i.predicate().index == Predicate::ALWAYS);
    return atomic(i, i.target(), false);
}

INSTRUCTION(RED)
{
    return atomic(i, Target{DISCARD_ROWS}, false);
}
ALIAS(REDG, RED)
