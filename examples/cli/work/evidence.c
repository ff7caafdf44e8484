#include "work/evidence.h"

#include "support/json.h"

#include <math.h>
#include <stdio.h>

void json_quality(const fm_faces_t *faces, size_t face)
{
    json_number("quality", fm_faces_quality(faces, face));
    json_open("flaws", '[');
    for (size_t i = 0; fm_faces_flaw(faces, face, i); i++)
        json_text(NULL, fm_faces_flaw(faces, face, i));
    json_close(']');
    json_number("yaw", fm_faces_yaw(faces, face));
    json_number("roll", fm_faces_roll(faces, face));
}

void json_liveness(double score, bool is_live)
{
    json_number("liveness", score);
    if (isnan(score))
        json_text("live", NULL);
    else
        json_flag("live", is_live);
}

const char *liveness_in_words(const fm_faces_t *faces, size_t face)
{
    if (isnan(fm_faces_liveness_score(faces, face)))
        return "not judged";
    return fm_faces_live(faces, face) ? "live" : "not live";
}

void json_basis(const fm_verdict_t *verdict)
{
    json_open("basis", '[');
    for (size_t i = 0; fm_verdict_basis(verdict, i); i++)
        json_text(NULL, fm_verdict_basis(verdict, i));
    json_close(']');
}

void print_flaws(const fm_faces_t *faces, size_t face)
{
    for (size_t i = 0; fm_faces_flaw(faces, face, i); i++)
        printf("%s%s", i ? ", " : "", fm_faces_flaw(faces, face, i));
}

void print_basis(const fm_verdict_t *verdict, int width)
{
    for (size_t i = 0; fm_verdict_basis(verdict, i); i++)
        width -= printf("%s%s", i ? "," : "", fm_verdict_basis(verdict, i));
    printf("%*s", width > 0 ? width : 0, "");
}
