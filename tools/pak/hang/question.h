/* What a stuck GET, WAIT or PUT asks of the other side. Many ranks ask the same. */
#ifndef PAK_HANG_QUESTION_H
#define PAK_HANG_QUESTION_H

#include "hang/ledger.h"

struct hang_question {
    struct hang_port port; /* the waiter's own */
    int64_t needed;        /* the number of the awaited transfer, from 1 */
    bool does_both;        /* the waiter itself both puts and gets the field */
    struct hang_wait *wait;
};

/* Those of all stuck exchanges, equal ones next to each other. To be freed. */
struct hang_question *hang_questions(struct hang_job const *job, struct hang_waits *waits,
                                     size_t *count);

bool hang_questions_equal(struct hang_question const *a, struct hang_question const *b);

#endif
