/*
 * Boosts the cascade. An example of class y = +-1 and score s weighs exp(-y s / VOTE_UNIT), scaled
 * so that the classes weigh the same, and a leaf votes
 *
 *     SHRINKAGE x VOTE_UNIT x 1/2 ln(weight of its faces / weight of its others).
 *
 * Each stage's threshold gives up a small share of the faces. The other windows that it drops
 * are replaced by scanning new scenes for ones that the cascade so far still passes.
 */
#include "fern.h"
#include "train.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VOTE_UNIT 48.0F
#define SHRINKAGE 0.6F
#define LEAF_PRIOR 2e-4F /* Added to both weights of a leaf. */
#define HEAVIEST 40.0F   /* No example weighs more than this many average ones. */
#define REFILL_BELOW 0.6 /* The share of the other windows left when more are sought. */

/* Stage s drops FIRST_LOSS / (1 + s / HALVING_STAGE) of the faces: most where that saves most time.
 */
#define FIRST_LOSS 7e-3
#define HALVING_STAGE 3.0

/* How far from a face the scan's nearest window can be: in the reference frame, and as a factor. */
#define WINDOW_SHIFT 2.5F
#define WINDOW_LOG_SCALE 0.1F

enum {
    SLACK = 16, /* More finds few more faces, in far more time. */
    FACES_PER_THUMBNAIL = 5,
    OTHERS_PER_THUMBNAIL = 4,
    WINDOWS_PER_SCENE = 24,
    THUMBNAILS_PER_SEARCHED_SCENE = 3, /* It bounds one search for other windows. */
    STAGES_BETWEEN_LATE_SEARCHES = 4
};

typedef struct {
    window_set *others;
    fm_random *random;
    size_t passed; /* In the scene being scanned. */
} window_harvest;

static window_set allocate_examples(size_t capacity)
{
    return (window_set){allocate(capacity, sizeof(window_values)), allocate(capacity, sizeof(int)),
                        allocate(capacity, sizeof(float)), 0};
}

static void release_examples(window_set *examples)
{
    free(examples->windows);
    free(examples->scores);
    free(examples->weights);
}

static window_set draw_faces(const picture_set *pictures, fm_random *random)
{
    const size_t count = FACES_PER_THUMBNAIL * pictures->thumbnail_count;
    window_set faces = allocate_examples(count);
    for (; faces.count < count; faces.count++) {
        drawn_scene scene =
            scene_with_face(&pictures->thumbnails[faces.count / FACES_PER_THUMBNAIL], random);
        const fm_similarity pose = fm_pose_of_box(fm_pose_box(fm_pose_of_shape(&scene.shape)));
        fm_point centre = fm_reference_centre;
        centre.x += uniform_between(random, -WINDOW_SHIFT, WINDOW_SHIFT);
        centre.y += uniform_between(random, -WINDOW_SHIFT, WINDOW_SHIFT);
        const float scale = expf(uniform_between(random, -WINDOW_LOG_SCALE, WINDOW_LOG_SCALE));
        const fm_similarity miss = fm_similarity_between(fm_reference_centre, centre, scale, 0);
        fm_cascade_window(&scene.pyramid, fm_similarity_compose(pose, miss),
                          faces.windows[faces.count].values);
        scene_release(&scene);
    }
    return faces;
}

/* Keeps a uniform sample of a scene's windows, by reservoir, just past the end of the list. */
static fm_status_t keep_window(void *context, const fm_window *window)
{
    window_harvest *harvest = context;
    size_t slot = harvest->passed++;
    if (slot >= WINDOWS_PER_SCENE)
        slot = fm_random_below(harvest->random, harvest->passed);
    if (slot >= WINDOWS_PER_SCENE)
        return FM_OK;
    slot += harvest->others->count;
    harvest->others->scores[slot] = window->score;
    for (ptrdiff_t line = 0; line < FM_WINDOW_LINES; line++)
        memcpy(harvest->others->windows[slot].values + line * FM_WINDOW_SIDE,
               window->values + line * window->stride, FM_WINDOW_SIDE);
    return FM_OK;
}

static void seek_others(const picture_set *pictures, const fm_cascade *cascade, size_t wanted,
                        fm_random *random, window_set *others)
{
    const size_t most_scenes = pictures->thumbnail_count / THUMBNAILS_PER_SEARCHED_SCENE;
    size_t passed = 0;
    size_t scenes = 0;
    for (; scenes < most_scenes && others->count < wanted; scenes++) {
        drawn_scene scene = scene_without_face(pictures, random);
        window_harvest harvest = {others, random, 0};
        require(fm_cascade_scan(cascade, &scene.pyramid, EVERY_SIDE, keep_window, &harvest));
        others->count += FM_MIN(harvest.passed, WINDOWS_PER_SCENE);
        passed += harvest.passed;
        scene_release(&scene);
    }
    printf("cascade: %d stages pass %.2f windows of a scene without a face; %zu are at hand\n",
           cascade->stage_count, (double)passed / (double)scenes, others->count);
}

