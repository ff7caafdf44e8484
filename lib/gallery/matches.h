/* Searches from inside the library. */
#ifndef FM_GALLERY_MATCHES_H
#define FM_GALLERY_MATCHES_H

#include "gallery/access.h"

typedef struct {
    const float *templates; /* which have been checked */
    size_t count, length, top;
    double rate;
    const fm_options_t *options;
    double factor;  /* on the rate, as far as the calibration reaches; 0 for none */
    double scatter; /* of the templates that the probe is the mean of; it adds to each distance */
} fm_question;

/* The `count` handles start as NULL, and are so after a failure. */
fm_status_t fm_gallery_ask(const fm_gallery_t *gallery, fm_question asked, fm_matches_t **matches);

/* Lowers each threshold below this distance, and adds to the basis. */
void fm_matches_withhold(fm_matches_t *matches, double distance, unsigned basis);

/* The same for the distance of the nearest person, so that nobody is named. */
void fm_matches_deny(fm_matches_t *matches, unsigned basis);

/* Copies the nearest person's metadata, or NULL, if that has changed. */
fm_status_t fm_matches_set_metadata(fm_matches_t *matches, const char *metadata);

/* Takes the faces over, in place of any that it had. */
void fm_matches_set_faces(fm_matches_t *matches, fm_faces_t *faces);

#endif
