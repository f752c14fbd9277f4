/* As much of the hardware codecs as runs without their hardware. */
#include <libavutil/opt.h>

#include "src/media/encode/codec_options.h"
#include "src/media/pixels/hardware.h"
#include "tests/support/runner.h"

static void ignore(MediaLevel level, const char *file, const char *line)
{
    (void)level, (void)file, (void)line;
}

static const AVCodec *next_encoder(void **position)
{
    const AVCodec *codec;
    while ((codec = av_codec_iterate(position)))
        if (av_codec_is_encoder(codec) && hardware_is_behind(codec) &&
            recipes_find(codec)->encoders)
            break;
    return codec;
}

START_TEST(every_encoder_knows_the_options_of_its_recipe)
{
    media_init(ignore);
    const AVCodec *codec;
    for (void *position = NULL; (codec = next_encoder(&position));) {
        const EncoderRecipe *recipe = recipes_find(codec);
        AVCodecContext *context = avcodec_alloc_context3(codec);
        for (int lossless = 0; lossless <= (recipe->lossless != NULL); lossless++)
            ck_assert_msg(codec_options_follow_recipe(context, recipe, lossless,
                                                      &(MediaCodec){.crf = -1}) >= 0,
                          "%s", codec->name);

        char *first = av_strndup(recipe->crf_options, strcspn(recipe->crf_options, ","));
        double quality;
        ck_assert_int_eq(codec_options_follow_user(context, &(MediaCodec){.crf = 23}, NULL), 0);
        ck_assert_int_ge(av_opt_get_double(context, first, AV_OPT_SEARCH_CHILDREN, &quality), 0);
        ck_assert_double_eq(quality, 23);
        av_free(first);
        avcodec_free_context(&context);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, every_encoder_knows_the_options_of_its_recipe);
    return next_encoder(&(void *){NULL}) ? NULL : "this FFmpeg has no hardware encoder";
}
