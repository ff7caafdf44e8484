/* `photos export`: the named faces as MWG regions, in the JSON that ExifTool imports. */
#include "commands/commands.h"

#include "support/escape.h"
#include "support/output.h"

#include <string.h>

enum { WIDTH, HEIGHT, CENTRE_X, CENTRE_Y, REGION_WIDTH, REGION_HEIGHT };

static const char END_OF_PHOTO[] = "]}}";

/* The entry is that of the sidecar, so that no slip with ExifTool can change the photo. */
static void put_photo(FILE *file, const char *path, const double *region)
{
    SCRATCH(scratch);
    fputs("\n{\"SourceFile\": ", file);
    put_json(file, arena_format(&scratch, "%s.xmp", path));
    fprintf(file,
            ", \"XMP-mwg-rs:RegionInfo\": {\"AppliedToDimensions\": {\"W\": %.0f, \"H\": %.0f, "
            "\"Unit\": \"pixel\"}, \"RegionList\": [",
            region[WIDTH], region[HEIGHT]);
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

static void put_regions(FILE *file, const fm_sightings_t *all)
{
    const char *latest = NULL;
    fputc('[', file);
    for (size_t i = 0; i < fm_sightings_count(all); i++) {
        const char *name = fm_sightings_name(all, i), *path = fm_sightings_path(all, i);
        double region[FM_REGION_VALUES];
        if (!name || fm_sightings_region(all, i, region, FM_REGION_VALUES) != FM_OK)
            continue;
        const bool starts_photo = !latest || strcmp(path, latest) != 0;
        if (latest)
            fprintf(file, "%s,", starts_photo ? END_OF_PHOTO : "");
        if (starts_photo)
            put_photo(file, path, region);
        put_region(file, name, region);
        latest = path;
    }
    fprintf(file, "%s\n]\n", latest ? END_OF_PHOTO : "");
    if (!latest)
        warn("no face has a name yet, so there are no regions; see 'facemetric photos name'");
}

bool command_photos_export(session *run)
{
    const char *path = given(run, FLAG_OUTPUT);
    if (run->given.operand_count > 0)
        return FAIL("photos export takes no '%s'; name the file to write with -o",
                    run->given.operands[0]);
    TRY(load_album(run) && check(fm_album_list(run->album, 0, &run->sightings)));
    output out;
    TRY(output_open(run->memory, path ? path : "/dev/stdout", &out));
    put_regions(out.file, run->sightings);
    return output_close(&out, true);
}
