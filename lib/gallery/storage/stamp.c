#include "gallery/storage/stamp.h"

#include "core/file.h"

#include <string.h>

bool fm_stamps_equal(fm_stamp first, fm_stamp second)
{
    return memcmp(&first, &second, sizeof first) == 0;
}

fm_stamp fm_stamp_of(const void *bytes, size_t size)
{
    fm_stamp stamp;
    memcpy(stamp.bytes, (const uint8_t *)bytes + size - sizeof stamp.bytes, sizeof stamp.bytes);
    return stamp;
}

fm_status_t fm_stamp_read(const char *path, fm_stamp *stamp)
{
    *stamp = (fm_stamp){0};
    return fm_file_read_end(path, stamp->bytes, sizeof stamp->bytes);
}

fm_status_t fm_fail_changed_meanwhile(const char *path)
{
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "%.600s has changed since this gallery was loaded or saved; load it again, and "
                   "repeat your changes",
                   path);
}

fm_status_t fm_check_overwrite(const char *path, fm_overwrite rule, const fm_stamp *found)
{
    if (rule.forced || (!found && !rule.must_exist))
        return FM_OK;
    if (!found)
        return FM_FAIL(
            FM_ERROR_CONFLICT,
            "%.600s was deleted after this gallery was loaded or saved; save under another name "
            "to keep its people",
            path);
    if (!rule.expected)
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "%.600s exists, and was not replaced. To add to a gallery, open it; to "
                       "replace the file, force the save",
                       path);
    return fm_stamps_equal(*found, *rule.expected) ? FM_OK : fm_fail_changed_meanwhile(path);
}
