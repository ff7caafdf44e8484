#include "work/face_pictures.h"

#include "support/escape.h"
#include "support/parallel.h"
#include "work/canvas.h"
#include "work/crop_names.h"
#include "work/page.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { CROP_SIDE = 200, THUMBNAIL_SIDE = 96, LONGEST_NAME = 200 };

/* So that a browser can open the page. */
enum { MOST_GROUPS = 500, MOST_THUMBNAILS = 3000, MOST_OF_A_GROUP = 60, MOST_UNGROUPED = 200 };

static const char STYLE[] =
    ".faces { display: grid; grid-template-columns: repeat(auto-fill, 96px); gap: .5rem }\n"
    ".faces img { display: block; border-radius: 4px } h2 small { font-weight: 400 }\n"
    "figcaption { font-size: 11px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap "
    "}\n";

typedef struct {
    contents crop, thumbnail;
} face_pictures;

typedef struct {
    const sorted_faces *all;
    size_t *starts;           /* Photo p has the faces from starts[p] up to starts[p + 1]. */
    const char **folders;     /* by group; NULL without --output */
    const char **photo_names; /* for its crops */
    bool *shown;              /* by face */
    contents *thumbnails;
    bool failed;
} drawing;

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    size_t entries = 0;
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return folder && entries <= 2;
}

/* The names of its subfolders are people's. A folder that is shared with a group alone stays so. */
static bool make_private_folder(arena *memory, const char *path)
{
    struct stat facts;
    TRY(make_folder(memory, path));
    if (stat(path, &facts) == 0 && facts.st_mode & S_IRWXO && chmod(path, S_IRWXU) != 0)
        warn("others can list '%s', and that cannot be changed: %s", path, strerror(errno));
    return true;
}

bool check_face_pictures(const session *run)
{
    const char *folder = given(run, FLAG_OUTPUT);
    if (folder && (!*folder || (path_exists(folder) && !is_empty_folder(folder))))
        return FAIL("--output needs a new or an empty folder, which '%s' is not", folder);
    return (!folder || make_private_folder(run->memory, folder)) &&
           check_writable(run->memory, given(run, FLAG_REPORT));
}

/* One component that is neither hidden nor too long. From the second `attempt` it is numbered. */
static const char *file_name(arena *memory, const char *text, size_t length, size_t attempt)
{
    length = SMALLER(length, LONGEST_NAME);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    char *name =
        arena_format(memory, "%s%.*s", strchr(".@#_", *text) ? "-" : "", (int)length, text);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '-';
    return attempt > 1 ? arena_format(memory, "%s-%zu", name, attempt) : name;
}

static bool make_group_folders(drawing *job, const char *parent)
{
    const sorted_faces *all = job->all;
    arena *memory = all->run->memory;
    job->folders = arena_array(memory, all->group_count + 1, sizeof *job->folders);
    for (size_t group = 1; group <= all->group_count; group++) {
        const char *name = all->groups[group].title, *folder = name;
        for (size_t attempt = 1; !job->folders[group]; attempt++) {
            folder = file_name(memory, name, strlen(name), attempt);
            const char *path = join_path(memory, parent, folder);
            if (mkdir(path, S_IRWXU) == 0)
                job->folders[group] = path;
            else if (errno != EEXIST)
                return FAIL("cannot make the folder '%s': %s", path, strerror(errno));
        }
        if (strcmp(folder, name) != 0)
            warn("the crops of '%s' are in '%s', since that name cannot be a folder's", name,
                 folder);
    }
    return true;
}

static bool save_crop(const char *folder, const char *name, contents png, arena *memory)
{
    const size_t length = strlen(name);
    const char *path = NULL;
    int created = -1;
    for (size_t attempt = 1; created < 0 && (attempt == 1 || errno == EEXIST); attempt++) {
        path = arena_format(memory, "%s/%s.png", folder, file_name(memory, name, length, attempt));
        created = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    }
    FILE *file = created < 0 ? NULL : fdopen(created, "wb");
    const bool written = file && fwrite(png.bytes, 1, png.size, file) == png.size;
    if (file && fclose(file) == 0 && written)
        return true;
    show_error("cannot write '%s': %s", path, strerror(errno));
    remove(path);
    return false;
}

static bool draw(const sighting *seen, const fm_image_t *image, size_t side, arena *memory,
                 contents *png)
{
    const canvas crop = {arena_array(memory, side * side, sizeof(colour)), side, side};
    return check(fm_faces_crop(seen->faces, seen->face, image, side, (uint8_t *)crop.pixels,
                               side * side * sizeof(colour))) &&
           canvas_encode(memory, &crop, png);
}

/* Gives the pictures of each face of the photo, or NULL after a failure. */
static void *draw_photo(void *context, size_t photo, arena *memory)
{
    const drawing *job = context;
    const size_t first = job->starts[photo], count = job->starts[photo + 1] - first;
    face_pictures *drawn = arena_array(memory, count, sizeof *drawn);
    fm_image_t *image = NULL;
    bool going = true;
    for (size_t i = 0; going && i < count; i++) {
        const sighting *seen = &job->all->faces[first + i];
        const bool crops = job->folders && seen->group, shows = job->shown[first + i];
        if (!image && (crops || shows))
            going = check(fm_image_load(seen->item->file, job->all->run->options, &image));
        going = going && (!crops || draw(seen, image, CROP_SIDE, memory, &drawn[i].crop)) &&
                (!shows || draw(seen, image, THUMBNAIL_SIDE, memory, &drawn[i].thumbnail));
    }
    fm_image_destroy(image);
    return going ? drawn : NULL;
}

