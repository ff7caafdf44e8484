/* The `facemetric` command: its table of commands, its help, and its exit status. */
#include "commands/commands.h"

#include "eval/sweep.h"
#include "work/outputs.h"

#include <errno.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#define EVERYWHERE                                                                                 \
    (WITH(SET) | WITH(THREADS) | WITH(SEED) | WITH(JSON) | WITH(ENCODING) | WITH(MAX_LIST_BYTES) | \
     WITH(MAX_LINE_BYTES) | WITH(MAX_ARRAY_BYTES) | WITH(HELP))
#define FOR_DATA (WITH(LABELS) | WITH(LANDMARKS))
#define FOR_FILES (WITH(FILES_FROM) | WITH(LANDMARKS))
#define FOR_TRAINING (WITH(PRESET) | WITH(NETWORK) | WITH(FINDER) | WITH(FAMILY))
#define FOR_EVALUATION (FOR_TRAINING | WITH(LANDMARKS) | WITH(SCORES) | WITH(REPORT) | WITH(SWEEP))
#define FOR_SPLITS (FOR_EVALUATION | WITH(LABELS) | WITH(MODEL) | WITH(TRAIN_SHARE) | WITH(REPEATS))

typedef struct {
    const char *name;
    bool (*function)(session *run); /* NULL for `fetch` */
    const char *usage, *summary;
    const char *calls; /* the kinds that it makes, for warn_of_ignored_settings() */
    flag_set flags;
    file_kind output; /* what -o writes */
} command;

