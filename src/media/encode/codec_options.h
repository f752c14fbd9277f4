/* Checks the user's codec settings, and sets those and ours on an encoder. */
#ifndef SRC_MEDIA_ENCODE_CODEC_OPTIONS_H
#define SRC_MEDIA_ENCODE_CODEC_OPTIONS_H

#include "src/media/encode/recipes.h"

/* The encoder of that name, or else NULL; and the codec that the name stands for either way. */
const AVCodec *codec_options_named_encoder(const char *name, enum AVCodecID *codec);

/* Whether the user has asked for a lossy quality or a bit rate. */
bool codec_options_ask_for_loss(const MediaCodec *settings);

/* The recipe's advice, unless the user has taken it. */
const char *codec_options_advise_on_speed(const EncoderRecipe *recipe, const MediaCodec *settings);

/* Sets an option, or adds to one that is itself a list of options, such as x265-params. */
int codec_options_add(AVCodecContext *context, const char *key, const char *format, ...)
    av_printf_format(3, 4);

int codec_options_follow_recipe(AVCodecContext *context, const EncoderRecipe *recipe, bool lossless,
                                const MediaCodec *settings);

/* Comes last, so that the user's word stands. Reports what the encoder refuses. */
int codec_options_follow_user(AVCodecContext *context, const MediaCodec *settings,
                              const char *file);

/* As avcodec_open2(), but reports a bad entry in a list of options, which libav passes over. */
int codec_options_open(AVCodecContext *context, const MediaCodec *settings, const char *file);

#endif
