#include "tests/standin/execute.h"

#include <string.h>

#include "tests/standin/fiber.h"
#include "tests/standin/rule.h"

/* The linker's bounds of the section that holds every SHARED array. */
extern __attribute__((visibility("hidden"))) char shared_start[] __asm__("__start_standin_shared"),
    shared_end[] __asm__("__stop_standin_shared");

Lane running_lane;
static uint32_t launch_number;
static int barrier_line; /* where the last thread stopped; 0 at the kernel's end */

void barrier_at(int line)
{
    barrier_line = line;
    fiber_yield(running_lane.thread);
}

/* Takes every thread to its next barrier. Returns false once they have all ended. */
static bool run_threads(bool start, bool backward)
{
    int first_line = 0;
    for (int i = 0; i < GROUP_SIZE; i++) {
        running_lane.thread = backward ? GROUP_SIZE - 1 - i : i;
        barrier_line = 0;
        if (start)
            fiber_start(running_lane.thread, running_lane.execution->kernel);
        else
            fiber_resume(running_lane.thread);
        if (i == 0)
            first_line = barrier_line;
        RULE(barrier_line == first_line, "%s: threads diverge at the barrier in line %d",
             running_lane.execution->name, first_line ? first_line : barrier_line);
    }
    return first_line != 0;
}

void execute(const Execution *execution)
{
    const bool odd = ++launch_number & 1;
    for (int i = 0; i < execution->groups; i++) {
        const int group = odd ? execution->groups - 1 - i : i;
        running_lane = (Lane){execution, 0, group};
        /* One pattern is a NaN, the other a large integer. */
        memset(shared_start, group & 2 ? 0xff : 0x5b,
               (uintptr_t)shared_end - (uintptr_t)shared_start);
        const bool backward = odd ^ (group & 1);
        for (bool start = true; run_threads(start, backward);)
            start = false;
    }
    running_lane.execution = NULL;
}

uint32_t *word_at(int slot, int index)
{
    const Execution *execution = running_lane.execution;
    RULE(slot >= 0 && slot < KERNEL_BUFFERS, "%s: there is no buffer %d", execution->name, slot);
    const Words *buffer = &execution->buffers[slot];
    RULE(index >= 0 && (size_t)index < buffer->count, "%s: word %d is outside buffer %d, of %zu",
         execution->name, index, slot, buffer->count);
    return &buffer->words[index];
}

const uint32_t *quad_at(int slot, int index)
{
    RULE(index % 4 == 0, "%s: word %d starts no quad", running_lane.execution->name, index);
    return word_at(slot, index + 3) - 3;
}
