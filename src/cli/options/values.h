/* The values that options take. Each function prints what is wrong, after `origin`. */
#ifndef SRC_CLI_OPTIONS_VALUES_H
#define SRC_CLI_OPTIONS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

bool parse_number(const char *origin, const char *text, int most, double *value);
bool parse_count(const char *origin, const char *text, int least, int most, int *count);

/* Counts split by commas, each once. Returns how many there are, or 0. */
int parse_counts(const char *origin, const char *text, int most, int *counts, int room);

/* K/N, with K from 1 to N. */
bool parse_share(const char *origin, const char *text, int most, int *index, int *count);

/* A number or N/D, from 1 / `most` to `most`. */
bool parse_rate(const char *origin, const char *text, int most, int *frames, int *seconds);

/* +X+Y, and WxH+X+Y. */
bool parse_place(const char *origin, const char *text, int *x, int *y);
bool parse_rectangle(const char *origin, const char *text, int *width, int *height, int *x, int *y);

/* The position of `text`, in either case, among `words`, which are split by ", "; or -1. */
int parse_word(const char *origin, const char *text, const char *words);

/* [[HOURS:]MINUTES:]SECONDS or the like of 1h2m3s, with decimals. */
bool parse_time(const char *origin, const char *text, int64_t *microseconds);

#endif
