#include "commands/commands.h"

#include "support/escape.h"
#include "support/json.h"
#include "work/data.h"
#include "work/embedding.h"
#include "work/evidence.h"

#include <math.h>
#include <string.h>

enum { LABEL_COLUMN = 18, BASIS_COLUMN = 27 };

typedef struct {
    session *run;
    size_t top;
    double rate;
    size_t name_width;
    bool headed; /* the table's header has been printed */
    bool named;  /* somebody has been recognised */

    arena batch;
    fm_matches_t **next; /* The results that are yet to be printed, one for each face. */
} search;

static void print_json(const session *run, const sample *item, const float *box,
                       const fm_faces_t *faces, size_t face, const fm_matches_t *matches)
{
    json_open_sample(item);
    json_text("label", fm_matches_identity(matches));
    json_open("matches", '[');
    for (size_t rank = 0; rank < fm_matches_count(matches); rank++) {
        json_open(NULL, '{');
        json_text("label", fm_matches_label(matches, rank));
        json_number("distance", fm_matches_distance(matches, rank));
        json_number("probability", fm_matches_probability(matches, rank));
        json_text("source", fm_matches_source(matches, rank));
        json_close('}');
    }
    json_close(']');
    json_number("threshold", fm_matches_threshold(matches));
    json_basis(fm_matches_verdict(matches, 0));
    json_pixels("box", box, BOX_VALUES);
    json_quality(faces, face);
    if (wants_live(run))
        json_liveness(fm_faces_liveness_score(faces, face), fm_faces_live(faces, face));
    json_text("metadata", fm_matches_metadata(matches));
    json_model_used(run);
    json_close('}');
}

static void print_cells(const search *query, const char *file, const char *answer,
                        const char *nearest)
{
    put_plain(stdout, file, query->name_width);
    printf("  ");
    put_plain(stdout, answer, LABEL_COLUMN);
    printf("  ");
    put_plain(stdout, nearest, LABEL_COLUMN);
}

static void print_figure(int width, double value)
{
    if (isfinite(value))
        printf("  %*.4f", width, value);
    else
        printf("  %*s", width, "-");
}

static void print_rows(search *query, const sample *item, const float *box, bool is_refused,
                       const fm_matches_t *matches)
{
    progress_clear();
    if (!query->headed) {
        print_cells(query, "file", "person", "nearest");
        printf("  distance  probability  threshold  %-*s%s\n", box ? BASIS_COLUMN : 0, "basis",
               box ? "  box" : "");
        query->headed = true;
    }
    const char *no_name = is_refused ? "(not live)" : "(unknown)";
    const char *answer = fm_matches_identity(matches) ? fm_matches_identity(matches) : no_name;
    for (size_t rank = 0; rank < LARGER(fm_matches_count(matches), 1); rank++) {
        const char *nearest = fm_matches_label(matches, rank);
        print_cells(query, rank ? "" : item->name, rank ? "" : answer, nearest ? nearest : "-");
        print_figure((int)strlen("distance"), fm_matches_distance(matches, rank));
        print_figure((int)strlen("probability"), fm_matches_probability(matches, rank));
        if (rank == 0) {
            print_figure((int)strlen("threshold"), fm_matches_threshold(matches));
            printf("  ");
            print_basis(fm_matches_verdict(matches, 0), box ? BASIS_COLUMN : 0);
        }
        if (rank == 0 && box) {
            printf("  ");
            print_box(box);
        }
        if (rank == 0 && fm_matches_metadata(matches)) {
            printf("  ");
            put_plain(stdout, fm_matches_metadata(matches), 0);
        }
        putchar('\n');
    }
}

/*
 * Whether its template is all that a search needs. The faces of one photo compete for names, and
 * liveness is the picture's.
 */
static bool stands_alone(const session *run, const embedded *photo)
{
    return photo->count == 1 && !(photo->faces && wants_live(run));
}

static bool search_batch(void *context, const embedded *photos, size_t count)
{
    search *query = context;
    const session *run = query->run;
    const size_t length = fm_model_template_length(run->model);
    size_t faces = 0, singles = 0;
    for (size_t i = 0; i < count; i++)
        faces += photos[i].count;
    arena_free(&query->batch);
    float *templates = arena_array(&query->batch, count, length * sizeof(float));
    fm_matches_t **found = arena_array(&query->batch, count, sizeof(fm_matches_t *));
    fm_matches_t **place = query->next = arena_array(&query->batch, faces, sizeof(fm_matches_t *));
    for (size_t i = 0; i < count; i++)
        if (stands_alone(run, &photos[i]))
            memcpy(templates + length * singles++, photos[i].templates, length * sizeof(float));
    TRY(singles == 0 ||
        check(fm_gallery_match_templates(run->gallery, templates, singles, length, query->top,
                                         query->rate, run->options, found)));
    for (size_t i = 0; i < count; place += photos[i++].count) {
        if (stands_alone(run, &photos[i]))
            *place = *found++;
        else if (photos[i].count > 0)
            TRY(check(fm_gallery_match_result(run->gallery, photos[i].origin.results,
                                              photos[i].origin.index, query->top, query->rate,
                                              run->options, place, photos[i].count)));
    }
    return true;
}

static bool print_faces(void *context, const sample *item, const embedded *faces)
{
    search *query = context;
    for (size_t i = 0; i < faces->count; i++, query->next++) {
        const float *box = faces->boxes ? faces->boxes + i * BOX_VALUES : NULL;
        if (query->run->json)
            print_json(query->run, item, box, faces->faces, i, *query->next);
        else
            print_rows(query, item, box, wants_live(query->run) && !fm_faces_live(faces->faces, i),
                       *query->next);
        query->named |= fm_matches_identity(*query->next) != NULL;
        fm_matches_destroy(*query->next);
    }
    return true;
}

bool command_match(session *run)
{
    search query = {run, 1, given(run, FLAG_CLOSED_SET) ? FM_CLOSED_SET : FM_DEFAULT_RATE};
    TRY(at_most_one_of(&run->given, WITH(FAR) | WITH(CLOSED_SET)));
    TRY(flag_count(&run->given, FLAG_TOP, 1, SIZE_MAX, &query.top));
    TRY(flag_rate(&run->given, &query.rate));
    sample_list samples = {0};
    TRY(load_gallery(run) && load_files(run, &samples));
    query.name_width = name_width(&samples);
    const fm_face_choice_t choice = given(run, FLAG_ALL_FACES) ? FM_FACE_ALL : FM_FACE_LARGEST;
    const bool matched = embed_in_batches(run, &samples, choice, search_batch, print_faces, &query);
    arena_free(&query.batch);
    if (!query.named && run->exit_status == 0)
        run->exit_status = EXIT_NOT_ACCEPTED;
    return matched;
}
