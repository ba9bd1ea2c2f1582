/* --watch: follows a job until it ends or hangs. */
#ifndef PAK_ANALYSIS_HANG_WATCH_H
#define PAK_ANALYSIS_HANG_WATCH_H

#include "analysis/hang/answer.h"

struct hang_watch_options {
    char const *path; /* NULL for the default */
    pak_ns_t timeout;
    pak_ns_t after; /* negative if not given */
    enum hang_format format;
};

/* Returns the exit status. */
int hang_watch(struct hang_watch_options const *options);

#endif
