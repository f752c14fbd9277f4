/* Every option: its names, the value that it takes, and where in Options that goes. */
#ifndef SRC_CLI_OPTIONS_OPTION_TABLE_H
#define SRC_CLI_OPTIONS_OPTION_TABLE_H

#include <getopt.h>

#include "src/cli/options/options.h"

#define MAX_OPTIONS 64

typedef struct Option Option;

typedef struct OptionKind {
    int value; /* whether it takes one, as getopt has it */
    /* Prints what is wrong, after `origin`. */
    bool (*parse)(const Option *option, const char *origin, const char *text, void *member);
    /* Writes " --NAME=VALUE" unless the two are equal. NULL in kinds that shape no video. */
    void (*describe)(FILE *out, const Option *option, const void *member, const void *usual);
} OptionKind;

struct Option {
    const char *name;
    const OptionKind *kind;
    char letter;     /* 0 if it has none */
    bool same_video; /* parts that differ in it may be joined */
    int least, most; /* `least` is also the value of a constant, and of the first word */
    size_t offset;
    const char *words;    /* split by ", " */
    const char *variable; /* of the environment, which gives its default */
};

/* Ends with an entry without a name. */
extern const Option option_table[];

/* NULL if there is none. */
const Option *option_named(const char *text, size_t length);

void option_table_set_defaults(Options *options);
bool option_apply(const Option *option, const char *origin, const char *text, Options *options);

/*
 * The options that shape the video, as they would be typed. Parts store this text, so it leaves out
 * what is at its default, and a new option does not change it. NULL when memory runs out.
 */
char *option_table_describe(const Options *options);

#endif
