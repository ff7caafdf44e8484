/* Showing a face's quality, and what a threshold rests on. */
#ifndef CLI_EVIDENCE_H
#define CLI_EVIDENCE_H

#include <facemetric/facemetric.h>
#include <stdbool.h>

/* The fields `quality`, `flaws`, `yaw` and `roll`. Without faces the first is null. */
void json_quality(const fm_faces_t *faces, size_t face);

/* The fields `liveness` and `live`, which are null for a face that was not judged. */
void json_liveness(double score, bool is_live);
const char *liveness_in_words(const fm_faces_t *faces, size_t face);

/* The field `basis`. */
void json_basis(const fm_verdict_t *verdict);

/* The words, with commas between them. */
void print_flaws(const fm_faces_t *faces, size_t face);
void print_basis(const fm_verdict_t *verdict, int width);

#endif
