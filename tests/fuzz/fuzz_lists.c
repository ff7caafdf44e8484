/* The command's lists and .npy files. The first byte picks the parser. */
#include "fuzz.h"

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
        PROMISE((row->points != NULL) == (row->point_count > 0));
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

static void read_npy(list_source source)
{
    npy_matrix matrix = {0};
    if (npy_parse(source.memory, source.file, &matrix))
        PROMISE(matrix.rows * matrix.columns <= source.file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    arena memory = {0};
    char *text = text_copy(bytes + 1, size - 1);
    const list_source source = {&memory, {"list", text, size - 1}, {1 << 20, 1 << 12}};
    people_list people = {0};
    switch (bytes[0]) {
    case 'F':
        read_entries(source, parse_file_list);
        break;
    case 'T':
        read_entries(source, parse_labelled_files);
        break;
    case 'L':
        read_entries(source, parse_labels);
        break;
    case 'M':
        read_entries(source, parse_landmarks);
        break;
    case 'P':
        read_pairs(source);
        break;
    case 'W':
        parse_people(source, &people);
        break;
    default:
        read_npy(source);
    }
    arena_free(&memory);
    free(text);
    return 0;
}
