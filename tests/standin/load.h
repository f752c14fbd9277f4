/* For Check programs, which run in the build folder and fork for each test. */
#ifndef TESTS_STANDIN_LOAD_H
#define TESTS_STANDIN_LOAD_H

#include <dlfcn.h>
#include <stdio.h>

#include "backends/backend.h"
#include "base/common.h"
#include "tests/standin/standin.h"
#include "tests/support/runner.h"

/* Those of CUDA and ROCm that are in the build. Returns their number. */
static inline int built_backends(const Backend *backends[2])
{
    int count = 0;
    if (backend_cuda.api)
        backends[count++] = &backend_cuda;
    if (backend_rocm.api)
        backends[count++] = &backend_rocm;
    return count;
}

/* Once it is loaded, the back end's dlopen() finds it by its name and looks no further. */
static inline Standin *load_standin(const Backend *backend, const char *variant)
{
    char path[100];
    snprintf(path, sizeof(path), "tests/standin/%s%s/%s", backend->name, variant,
             backend == &backend_cuda ? "libcuda.so.1" : "libamdhip64.so.7");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    Standin *(*state)(void) = (Standin * (*)(void)) dlsym(library, "standin_state");
    ck_assert(state);
    return state();
}

#endif
