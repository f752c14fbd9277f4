/* Coroutines, one for each thread of a group. Fibers are resumed by one caller and do not nest. */
#ifndef TESTS_STANDIN_FIBER_H
#define TESTS_STANDIN_FIBER_H

/* Both return when the fiber yields or its function returns. */
void fiber_start(int fiber, void (*function)(void));
void fiber_resume(int fiber);

void fiber_yield(int fiber);

#endif