/* Scales the weights to a sum of 1, after lowering those above `ceiling`. */
static void normalise(window_set *examples, float ceiling)
{
    double sum = 0;
    for (size_t i = 0; i < examples->count; i++) {
        examples->weights[i] = FM_MIN(examples->weights[i], ceiling);
        sum += examples->weights[i];
    }
    for (size_t i = 0; i < examples->count; i++)
        examples->weights[i] /= (float)sum;
}

static void weigh(window_set *examples, float sign)
{
    for (size_t i = 0; i < examples->count; i++)
        examples->weights[i] = expf(-sign * (float)examples->scores[i] / VOTE_UNIT);
    normalise(examples, INFINITY);
    normalise(examples, HEAVIEST / (float)examples->count);
}

static int leaf_of(const window_values *window, const uint16_t *probes)
{
    int leaf = 0;
    for (int i = 0; i < FM_FERN_PROBES; i += 2)
        leaf = 2 * leaf + (window->values[probes[i]] > window->values[probes[i + 1]]);
    return leaf;
}

static void add_fern(window_set classes[CLASS_COUNT], fm_random *random, uint16_t *probes,
                     int8_t *votes)
{
    weigh(&classes[FACE], 1);
    weigh(&classes[NOT_FACE], -1);
    choose_probes(classes, random, probes);

    float masses[CLASS_COUNT][FM_FERN_LEAVES] = {{0}};
    uint8_t *leaves[CLASS_COUNT];
    for (int class = 0; class < CLASS_COUNT; class ++) {
        leaves[class] = allocate(classes[class].count, 1);
        for (size_t i = 0; i < classes[class].count; i++)
            leaves[class][i] = (uint8_t)leaf_of(&classes[class].windows[i], probes);
        for (size_t i = 0; i < classes[class].count; i++)
            masses[class][leaves[class][i]] += classes[class].weights[i];
    }
    for (int leaf = 0; leaf < FM_FERN_LEAVES; leaf++) {
        float odds = (masses[FACE][leaf] + LEAF_PRIOR) / (masses[NOT_FACE][leaf] + LEAF_PRIOR);
        long vote = lroundf(SHRINKAGE * VOTE_UNIT * logf(odds) / 2);
        votes[leaf] = (int8_t)FM_MAX(-FM_FERN_LARGEST_VOTE, FM_MIN(vote, FM_FERN_LARGEST_VOTE));
    }
    for (int class = 0; class < CLASS_COUNT; class ++) {
        for (size_t i = 0; i < classes[class].count; i++)
            classes[class].scores[i] += votes[leaves[class][i]];
        free(leaves[class]);
    }
}

static int ascending(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

static int choose_threshold(const window_set *faces, int stage)
{
    int *sorted = allocate(faces->count, sizeof *sorted);
    memcpy(sorted, faces->scores, faces->count * sizeof *sorted);
    qsort(sorted, faces->count, sizeof *sorted, ascending);
    const double loss = FIRST_LOSS / (1 + stage / HALVING_STAGE);
    const int threshold = sorted[(size_t)(loss * (double)faces->count)];
    free(sorted);
    return threshold;
}

static void drop_below(window_set *examples, int threshold)
{
    for (size_t i = examples->count; i-- > 0;) {
        if (examples->scores[i] >= threshold)
            continue;
        examples->count--;
        examples->scores[i] = examples->scores[examples->count];
        examples->windows[i] = examples->windows[examples->count];
    }
}

void train_cascade(const training_corpus *corpus, fm_random *random, fm_cascade *cascade)
{
    const size_t wanted = OTHERS_PER_THUMBNAIL * corpus->training.thumbnail_count;
    window_set classes[CLASS_COUNT] = {[NOT_FACE] = allocate_examples(wanted + WINDOWS_PER_SCENE),
                                       [FACE] = draw_faces(&corpus->training, random)};
    window_set *others = &classes[NOT_FACE];
    int next_search = 0;
    memset(cascade, 0, sizeof *cascade);
    cascade->slack = SLACK;
    for (int stage = 0; stage < FM_CASCADE_STAGES; stage++) {
        if (stage >= next_search && (double)others->count < REFILL_BELOW * (double)wanted) {
            seek_others(&corpus->training, cascade, wanted, random, others);
            next_search = others->count < wanted ? stage + STAGES_BETWEEN_LATE_SEARCHES : 0;
        }
        if (others->count == 0)
            break;
        for (ptrdiff_t i = 0; i < FM_FERNS_PER_STAGE; i++) {
            const ptrdiff_t fern = (ptrdiff_t)stage * FM_FERNS_PER_STAGE + i;
            add_fern(classes, random, cascade->probes + fern * FM_FERN_PROBES,
                     cascade->votes + fern * FM_FERN_LEAVES);
        }
        cascade->thresholds[stage] = (int16_t)choose_threshold(&classes[FACE], stage);
        cascade->stage_count++;
        drop_below(&classes[FACE], cascade->thresholds[stage]);
        drop_below(others, cascade->thresholds[stage]);
    }
    release_examples(&classes[FACE]);
    release_examples(others);
}
