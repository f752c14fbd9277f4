/* Branches, barriers, special registers, and exchanges between lanes. */
#include <algorithm>

#include "decoder.h"

static void nothing(Warp &)
{
}

/* All memory operations finish at once, so there is nothing to wait for. */
INSTRUCTION(DEPBAR)
{
    i.ignore({"LE", "SC", "ALL", "CTA", "GPU", "SYS", "IVALL"});
    while (i.operands_left())
        i.word();
    return nothing;
}
ALIAS(LDGDEPBAR, DEPBAR)
ALIAS(MEMBAR, DEPBAR)
ALIAS(ERRBAR, DEPBAR)
ALIAS(CGAERRBAR, DEPBAR)
ALIAS(CCTL, DEPBAR)
ALIAS(YIELD, DEPBAR)
ALIAS(ENDCOLLECTIVE, DEPBAR)

/* ---- Branches ---- */

static void jump(Warp &w, Mask lanes, u32 byte)
{
    if (byte / 16 >= w.group->launch->kernel->code.size())
        fail("out of range: a jump to 0x%x", byte);
    if (lanes == w.active)
        w.pc = byte / 16;
    else if (lanes)
        w.park(lanes, byte / 16);
}

INSTRUCTION(BRA)
{
    enum {
        PLAIN = -1,
        UNANIMOUS,
        DIVERGED,
        CONVERGED
    };
    const int kind = i.one_of({"U", "DIV", "CONV"});
    const Predicate p = i.optional_predicate();
    const Source members = i.operands_left() > 1 ? i.source() : Source{.value = ~0u};
    const u32 to = i.number();
    return [=](Warp &w) {
        const Mask lanes = w.mask & w.test(p);
        if (kind == PLAIN)
            return jump(w, lanes, to);
        const bool together =
            lanes == w.active && (kind == UNANIMOUS || !(w.get(members)[0] & w.live & ~w.active));
        if (together != (kind == DIVERGED))
            jump(w, w.active, to);
    };
}

/* The caller puts the return address into a register itself. */
INSTRUCTION(CALL)
{
    i.require(i.has("REL") && i.has("NOINC"));
    return define_BRA(i);
}

static void jump_by_lane(Warp &w, const Row &bytes, u32 base)
{
    for (Mask left = w.mask; left;) {
        const u32 byte = bytes[first(left)];
        const Mask same = left & lanes_where([=](u32 other) { return other == byte; }, bytes);
        left &= ~same;
        jump(w, same, base + byte);
    }
}

INSTRUCTION(RET)
{
    i.require(i.has("REL") && i.has("NODEC"));
    const Source to = i.source();
    const u32 base = i.number();
    return [=](Warp &w) { jump_by_lane(w, w.get(to), base); };
}

/* A switch's jump table. */
INSTRUCTION(BRX)
{
    const Source to = i.source();
    const u32 offset = i.number();
    return [=](Warp &w) { jump_by_lane(w, w.get(to), 16 * w.pc + offset); };
}
ALIAS(BRXU, BRX)

INSTRUCTION(EXIT)
{
    const Predicate p = i.optional_predicate();
    return [=](Warp &w) {
        const Mask lanes = w.mask & w.test(p);
        w.live &= ~lanes;
        w.active &= ~lanes;
    };
}

INSTRUCTION(BPT)
{
    i.require(i.has("TRAP"));
    i.number();
    return [](Warp &) { fail("the kernel trapped"); };
}

/* ---- Barriers ---- */

INSTRUCTION(BSSY)
{
    const int barrier = i.barrier();
    i.number();
    return [=](Warp &w) {
        LANES_OF(l, w.mask)
        w.members[barrier][l] = w.mask;
    };
}

INSTRUCTION(BREAK)
{
    const Predicate p = i.optional_predicate();
    const int barrier = i.barrier();
    return [=](Warp &w) {
        ALL_LANES(l)
        w.members[barrier][l] &= ~(w.mask & w.test(p));
    };
}

