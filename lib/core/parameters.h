/*
 * The parameters of a model's finder and front ends.
 *
 * Each of those has one `configure` function, which asks for its parameters one after another. For
 * a new model the answers come from the training options, and for a stored one from its file.
 * Either way they are written to a record, with their names and types, and that record is what the
 * model stores. So a model holds exactly what its code reads, and a new option changes no file.
 *
 * The sequence that a `configure` asks for belongs to its revision, and can never change. Ask for
 * one parameter a statement, since C leaves the order within an initialiser open.
 */
#ifndef FM_CORE_PARAMETERS_H
#define FM_CORE_PARAMETERS_H

#include "core/container.h"
#include "core/options.h"

/* The first member of each table of functions. Other results need a new revision. */
typedef struct {
    const char *name;
    uint32_t revision;
} fm_kind;

enum { FM_NEWEST_REVISION = 0 };

typedef struct {
    fm_reader *stored; /* the source; or NULL for the next three */
    const fm_options_t *options;
    fm_place place;
    uint32_t revision; /* of every kind that is looked up, or FM_NEWEST_REVISION */

    fm_writer record;    /* its bytes are for free() */
    const char *unknown; /* the first stored parameter whose value this release does not take */

    /* For a new model: an ONNX file, or else the record of another model's network. */
    fm_blob network, network_record;
    fm_blob base; /* likewise, the file of its base model */

    /* NULL where there may be no base; see features/base.h. */
    const struct fm_base_methods *base_methods;
} fm_parameters;

/* Where something lies in a record, whose bytes move as it grows. */
typedef struct {
    size_t begin, end;
} fm_record_part;

static inline fm_blob fm_record_slice(fm_writer record, fm_record_part part)
{
    return (fm_blob){record.bytes + part.begin, part.end - part.begin};
}

/* As the fm_option_*() calls. After a failure they give the defaults, so check once at the end. */
const char *fm_parameter_text(fm_parameters *source, fm_key key);
int fm_parameter_choice(fm_parameters *source, fm_key key);
bool fm_parameter_flag(fm_parameters *source, fm_key key);
double fm_parameter_number(fm_parameters *source, fm_key key);
size_t fm_parameter_count(fm_parameters *source, fm_key key);
fm_size fm_parameter_size(fm_parameters *source, fm_key key);
size_t fm_parameter_numbers(fm_parameters *source, fm_key key, double *numbers, size_t capacity);

/* A number for each of three channels, of which one may stand for all. */
fm_status_t fm_parameter_channels(fm_parameters *source, fm_key key, float values[3]);

/* Bytes that no option holds: the stored ones, or else `fresh`. They last as long as the source. */
fm_blob fm_parameter_bytes(fm_parameters *source, const char *name, fm_blob fresh);

/*
 * Looks up a kind in a list that ends with NULL, by the `length` characters of `name` and by the
 * source's revision. The error for an unknown name calls it a `noun`, and lists the known ones.
 */
fm_status_t fm_parameter_kind(fm_parameters *source, const fm_kind *const *kinds, const char *noun,
                              const char *name, size_t length, const fm_kind **kind);

/* The outcome of a `configure` that returned `status`. `what` names the part of a stored file. */
fm_status_t fm_parameters_close(const fm_parameters *source, fm_status_t status, const char *what);

/* For a file that is whole: a value that this release refuses is one that a later release added. */
fm_status_t fm_as_newer_release(fm_status_t status);

#endif
