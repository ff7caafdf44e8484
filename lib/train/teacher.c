/*
 * A student is calibrated on people who were held back, and a folder of unnamed photos may show
 * each person many times. So faces that the teacher accepts as one person are linked, and each
 * connected set counts as a person. A missed link makes two photos of one person a pair of
 * strangers, which only tightens the thresholds. A false one would loosen them, so links are
 * strict.
 */
#include "train/teacher.h"

#include "cluster/neighbours.h"
#include "core/parallel.h"
#include "learn/pairs.h"

#include <math.h>

/* The chance that a face is linked to any stranger at all. */
static const double FALSE_LINKS = 0.05;

/* Under the teacher, people's names have an area under the ROC curve near 1, and others near 0.5.
 */
static const double LEAST_AREA_OF_NAMES = 0.75;

enum { PAIRS_OF_NAMES = 2000 };

fm_status_t fm_teacher_settle_options(const fm_model_t *teacher, fm_options_t *options)
{
    const fm_pipeline *pipeline = teacher->pipeline;
    if (!pipeline->extractor || !fm_pipeline_is_euclidean(pipeline))
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "a teacher must take pictures, and have a Euclidean distance");
    const fm_branch branch = fm_branch_of_options(options, 0);
    const fm_metric_choice metric = fm_option_choice(options, FM_KEY_METRIC, fm_in_branch(0));
    if ((metric != FM_METRIC_ISA && metric != FM_METRIC_LINEAR) ||
        fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL) > 1 ||
        branch.distance != FM_DISTANCE_EUCLIDEAN || !branch.normalize)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "a student is one branch of metric=isa or linear, with a Euclidean distance "
                       "and normalize=true; start from the preset isa");
    if (fm_option_is_empty(options, FM_KEY_INPUT) &&
        pipeline->extractor->locator.input == FM_INPUT_PHOTO)
        FM_TRY(fm_options_assign(options, "input", "photo"));
    FM_TRY(fm_options_assign(options, "distill", "true"));
    return fm_extractor_prepare(pipeline->extractor);
}

fm_status_t fm_teacher_check_features(const fm_extractor_t *extractor)
{
    if (!extractor || !fm_extractor_only_crop(extractor))
        return FM_FAIL(FM_ERROR_ARGUMENT, "a student learns from descriptors of pictures, and not "
                                          "from vectors or from a network");
    return FM_OK;
}

/* Of several faces in a photo, a box tells the teacher which one the student has taken. */
fm_status_t fm_teacher_embed(const fm_model_t *teacher, const fm_image_t *image,
                             const fm_faces_t *faces, float **face_template)
{
    *face_template = fm_alloc(teacher->pipeline->template_length, sizeof **face_template);
    if (!*face_template)
        return FM_ERROR_MEMORY;
    fm_image_t marked = *image;
    if (!isnan(faces->faces->score))
        marked.marks = (fm_marks){.box = faces->faces->box, .has_box = true};
    return fm_pipeline_embed(teacher->pipeline, &marked, *face_template);
}

typedef struct {
    const fm_decider *decider;
    fm_matrix templates;
    fm_normalizer *normalizers;
    uint32_t *parents; /* A connected set is a tree. */
} linking;

static uint32_t root_of(uint32_t *parents, uint32_t sample)
{
    while (parents[sample] != sample)
        sample = parents[sample] = parents[parents[sample]];
    return sample;
}

static fm_status_t normalize(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const linking *job = context;
    job->normalizers[sample] =
        fm_normalizer_of(job->decider->reference, fm_row(job->templates, sample));
    return FM_OK;
}

static bool are_linked(const linking *job, fm_thresholds thresholds, size_t first, size_t second)
{
    const fm_measure measure = job->decider->measure;
    const double distance = measure.between(measure.context, fm_row(job->templates, first),
                                            fm_row(job->templates, second));
    return distance <= thresholds.distance &&
           fm_score(job->normalizers[first], job->normalizers[second], distance) <=
               thresholds.cautious;
}

