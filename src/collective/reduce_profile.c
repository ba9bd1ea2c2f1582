#include "collective/group.h"

#include <limits.h>
#include <stdlib.h>

static int merge_from(struct pak_group const *group, int child, struct pak_profile *profile)
{
    MPI_Status status;
    int length = 0;
    if (PMPI_Probe(child, PAK_TAG_PROFILE, group->comm, &status) != MPI_SUCCESS ||
        PMPI_Get_count(&status, MPI_BYTE, &length) != MPI_SUCCESS)
        return PAK_ERR_MPI;

    /* Without memory the message is still taken, truncated, so that the child goes on. */
    char nothing = 0;
    char *const packed = malloc((size_t)length + 1);
    int const received = PMPI_Recv(packed ? packed : &nothing, packed ? length : 0, MPI_BYTE, child,
                                   PAK_TAG_PROFILE, group->comm, MPI_STATUS_IGNORE);
    int result = 0;
    if (packed && received != MPI_SUCCESS)
        result = PAK_ERR_MPI;
    else if (!packed || !pak_profile_merge_packed(profile, packed, (size_t)length))
        result = PAK_ERR_NO_MEMORY;
    free(packed);
    return result;
}

static int send_to(struct pak_group const *group, int parent, struct pak_profile const *profile)
{
    size_t length = 0;
    char *const packed = pak_profile_pack(profile, &length);
    bool const is_whole = packed && length <= INT_MAX;
    int const sent = PMPI_Send(is_whole ? packed : "", is_whole ? (int)length : 0, MPI_BYTE, parent,
                               PAK_TAG_PROFILE, group->comm);
    free(packed);
    if (sent != MPI_SUCCESS)
        return PAK_ERR_MPI;
    return is_whole ? 0 : PAK_ERR_NO_MEMORY;
}

int pak_group_reduce_profile(struct pak_group const *group, struct pak_profile *profile)
{
    int const rank = group->place.rank;
    int64_t const span = pak_group_span(group);
    int first_error = 0;
    for (int64_t distance = 1; distance < span && rank + distance < group->place.size;
         distance *= 2) {
        int const error = merge_from(group, (int)(rank + distance), profile);
        first_error = first_error ? first_error : error;
    }
    int const error = rank == 0 ? 0 : send_to(group, (int)(rank - span), profile);
    return first_error ? first_error : error;
}