static const command COMMANDS[] = {
    {"fetch", NULL, "", "download a pretrained network, and make it the default model"},
    {"train", command_train, "DATA -o MODEL", "learn a model from pictures or vectors", "train",
     FOR_DATA | FOR_TRAINING | WITH(OUTPUT) | WITH(PAIRS) | WITH(NO_LABELS) | WITH(TEACHER) |
         WITH(REPORT),
     KIND_MODEL},
    {"import", command_import,
     "(NETWORK.onnx [--reference FOLDER] [DATA] -o MODEL | --liveness FILE (-m MODEL | -g "
     "GALLERY))",
     "make a model of a pretrained network, or add a liveness check",
     "import liveness calibrate batch",
     FOR_DATA | WITH(LIVENESS) | WITH(MODEL) | WITH(GALLERY) | WITH(OUTPUT) | WITH(FINDER) |
         WITH(FAMILY) | WITH(FORCE) | WITH(REFERENCE),
     KIND_MODEL},
    {"verify", command_verify, "[-m MODEL] A B", "say whether two pictures show one person",
     "batch verify", FOR_FILES | WITH(MODEL) | WITH(FAR) | WITH(LIVE)},
    {"enroll", command_enroll, "[-m MODEL] -g GALLERY (DATA | --name NAME FILE...)",
     "create or extend a gallery of people", "batch enroll",
     FOR_DATA | WITH(FILES_FROM) | WITH(MODEL) | WITH(GALLERY) | WITH(NAME) | WITH(METADATA) |
         WITH(STRICT)},
    {"match", command_match, "-g GALLERY FILE...", "say who is in each picture, if anyone",
     "batch search",
     FOR_FILES | WITH(GALLERY) | WITH(TOP) | WITH(FAR) | WITH(CLOSED_SET) | WITH(ALL_FACES) |
         WITH(LIVE)},
    {"cluster", command_cluster, "[-m MODEL] [-g GALLERY | --index LIBRARY.db] FILE...",
     "sort the faces of photos into groups, by person", "batch cluster",
     FOR_FILES | WITH(MODEL) | WITH(GALLERY) | WITH(REPORT) | WITH(OUTPUT) | WITH(INDEX) |
         WITH(FORCE)},
    {"photos name", command_photos_name, "-i LIBRARY.db GROUP NAME",
     "name a group of an index; '' takes the name away", "", WITH(INDEX)},
    {"photos move", command_photos_move, "-i LIBRARY.db FACE... GROUP",
     "put faces into a group, or into a new one of that name", "", WITH(INDEX)},
    {"photos reject", command_photos_reject, "-i LIBRARY.db FACE...",
     "take faces out of their groups for good", "", WITH(INDEX)},
    {"photos ignore", command_photos_ignore, "-i LIBRARY.db FACE...",
     "keep faces out of every group and list", "", WITH(INDEX)},
    {"photos merge", command_photos_merge, "-i LIBRARY.db GROUP INTO_GROUP",
     "give one group's faces to another", "", WITH(INDEX)},
    {"photos forget", command_photos_forget, "-i LIBRARY.db GROUP",
     "erase a person's name and templates from an index", "", WITH(INDEX)},
    {"photos find", command_photos_find, "-i LIBRARY.db (GROUP | --like PHOTO)",
     "list the photos of a person", "read detect",
     WITH(INDEX) | WITH(LIKE) | WITH(REPORT) | WITH(OUTPUT)},
    {"photos export", command_photos_export, "-i LIBRARY.db [-o REGIONS.json]",
     "write the named faces as regions, for ExifTool", "", WITH(INDEX) | WITH(OUTPUT),
     KIND_REGIONS},
    {"remove", command_remove, "-g GALLERY NAME", "remove a person, or one of their photos", "",
     WITH(GALLERY) | WITH(SOURCE)},
    {"rename", command_rename, "-g GALLERY NAME NEW_NAME", "give a person another name", "",
     WITH(GALLERY)},
    {"merge", command_merge, "-g GALLERY NAME INTO_NAME", "give one person's photos to another", "",
     WITH(GALLERY) | WITH(FORCE)},
    {"annotate", command_annotate, "-g GALLERY NAME TEXT",
     "store your own text with a person; '' removes it", "", WITH(GALLERY)},
    {"copy", command_copy, "GALLERY NEW_GALLERY",
     "copy a gallery, from a file or a database to either", "open", WITH(FORCE)},
    {"migrate", command_migrate, "GALLERY NEW_GALLERY [-m MODEL]",
     "enrol a gallery's people again with another model, from their photos", "batch open enroll",
     WITH(MODEL) | WITH(STRICT)},
    {"calibrate", command_calibrate,
     "(-m MODEL | -g GALLERY | -o FILE) (DATA | --reference FOLDER | --restore)",
     "fit the thresholds to people that the model was not trained on", "calibrate batch",
     FOR_DATA | WITH(MODEL) | WITH(GALLERY) | WITH(OUTPUT) | WITH(FORCE) | WITH(REFERENCE) |
         WITH(RESTORE),
     KIND_MODEL},
    {"embed", command_embed, "[-m MODEL] -o OUT.npy FILE...", "write a template for each picture",
     "batch", FOR_FILES | WITH(MODEL) | WITH(GALLERY) | WITH(OUTPUT) | WITH(ALL_FACES), KIND_ARRAY},
    {"detect", command_detect, "[-m MODEL] FILE...", "find faces and their landmarks",
     "batch detect", WITH(FILES_FROM) | WITH(MODEL) | WITH(DRAW)},
    {"eval identify", command_eval_identify, "DATA",
     "measure how often the nearest person is right", "batch",
     FOR_SPLITS | WITH(EVERY) | WITH(TRAIN_PHOTOS) | WITH(TEST) | WITH(TEST_LABELS)},
    {"eval verify", command_eval_verify, "[-m MODEL | --train] (DATA | [DATA] --pairs FILE)",
     "measure how well pairs are told apart", "batch verify",
     FOR_SPLITS | WITH(TRAIN) | WITH(PAIRS) | WITH(MAX_PAIRS) | WITH(FAR)},
    {"eval lfw", command_eval_lfw, "DATA",
     "train and test by the protocols of Labeled Faces in the Wild", "train",
     FOR_EVALUATION | WITH(PROTOCOL) | WITH(VIEW) | WITH(RESTRICTED) | WITH(UNRESTRICTED) |
         WITH(FOLDS) | WITH(CACHE) | WITH(NO_CACHE)},
    {"info", command_info, "[MODEL | GALLERY]", "describe a model, or list a gallery's people", "",
     WITH(MODEL) | WITH(GALLERY) | WITH(SOURCES) | WITH(NAME)},
    {"options", command_options, "", "list the keys for --set", "", WITH(PRESET) | WITH(MARKDOWN)},
};

