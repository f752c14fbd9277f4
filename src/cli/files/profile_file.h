/* Noise that was measured, kept as JSON. The manual has the format. */
#ifndef SRC_CLI_FILES_PROFILE_FILE_H
#define SRC_CLI_FILES_PROFILE_FILE_H

#include <stdio.h>

#include "src/media/common/media.h"

typedef struct ProfileFile {
    avd_profile profile;
    int planes;           /* 0 until one is read */
    uint64_t fingerprint; /* of its numbers */
} ProfileFile;

/* Prints the cause when it fails. */
bool profile_file_read(ProfileFile *file, const char *name);

void profile_file_write(FILE *out, const MediaScene *scene);

#endif
