/* Tells all ranks which filter rules have matched on any of them. Under `pak run` each rank has
 * read a file for itself, so they may have different filters, or none. */
#include "collective/group.h"

enum { RULES_AT_ONCE = 4096 };

int pak_group_share_matches(struct pak_group const *group, struct pak_filter *filter)
{
    if (group->comm == MPI_COMM_NULL)
        return 0;
    struct {
        int64_t id;
        size_t count;
    } root = {filter ? filter->id : 0, filter ? filter->count : 0};
    if (pak_group_broadcast(group, &root, sizeof root) < 0)
        return PAK_ERR_MPI;
    bool const is_ours = filter && filter->id == root.id && filter->count == root.count;
    for (size_t first = 0; first < root.count; first += RULES_AT_ONCE) {
        size_t const count =
            root.count - first < RULES_AT_ONCE ? root.count - first : RULES_AT_ONCE;
        unsigned char own[RULES_AT_ONCE / 8] = {0};
        unsigned char all[RULES_AT_ONCE / 8];
        for (size_t i = 0; is_ours && i < count; i++)
            own[i / 8] |= (unsigned char)(PAK_GET(filter->rules[first + i].has_matched) << i % 8);
        if (PMPI_Allreduce(own, all, (int)(count + 7) / 8, MPI_UNSIGNED_CHAR, MPI_BOR,
                           group->comm) != MPI_SUCCESS)
            return PAK_ERR_MPI;
        for (size_t i = 0; is_ours && i < count; i++)
            if (all[i / 8] >> i % 8 & 1)
                PAK_SET(filter->rules[first + i].has_matched, true);
    }
    return 0;
}