INSTRUCTION(BSYNC)
{
    const int barrier = i.barrier();
    return [=](Warp &w) {
        if (w.members[barrier][first(w.mask)] & w.live & ~w.mask)
            w.park(w.mask, w.pc, barrier);
    };
}

/* What is left of a barrier where the compiler knows that the lanes run together. */
INSTRUCTION(NOP)
{
    return [](Warp &w) { note_warp_barrier(w, w.mask); };
}

/* With .EXCLUSIVE and .COLLECTIVE, lanes with different masks go on separately. */
INSTRUCTION(WARPSYNC)
{
    const int kind = i.one_of({"EXCLUSIVE", "COLLECTIVE"});
    const Source members = i.has("ALL") ? Source{.value = ~0u} : i.source();
    if (kind == 1)
        i.number();
    return [=](Warp &w) {
        const Row masks = w.get(members);
        for (Mask left = w.mask; left;) {
            const Mask wanted = masks[first(left)];
            const Mask same = left & lanes_where([=](u32 mask) { return mask == wanted; }, masks);
            left &= ~same;
            if (same & ~wanted)
                fail("divergent barrier: lanes 0x%08x are not in their own mask", same & ~wanted);
            if (kind < 0 && same == (wanted & w.live)) {
                note_warp_barrier(w, same);
                continue;
            }
            LANES_OF(l, same)
            w.members[Split::WARP_BARRIER][l] = wanted;
            w.park(same, w.pc, Split::WARP_BARRIER);
        }
    };
}

/* Only barriers of the whole group. A vote counts the threads that would change its result. */
INSTRUCTION(BAR)
{
    i.ignore({"DEFER_BLOCKING"});
    const bool vote = i.has("RED"), all = i.has("AND");
    i.require(vote ? all || i.one_of({"OR", "POPC"}) >= 0 : i.has("SYNC"));
    i.number();
    const Predicate p = i.optional_predicate();
    return [=](Warp &w) {
        if (vote) {
            w.group->votes += __builtin_popcount(w.mask & (all ? ~w.test(p) : w.test(p)));
            w.vote_of_all = all;
        }
        w.park(w.mask, w.pc, Split::GROUP_BARRIER);
    };
}

INSTRUCTION(B2R)
{
    i.require(i.has("RESULT"));
    const Target d = i.target();
    const Predicate out = i.optional_predicate();
    return [=](Warp &w) {
        w.put(d, Warp::all(w.group->result));
        w.put(out, bool(w.group->result) != w.vote_of_all ? ~0u : 0);
    };
}

/* ---- Special registers ---- */

static u32 thread_index(const Warp &w, int lane, int axis)
{
    const u32 *size = w.group->launch->block, thread = 32 * w.index + lane;
    if (size[1] * size[2] == 1)
        return axis ? 0 : thread;
    return thread / (axis > 0 ? size[0] : 1) / (axis > 1 ? size[1] : 1) % size[axis];
}

INSTRUCTION(S2R)
{
    static const std::map<std::string, u32 (*)(const Warp &, int)> registers = {
        {"SR_TID.X", [](const Warp &w, int l) { return thread_index(w, l, 0); }},
        {"SR_TID.Y", [](const Warp &w, int l) { return thread_index(w, l, 1); }},
        {"SR_TID.Z", [](const Warp &w, int l) { return thread_index(w, l, 2); }},
        {"SR_CTAID.X", [](const Warp &w, int) { return w.group->index[0]; }},
        {"SR_CTAID.Y", [](const Warp &w, int) { return w.group->index[1]; }},
        {"SR_CTAID.Z", [](const Warp &w, int) { return w.group->index[2]; }},
        {"SR_CgaCtaId", [](const Warp &, int) { return 0u; }},
        {"SR_LANEID", [](const Warp &, int l) { return u32(l); }},
        {"SR_EQMASK", [](const Warp &, int l) { return 1u << l; }},
        {"SR_LTMASK", [](const Warp &, int l) { return (1u << l) - 1; }},
        {"SR_LEMASK", [](const Warp &, int l) { return (2u << l) - 1; }},
        {"SR_GTMASK", [](const Warp &, int l) { return ~1u << l; }},
        {"SR_GEMASK", [](const Warp &, int l) { return ~0u << l; }},
    };
    const Target d = i.target();
    const auto entry = registers.find(i.word());
    i.require(entry != registers.end());
    return [d, f = entry->second](Warp &w) {
        Row result;
        ALL_LANES(l)
        result[l] = f(w, l);
        w.put(d, result);
    };
}
ALIAS(S2UR, S2R)

