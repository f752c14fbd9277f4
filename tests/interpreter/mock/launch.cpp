/* Runs a launch: group after group, and in a group each warp up to the next barrier. */
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "machine.h"

constexpr u64 ENDLESS = 100'000'000; /* instructions of one warp */

static const Warp *running;
static std::map<std::string, Counts> &all_counts = *new std::map<std::string, Counts>;

/* `emulate` reads these files, since a program may survive the death of its child. */
static void append(const char *file, const std::string &text)
{
    if (const char *folder = getenv("EMULATE_RESULTS"))
        std::ofstream(std::string(folder) + "/" + file, std::ios::app) << text;
    else
        fputs(text.c_str(), stderr);
}

void fail(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    std::ostringstream message;
    message << text << "\n";
    if (running) {
        const Group &group = *running->group;
        const Kernel &kernel = *group.launch->kernel;
        message << "    in " << kernel.name << ", group (" << group.index[0] << ", "
                << group.index[1] << ", " << group.index[2] << "), warp " << running->index
                << ", at 0x" << std::hex << 16 * (running->pc - 1) << ": "
                << kernel.text[running->pc - 1] << "\n";
    }
    append("failures", message.str());
    _exit(70);
}

Counts *counts_of(const std::string &kernel)
{
    return &all_counts[kernel];
}

__attribute__((destructor)) void write_counts()
{
    std::ostringstream lines;
    for (auto &[name, c] : all_counts) {
        if (c.launches)
            lines << name << " launches=" << c.launches << " groups=" << c.groups
                  << " instructions=" << c.instructions << " lanes=" << c.lanes
                  << " loads=" << c.loads << " atomics=" << c.atomics << " chain=" << c.chain
                  << " longest=" << c.longest << "\n";
        c = {};
    }
    append("counts", lines.str());
}

/* Frees those of `lanes` that wait at `barrier`, and merges the ones at the same place. */
static void open_barrier(Warp &w, int barrier, Mask lanes)
{
    std::vector<Split> &splits = w.splits;
    const auto waits = [=](const Split &s) { return s.barrier == barrier && s.lanes & lanes; };
    for (size_t at = splits.size(); at--;) {
        if (!waits(splits[at]))
            continue;
        Split freed = splits[at];
        splits.erase(splits.begin() + at);
        const auto twin = std::find_if(splits.begin(), splits.end(), [&](const Split &s) {
            return waits(s) && s.pc == freed.pc;
        });
        if (twin != splits.end())
            twin->lanes |= freed.lanes;
        else
            splits.push_back({freed.lanes, freed.pc, Split::READY});
    }
}

static bool open_a_full_barrier(Warp &w)
{
    for (const Split &split : w.splits) {
        const int barrier = split.barrier;
        if (barrier == Split::READY || barrier == Split::GROUP_BARRIER)
            continue;
        const Mask needed = (w.members[barrier][first(split.lanes)] & w.live) | split.lanes;
        Mask arrived = 0;
        for (const Split &other : w.splits)
            arrived |= other.barrier == barrier ? other.lanes : 0;
        if (needed & ~arrived)
            continue;
        if (barrier == Split::WARP_BARRIER)
            note_warp_barrier(w, needed);
        open_barrier(w, barrier, needed);
        return true;
    }
    return false;
}

/* Picks the next lanes to run. As in the hardware, lanes meet again only at a barrier. */
static bool resume(Warp &w)
{
    while (open_a_full_barrier(w))
        continue;
    for (size_t at = w.splits.size(); at--;) {
        if (w.splits[at].barrier == Split::READY) {
            w.active = w.splits[at].lanes;
            w.pc = w.splits[at].pc;
            w.splits.erase(w.splits.begin() + at);
            return true;
        }
    }
    /* BSYNC gives way to lanes that wait elsewhere. */
    for (const Split &split : w.splits) {
        if (split.barrier < Split::WARP_BARRIER) {
            open_barrier(w, split.barrier, split.lanes);
            return resume(w);
        }
    }
    for (const Split &split : w.splits) {
        if (split.barrier == Split::WARP_BARRIER) {
            w.pc = split.pc;
            fail("divergent barrier: lanes 0x%08x wait for lanes 0x%08x", split.lanes,
                 w.members[split.barrier][first(split.lanes)] & w.live & ~split.lanes);
        }
    }
    return false;
}

