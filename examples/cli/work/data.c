#include "work/data.h"

#include "input/encoding.h"
#include "input/names.h"
#include "input/npy.h"
#include "support/escape.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_NAME_COLUMN = 80 };

bool read_list(session *run, const char *path, arena *rows, list_source *source)
{
    SCRATCH(scratch);
    contents file;
    TRY(read_file(&scratch, path, run->max_list_bytes, "--max-list-bytes", &file));
    *source =
        (list_source){file.name, NULL, run->max_line_bytes, run->lists_people, run->memory, rows};
    return decode_text(run->memory, file, given(run, FLAG_ENCODING), &source->text);
}

static bool add_vectors(session *run, const char *path, sample_list *samples)
{
    SCRATCH(scratch);
    contents file;
    npy_matrix matrix;
    TRY(read_file(&scratch, path, run->max_array_bytes, "--max-array-bytes", &file) &&
        npy_parse(run->memory, file, &matrix));
    for (size_t row = 0; row < matrix.rows; row++) {
        sample *added = add_sample(run->memory, samples, path);
        added->name = arena_format(run->memory, "%s[%zu]", path, row);
        added->vector = matrix.values + row * matrix.columns;
        added->length = (uint32_t)matrix.columns;
        added->row = row;
    }
    return true;
}

static bool add_labelled_vectors(session *run, const char *path, const char *labels,
                                 sample_list *samples)
{
    const size_t first = samples->count;
    TRY(add_vectors(run, path, samples));
    if (!labels)
        return true;
    SCRATCH(scratch);
    list_source source;
    entry_list rows;
    TRY(read_list(run, labels, &scratch, &source) && parse_labels(source, &rows));
    if (rows.count != samples->count - first)
        return FAIL(
            "'%s' has %zu labels, but '%s' has %zu vectors; give one label a line, - for none, "
            "under the header 'label' if there is a title or another column",
            labels, rows.count, path, samples->count - first);
    for (size_t i = 0; i < rows.count; i++) {
        samples->items[first + i].label = rows.items[i].label;
        samples->items[first + i].metadata = rows.items[i].metadata;
    }
    return true;
}

static bool add_listed(session *run, const char *path, sample_list *samples)
{
    SCRATCH(scratch);
    list_source source;
    entry_list rows;
    TRY(read_list(run, path, &scratch, &source) && parse_labelled_files(source, &rows));
    const char *folder = folder_of(run->memory, path);
    for (size_t i = 0; i < rows.count; i++) {
        const char *file = locate_file(run->memory, rows.items[i].file, folder, ".");
        sample *added = add_sample(run->memory, samples, file);
        added->label = rows.items[i].label;
        added->metadata = rows.items[i].metadata;
    }
    return true;
}

static bool add_folder(session *run, const char *path, fm_folder_layout_t layout,
                       sample_list *samples)
{
    fm_pictures_t *found = NULL;
    const bool listed = check(fm_pictures_create(&found)) &&
                        check(fm_pictures_add_folder(found, path, layout, NULL, NULL));
    for (size_t i = 0; i < fm_pictures_count(found); i++) {
        const char *label = fm_pictures_label(found, i);
        sample *added = add_sample(run->memory, samples,
                                   arena_format(run->memory, "%s", fm_pictures_path(found, i)));
        added->label = label ? arena_format(run->memory, "%s", label) : NULL;
    }
    fm_pictures_destroy(found);
    return listed;
}

bool add_data(session *run, const char *path, const char *labels, sample_list *samples)
{
    const size_t first = samples->count;
    if (is_npy(path))
        TRY(add_labelled_vectors(run, path, labels, samples));
    else if (labels)
        return FAIL("labels of their own go with a .npy file, which '%s' is not", path);
    else if (is_folder(path))
        TRY(add_folder(run, path, FM_FOLDER_BY_PERSON, samples));
    else if (fm_path_is_picture(path))
        return FAIL("'%s' is one picture; DATA is a folder of PERSON/PHOTO, a CSV of file,label, "
                    "or a .npy file",
                    path);
    else
        TRY(add_listed(run, path, samples));
    return samples->count > first || FAIL("'%s' holds no pictures or vectors", path);
}

bool add_file(session *run, const char *path, sample_list *samples)
{
    if (is_npy(path))
        return add_vectors(run, path, samples);
    if (!is_folder(path)) {
        add_sample(run->memory, samples, path);
        return true;
    }
    const size_t first = samples->count;
    TRY(add_folder(run, path, FM_FOLDER_UNLABELLED, samples));
    return samples->count > first || FAIL("'%s' holds no pictures", path);
}

bool add_landmarks(session *run, sample_list *samples)
{
    if (!given(run, FLAG_LANDMARKS))
        return true;
    SCRATCH(scratch);
    list_source source;
    entry_list rows;
    return read_list(run, given(run, FLAG_LANDMARKS), &scratch, &source) &&
           parse_landmarks(source, &rows) && attach_landmarks(&rows, samples);
}

bool add_operand_data(session *run, sample_list *samples)
{
    if (run->given.operand_count != 1)
        return FAIL(
            "give one DATA, not %zu: a folder of PERSON/PHOTO, a CSV of file,label, or a .npy file",
            run->given.operand_count);
    return add_data(run, run->given.operands[0], given(run, FLAG_LABELS), samples);
}

