/* Lavapipe has one queue. This gives it a second family, of two queues that can only copy, and
 * aborts where the back end breaks a rule that a real one would bring. */
#ifndef TESTS_VULKAN_COPY_ENGINE_H
#define TESTS_VULKAN_COPY_ENGINE_H

#include "backends/vulkan/loader.h"

void pretend_copy_engine(Loader *vk);

#endif
