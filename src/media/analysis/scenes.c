#include "src/media/analysis/scenes.h"

#include "src/media/common/compat.h"

#define PLACE_SIDE (AVD_MAP_SIDE / MEDIA_PLACES)

static void add_noise(NoiseSums *sums, const avd_noise *noise, const float *spectrum)
{
    const double power = noise->sigma * noise->sigma;
    sums->power += power;
    for (int i = 0; i < AVD_SPECTRUM_SIZE; i++)
        sums->spectrum[i] += power * spectrum[i];
    sums->sigma += noise->sigma;
    sums->coarseness += noise->coarseness;
    sums->persistence += noise->persistence;
    for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++) {
        if (noise->by_brightness[bin] < 0)
            continue;
        sums->by_brightness[bin] += noise->by_brightness[bin];
        sums->frames_with[bin]++;
    }
}

static void add_frame(SceneSums *sums, const Filtered *filtered)
{
    if (!sums->frames++) {
        sums->first_frame = filtered->info.number;
        sums->start = filtered->frame->pts;
    }
    sums->end = av_sat_add64(filtered->frame->pts, *compat_frame_duration(filtered->frame));
    for (int p = 0; p < AVD_MAX_PLANES; p++)
        add_noise(&sums->noise[p], &filtered->info.noise[p], filtered->info.spectra[p]);
    sums->specks += filtered->info.specks;
    sums->hot_pixels += filtered->info.hot_pixels;
    sums->flicker += filtered->info.flicker;
    sums->dusty_frames += filtered->info.specks > 0;
    for (int y = 0; y < AVD_MAP_SIDE; y++)
        for (int x = 0; x < AVD_MAP_SIDE; x++)
            sums->by_place[y / PLACE_SIDE][x / PLACE_SIDE] += filtered->info.luma_map[y][x];
}

static float mean(double sum, int64_t count)
{
    return count ? (float)(sum / (double)count) : -1;
}

static MediaScene describe(const Scenes *scenes, const SceneSums *sums)
{
    const double tick = av_q2d(scenes->input->video->time_base);
    MediaScene scene = {
        .first_frame = sums->first_frame,
        .frames = sums->frames,
        .start = tick * (double)av_sat_sub64(sums->start, scenes->input->first_frame->pts),
        .duration = tick * (double)av_sat_sub64(sums->end, sums->start),
        .planes = scenes->planes,
        .specks = mean(sums->specks, sums->frames),
        .hot_pixels = mean(sums->hot_pixels, sums->frames),
        .flicker = mean(sums->flicker, sums->frames),
        .dusty_share = mean(sums->dusty_frames, sums->frames),
    };
    for (int p = 0; p < scene.planes; p++) {
        const NoiseSums *from = &sums->noise[p];
        avd_noise *noise = &scene.noise[p];
        noise->sigma = mean(from->sigma, sums->frames);
        noise->coarseness = mean(from->coarseness, sums->frames);
        noise->persistence = mean(from->persistence, sums->frames);
        for (int i = 0; i < AVD_SPECTRUM_SIZE; i++)
            scene.spectra[p][i] = from->power > 0 ? (float)(from->spectrum[i] / from->power) : 1;
        for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++)
            noise->by_brightness[bin] = mean(from->by_brightness[bin], from->frames_with[bin]);
    }
    for (int y = 0; y < MEDIA_PLACES; y++)
        for (int x = 0; x < MEDIA_PLACES; x++)
            scene.by_place[y][x] =
                mean(sums->by_place[y][x], sums->frames * PLACE_SIDE * PLACE_SIDE);
    return scene;
}

void scenes_add(Scenes *scenes, const Filtered *filtered)
{
    const MediaJob *job = scenes->job;
    if (scenes->current.frames && (!filtered || filtered->info.flags & AVD_FRAME_SCENE_START)) {
        if (filtered)
            scenes->current.end = filtered->frame->pts;
        const MediaScene scene = describe(scenes, &scenes->current);
        if (job->each_scene)
            job->each_scene(job->scene_opaque, &scene);
        scenes->current = (SceneSums){0};
    }
    if (filtered) {
        add_frame(&scenes->current, filtered);
        add_frame(&scenes->whole, filtered);
    }
}

MediaScene scenes_whole(const Scenes *scenes)
{
    return describe(scenes, &scenes->whole);
}