static const char TERMS[] =
    "\nDATA is a folder of PERSON/PHOTO, a CSV of file,label, or a .npy file with --labels.\n"
    "A FILE is a picture (JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, PGM or PPM), a folder of\n"
    "pictures, or a .npy file of vectors.\n"
    "A GROUP is a group's id or name, and a FACE is a face's id, as the report shows them.\n"
    "The exit status is 0; 1 if verify does not say 'same', or a search finds nobody; 2 after any\n"
    "error.\n";

static void print_overview(FILE *file)
{
    fprintf(file, "Usage: facemetric COMMAND [FLAG]...\n\n"
                  "Learns to compare faces, and verifies and matches them. Without -m, a gallery's "
                  "own model\n"
                  "serves, or else the one that fetch has stored, or else the built-in one.\n\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(file, "  %-14s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fprintf(file, "\n'facemetric COMMAND --help' shows a command's flags, and 'facemetric "
                  "--version' the release.\n");
}

static void print_help(const command *chosen)
{
    printf("Usage: facemetric %s %s%s[FLAG]...\n\nWhat it does: %s.\n\n", chosen->name,
           chosen->usage, *chosen->usage ? " " : "", chosen->summary);
    print_flags(chosen->flags);
    printf("\nFor every command:\n");
    print_flags(EVERYWHERE);
    fputs(TERMS, stdout);
}

/* Moves `words` past the command's one or two. */
static const command *find_command(char ***words)
{
    for (const command *next = COMMANDS; next < COMMANDS + COUNT_OF(COMMANDS); next++) {
        const size_t length = strcspn(next->name, " ");
        const char *second = next->name[length] ? next->name + length + 1 : NULL;
        if (strlen((*words)[0]) != length || strncmp((*words)[0], next->name, length) != 0)
            continue;
        if (!second || ((*words)[1] && strcmp((*words)[1], second) == 0)) {
            *words += second ? 2 : 1;
            return next;
        }
    }
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return word &&
           (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

static bool run_without_command(char **words)
{
    const bool is_eval = strcmp(words[0], "eval") == 0, is_photos = strcmp(words[0], "photos") == 0;
    if (strcmp(words[0], "--version") == 0)
        printf("facemetric %s\n", fm_version());
    else if (asks_for_help(words[is_eval || is_photos]))
        print_overview(stdout);
    else if (is_eval)
        return FAIL("eval needs one of identify, verify and lfw after it");
    else if (is_photos)
        return FAIL("photos needs one of name, move, reject, ignore, merge, forget, find and "
                    "export after it");
    else
        return FAIL("'%s' is not a command; 'facemetric --help' lists them", words[0]);
    return true;
}

static bool execute(session *run, const command *chosen)
{
    TRY(session_start(run) && check_outputs(run, chosen->output));
    const bool succeeded = given(run, FLAG_SWEEP) ? run_sweep(run, chosen->function, chosen->flags)
                                                  : chosen->function(run);
    if (succeeded && (run->model || run->gallery))
        warn_of_ignored_settings(run, chosen->calls, chosen->flags & WITH(REPEATS));
    return succeeded;
}

static bool run_command(session *run, char **words)
{
    const bool help = asks_for_help(words[0]) && words[1];
    words += help;
    const command *chosen = find_command(&words);
    if (!chosen)
        return run_without_command(words - help);
    if (!chosen->function)
        return pass_fetch_to_python(run->memory, help ? (char *[]){"--help", NULL} : words);
    TRY(parse_arguments(run->memory, chosen->name, chosen->flags | EVERYWHERE, words, &run->given));
    if (!help && !given(run, FLAG_HELP))
        return execute(run, chosen);
    print_help(chosen);
    return true;
}

/* Otherwise glibc returns each picture's scratch memory to the kernel, and faults it in again. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    enum { LARGEST_BLOCK_KEPT = 8 << 20, MOST_BYTES_KEPT = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_KEPT);
    mallopt(M_TRIM_THRESHOLD, MOST_BYTES_KEPT);
#endif
}

int main(int argc, char **argv)
{
    keep_freed_memory();
    console_start();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    arena memory = {0};
    session run = {.memory = &memory};
    bool succeeded = run_command(&run, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        succeeded = FAIL("cannot write to standard output: %s", strerror(errno));
    session_end(&run);
    return succeeded ? run.exit_status : EXIT_ERROR;
}
