/* `photos export`: the named faces as MWG regions, in the JSON that ExifTool imports. */
#include "commands/commands.h"

#include "support/escape.h"
#include "support/output.h"

#include <string.h>

enum { WIDTH, HEIGHT, CENTRE_X, CENTRE_Y, REGION_WIDTH, REGION_HEIGHT };

/* The entry is that of the sidecar, so that no slip with ExifTool can change the photo. */
static void begin_photo(FILE *file, const char *path, size_t *count)
{
    SCRATCH(scratch);
    fputs((*count)++ ? "]}},\n{\"SourceFile\": " : "\n{\"SourceFile\": ", file);
    put_json(file, arena_format(&scratch, "%s.xmp", path));
    fputs(", \"XMP-mwg-rs:RegionInfo\": {", file);
}

static void put_region(FILE *file, const char *name, const double *region)
{
    fputs("\n  {\"Type\": \"Face\", \"Name\": ", file);
    put_json(file, name);
    fprintf(file,
            ", \"Area\": {\"X\": %.6f, \"Y\": %.6f, \"W\": %.6f, \"H\": %.6f, \"Unit\": "
            "\"normalized\"}}",
            region[CENTRE_X], region[CENTRE_Y], region[REGION_WIDTH], region[REGION_HEIGHT]);
}

static void put_regions(FILE *file, const fm_sightings_t *all, size_t *photo_count)
{
    const char *latest = "";
    for (size_t i = 0; i < fm_sightings_count(all); i++) {
        const char *name = fm_sightings_name(all, i), *path = fm_sightings_path(all, i);
        double region[FM_REGION_VALUES];
        if (!name || fm_sightings_region(all, i, region, FM_REGION_VALUES) != FM_OK)
            continue;
        if (strcmp(path, latest) == 0) {
            fputc(',', file);
        } else {
            begin_photo(file, path, photo_count);
            fprintf(file,
                    "\"AppliedToDimensions\": {\"W\": %.0f, \"H\": %.0f, \"Unit\": \"pixel\"}, "
                    "\"RegionList\": [",
                    region[WIDTH], region[HEIGHT]);
        }
        put_region(file, name, region);
        latest = path;
    }
}

/* An empty list of regions takes back the names of an earlier export. */
static void put_photos(FILE *file, const fm_sightings_t *all, const fm_pictures_t *unnamed)
{
    size_t count = 0;
    fputc('[', file);
    put_regions(file, all, &count);
    for (size_t i = 0; i < fm_pictures_count(unnamed); i++) {
        begin_photo(file, fm_pictures_path(unnamed, i), &count);
        fputs("\"RegionList\": [", file);
    }
    fputs(count ? "]}}\n]\n" : "\n]\n", file);
    if (count == 0)
        warn("no face has a name yet, so there are no regions; see 'facemetric photos name'");
}

bool command_photos_export(session *run)
{
    const char *path = given(run, FLAG_OUTPUT);
    if (run->given.operand_count > 0)
        return FAIL("photos export takes no '%s'; name the file to write with -o",
                    run->given.operands[0]);
    fm_pictures_t *unnamed = NULL;
    TRY(load_album(run) && check(fm_album_list(run->album, 0, &run->sightings)) &&
        check(fm_album_unnamed_again(run->album, &unnamed)));
    output out;
    const bool opened = output_open(run->memory, path ? path : "/dev/stdout", &out);
    if (opened)
        put_photos(out.file, run->sightings, unnamed);
    fm_pictures_destroy(unnamed);
    return opened && output_close(&out, true);
}
