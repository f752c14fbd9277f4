check_PROGRAMS += train
train_LDADD = libdenoise.la
train_SOURCES = \
    tools/train/crop.c tools/train/crop.h \
    tools/train/example.c tools/train/example.h \
    tools/train/floats.h \
    tools/train/lessons.c tools/train/lessons.h \
    tools/train/main.c \
    tools/train/network.c tools/train/network.h \
    tools/train/random.h \
    tools/train/specks.c tools/train/specks.h \
    tools/train/survey.c tools/train/survey.h