static void run_warp(Warp &w, const Instruction *code)
{
    running = &w;
    u64 lanes = 0;
    while (w.active || resume(w)) {
        const Instruction &instruction = code[w.pc++];
        if (++w.executed > ENDLESS)
            fail("endless loop, or a wait for another warp or group");
        lanes += __builtin_popcount(w.active);
        if ((w.mask = w.active & w.test(instruction.guard)))
            instruction.action(w);
    }
    w.counts->lanes += lanes;
}

/* Every thread must have reached the same barrier. False if all have exited. */
static bool pass_group_barrier(std::vector<Warp> &warps, Group &group, u32 threads)
{
    const auto waiting = std::find_if(warps.begin(), warps.end(), [](Warp &w) { return w.live; });
    if (waiting == warps.end())
        return false;
    const u32 pc = waiting->pc = waiting->splits[0].pc;
    running = &*waiting;
    u32 arrived = 0;
    for (Warp &w : warps) {
        for (const Split &split : w.splits)
            arrived += split.pc == pc ? __builtin_popcount(split.lanes) : 0;
        open_barrier(w, Split::GROUP_BARRIER, ~0u);
    }
    if (arrived != threads)
        fail("divergent barrier: only %u of %u threads reach it", arrived, threads);
    group.result = group.votes;
    group.votes = 0;
    note_group_barrier();
    return true;
}

static void run_group(std::vector<Warp> &warps, Group &group, u32 threads, bool backwards)
{
    const Kernel &kernel = *group.launch->kernel;
    std::fill(group.shared.begin(), group.shared.end(), POISON);
    note_group(group);
    for (size_t index = 0; index < warps.size(); index++) {
        Warp &w = warps[index];
        w.index = index, w.group = &group, w.counts = kernel.counts;
        w.live = w.active = ~0u >> (32 - std::min<u32>(32, threads - 32 * index));
        w.pc = w.executed = 0;
        w.predicates[Predicate::ALWAYS] = ~0u;
    }
    do {
        for (size_t index = 0; index < warps.size(); index++)
            run_warp(warps[backwards ? warps.size() - 1 - index : index], kernel.code.data());
    } while (pass_group_barrier(warps, group, threads));
    running = nullptr;
}

void run(const Launch &launch)
{
    Kernel &kernel = *launch.kernel;
    if (kernel.code.empty())
        decode(kernel);
    u8 *bank = kernel.banks[0].bytes;
    memcpy(bank, launch.block, 12);
    memcpy(bank + 0xc, launch.grid, 12);
    memcpy(bank + 0x28, &kernel.stack, 4);
    std::copy(launch.arguments.begin(), launch.arguments.end(), bank + kernel.arguments.start);

    const u32 threads = launch.block[0] * launch.block[1] * launch.block[2];
    const u32 fixed = kernel.shared.start + kernel.shared.size;
    std::vector<Warp> warps((threads + 31) / 32);
    Group group = {};
    group.launch = &launch;
    group.shared.resize(launch.dynamic_shared ? (fixed + 15) / 16 * 16 + launch.dynamic_shared
                                              : fixed);
    group.stacks.assign(32 * warps.size() * kernel.stack, POISON);

    Counts &counts = *kernel.counts;
    const u64 across = launch.grid[0], down = launch.grid[1];
    u64 longest = 0;
    note_launch();
    for (u64 n = 0; n < across * down * launch.grid[2]; n++) {
        group.index[0] = n % across;
        group.index[1] = n / across % down;
        group.index[2] = n / across / down;
        run_group(warps, group, threads, n & 1);
        counts.groups++;
        for (const Warp &w : warps) {
            counts.instructions += w.executed;
            longest = std::max(longest, w.executed);
        }
    }
    counts.launches++;
    counts.chain += longest;
    counts.longest = std::max(counts.longest, longest);
}
