#include "tests/standin/fiber.h"

#include "kernels/gpu/launch.h"

/* No power of two, or the tops of all stacks would share a few sets of the cache. */
#define STACK_SIZE (128 * 1024 + 320)

static _Alignas(64) char stacks[GROUP_SIZE][STACK_SIZE];

#if defined(__x86_64__) && defined(__ELF__)

/* swapcontext() makes a system call each time, which is most of a kernel's time. */
void stack_switch(void **save, void *resume);
void stack_call(void **save, void *top, void (*function)(void));

// clang-format off
#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi)\n"
#define RESTORE "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
__asm__(".pushsection .text\n"
        "stack_switch:\n" SAVE "mov %rsi, %rsp\n" RESTORE
        "stack_call:\n" SAVE "mov %rdi, %rbx; mov %rsi, %rsp; call *%rdx; mov (%rbx), %rsp\n" RESTORE
        ".globl stack_switch, stack_call; .hidden stack_switch, stack_call; .popsection");
// clang-format on

static void *caller, *fibers[GROUP_SIZE];

void fiber_start(int fiber, void (*function)(void))
{
    stack_call(&caller, stacks[fiber] + STACK_SIZE, function);
}

void fiber_resume(int fiber)
{
    stack_switch(&caller, fibers[fiber]);
}

void fiber_yield(int fiber)
{
    stack_switch(&fibers[fiber], caller);
}

#else

#include <ucontext.h>

#include "tests/standin/rule.h"

static ucontext_t caller, fibers[GROUP_SIZE];

void fiber_start(int fiber, void (*function)(void))
{
    RULE(getcontext(&fibers[fiber]) == 0, "getcontext() failed");
    fibers[fiber].uc_stack = (stack_t){.ss_sp = stacks[fiber], .ss_size = STACK_SIZE};
    fibers[fiber].uc_link = &caller;
    makecontext(&fibers[fiber], function, 0);
    fiber_resume(fiber);
}

void fiber_resume(int fiber)
{
    RULE(swapcontext(&caller, &fibers[fiber]) == 0, "swapcontext() failed");
}

void fiber_yield(int fiber)
{
    RULE(swapcontext(&fibers[fiber], &caller) == 0, "swapcontext() failed");
}

#endif