INSTRUCTION(CS2R)
{
    const int words = i.has("32") ? 1 : 2;
    const Target d = i.target();
    i.require(i.word() == "SRZ");
    return [=](Warp &w) {
        for (int n = 0; n < words; n++)
            w.put(d + n, Row{});
    };
}

/* ---- Exchanges ---- */

/* The predicate tells whether the lanes disagree. */
INSTRUCTION(R2UR)
{
    const Predicate out = i.optional_predicate();
    const Target d = i.target();
    const Source a = i.source();
    return [=](Warp &w) {
        const Row x = w.get(a);
        const u32 value = x[first(w.mask)];
        w.put(d, x);
        w.put(out, lanes_where([=](u32 v) { return v != value; }, x) & w.mask ? ~0u : 0);
    };
}

/* c holds the last lane, and above it the lane bits that pick a segment. */
INSTRUCTION(SHFL)
{
    enum {
        IDX,
        UP,
        DOWN,
        BFLY
    };
    const int kind = i.one_of({"IDX", "UP", "DOWN", "BFLY"});
    const Predicate out = i.predicate();
    const Target d = i.target();
    const Source a = i.source(), b = i.source(), c = i.source();
    return [=](Warp &w) {
        const Row values = w.get(a), steps = w.get(b), limits = w.get(c);
        Row result;
        Mask valid = 0;
        ALL_LANES(l)
        {
            const int step = steps[l] & 31, segment = limits[l] >> 8 & 31;
            const int start = l & segment, limit = start | (limits[l] & 31 & ~segment);
            const int wanted = kind == IDX    ? start | (step & ~segment)
                               : kind == UP   ? l - step
                               : kind == DOWN ? l + step
                                              : l ^ step;
            const bool inside = kind == UP ? wanted >= limit : wanted <= limit;
            const int from = inside ? wanted : l;
            result[l] = w.mask >> from & 1 ? values[from] : POISON * 0x01010101u;
            valid |= u32(inside) << l;
        }
        w.put(d, result);
        w.put(out, valid);
    };
}

INSTRUCTION(VOTE)
{
    const int kind = i.one_of({"ALL", "ANY", "EQ"});
    const Target d = i.at_predicate() ? Target{DISCARD_ROWS} : i.target();
    const Predicate out = i.predicate(), p = i.predicate();
    return [=](Warp &w) {
        const Mask ballot = w.test(p) & w.mask;
        const bool verdict = kind == 1 ? ballot : ballot == w.mask || (kind == 2 && !ballot);
        w.put(d, Warp::all(ballot));
        w.put(out, verdict ? ~0u : 0);
    };
}
ALIAS(VOTEU, VOTE)

INSTRUCTION(MATCH)
{
    i.require(i.has("ANY"));
    const Target d = i.target();
    const Source a = i.source();
    return [=](Warp &w) {
        const Row x = w.get(a);
        const auto peers = [&](u32 own) {
            return w.mask & lanes_where([=](u32 other) { return other == own; }, x);
        };
        w.put(d, each_lane(peers, x));
    };
}

INSTRUCTION(REDUX)
{
    const Combine combine = combination(i, 4, "AND");
    const Target d = i.target();
    const Source a = i.source();
    return [=](Warp &w) {
        const Row x = w.get(a);
        u32 result = x[first(w.mask)];
        LANES_OF(l, w.mask & (w.mask - 1))
        result = combine(result, x[l]);
        w.put(d, Warp::all(result));
    };
}
