/* A miniature coupler: moves fields between two decompositions of one grid, and shows
 * where a real one would call pak. Models call it every step; it decides when data moves. */
#ifndef DEMO_COUPLER_H
#define DEMO_COUPLER_H

#include "slab.h"

#include <pak.h>

enum { COUPLING_PERIOD = 2 }; /* in steps */

/* The rows that this rank shares with one rank of the other component. */
struct link {
    int world_rank;
    int offset, cells;
};

struct coupler {
    struct pak *pak;
    char const *component, *grid;
    size_t cells;
    struct link *links;
    int link_count;
};

enum field_kind {
    FIELD_SNAPSHOT, /* moves in the first step of a period */
    FIELD_SUM       /* adds up over a period, and moves in its last step */
};

struct field {
    struct coupler const *coupler;
    char const *name;
    enum field_kind kind;
    int tag;
    int step;
    char date[32];
    double *data;    /* the sender's sum so far, or what the receiver last got */
    double *message; /* must stay as it is while a send is in flight */
    MPI_Request *requests;
};

/* Collective over MPI_COMM_WORLD. component_id tells the two sides apart. */
void coupler_init(struct coupler *coupler, struct pak *pak, int component_id, char const *component,
                  char const *grid, struct slab const *slab);
void coupler_free(struct coupler *coupler);

void field_init(struct field *field, struct coupler const *coupler, char const *name,
                enum field_kind kind, int tag);
void field_free(struct field *field);

void field_put(struct field *field, double const *values);

/* Receives into field->data, if the returned PAK_ACTION_ is COUPLING. */
int field_get(struct field *field);

/* field_get in two halves. */
int field_get_async(struct field *field);
void field_wait(struct field *field);

/* Moves the field's clock to the next step. */
void field_update(struct field *field);

#endif
