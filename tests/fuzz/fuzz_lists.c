/* The command's lists and .npy files. The first byte picks the parser. */
#include "fuzz.h"

#include "input/encoding.h"
#include "input/lists.h"
#include "input/npy.h"

#include <stdlib.h>
#include <string.h>

typedef bool (*entry_parser)(list_source source, entry_list *entries);

static void read_entries(list_source source, entry_parser parse)
{
    entry_list entries = {0};
    if (!parse(source, &entries))
        return;
    for (const entry *row = entries.items; entries.count-- > 0; row++) {
        PROMISE(row->line > 0 && (!row->file || strlen(row->file) > 0));
        PROMISE(!row->points || entries.point_count > 0);
    }
}

static void read_pairs(list_source source)
{
    pair_list pairs = {0};
    if (!parse_pairs(source, &pairs))
        return;
    PROMISE(pairs.folds > 0 && pairs.count % pairs.folds == 0);
    for (size_t i = 0; i < pairs.count; i++)
        PROMISE(pairs.items[i].names[0] && pairs.items[i].names[1]);
}

static void read_npy(arena *memory, contents file)
{
    npy_matrix matrix = {0};
    if (npy_parse(memory, file, &matrix))
        PROMISE(matrix.rows * matrix.columns <= file.size);
}

static void read_list(arena *memory, contents file, char kind)
{
    list_source source = {file.name, NULL, 1 << 12, true, memory, memory};
    if (!decode_text(memory, file, NULL, &source.text))
        return;
    if (kind == 'P')
        read_pairs(source);
    else if (kind == 'W')
        parse_people(source, &(people_list){0});
    else
        read_entries(source, kind == 'F'   ? parse_file_list
                             : kind == 'T' ? parse_labelled_files
                             : kind == 'L' ? parse_labels
                                           : parse_landmarks);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    SCRATCH(memory);
    char *text = text_copy(bytes + 1, size - 1);
    const contents file = {"list", text, size - 1};
    if (bytes[0] && strchr("FTLMPW", bytes[0]))
        read_list(&memory, file, (char)bytes[0]);
    else
        read_npy(&memory, file);
    free(text);
    return 0;
}
