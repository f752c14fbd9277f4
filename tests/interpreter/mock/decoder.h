/*
 * How an instruction is defined:
 *
 *     INSTRUCTION(IABS)
 *     {
 *         const Target d = i.target();
 *         const Source a = i.source();
 *         return lanewise(d, [](s32 a) { return a < 0 ? -a : a; }, a);
 *     }
 *
 * The body runs once. It takes the modifiers, and the operands in the listing's order, and returns
 * what to do at run time. Whatever it leaves untaken makes the instruction unknown. The uniform
 * twin (UIABS) comes for free.
 */
#pragma once

#include <initializer_list>

#include "machine.h"

struct Address {
    Source base, uniform;
    bool narrow = false; /* a global address's base has 32 bits */
    u32 scale = 1;
    s32 offset = 0;
    int bank = -1;
};

class Decoder
{
  public:
    struct Unknown {
    };

    Decoder(Kernel &kernel, const std::string &text);
    Instruction decode();

    bool has(const char *modifier);
    int one_of(std::initializer_list<const char *> modifiers); /* its position, or -1 */
    void ignore(std::initializer_list<const char *> modifiers);
    void require(bool condition);

    Target target();
    Source source();
    Source constant(u32 bank, u32 offset);
    Predicate predicate();
    Predicate optional_predicate(); /* PT if there is none */
    Address address();
    u32 number();
    int barrier();
    std::string word();
    int suffix(std::initializer_list<const char *> suffixes); /* of the next operand, or -1 */
    bool at_predicate() const;
    size_t operands_left() const;

    Kernel &kernel;

  private:
    Predicate guard;
    std::string opcode;
    std::vector<std::string> modifiers, operands;
};

using Definition = Action (*)(Decoder &);
bool define(const char *opcode, Definition definition);

#define INSTRUCTION(opcode)                                                                        \
    static Action define_##opcode(Decoder &i);                                                     \
    ALIAS(opcode, opcode)                                                                          \
    static Action define_##opcode([[maybe_unused]] Decoder &i)
#define ALIAS(opcode, same_as) static const bool has_##opcode = define(#opcode, define_##same_as);

template <typename Function, typename... Rows> inline Row each_lane(Function f, const Rows &...rows)
{
    Row result;
    ALL_LANES(l)
    result[l] = f(rows[l]...);
    return result;
}

template <typename Function, typename... Rows>
inline Mask lanes_where(Function f, const Rows &...rows)
{
    Mask result = 0;
    ALL_LANES(l)
    result |= u32(bool(f(rows[l]...))) << l;
    return result;
}

/* d = f(operands), lane by lane. An operand is a Source or a Predicate. */
template <typename Function, typename... Operands>
Action lanewise(Target d, Function f, Operands... operands)
{
    return [=](Warp &w) { w.put(d, each_lane(f, w.get(operands)...)); };
}

inline u64 pair(u32 high, u32 low)
{
    return u64(high) << 32 | low;
}

/* How a comparison is joined with a predicate: AND, OR or XOR. */
inline Mask join(int how, Mask a, Mask b)
{
    return how == 0 ? a & b : how == 1 ? a | b : a ^ b;
}

/* The operation of an atomic or a reduction, on `size` bytes. `unnamed` applies if it names none.
 */
using Combine = u64 (*)(u64 old, u64 value);
Combine combination(Decoder &i, u32 size, const char *unnamed = "");
