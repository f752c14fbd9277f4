/* The emulated GPU: its memory, kernels, groups and warps. */
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using s32 = int32_t;
using s64 = int64_t;
using Mask = u32; /* a bit for each lane */

constexpr u8 POISON = 0xa5; /* what unwritten memory holds */

#define ALL_LANES(l) for (int l = 0; l < 32; l++)
#define LANES_OF(l, mask)                                                                          \
    for (u32 rest = mask, l; rest && (l = first(rest), true); rest &= rest - 1)

inline int first(Mask mask)
{
    return __builtin_ctz(mask);
}

/* Records the failure, with the running instruction if there is one, and ends the process. */
[[noreturn]] void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- Memory (checks.cpp) ---- */

enum Access {
    READ,
    WRITE,
    ATOMIC
};

/* Device addresses are far apart, so that no overrun reaches another block. */
u64 allocate(size_t size, u8 *host_memory = nullptr);
void release(u64 address);
u8 *device_bytes(u64 address, size_t size);            /* checks the range */
u8 *global_access(u64 address, u32 size, Access kind); /* also alignment, and races of groups */

/* ---- Operands ---- */

struct alignas(64) Row {
    u32 lanes[32];
    u32 &operator[](int l)
    {
        return lanes[l];
    }
    u32 operator[](int l) const
    {
        return lanes[l];
    }
};

/* A uniform register is a row with one value in all lanes. */
enum {
    UNIFORM_ROWS = 256,
    ZERO_ROWS = 320,
    DISCARD_ROWS = 324,
    ROWS = 328
};

struct Target {
    int row;
    Target operator+(int words) const
    {
        return {row + words};
    }
};

struct Source {
    enum {
        REGISTER,
        IMMEDIATE,
        CONSTANT
    } kind = IMMEDIATE;
    bool negate = false, invert = false, absolute = false;
    u32 value = 0; /* the row, or the immediate */
    const u32 *constant = nullptr;

    /* A later word of a wide operand. */
    Source operator+(int words) const
    {
        Source next = *this;
        next.value = kind == IMMEDIATE && words ? 0 : value + words;
        next.constant = constant ? constant + words : nullptr;
        return next;
    }
};

struct Predicate {
    enum {
        ALWAYS = 7,
        UNIFORM = 8
    };
    int index = ALWAYS;
    bool invert = false;
};

/* ---- Kernels (listing.cpp) ---- */

struct Warp;
using Action = std::function<void(Warp &)>;

struct Instruction {
    Predicate guard;
    Action action;
};

struct Bank {
    u8 *bytes = nullptr;
    size_t size = 0;
};

struct Span {
    u64 start = 0, size = 0;
};

struct Counts {
    u64 launches, groups, instructions, lanes, loads, atomics;
    u64 chain, longest; /* of each launch's longest warp: the sum, and the maximum */
};

struct Kernel {
    std::string name;
    std::vector<std::string> text;
    std::vector<Instruction> code; /* decoded at the first launch */
    std::vector<Span> parameters;
    Span arguments, shared; /* in bank 0; in the shared window */
    u32 stack, max_threads, max_dynamic_shared;
    Bank banks[5];
    int shared_grain = 2; /* log2 of its narrowest store to shared memory */
    Counts *counts;
};

struct Module {
    std::map<std::string, Kernel> kernels;
    std::map<std::string, Span> variables;
    std::vector<u64> blocks;
};

Module *load_listing(const char *path);
void decode(Kernel &kernel);

/* ---- Execution (launch.cpp) ---- */

struct Launch {
    Kernel *kernel;
    u32 grid[3], block[3], dynamic_shared;
    std::vector<u8> arguments;
};

void run(const Launch &launch);
Counts *counts_of(const std::string &kernel);
void write_counts();

struct Group {
    const Launch *launch;
    u32 index[3];
    std::vector<u8> shared, stacks;
    u32 votes, result; /* of BAR.RED: at the coming barrier, and at the last */
};

/* Lanes that are not running, and the barrier that they wait at. 0 to 15 are BSSY's. */
struct Split {
    enum {
        READY = -1,
        WARP_BARRIER = 16,
        GROUP_BARRIER
    };
    Mask lanes;
    u32 pc;
    int barrier;
};

struct Warp {
    Row rows[ROWS];
    Mask predicates[16];
    Mask live, active; /* not exited; running together */
    Mask mask;         /* active, and passed the instruction's guard */
    u32 pc;            /* of the next instruction */
    int index;
    u64 executed;
    bool vote_of_all; /* the last BAR.RED was an AND */
    std::vector<Split> splits;
    Row members[Split::GROUP_BARRIER]; /* whom each lane waits for, at each barrier */
    Group *group;
    Counts *counts;

    Row raw(const Source &source) const
    {
        if (source.kind == Source::REGISTER)
            return rows[source.value];
        return all(source.kind == Source::CONSTANT ? *source.constant : source.value);
    }

    Row get(const Source &source) const
    {
        Row row = raw(source);
        if (source.negate || source.invert)
            ALL_LANES(l)
        row[l] = ~row[l] + source.negate;
        return row;
    }

    Mask test(Predicate p) const
    {
        return p.invert ? ~predicates[p.index] : predicates[p.index];
    }

    /* 0 or 1 in each lane. */
    Row get(Predicate p) const
    {
        const Mask bits = test(p);
        Row row;
        ALL_LANES(l)
        row[l] = bits >> l & 1;
        return row;
    }

    void put(Target target, const Row &row)
    {
        Row &to = rows[target.row];
        const Mask bits = mask;
        if (target.row >= UNIFORM_ROWS)
            to = all(row[first(bits)]);
        else if (bits == ~0u)
            to = row;
        else
            ALL_LANES(l)
        to[l] = bits >> l & 1 ? row[l] : to[l];
    }

    void put(Predicate p, Mask bits)
    {
        if (p.index >= Predicate::UNIFORM)
            predicates[p.index] = -(bits >> first(mask) & 1);
        else if (p.index != Predicate::ALWAYS)
            predicates[p.index] = (predicates[p.index] & ~mask) | (bits & mask);
    }

    /* Sets active lanes aside, to go on at `at` once the barrier opens. */
    void park(Mask lanes, u32 at, int barrier = Split::READY)
    {
        splits.push_back({lanes, at, barrier});
        active &= ~lanes;
    }

    static Row all(u32 value)
    {
        Row row;
        ALL_LANES(l)
        row[l] = value;
        return row;
    }
};

/* ---- Races (checks.cpp) ---- */

void note_launch();
void note_group(const Group &group);
void note_group_barrier();
void note_warp_barrier(const Warp &warp, Mask lanes);
/* Checks range and alignment, and unless `unordered`, races with the group's other threads. */
void check_shared(const Warp &warp, const Row &addresses, u32 size, Access kind,
                  bool unordered = false);
