/* Lists of ranks as ranges: "0-3,8,16-64:4" for people, and "0-3+8+16-64/4" in the files. */
#ifndef PAK_UTIL_RANKS_H
#define PAK_UTIL_RANKS_H

#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* first, first + step, ... up to last, which is one of them. */
struct pak_rank_range {
    int first;
    int last;
    int step;
};

/* World ranks in a group's order. The ranges are pooled, so equal lists share them. */
struct pak_rank_list {
    struct pak_rank_range const *ranges;
    size_t range_count;
    int64_t count; /* of ranks; 0 if the file does not list them */
};

/* The world rank of that member of the group, or -1. */
int64_t pak_rank_list_at(struct pak_rank_list const *list, int64_t index);

/* The rank in the group of that world rank, or -1. */
int64_t pak_rank_list_find(struct pak_rank_list const *list, int64_t world_rank);

/* Takes either spelling. False if the text is no such list. */
bool pak_parse_rank_list(char const *text, struct pak_rank_list *list, struct pak_pool *pool);

/* Prints the ranks sorted, without repeats. Past `limit` ranges (0: none) it prints ",...". */
void pak_print_ranks(FILE *out, int const *given, size_t count, size_t limit);

/* A phrase such as "rank 3" or "ranks 0-3,8". */
char const *pak_ranks_phrase(int const *ranks, size_t count, size_t limit);

#endif
