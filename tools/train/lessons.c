#include "tools/train/lessons.h"

#include <string.h>

#include "base/common.h"
#include "tools/train/crop.h"
#include "tools/train/floats.h"
#include "tools/train/random.h"

#define CROPS_PER_STEP 9
/* Every third is from a scene too short for whole tubes, and counts this much. */
#define SHORT_IMPORTANCE 0.25f

/* Only a few examples are in memory, and one is replaced every so many steps. */
#define HELD_EXAMPLES 120
#define TURNOVER      2

/* Where a model is used. Later ones learn from the pilots that earlier ones make. */
typedef struct Course {
    const char *name;
    avd_preset preset;
    int round;
    int chroma_percent;
} Course;

static const Course courses[MODELS] = {
    [MODEL_QUICK] = {"quick", AVD_PRESET_FAST, 0, 25},
    [MODEL_LUMA] = {"luma", AVD_PRESET_MEDIUM, 0, 0},
    [MODEL_CHROMA] = {"chroma", AVD_PRESET_MEDIUM, 0, 100},
    [MODEL_PILOT] = {"pilot", AVD_PRESET_SLOW, 1, 20},
    [MODEL_WIDE] = {"wide", AVD_PRESET_VERYSLOW, 2, 20},
};

/* A whole clip, and its first few frames. */
typedef struct Held {
    Example whole, opening;
} Held;

typedef struct Material {
    char **paths; /* clean and noisy in turn */
    int pairs, taken;
    Processor *processor;
    Held held[HELD_EXAMPLES];
} Material;

static void take_next(Material *material, const Course *course)
{
    static const int short_scenes[] = {1, 2, 5, 1, 3, 6, 12};
    char **paths = material->paths + (ptrdiff_t)2 * (material->taken % material->pairs);
    Held *held = &material->held[material->taken++ % HELD_EXAMPLES];
    example_free(&held->whole);
    example_free(&held->opening);
    clip_free(&held->whole.clean);

    Clip clean, noisy;
    clip_read(&clean, paths[0]);
    clip_read(&noisy, paths[1]);
    example_prepare(&held->whole, &clean, &noisy, course->preset, course->round, true,
                    material->processor);
    Clip opening = noisy;
    clean.frames = opening.frames =
        imin(short_scenes[random_below(COUNT_OF(short_scenes))], clean.frames);
    example_prepare(&held->opening, &clean, &opening, course->preset, course->round, true,
                    material->processor);
    clip_free(&noisy);
}

static Lesson choose_lesson(Material *material, const Course *course, bool short_scene)
{
    Held *held = &material->held[random_below(HELD_EXAMPLES)];
    return (Lesson){
        .example = short_scene ? &held->opening : &held->whole,
        .round = course->round,
        .plane = random_below(100) < course->chroma_percent ? 1 + random_below(2) : 0,
        .importance = short_scene ? SHORT_IMPORTANCE : 1,
    };
}

static void teach_step(Material *material, const Course *course, int units)
{
    static Network networks[CROPS_PER_STEP];
    Lesson lessons[CROPS_PER_STEP];
    for (int i = 0; i < CROPS_PER_STEP; i++) {
        lessons[i] = choose_lesson(material, course, i % 3 == 0);
        const Example *example = lessons[i].example;
        Circumstances given;
        gain_circumstances(&given, &example->noise[lessons[i].plane], example->length);
        floats_write(&given, sizeof(given));
    }
    for (Network *network = networks; network < networks + CROPS_PER_STEP; network++) {
        network->guided = course - courses >= MODEL_CHROMA;
        network->units = units;
        for (int set = 0; set < GAIN_SETS; set++)
            if (!floats_read(network->fitted[set], units * sizeof(FittedUnit)))
                errx(1, "standard input: cut short");
    }
    float error = 0;
    for (int i = 0; i < CROPS_PER_STEP; i++) {
        error += crop_learn(&networks[i], &lessons[i]) / CROPS_PER_STEP;
        for (int set = 0; set < GAIN_SETS; set++)
            floats_write(networks[i].slopes[set], units * sizeof(FittedUnit));
    }
    floats_write(&error, sizeof(error));
}

bool lessons_teach(const char *model, char **paths, int pairs, Processor *processor)
{
    const Course *course = courses;
    while (strcmp(model, course->name) != 0)
        if (++course == courses + MODELS)
            return false;
    static Material material;
    material.paths = paths;
    material.pairs = pairs;
    material.processor = processor;
    float units;
    for (int step = 0; floats_read(&units, sizeof(units)); step++) {
        while (material.taken < HELD_EXAMPLES + step / TURNOVER)
            take_next(&material, course);
        teach_step(&material, course, iclip((int)units, 1, MAX_UNITS));
    }
    return true;
}
