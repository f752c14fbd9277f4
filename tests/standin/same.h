/* Compares one of our declarations with a vendor's. */
#ifndef TESTS_STANDIN_SAME_H
#define TESTS_STANDIN_SAME_H

#include <stddef.h>

#define SAME_VALUE(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_SIZE(Ours, Theirs)                                                                    \
    _Static_assert(sizeof(Ours) == sizeof(Theirs) && _Alignof(Ours) == _Alignof(Theirs), #Ours)
#define SAME_MEMBER(Ours, ours, Theirs, theirs)                                                    \
    _Static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&                             \
                       sizeof(((Ours *)0)->ours) == sizeof(((Theirs *)0)->theirs),                 \
                   #Ours "." #ours)
#define SAME_CALL(name, symbol, parameters)                                                        \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), DriverStatus parameters),      \
                   #name);

#endif