static void keep_photo(void *context, size_t photo, void *result)
{
    drawing *job = context;
    const face_pictures *drawn = result;
    SCRATCH(scratch);
    if (!drawn)
        job->all->run->exit_status = EXIT_ERROR;
    for (size_t face = job->starts[photo]; drawn && face < job->starts[photo + 1];
         face++, drawn++) {
        const sighting *seen = &job->all->faces[face];
        const contents png = drawn->thumbnail;
        if (drawn->crop.size && !job->failed)
            job->failed = !save_crop(job->folders[seen->group], job->photo_names[photo],
                                     drawn->crop, &scratch);
        if (png.size)
            job->thumbnails[face] = (contents){
                NULL, memcpy(arena_array(job->all->run->memory, png.size, 1), png.bytes, png.size),
                png.size};
    }
    progress_show(NULL, "cropping", (double)job->starts[photo] / (double)job->all->count);
}

static void choose_thumbnails(drawing *job)
{
    const sorted_faces *all = job->all;
    const size_t groups = SMALLER(all->group_count, MOST_GROUPS);
    const size_t per_group = SMALLER(MOST_THUMBNAILS / LARGER(groups, 1), MOST_OF_A_GROUP);
    size_t *taken = arena_array(all->run->memory, groups + 1, sizeof *taken);
    for (size_t face = 0; face < all->count; face++) {
        const size_t group = all->faces[face].group;
        job->shown[face] = group <= groups && taken[group]++ < (group ? per_group : MOST_UNGROUPED);
    }
}

static void put_group(FILE *page, const drawing *job, size_t group)
{
    const sorted_faces *all = job->all;
    const size_t size = all->groups[group].size;
    size_t shown = 0;
    fputs("<h2><bdi>", page);
    put_html(page, group ? all->groups[group].title : "In no group");
    fputs("</bdi> <small>", page);
    if (all->groups[group].id)
        fprintf(page, "group %" PRIu64 ", ", all->groups[group].id);
    fprintf(page, "%zu face%s</small></h2>\n<div class=\"faces\">\n", size, size == 1 ? "" : "s");
    for (size_t face = 0; face < all->count; face++) {
        if (all->faces[face].group != group || !job->thumbnails[face].size)
            continue;
        fputs("<figure title=\"", page);
        put_html(page, all->faces[face].item->file);
        fputs("\">", page);
        put_png(page, job->thumbnails[face]);
        fputs("<figcaption>", page);
        if (all->faces[face].id)
            fprintf(page, "<b>face %" PRIu64 "</b><br>", all->faces[face].id);
        put_html(page, base_name(all->faces[face].item->file));
        fputs("</figcaption></figure>\n", page);
        shown++;
    }
    fputs("</div>\n", page);
    if (shown < size)
        fprintf(page, "<p><small>%zu more are not shown.</small></p>\n", size - shown);
}

static bool write_page(const drawing *job, const char *path)
{
    const sorted_faces *all = job->all;
    const size_t groups = all->group_count;
    output page;
    TRY(page_open(all->run->memory, path, "People", STYLE, &page));
    fprintf(page.file, "<p>Faces: %zu. Groups: %zu.</p>\n", all->count, groups);
    for (size_t group = 1; group <= SMALLER(groups, MOST_GROUPS); group++)
        put_group(page.file, job, group);
    if (groups > MOST_GROUPS)
        fprintf(page.file, "<p>%zu smaller groups are not shown.</p>\n", groups - MOST_GROUPS);
    if (all->groups->size > 0)
        put_group(page.file, job, 0);
    return page_close(&page, true);
}

bool write_face_pictures(const sorted_faces *all)
{
    const session *run = all->run;
    const char *report = given(run, FLAG_REPORT), *folder = given(run, FLAG_OUTPUT);
    if (!report && !folder)
        return true;
    drawing job = {all, arena_array(run->memory, all->count + 1, sizeof(size_t)),
                   .shown = arena_array(run->memory, all->count, sizeof(bool)),
                   .thumbnails = arena_array(run->memory, all->count, sizeof(contents))};
    size_t photos = 0;
    for (size_t face = 0; face < all->count; face++)
        if (face == 0 || all->faces[face].item != all->faces[face - 1].item)
            job.starts[photos++] = face;
    job.starts[photos] = all->count;
    job.photo_names = arena_array(run->memory, photos, sizeof *job.photo_names);
    for (size_t photo = 0; photo < photos; photo++)
        job.photo_names[photo] = all->faces[job.starts[photo]].item->file;
    shorten_paths(run->memory, job.photo_names, photos);
    if (report)
        choose_thumbnails(&job);
    TRY(!folder || make_group_folders(&job, folder));
    progress_start();
    run_in_parallel(photos, run->threads, draw_photo, keep_photo, &job);
    progress_clear();
    return (!report || write_page(&job, report)) && !job.failed;
}
