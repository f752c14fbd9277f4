/* Device memory, and the checks of ranges and races. */
#include <algorithm>
#include <cinttypes>
#include <cstdlib>

#include "machine.h"

static const char *const verbs[] = {"read", "write", "atomic"};

static bool conflict(int a, int b)
{
    return a != b || a == WRITE;
}

/* ---- Global memory: two groups of one launch are never ordered. ---- */

/* The bytes of a word that were touched: four bits for each kind of access. */
struct Word {
    u32 group; /* the last to touch it */
    u16 by_last, by_earlier;
};

struct Block {
    u8 *bytes;
    Word *words;
    size_t size;
    bool owned;
};

constexpr int BLOCK_BITS = 36;
constexpr u64 BLOCK_MIDDLE = u64(1) << (BLOCK_BITS - 1);

static std::vector<Block> &blocks = *new std::vector<Block>(1);
static u32 this_group, first_group;

u64 allocate(size_t size, u8 *host_memory)
{
    u8 *bytes = host_memory ? host_memory : (u8 *)malloc(size + 8);
    Word *words = (Word *)calloc(size / 4 + 1, sizeof(Word));
    if (!bytes || !words)
        fail("cannot allocate %zu bytes", size);
    memset(bytes, POISON, size);
    blocks.push_back({bytes, words, size, !host_memory});
    return (u64(blocks.size() - 1) << BLOCK_BITS) + BLOCK_MIDDLE;
}

static inline Block &find_block(u64 address, size_t size, u64 &offset)
{
    const u64 index = address >> BLOCK_BITS;
    if (index >= blocks.size() || !blocks[index].bytes)
        fail("out of range: global address 0x%" PRIx64 " is in no live allocation", address);
    Block &block = blocks[index];
    offset = address - (index << BLOCK_BITS) - BLOCK_MIDDLE;
    if (offset > block.size || size > block.size - offset)
        fail("out of range: %zu bytes at offset %" PRId64 " of an allocation of %zu", size,
             s64(offset), block.size);
    return block;
}

void release(u64 address)
{
    u64 offset;
    Block &block = find_block(address, 0, offset);
    if (block.owned)
        free(block.bytes);
    free(block.words);
    block = {};
}

u8 *device_bytes(u64 address, size_t size)
{
    u64 offset;
    const Block &block = find_block(address, size, offset);
    return block.bytes + offset;
}

u8 *global_access(u64 address, u32 size, Access kind)
{
    static const u16 conflicts[] = {0x110, 0x111, 0x011};
    u64 offset;
    const Block &block = find_block(address, size, offset);
    if (offset & (size - 1))
        fail("misaligned: %u bytes at offset %" PRIu64, size, offset);
    const u32 bytes = size < 4 ? ((1 << size) - 1) << offset % 4 : 15;
    for (u64 at = offset / 4; at <= (offset + size - 1) / 4; at++) {
        Word &word = block.words[at];
        if (word.group != this_group)
            word = {this_group, 0,
                    u16(word.group >= first_group ? word.by_last | word.by_earlier : 0)};
        if (const u32 clash = word.by_earlier & conflicts[kind] * bytes)
            fail("race in global memory: %s at offset %" PRIu64 " of an allocation of %zu, and "
                 "another group's %s",
                 verbs[kind], offset, block.size, verbs[first(clash) / 4]);
        word.by_last |= bytes << 4 * kind;
    }
    return block.bytes + offset;
}

void note_launch()
{
    first_group = this_group + 1;
}

/* ---- Shared memory: barriers order threads. Each barrier advances the clock. ---- */

constexpr int SEVERAL = -1;

/* The threads whose accesses of one kind may not be ordered yet. */
struct Users {
    u64 time;
    Mask lanes;
    int warp; /* or SEVERAL */
};

struct Cell {
    Users users[3];
};

/* Accesses before these times are ordered. */
struct WarpClock {
    u64 whole, latest;
    u64 seen[32][32]; /* by one lane of another, after barriers of a part of the warp */
};

static std::vector<Cell> &cells = *new std::vector<Cell>;
static WarpClock clocks[32];
static u64 now, group_time;

void note_group(const Group &group)
{
    this_group++;
    cells.resize(std::max(cells.size(), group.shared.size() + 16));
    note_group_barrier();
}

void note_group_barrier()
{
    group_time = ++now;
}

void note_warp_barrier(const Warp &warp, Mask lanes)
{
    WarpClock &clock = clocks[warp.index];
    clock.latest = ++now;
    if (lanes == ~0u) {
        clock.whole = now;
        return;
    }
    u64 seen[32] = {};
    LANES_OF(l, lanes)
    {
        ALL_LANES(other)
        seen[other] = std::max(seen[other], clock.seen[l][other]);
        seen[l] = now;
    }
    LANES_OF(l, lanes)
    memcpy(clock.seen[l], seen, sizeof(seen));
}

/* Those users in the same warp that are not ordered before this lane. */
static inline Mask unordered_lanes(const Users &users, int warp, int lane)
{
    const WarpClock &clock = clocks[warp];
    Mask lanes = users.lanes & ~(1u << lane);
    if (users.time >= clock.latest)
        return lanes;
    if (users.time < clock.whole)
        return 0;
    LANES_OF(other, lanes)
    if (users.time < clock.seen[lane][other])
        lanes &= ~(1u << other);
    return lanes;
}

template <Access kind> static inline void touch(Cell &cell, u32 address, int warp, int lane)
{
    for (int other : {READ, WRITE, ATOMIC}) {
        const Users &users = cell.users[other];
        if (!conflict(kind, other) || users.time < group_time)
            continue;
        const Mask lanes = users.warp == warp ? unordered_lanes(users, warp, lane) : users.lanes;
        if (lanes)
            fail("race in shared memory: %s of byte %u by thread %d, and a %s by %s, with no "
                 "barrier between",
                 verbs[kind], address, 32 * warp + lane, verbs[other],
                 users.warp == SEVERAL
                     ? "several warps"
                     : ("thread " + std::to_string(32 * users.warp + first(lanes))).c_str());
    }
    Users &users = cell.users[kind];
    if (users.time < group_time)
        users = {now, 1u << lane, warp};
    else if (users.warp == warp)
        users = {now, unordered_lanes(users, warp, lane) | 1u << lane, warp};
    else
        users.warp = SEVERAL;
}

void check_shared(const Warp &warp, const Row &addresses, u32 size, Access kind, bool unordered)
{
    const Kernel &kernel = *warp.group->launch->kernel;
    const u32 start = kernel.shared.start, end = warp.group->shared.size();
    const int grain = kernel.shared_grain, index = warp.index;
    LANES_OF(l, warp.mask)
    {
        const u32 address = addresses[l], offset = address - start;
        if (address < start || u64(address) + size > end)
            fail("out of range: %u bytes at offset %d of %u in shared memory, by thread %d", size,
                 s32(offset), end - start, 32 * index + l);
        if (address & (size - 1))
            fail("misaligned: %u bytes at offset %u of shared memory", size, offset);
        for (u32 at = offset >> grain; !unordered && at <= (offset + size - 1) >> grain; at++) {
            if (kind == READ)
                touch<READ>(cells[at], offset, index, l);
            else if (kind == WRITE)
                touch<WRITE>(cells[at], offset, index, l);
            else
                touch<ATOMIC>(cells[at], offset, index, l);
        }
    }
}
