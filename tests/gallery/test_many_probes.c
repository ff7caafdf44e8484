#include "gallery/search/sweep.h"
#include "support/crowd.h"

#include <stdio.h>

enum { PEOPLE = 700, EACH = 3, PROBES = FM_SWEEP_PROBES + 88, TOP = 4 };

static const crowd_kind KINDS[] = {{21, 0.4F, true}, {64, 0.4F, false}, {130, 2, true}};

static void assert_equal(const fm_matches_t *one, const fm_matches_t *other)
{
    bool equal = fm_matches_count(one) == fm_matches_count(other) &&
                 fm_matches_threshold(one) == fm_matches_threshold(other) &&
                 !fm_matches_identity(one) == !fm_matches_identity(other);
    for (size_t rank = 0; equal && rank < fm_matches_count(one); rank++)
        equal = strcmp(fm_matches_label(one, rank), fm_matches_label(other, rank)) == 0 &&
                fm_matches_distance(one, rank) == fm_matches_distance(other, rank);
    ck_assert(equal);
}

/* Everybody's first photo stays out, and some people have one and the same other. */
START_TEST(a_batch_gives_the_answers_of_single_searches)
{
    const crowd_kind kind = KINDS[_i];
    fm_arena arena = {0};
    const fm_dataset crowd = draw_crowd(kind, PEOPLE, EACH, &(fm_random){5}, &arena);
    fm_model_t *model = make_plain_model(kind, 200, "");
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
    for (size_t sample = 0; sample < crowd.samples; sample++) {
        char label[32];
        snprintf(label, sizeof label, "%zu", sample / EACH);
        if (sample % EACH)
            ASSERT_OK(fm_gallery_enroll_template(
                gallery, photo_of(&crowd, sample % 50 ? sample : 1), kind.length, label, NULL));
    }
    static fm_matches_t *together[PROBES];
    ASSERT_OK(fm_gallery_match_templates(gallery, photo_of(&crowd, 0), PROBES, kind.length, TOP,
                                         0.5, NULL, together));
    for (size_t probe = 0; probe < PROBES; probe++) {
        fm_matches_t *alone = NULL;
        ASSERT_OK(fm_gallery_match_template(gallery, photo_of(&crowd, probe), kind.length, TOP, 0.5,
                                            NULL, &alone));
        assert_equal(together[probe], alone);
        fm_matches_destroy(alone);
        fm_matches_destroy(together[probe]);
    }
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_batch_gives_the_answers_of_single_searches, 0,
                        sizeof KINDS / sizeof *KINDS);
}
