/* A folder of parts: part-K-of-N, or part-K if they are cut as the work goes on. */
#ifndef SRC_CLI_FILES_PART_FOLDER_H
#define SRC_CLI_FILES_PART_FOLDER_H

#include "src/cli/files/output_file.h"
#include "src/cli/options/options.h"

typedef struct PartFolder {
    MediaParts parts;
    const char *name;
    char read_path[PATH_MAX], written_path[PATH_MAX];
    OutputFile written;
    bool writing;
} PartFolder;

/* `folder` must not move. It is created along with the first part. */
void part_folder_init(PartFolder *folder, const char *name, int count);

/* The same for one that has parts, whose names tell their count. Prints the cause when it fails. */
bool part_folder_find(PartFolder *folder, const char *name);

/* Discards a part that is not complete. */
void part_folder_close(PartFolder *folder);

/* Returns the count that is in a part's name, or -1 for any other name. */
int part_folder_count_in(const char *entry);

#endif
