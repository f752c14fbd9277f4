check_PROGRAMS += train
train_LDADD = libavdenoise.la
train_SOURCES = \
    tools/train/clips.c tools/train/clips.h \
    tools/train/crop.c tools/train/crop.h \
    tools/train/main.c
