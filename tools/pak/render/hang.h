/* The answer of `pak hang`, for people and for programs. */
#ifndef PAK_RENDER_HANG_H
#define PAK_RENDER_HANG_H

#include "analysis/hang/answer.h"

void hang_render_text(FILE *out, struct hang_answer const *answer, bool in_full);
void hang_render_json(FILE *out, struct hang_answer const *answer);
void hang_render_dot(FILE *out, struct hang_answer const *answer);

#endif
