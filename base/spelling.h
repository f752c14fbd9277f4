/* Finds the word that someone most likely meant. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <ctype.h>
#include <string.h>

#include "base/common.h"

#define LONGEST_WORD 31

typedef struct Spelling {
    const char *typed;
    int length;
    int slips;                      /* a word needs fewer than these to become the nearest */
    char nearest[LONGEST_WORD + 1]; /* empty while none is near */
} Spelling;

static inline Spelling spelling_start(const char *typed, size_t length)
{
    return length > LONGEST_WORD ? (Spelling){0}
                                 : (Spelling){typed, (int)length, (int)(length + 2) / 4 + 1, ""};
}

/* A slip is a letter too many, too few or wrong, or two that have changed places. */
static inline int spelling_slips(const char *a, int a_length, const char *b, int b_length)
{
    int slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int *least = &slips[i][j];
            *least =
                i && j ? imin(imin(slips[i - 1][j], slips[i][j - 1]) + 1,
                              slips[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]))
                       : i + j;
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *least = imin(*least, slips[i - 2][j - 2] + 1);
        }
    }
    return slips[a_length][b_length];
}

/* `words` are in lower case, and split by commas. */
static inline void spelling_compare_all(Spelling *spelling, const char *words)
{
    for (int length; spelling->typed && *words; words += length + (words[length] == ',')) {
        length = (int)strcspn(words, ",");
        const int slips =
            spelling_slips(spelling->typed, spelling->length, words, imin(length, LONGEST_WORD));
        if (length <= LONGEST_WORD && slips < imin(spelling->slips, length)) {
            spelling->slips = slips;
            memcpy(spelling->nearest, words, length);
            spelling->nearest[length] = '\0';
        }
    }
}

#endif
