/* Rows go to the file as they come. With --all-faces their number is filled in at the end. */
#include "commands/commands.h"

#include "input/npy.h"
#include "support/escape.h"
#include "support/json.h"
#include "support/output.h"
#include "work/data.h"
#include "work/embedding.h"
#include "work/outputs.h"

#include <math.h>

typedef struct {
    const session *run;
    FILE *file;
    bool all_faces;
    size_t length, rows;
    size_t name_width;
} matrix_writer;

static void print_row(const matrix_writer *writer, const sample *item, const float *box)
{
    if (writer->run->json) {
        json_open(NULL, '{');
        json_text("file", item->file);
        json_count("row", writer->rows);
        json_pixels("box", box, BOX_VALUES);
        json_model_used(writer->run);
        json_close('}');
    } else if (writer->all_faces) {
        progress_clear();
        if (writer->rows == 0)
            printf("%6s  %-*s  box\n", "row", (int)writer->name_width, "file");
        printf("%6zu  ", writer->rows);
        put_plain(stdout, item->name, writer->name_width);
        printf("  ");
        if (box)
            print_box(box);
        putchar('\n');
    }
}

static bool write_rows(void *context, const sample *item, const embedded *faces)
{
    static const float MISSING = NAN;
    matrix_writer *writer = context;
    for (size_t i = 0; i < faces->count; i++, writer->rows++) {
        fwrite(faces->templates + i * writer->length, sizeof(float), writer->length, writer->file);
        print_row(writer, item, faces->boxes ? faces->boxes + i * BOX_VALUES : NULL);
    }
    if (faces->count == 0 && !writer->all_faces) {
        for (size_t i = 0; i < writer->length; i++)
            fwrite(&MISSING, sizeof MISSING, 1, writer->file);
        writer->rows++;
    }
    return true;
}

static bool write_matrix(session *run, const sample_list *samples, matrix_writer *writer)
{
    npy_write_header(writer->file, samples->count, writer->length);
    TRY(embed_each(run, samples, writer->all_faces ? FM_FACE_ALL : FM_FACE_LARGEST, write_rows,
                   writer));
    if (writer->rows == samples->count)
        return true;
    if (fseek(writer->file, 0, SEEK_SET) != 0)
        return FAIL("--all-faces cannot write to a pipe; name a file");
    npy_write_header(writer->file, writer->rows, writer->length);
    return true;
}

bool command_embed(session *run)
{
    const char *path = given(run, FLAG_OUTPUT);
    TRY(require_flag(&run->given, FLAG_OUTPUT) && check_writable(run->memory, path));
    TRY(at_most_one_of(&run->given, WITH(MODEL) | WITH(GALLERY)));
    sample_list samples = {0};
    TRY(load_files(run, &samples) && check_outputs_spare(&samples, &path, 1, KIND_ARRAY));
    TRY(given(run, FLAG_GALLERY) ? load_gallery(run) : load_model(run));
    output out;
    TRY(output_open(run->memory, path, &out));
    matrix_writer writer = {run, out.file, given(run, FLAG_ALL_FACES) != NULL,
                            fm_model_template_length(run->model),
                            .name_width = name_width(&samples)};
    TRY(output_close(&out, write_matrix(run, &samples, &writer)));
    if (!run->json && !writer.all_faces) {
        put_plain(stdout, path, 0);
        printf(": %zu x %zu values\n", writer.rows, writer.length);
    }
    return true;
}
