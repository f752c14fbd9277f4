/* Finds values in JSON, without copying. A value is a pointer at its first character, or NULL. */
#ifndef SRC_CLI_FILES_JSON_H
#define SRC_CLI_FILES_JSON_H

#include <stdbool.h>

/* The one value of a text. The other functions take only what comes from here. */
const char *json_document(const char *text);

const char *json_member(const char *object, const char *key);
const char *json_item(const char *array, int index);

/* `text` has no character that needs escaping. */
bool json_is_string(const char *value, const char *text);
bool json_is_null(const char *value);

/* NaN for anything but a number. */
double json_number(const char *value);

#endif
