/* The files that the build embeds. They are empty under -Dbuiltin_model=false. */
#ifndef FM_MODEL_BUILTIN_H
#define FM_MODEL_BUILTIN_H

#include "core/container.h"

fm_blob fm_builtin_finder(void);
fm_blob fm_builtin_model(void);
fm_blob fm_earlier_supplement(void);
fm_blob fm_dlib_supplement(void);

#endif
