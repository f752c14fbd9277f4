/* Recognises options that are typed as for ffmpeg, which getopt would take for runs of letters. */
#ifndef SRC_CLI_OPTIONS_FFMPEG_SPELLING_H
#define SRC_CLI_OPTIONS_FFMPEG_SPELLING_H

/* What to tell of such an argument, or NULL for any other. Lasts until the next call. */
const char *ffmpeg_spelling_advice(const char *argument);

#endif
