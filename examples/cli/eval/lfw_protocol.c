#include "eval/lfw_protocol.h"

#include "input/names.h"
#include "work/data.h"

#define NO_PART SIZE_MAX

typedef struct {
    session *run;
    lfw_protocol *lfw;
    const char *folder;
    sample_list all; /* every picture of DATA */
    name_index index;
    size_t *part_of; /* for each of those */
} loader;

static bool find_lists(loader *load, const char *needed)
{
    static const char *const PLACES[] = {".", "../lfw-protocol", ".."};
    session *run = load->run;
    load->folder = given(run, FLAG_PROTOCOL);
    for (size_t i = 0; !load->folder && i < COUNT_OF(PLACES); i++) {
        const char *place = join_path(run->memory, run->given.operands[0], PLACES[i]);
        if (path_exists(join_path(run->memory, place, needed)))
            load->folder = place;
    }
    return load->folder ||
           FAIL("LFW's '%s' is neither in nor beside '%s'; name its folder with --protocol", needed,
                run->given.operands[0]);
}

static bool place_in_part(loader *load, size_t picture, size_t part, const char *list, size_t line)
{
    if (load->part_of[picture] != NO_PART && load->part_of[picture] != part)
        return FAIL(
            "'%s', line %zu: '%s' is in two folds, so it would be both trained and tested on", list,
            line, load->all.items[picture].file);
    load->part_of[picture] = part;
    return true;
}

static bool load_pair_list(loader *load, const char *name, size_t first_part)
{
    session *run = load->run;
    lfw_protocol *lfw = load->lfw;
    list_source source;
    pair_list list;
    sample_pair *pairs = NULL;
    TRY(read_list(run, join_path(run->memory, load->folder, name), run->memory, &source) &&
        parse_pairs(source, &list));
    if ((lfw->view == 2) != (list.folds > 1))
        return FAIL("'%s' has %zu folds; in View 2 the first line gives their number and size, as "
                    "'10 300', and in "
                    "View 1 only the size",
                    list.name, list.folds);
    TRY(find_pairs(&load->index, &list, &pairs));
    const size_t per_fold = list.count / list.folds;
    for (size_t i = 0; i < list.count; i++) {
        TRY(place_in_part(load, pairs[i].first, first_part + i / per_fold, list.name,
                          list.items[i].line));
        TRY(place_in_part(load, pairs[i].second, first_part + i / per_fold, list.name,
                          list.items[i].line));
        *APPEND(run->memory, lfw->pairs, lfw->pair_count) = pairs[i];
    }
    if (first_part == 0) {
        lfw->folds = list.folds;
        lfw->pairs_per_fold = per_fold;
    }
    return true;
}

static bool load_people_list(loader *load, const char *name, size_t first_part)
{
    session *run = load->run;
    list_source source;
    people_list list;
    TRY(read_list(run, join_path(run->memory, load->folder, name), run->memory, &source) &&
        parse_people(source, &list));
    for (const lfw_person *person = list.items; person < list.items + list.count; person++) {
        for (size_t number = 1; number <= person->pictures; number++) {
            size_t picture = 0;
            TRY(find_sample(&load->index, lfw_picture_name(run->memory, person->name, number), true,
                            list.name, person->line, &picture));
            TRY(place_in_part(load, picture, first_part + person->fold, list.name, person->line));
            load->all.items[picture].label = person->name;
        }
    }
    return true;
}

static bool load_lists(loader *load)
{
    const bool unrestricted = load->lfw->unrestricted;
    if (load->lfw->view == 2)
        return find_lists(load, "pairs.txt") && load_pair_list(load, "pairs.txt", 0) &&
               (!unrestricted || load_people_list(load, "people.txt", 0));
    TRY(find_lists(load, "pairsDevTest.txt") && load_pair_list(load, "pairsDevTest.txt", 0));
    return unrestricted ? load_people_list(load, "peopleDevTrain.txt", 1)
                        : load_pair_list(load, "pairsDevTrain.txt", 1);
}

/* In the order of the folder, so that the order of one fold's pairs has no bearing on another. */
static void keep_named_pictures(const loader *load)
{
    arena *memory = load->run->memory;
    lfw_protocol *lfw = load->lfw;
    size_t *new_place = arena_array(memory, load->all.count, sizeof *new_place);
    lfw->part_of = arena_array(memory, load->all.count, sizeof *lfw->part_of);
    for (size_t i = 0; i < load->all.count; i++) {
        if (load->part_of[i] == NO_PART)
            continue;
        new_place[i] = lfw->samples.count;
        lfw->part_of[lfw->samples.count] = load->part_of[i];
        *APPEND(memory, lfw->samples.items, lfw->samples.count) = load->all.items[i];
    }
    for (size_t i = 0; i < lfw->pair_count; i++) {
        lfw->pairs[i].first = new_place[lfw->pairs[i].first];
        lfw->pairs[i].second = new_place[lfw->pairs[i].second];
    }
}

bool load_lfw_protocol(session *run, lfw_protocol *lfw)
{
    *lfw = (lfw_protocol){.view = 2, .unrestricted = given(run, FLAG_UNRESTRICTED) != NULL};
    TRY(at_most_one_of(&run->given, WITH(RESTRICTED) | WITH(UNRESTRICTED)));
    TRY(flag_count(&run->given, FLAG_VIEW, 1, 2, &lfw->view));
    if (run->given.operand_count != 1 || !is_folder(run->given.operands[0]))
        return FAIL(
            "eval lfw takes one DATA: the folder of LFW's pictures, as PERSON/PERSON_0001.jpg");
    loader load = {run, lfw};
    TRY(add_file(run, run->given.operands[0], &load.all));
    load.index = index_samples(run->memory, &load.all);
    load.part_of = arena_array(run->memory, load.all.count, sizeof *load.part_of);
    for (size_t i = 0; i < load.all.count; i++)
        load.part_of[i] = NO_PART;
    TRY(load_lists(&load));
    keep_named_pictures(&load);
    return add_landmarks(run, &lfw->samples);
}
