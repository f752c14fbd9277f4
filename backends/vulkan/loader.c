#include "backends/vulkan/loader.h"

#include <stdatomic.h>
#include <string.h>

#include "backends/gpu/library.h"
#include "base/common.h"

#define LOADER_FILE "libvulkan.so.1"

Error vulkan_check(VkResult result, const char *function, Reason *reason)
{
    switch (result) {
    case VK_SUCCESS:
        return OK;
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return error_because(ERROR_DEVICE_MEMORY, reason, "%s: out of device memory", function);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return error_because(ERROR_DEVICE_MEMORY, reason, "%s: out of host memory", function);
    case VK_ERROR_TOO_MANY_OBJECTS:
        return error_because(ERROR_DEVICE_MEMORY, reason, "%s: too many objects", function);
    case VK_ERROR_DEVICE_LOST:
        return error_because(ERROR_DEVICE, reason, "%s: the device was lost", function);
    case VK_ERROR_INITIALIZATION_FAILED:
        return error_because(ERROR_DEVICE, reason, "%s: the driver could not start", function);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return error_because(ERROR_DEVICE, reason, "no Vulkan driver is installed");
    default:
        return error_because(ERROR_DEVICE, reason, "%s: error %d", function, (int)result);
    }
}

static Error create_instance(VkInstance *made, PFN_vkGetInstanceProcAddr find, Reason *reason)
{
    const PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
    if (!create)
        return error_because(ERROR_DEVICE, reason, LOADER_FILE " lacks vkCreateInstance");

    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "avdenoise",
        .apiVersion = VK_API_VERSION_1_3,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VkInstance instance;
    const Error error = vulkan_check(create(&info, NULL, &instance), "vkCreateInstance", reason);
    if (!error)
        *made = instance;
    return error;
}

/* The loader unloads the drivers with their last instance, which not all of them survive cleanly,
 * and loading them again is slow. So one instance is never destroyed. */
static Error keep_drivers_loaded(PFN_vkGetInstanceProcAddr find, Reason *reason)
{
    static atomic_flag claimed = ATOMIC_FLAG_INIT;
    static VkInstance anchor __attribute__((used)); /* for leak checkers to find */
    if (atomic_flag_test_and_set(&claimed))
        return OK;
    const Error error = create_instance(&anchor, find, reason);
    if (error)
        atomic_flag_clear(&claimed);
    return error;
}

static Error find_functions(Loader *vk, PFN_vkGetInstanceProcAddr find, Reason *reason)
{
#define SYMBOL(function) {.name = "vk" #function, .offset = offsetof(Loader, function)},
    static const Symbol symbols[] = {VULKAN_FUNCTIONS(SYMBOL)};

    for (int i = 0; i < COUNT_OF(symbols); i++) {
        const PFN_vkVoidFunction function = find(vk->instance, symbols[i].name);
        if (!function)
            return error_because(ERROR_DEVICE, reason, LOADER_FILE " lacks %s", symbols[i].name);
        memcpy((char *)vk + symbols[i].offset, &function, sizeof(function));
    }
    return OK;
}

Error vulkan_loader_open(Loader *vk, Reason *reason)
{
    static const char *const files[] = {LOADER_FILE, NULL};
    static const Symbol entry = {.name = "vkGetInstanceProcAddr"};

    *vk = (Loader){0};
    PFN_vkGetInstanceProcAddr find;
    Error error;
    if ((error = library_load(&find, files, &entry, 1, reason)) ||
        (error = keep_drivers_loaded(find, reason)) ||
        (error = create_instance(&vk->instance, find, reason)) ||
        (error = find_functions(vk, find, reason)))
        vulkan_loader_close(vk);
    return error;
}

void vulkan_loader_close(Loader *vk)
{
    if (vk->DestroyInstance)
        vk->DestroyInstance(vk->instance, NULL);
    *vk = (Loader){0};
}
