/* Usage: host FATBIN [KERNEL]. Compares every kernel with the host, or just launches one. */
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>
#include <vector>

#include "cases.h"
#include "common.h"

using Words = std::vector<u32>;

#define CHECK(call) ((call) ? (fprintf(stderr, "failed: %s\n", #call), exit(1)) : (void)0)

/* The vocabulary of cases.h. */
#define FOLD_AS(Type, count, start, step)                                                          \
    [&] {                                                                                          \
        Type r = start;                                                                            \
        for (int i = 0; i < count; i++)                                                            \
            r = step;                                                                              \
        return r;                                                                                  \
    }()
#define FOLD(count, start, step)   FOLD_AS(u32, count, start, step)
#define FOLD64(count, start, step) FOLD_AS(u64, count, start, step)
#define SUM(count, term)           FOLD(count, 0, r + (term))
#define HALVES(half)               SUM(2, (u32)(uint16_t)(half) << 16 * i)
#define U8(word)                   (int)(uint8_t)((word) >> 8 * i)
#define S8(word)                   (int)(int8_t)((word) >> 8 * i)
#define U16(word)                  (int)(uint16_t)((word) >> 16 * i)
#define S16(word)                  (int)(int16_t)((word) >> 16 * i)
#define S16_AT(words, index)       (int16_t)(words[(index) / 2] >> (index) % 2 * 16)
#define A(l)                       in[3 * (t - lane + (l))]
#define B(l)                       in[3 * (t - lane + (l)) + 1]
#define C(l)                       in[3 * (t - lane + (l)) + 2]
#define GROUP(input)               in[3 * (t - t % THREADS + i) + input]

static CUmodule module;
static CUdeviceptr device_in;
static u32 in[8 * TOTAL], table[64];
static int wrong;

static u32 leading(u32 v)
{
    return v ? __builtin_clz(v) : 32;
}

static CUfunction kernel(const char *name)
{
    CUfunction function;
    CHECK(cuModuleGetFunction(&function, module, name));
    return function;
}

static CUdeviceptr zeros(size_t words)
{
    CUdeviceptr buffer;
    CHECK(cuMemAlloc(&buffer, 4 * words));
    CHECK(cuMemsetD32Async(buffer, 0, words, nullptr));
    return buffer;
}

static void compare(const char *name, CUdeviceptr buffer, const Words &expected)
{
    Words got(expected.size());
    CHECK(cuMemcpyDtoH(got.data(), buffer, 4 * got.size()));
    CHECK(cuMemFree(buffer));
    for (size_t at = 0; at < got.size(); at++) {
        if (got[at] != expected[at]) {
            fprintf(stderr, "%s: word %zu is %08x, not %08x\n", name, at, got[at], expected[at]);
            wrong++;
            return;
        }
    }
}

struct Shape {
    u32 x, y = 1, z = 1;
};

static void check(const char *name, const Words &expected, Shape grid = {GROUPS},
                  Shape group = {THREADS})
{
    CUdeviceptr out = zeros(expected.size());
    void *arguments[] = {&device_in, &out};
    const u32 dynamic_shared = 16 * THREADS * (name == std::string("case_shared"));
    CHECK(cuLaunchKernel(kernel(name), grid.x, grid.y, grid.z, group.x, group.y, group.z,
                         dynamic_shared, nullptr, arguments, nullptr));
    compare(name, out, expected);
}

static void check_cases()
{
    Words expected(TOTAL);
#define CASE(name, device, host)                                                                   \
    for (u32 t = 0; t < TOTAL; t++) {                                                              \
        [[maybe_unused]] const u32 lane = t % 32, a = A(lane), b = B(lane), c = C(lane);           \
        expected[t] = host;                                                                        \
    }                                                                                              \
    check("case_" #name, expected);
    CASES(CASE)
}

static void check_global_atomics()
{
    const u64 sum = FOLD64(TOTAL, 0, r + pair(in[3 * i], in[3 * i + 1]));
    const u32 largest = FOLD(TOTAL, 0, most((int)r, (int)in[3 * i + 2]));
    check("global_atomics", {u32(sum), u32(sum >> 32), largest, TOTAL, SUM(TOTAL, i), 77});
}

int main(int argc, char **argv)
{
    std::mt19937 random;
    for (u32 &word : in)
        word = random();
    for (u32 &word : table)
        word = random();

    std::ifstream file(argv[1], std::ios::binary);
    const std::string image(std::istreambuf_iterator<char>(file), {});
    CUcontext context;
    CUdeviceptr device_table;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuModuleLoadData(&module, image.data()));
    CHECK(cuModuleGetGlobal(&device_table, nullptr, module, "table"));
    CHECK(cuMemcpyHtoD(device_table, table, sizeof(table)));
    CHECK(cuMemcpyHtoD(device_in = zeros(std::size(in)), in, sizeof(in)));

    if (argc > 2) {
        check(argv[2], Words(TOTAL));
        return 0;
    }
    check_cases();
    check("stores", Words(in, in + 8 * 360), {2, 3, 2}, {5, 3, 2});
    check("one_warp", Words(in, in + 64), {2}, {32});
    check_global_atomics();
    return wrong != 0;
}
