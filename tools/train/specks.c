#include "tools/train/specks.h"

#include "src/denoise/stream/restorer.h"
#include "tools/train/floats.h"

static void print_speck(void *opaque, const Speck *speck, const SpeckFacts *facts)
{
    const Clip *dustless = opaque;
    const uint8_t *truth = dustless->planes[speck->own->number].data[0];
    float errors[2] = {0};
    FOR_EACH_IN_MASK (&speck->core, x, y) {
        const int column = speck->corner.x + x, row = speck->corner.y + y;
        const int wanted = truth[row * dustless->width + column];
        const int left = speck_own_at(speck, x, y) - wanted;
        const int filled = speck_filling(speck, 0, &(PlaneShape){.depth = 8}, column, row) - wanted;
        errors[0] += (float)(left * left);
        errors[1] += (float)(filled * filled);
    }
    floats_write(facts, sizeof(*facts));
    floats_write(errors, sizeof(errors));
}

void specks_print(const Clip *dustless, const Clip *dusty, Processor *processor)
{
    avd_settings wanted = AVD_SETTINGS_INIT;
    wanted.dust = 1;
    const Settings settings = clip_settings(dustless, dusty, &wanted);
    Restorer *restorer;
    Surface planes[CLIP_FRAMES][AVD_MAX_PLANES];
    check(restorer_open(&restorer, processor, &settings));
    restorer_watch(restorer, print_speck, (void *)dustless);
    for (int frame = 0; frame < dusty->frames; frame++) {
        for (int p = 0; p < AVD_MAX_PLANES; p++)
            planes[frame][p] =
                (Surface){dusty->planes[frame].data[p], dusty->planes[frame].stride[p],
                          settings.shapes[p].width, settings.shapes[p].height, ELEMENT_U8};
        check(restorer_add(restorer, planes[frame]));
    }
    restorer_finish(restorer, true, &(Defects){0});
    restorer_close(&restorer);
}
