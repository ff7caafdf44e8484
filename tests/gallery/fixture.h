/*
 * What the gallery's suites start from: an empty gallery, whose model leaves vectors as they are.
 * A suite that is built with STORED, a file's name, gets one that was loaded from there.
 */
#ifndef FM_TESTS_GALLERY_FIXTURE_H
#define FM_TESTS_GALLERY_FIXTURE_H

#include "support/crowd.h"

#include <stdio.h>

enum { LENGTH = 20 };

static const crowd_kind KIND = {LENGTH, 0.2F, true};

static fm_model_t *model;
static fm_gallery_t *gallery;

static void set_up(void)
{
    model = make_plain_model(KIND, 200, "");
    ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
#ifdef STORED
    ASSERT_OK(fm_gallery_save(gallery, STORED));
    fm_gallery_destroy(gallery);
    ASSERT_OK(fm_gallery_load(STORED, NULL, &gallery));
#endif
}

static inline bool storage_is_available(void)
{
#ifdef STORED
    return !strstr(STORED, ".db") || run_with_databases();
#else
    return true;
#endif
}

static void tear_down(void)
{
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
}

/* The model, calibrated on other people. */
static inline fm_model_t *recalibrated(void)
{
    static const char *const LABELS[] = {"a", "a", "b", "b", "c", "c"};
    fm_arena arena = {0};
    const fm_dataset crowd = draw_crowd(KIND, 3, 2, &(fm_random){1}, &arena);
    fm_model_t *copy = NULL;
    ASSERT_OK(fm_model_calibrate(model, photo_of(&crowd, 0), 6, LENGTH, LABELS, NULL, NULL, &copy));
    fm_arena_free(&arena);
    return copy;
}

typedef struct {
    float values[LENGTH];
} face;

/* Each number gives its own template. */
static inline face face_of(size_t number)
{
    fm_arena arena = {0};
    const fm_dataset crowd = draw_crowd(KIND, 1, 1, &(fm_random){~number}, &arena);
    face drawn;
    memcpy(drawn.values, photo_of(&crowd, 0), sizeof drawn);
    fm_arena_free(&arena);
    return drawn;
}

static inline void enroll(fm_gallery_t *into, size_t number, const char *label, const char *source)
{
    const face drawn = face_of(number);
    ASSERT_OK(fm_gallery_enroll_template(into, drawn.values, LENGTH, label, source));
}

/* Labels the person by the number. */
static inline void enroll_numbered(fm_gallery_t *into, size_t number)
{
    char label[32];
    snprintf(label, sizeof label, "%zu", number);
    enroll(into, number, label, NULL);
}

static inline fm_matches_t *match(const fm_gallery_t *in, size_t number, size_t top, double rate)
{
    const face drawn = face_of(number);
    fm_matches_t *matches = NULL;
    ASSERT_OK(fm_gallery_match_template(in, drawn.values, LENGTH, top, rate, NULL, &matches));
    return matches;
}

/* Each template's label and a space. The text lasts until the next call. */
static inline const char *labels_of(const fm_gallery_t *in)
{
    static char text[256];
    fm_roster_t *roster = NULL;
    ASSERT_OK(fm_gallery_list(in, NULL, &roster));
    text[0] = '\0';
    for (size_t i = 0, length = 0; i < fm_roster_count(roster) && length < sizeof text; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s ",
                                   fm_roster_label(roster, i));
    fm_roster_destroy(roster);
    return text;
}

static inline size_t people_in(const char *path)
{
    fm_gallery_t *loaded = NULL;
    ASSERT_OK(fm_gallery_load(path, NULL, &loaded));
    const size_t people = fm_gallery_person_count(loaded);
    fm_gallery_destroy(loaded);
    return people;
}

#endif