bool load_data(session *run, sample_list *samples)
{
    return add_operand_data(run, samples) && add_landmarks(run, samples);
}

static void add_file_among_many(session *run, const char *path, sample_list *samples)
{
    if (!add_file(run, path, samples))
        add_sample(run->memory, samples, path)->unreadable = true;
}

bool add_listed_paths(session *run, const char ***paths, size_t *count)
{
    const char *list = given(run, FLAG_FILES_FROM);
    if (!list)
        return true;
    SCRATCH(scratch);
    list_source source;
    entry_list rows;
    TRY(read_list(run, list, &scratch, &source) && parse_file_list(source, &rows));
    if (rows.count == 0)
        return FAIL("'%s' lists no files", rows.name);
    const char *folder = folder_of(run->memory, list);
    for (size_t i = 0; i < rows.count; i++)
        *APPEND(run->memory, *paths, *count) =
            locate_file(run->memory, rows.items[i].file, ".", folder);
    return true;
}

bool load_files(session *run, sample_list *samples)
{
    if (!given(run, FLAG_FILES_FROM) && run->given.operand_count == 0)
        return FAIL("name at least one file, or a list of them with --files-from");
    const char **listed = NULL;
    size_t count = 0;
    for (size_t i = 0; i < run->given.operand_count; i++)
        add_file_among_many(run, run->given.operands[i], samples);
    TRY(add_listed_paths(run, &listed, &count));
    for (size_t i = 0; i < count; i++)
        add_file_among_many(run, listed[i], samples);
    return add_landmarks(run, samples);
}

bool keep_labelled(sample_list *samples)
{
    const sample_list all = *samples;
    const char *example = NULL;
    samples->count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].label)
            samples->items[samples->count++] = all.items[i];
        else
            example = all.items[i].name;
    }
    if (samples->count == 0)
        return FAIL("nothing says who is who; put each person's photos into a folder of their "
                    "name, give --labels with vectors, or enrol one person with --name");
    if (example)
        warn("left out %zu without a person's name, such as '%s'", all.count - samples->count,
             example);
    return true;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(**(const char **const *)first, **(const char **const *)second);
}

/* Gives the pairs their files' full names, and adds each file once. */
static bool add_paired_files(session *run, pair_list *list, sample_list *samples)
{
    SCRATCH(scratch);
    const size_t count = 2 * list->count;
    const char ***names = arena_array(&scratch, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        if (list->items[i / 2].lfw)
            return FAIL("'%s' lists LFW's pairs; give the folder of its pictures too", list->name);
        names[i] = &list->items[i / 2].names[i % 2];
    }
    qsort((void *)names, count, sizeof *names, by_text);
    const char *folder = folder_of(&scratch, list->name), *written = NULL, *path = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!written || strcmp(written, *names[i]) != 0) {
            written = *names[i];
            path = absolute_path(run->memory, locate_file(run->memory, written, folder, "."));
        }
        *names[i] = path;
    }
    qsort((void *)names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || by_text((const void *)&names[i - 1], (const void *)&names[i]) != 0)
            add_sample(run->memory, samples, *names[i]);
    return add_landmarks(run, samples);
}

bool load_pairs(session *run, sample_list *samples, sample_pair **pairs, size_t *count)
{
    SCRATCH(scratch);
    list_source source;
    pair_list list;
    TRY(read_list(run, given(run, FLAG_PAIRS), &scratch, &source) && parse_pairs(source, &list));
    if (samples->count == 0)
        TRY(add_paired_files(run, &list, samples));
    const name_index index = index_samples(run->memory, samples);
    *count = list.count;
    return find_pairs(&index, &list, pairs);
}

typedef struct {
    const sample *item;
    size_t place;
} placed_sample;

static int by_person(const void *first, const void *second)
{
    const placed_sample *one = first;
    const placed_sample *other = second;
    int order = strcmp(one->item->label, other->item->label);
    if (order == 0)
        order = strcmp(one->item->file, other->item->file);
    return order ? order : (one->place > other->place) - (one->place < other->place);
}

people group_by_person(arena *memory, const sample_list *samples)
{
    placed_sample *sorted = arena_array(memory, samples->count, sizeof *sorted);
    for (size_t i = 0; i < samples->count; i++)
        sorted[i] = (placed_sample){&samples->items[i], i};
    qsort(sorted, samples->count, sizeof *sorted, by_person);
    people groups = {
        .members = arena_array(memory, samples->count, sizeof(size_t)),
        .starts = arena_array(memory, samples->count + 1, sizeof(size_t)),
        .person_of = arena_array(memory, samples->count, sizeof(size_t)),
    };
    for (size_t i = 0; i < samples->count; i++) {
        groups.count += i == 0 || strcmp(sorted[i - 1].item->label, sorted[i].item->label) != 0;
        groups.members[i] = sorted[i].place;
        groups.starts[groups.count] = i + 1;
        groups.person_of[sorted[i].place] = groups.count - 1;
    }
    return groups;
}

size_t name_width(const sample_list *samples)
{
    size_t width = strlen("file");
    for (size_t i = 0; i < samples->count; i++)
        width = LARGER(width, plain_width(samples->items[i].name));
    return SMALLER(width, WIDEST_NAME_COLUMN);
}
