/* The choice of queues and memory, on made-up devices shaped like those that lavapipe is not. */
#include <string.h>

#include "backends/vulkan/hardware.h"
#include "base/common.h"
#include "tests/support/runner.h"

enum {
    COPY = VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT,
    COMPUTE = COPY | VK_QUEUE_COMPUTE_BIT,
    GRAPHICS = COMPUTE | VK_QUEUE_GRAPHICS_BIT,
    VIDEO = COPY | 0x20, /* the decoding bit, which older headers lack */

    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VISIBLE | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VISIBLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
};

static const struct {
    int flags[4], counts[4];
    QueuePlace places[QUEUES];
} layouts[] = {
    {{GRAPHICS}, {1}, {{0, 0}, {0, 0}, {0, 0}}},
    {{GRAPHICS}, {2}, {{0, 1}, {0, 0}, {0, 1}}},
    {{GRAPHICS, COMPUTE}, {1, 4}, {{1, 1}, {1, 0}, {1, 2}}},
    {{GRAPHICS, COPY}, {1, 1}, {{1, 0}, {0, 0}, {1, 0}}},
    {{GRAPHICS, VIDEO, COPY, COMPUTE}, {16, 1, 2, 8}, {{2, 0}, {3, 0}, {2, 1}}},
};

START_TEST(copies_get_their_own_queues_where_there_are_any)
{
    Hardware hardware = {0};
    for (int i = 0; i < COUNT_OF(layouts[_i].flags) && layouts[_i].flags[i]; i++)
        hardware.families[hardware.family_count++] = (VkQueueFamilyProperties){
            .queueFlags = layouts[_i].flags[i],
            .queueCount = layouts[_i].counts[i],
        };
    QueuePlace places[QUEUES];
    vulkan_place_queues(places, &hardware);
    ck_assert_mem_eq(places, layouts[_i].places, sizeof(places));
}
END_TEST

static Hardware discrete_card(void)
{
    return (Hardware){
        .properties.apiVersion = VK_API_VERSION_1_2,
        .properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .properties.limits.maxPerStageDescriptorStorageBuffers = KERNEL_BUFFERS,
        .memory.memoryTypeCount = 6,
        .memory.memoryTypes = {{0, 0},
                               {LOCAL, 1},
                               {COHERENT, 0},
                               {CACHED, 0},
                               {COHERENT | CACHED, 0},
                               {LOCAL | COHERENT, 1}},
        .memory.memoryHeaps = {{.size = 64}, {.size = 8}},
        .family_count = 1,
        .families = {{.queueFlags = GRAPHICS, .queueCount = 1}},
    };
}

START_TEST(pinned_memory_is_cached_and_if_possible_coherent)
{
    const Hardware card = discrete_card();
    ck_assert_int_eq(vulkan_memory_type(&card, ~0u, true), 4);
    ck_assert_int_eq(vulkan_memory_type(&card, ~(1u << 4), true), 3);
    ck_assert_int_eq(vulkan_memory_type(&card, 1u << 2, true), 2);
    ck_assert_int_eq(vulkan_memory_type(&card, 1u << 1, true), -1);
    ck_assert_int_eq(vulkan_memory_type(&card, ~0u, false), 1);
}
END_TEST

START_TEST(only_a_card_has_memory_of_its_own)
{
    Hardware card = discrete_card();
    ProcessorInfo info;
    memset(card.properties.deviceName, 'x', sizeof(card.properties.deviceName) - 1);
    vulkan_describe(&info, &card);
    ck_assert(!info.software && !info.integrated);
    ck_assert_uint_eq(info.memory, 8);
    ck_assert_uint_eq(strlen(info.name), sizeof(info.name) - 1);
    ck_assert_str_eq(info.unusable.text, "");

    card.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    vulkan_describe(&info, &card);
    ck_assert(info.integrated && !info.memory);
}
END_TEST

START_TEST(an_unusable_device_says_what_it_lacks)
{
    static const char *const words[] = {"1.2", "compute", "too few"};
    Hardware cards[] = {discrete_card(), discrete_card(), discrete_card()};
    cards[0].properties.apiVersion = VK_API_VERSION_1_1;
    cards[1].families[0].queueFlags = COPY;
    cards[2].properties.limits.maxPerStageDescriptorStorageBuffers--;
    for (int i = 0; i < COUNT_OF(cards); i++) {
        ProcessorInfo info;
        vulkan_describe(&info, &cards[i]);
        ck_assert_ptr_nonnull(strstr(info.unusable.text, words[i]));
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, copies_get_their_own_queues_where_there_are_any, 0,
                        COUNT_OF(layouts));
    tcase_add_test(tests, pinned_memory_is_cached_and_if_possible_coherent);
    tcase_add_test(tests, only_a_card_has_memory_of_its_own);
    tcase_add_test(tests, an_unusable_device_says_what_it_lacks);
    return NULL;
}