static fm_status_t link_faces(linking job, const fm_table *taught, size_t threads,
                              fm_progress progress, fm_arena *scratch)
{
    const size_t count = taught->row_count;
    job.templates = fm_matrix_new(scratch, count, taught->columns);
    job.normalizers = FM_NEW(scratch, fm_normalizer, count);
    fm_neighbours *neighbours = FM_NEW(scratch, fm_neighbours, count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_table_gather(taught, NULL, 0, job.templates);
    FM_TRY(fm_parallel_for(count, threads, normalize, &job, progress));
    FM_TRY(fm_find_neighbours(
        &(fm_neighbour_search){job.templates, job.parents, count, count, NULL, threads}, progress,
        neighbours));
    const fm_thresholds thresholds =
        fm_thresholds_at(job.decider, fmin(FALSE_LINKS / (double)count, FM_DEFAULT_PAIR_RATE));
    for (uint32_t sample = 0; sample < count; sample++) {
        for (size_t i = 0; i < neighbours[sample].count; i++) {
            const uint32_t other = neighbours[sample].rows[i];
            if (are_linked(&job, thresholds, sample, other)) {
                const uint32_t root = root_of(job.parents, sample);
                job.parents[root_of(job.parents, other)] = root;
            }
        }
    }
    return FM_OK;
}

/* Photos are often filed by date or event, and a folder's name is then taken for a person's. */
static fm_status_t drop_false_names(fm_measure measure, fm_arena *scratch, int32_t *people,
                                    fm_dataset *data)
{
    fm_dataset named = *data;
    named.pair_count = 0;
    const fm_pair_kinds kinds = fm_pairs_present(&named);
    if (!kinds.same)
        return FM_OK;
    double area = 0; /* A single name is no more than the folder that holds everything. */
    if (kinds.different) {
        const fm_pair_list list = fm_pairs_draw(&named, PAIRS_OF_NAMES, &(fm_random){0}, scratch);
        float *distances = FM_NEW(scratch, float, list.count);
        if (scratch->failed)
            return FM_ERROR_MEMORY;
        for (size_t p = 0; p < list.count; p++)
            distances[p] = measure.between(measure.context, data->taught.rows[list.pairs[p].first],
                                           data->taught.rows[list.pairs[p].second]);
        FM_TRY(fm_pairs_auc(list, distances, &area));
    }
    if (area >= LEAST_AREA_OF_NAMES)
        return FM_OK;
    if (kinds.different)
        fm_warn(
            "the names do not tell apart the people that the teacher sees, so they were not used");
    for (size_t sample = 0; sample < data->samples; sample++)
        people[sample] = FM_NOBODY;
    data->person_count = 0;
    return FM_OK;
}

/* A set takes the name of its first named sample, and one without any becomes a new person. */
static fm_status_t number_people(uint32_t *parents, bool is_linked, fm_arena *scratch,
                                 int32_t *people, fm_dataset *data)
{
    int32_t *person_of_root = FM_NEW(scratch, int32_t, data->samples); /* from 1; 0 for none */
    bool *is_paired = FM_NEW(scratch, bool, data->samples);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (size_t p = 0; p < data->pair_count; p++)
        is_paired[data->pairs[p].first] = is_paired[data->pairs[p].second] = true;
    for (uint32_t sample = (uint32_t)data->samples; sample-- > 0;)
        if (people[sample] != FM_NOBODY)
            person_of_root[root_of(parents, sample)] = people[sample] + 1;
    for (uint32_t sample = 0; sample < data->samples; sample++) {
        int32_t *person = &person_of_root[root_of(parents, sample)];
        if (people[sample] != FM_NOBODY || is_paired[sample])
            continue;
        if (!is_linked)
            return FM_FAIL(FM_ERROR_CALIBRATION,
                           "the teacher is not calibrated, so it cannot tell which unnamed photos "
                           "show one person; give it a reference set, or name every photo");
        if (*person == 0)
            *person = (int32_t)++data->person_count;
        people[sample] = *person - 1;
    }
    data->people = people;
    return FM_OK;
}

fm_status_t fm_teacher_find_people(const fm_model_t *teacher, size_t threads, fm_progress progress,
                                   fm_arena *arena, fm_dataset *data)
{
    fm_arena scratch = {0};
    int32_t *people = fm_arena_copy(arena, data->people, data->samples, sizeof *people);
    uint32_t *parents = FM_NEW(&scratch, uint32_t, data->samples);
    fm_status_t status = people && parents ? FM_OK : FM_ERROR_MEMORY;
    for (uint32_t sample = 0; status == FM_OK && sample < data->samples; sample++)
        parents[sample] = sample;
    if (status == FM_OK)
        status = drop_false_names(teacher->decider.measure, &scratch, people, data);
    if (status == FM_OK && teacher->decider.calibration && data->samples > 1)
        status = link_faces((linking){&teacher->decider, .parents = parents}, &data->taught,
                            threads, progress, &scratch);
    if (status == FM_OK)
        status =
            number_people(parents, teacher->decider.calibration != NULL, &scratch, people, data);
    fm_arena_free(&scratch);
    return status;
}
