/* A job's zones, from a file and the command line, with their masks. */
#ifndef SRC_CLI_FILES_ZONE_LIST_H
#define SRC_CLI_FILES_ZONE_LIST_H

#include "src/cli/console/outcome.h"
#include "src/cli/options/options.h"

#define MAX_MASKS 64

typedef struct ZoneList {
    MediaZone *zones;
    int count;
    struct {
        char *path;
        MediaMask mask;
    } masks[MAX_MASKS]; /* which the zones share */
    int mask_count;
} ZoneList;

/* `list` starts zeroed, and needs closing even if this fails. Prints the cause. */
ExitStatus zone_list_load(ZoneList *list, const char *file, const ZoneTexts *typed);
void zone_list_close(ZoneList *list);

/* Of what the zones mean, however they were written. Parts store it. */
uint64_t zone_list_fingerprint(const ZoneList *list);

/* A file for the user to fill in: first what it is, then a line for each scene. */
void zone_list_start_file(FILE *out);
void zone_list_write_scene(FILE *out, const MediaScene *scene);

#endif
