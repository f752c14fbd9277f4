#include "backends/gpu/device.h"

const Backend backend_cuda = {.name = "cuda"}, backend_rocm = {.name = "rocm"},
              backend_vulkan = {.name = "vulkan"};
