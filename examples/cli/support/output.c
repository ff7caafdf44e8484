/* The bytes gather in a file without a name, which no kill leaves. The library saves them. */
#include "support/output.h"

#include "support/console.h"

#include <errno.h>
#include <facemetric/save.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_spool(arena *memory, const char *path)
{
    char *name = arena_format(memory, "%s/.spool-XXXXXX", folder_of(memory, path));
    const int spool = mkstemp(name);
    if (spool >= 0)
        unlink(name);
    return spool;
}

bool output_open(arena *memory, const char *path, output *out)
{
    *out = (output){NULL, path};
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    if (exists && same_file(path, "/dev/stdout")) {
        out->file = fdopen(dup(STDOUT_FILENO), "wb");
    } else if (exists && (!S_ISREG(earlier.st_mode) || earlier.st_nlink == 0)) {
        out->file = fopen(path, "wb");
    } else {
        char *target = realpath(path, NULL);
        const int spool = open_spool(memory, target ? target : path);
        free(target);
        out->file = spool < 0 ? NULL : fdopen(spool, "w+b");
        out->is_spooled = true;
    }
    return out->file || FAIL("cannot write '%s': %s", path, strerror(errno));
}

static bool save_spool(const output *out)
{
    const size_t size = (size_t)lseek(fileno(out->file), 0, SEEK_END);
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(out->file), 0) : NULL;
    if (bytes == MAP_FAILED)
        return FAIL("cannot write '%s': %s", out->path, strerror(errno));
    const bool saved = check(fm_save_bytes(bytes, size, out->path, FM_SAVE_PRIVATE));
    if (bytes)
        munmap(bytes, size);
    return saved;
}

bool output_close(output *out, bool complete)
{
    if (complete && (fflush(out->file) != 0 || ferror(out->file)))
        complete = FAIL("cannot write '%s': %s", out->path, strerror(errno));
    complete = complete && (!out->is_spooled || save_spool(out));
    fclose(out->file);
    return complete;
}
