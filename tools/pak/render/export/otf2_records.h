/* Slices as OTF2 records, which a second sort brings into the order of each location. */
#ifndef PAK_RENDER_EXPORT_OTF2_RECORDS_H
#define PAK_RENDER_EXPORT_OTF2_RECORDS_H

#include "analysis/timeline/timeline.h"
#include "render/export/otf2_archive.h"

enum export_record_kind {
    EXPORT_ENTER,
    EXPORT_LEAVE,
    EXPORT_SEND,
    EXPORT_RECV,
    EXPORT_ISEND,
    EXPORT_ISEND_COMPLETE,
    EXPORT_IRECV_REQUEST,
    EXPORT_IRECV,
    EXPORT_COLLECTIVE_BEGIN,
    EXPORT_COLLECTIVE_END,
    EXPORT_ICOLLECTIVE_REQUEST,
    EXPORT_ICOLLECTIVE_COMPLETE
};

struct export_operation {
    OTF2_CommRef comm;
    uint32_t peer; /* or root */
    uint32_t tag;
    OTF2_CollectiveOp collective;
    uint64_t bytes; /* of a collective: sent */
    uint64_t received;
    uint64_t request;
};

struct export_record {
    int64_t thread;
    size_t lane;
    pak_ns_t time;
    int64_t order; /* among those of one time */
    enum export_record_kind kind;
    OTF2_RegionRef region;
    union {
        int64_t attributes[EXPORT_ATTRIBUTE_COUNT]; /* of an ENTER; negative if absent */
        struct export_operation operation;
    };
};

struct export_recorder {
    struct export_archive *archive;
    struct pak_comms const *comms;
    struct timeline_source const *source;
    struct pak_sorter *records;
    int64_t slice_count;
    bool needs_stand_in;
};

int export_order_records(void const *left, void const *right);

/* A timeline_visitor whose context is the recorder. */
void export_record_slice(void *context, struct timeline_placed const *placed);

#endif
