/* The wait and test families on two ranks. ARGUMENT names the function. */
#include "program.h"

#include <pthread.h>
#include <stdio.h>

enum { COUNT = 4, ROOM = 8 };

static int const out[ROOM] = {1, 2, 3, 4, 5, 6, 7, 8};
static int in[COUNT][ROOM];

static int first_active(MPI_Request const *requests)
{
    for (int i = 0; i < COUNT; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            return i;
    return -1;
}

/* One call. Returns how many statuses it filled in, and for which requests. */
static int complete_some(MPI_Request *requests, int *indices, MPI_Status *statuses, bool ignore)
{
    MPI_Status *const one = ignore ? MPI_STATUS_IGNORE : statuses;
    MPI_Status *const many = ignore ? no_statuses : statuses;
    int done = 1;
    if (argument_is("MPI_Waitall") || argument_is("MPI_Testall")) {
        if (argument_is("MPI_Waitall"))
            MPI_Waitall(COUNT, requests, many);
        else
            MPI_Testall(COUNT, requests, &done, many);
        for (int i = 0; i < COUNT; i++)
            indices[i] = i;
        return done ? COUNT : 0;
    }
    indices[0] = first_active(requests);
    if (argument_is("MPI_Wait"))
        MPI_Wait(&requests[indices[0]], one);
    else if (argument_is("MPI_Test"))
        MPI_Test(&requests[indices[0]], &done, one);
    else if (argument_is("MPI_Waitany"))
        MPI_Waitany(COUNT, requests, indices, one);
    else if (argument_is("MPI_Testany"))
        MPI_Testany(COUNT, requests, indices, &done, one);
    else if (argument_is("MPI_Waitsome"))
        MPI_Waitsome(COUNT, requests, &done, indices, many);
    else
        MPI_Testsome(COUNT, requests, &done, indices, many);
    return done;
}

/* Request N gets the tag N, and request 0 is null. Returns the number of calls. */
static long complete_all(MPI_Request *requests, bool ignore)
{
    long calls = 0;
    for (; first_active(requests) >= 0; calls++) {
        int indices[COUNT] = {0};
        MPI_Status statuses[COUNT] = {0};
        int const done = complete_some(requests, indices, statuses, ignore);
        for (int i = 0; i < done && !ignore; i++)
            CHECK(indices[i] == 0 ||
                  (statuses[i].MPI_TAG == indices[i] && statuses[i].MPI_SOURCE == 0));
    }
    return calls;
}

static void send_tagged(int tag)
{
    MPI_Send(out, tag, MPI_INT, 1, tag, WORLD);
}

static void completion(void)
{
    long calls = 0;
    for (int ignore = 0; ignore <= 1; ignore++) {
        MPI_Request requests[COUNT] = {MPI_REQUEST_NULL};
        for (int tag = 1; tag < COUNT; tag++) {
            if (rank == 0)
                send_tagged(tag);
            else
                MPI_Irecv(in[tag], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                          &requests[tag]);
        }
        if (rank == 1)
            calls += complete_all(requests, ignore);
    }
    if (rank == 1)
        printf("%ld\n", calls);
}

/* Tag 2 arrives at once, tags 1 and 3 after the pause, and nobody waits for tag 7 until then. */
static void partly_complete(void)
{
    if (rank == 0) {
        MPI_Barrier(WORLD);
        send_tagged(2);
        pause_for_test();
        send_tagged(1);
        send_tagged(3);
        send_tagged(7);
        return;
    }
    MPI_Request aside;
    MPI_Request requests[COUNT] = {MPI_REQUEST_NULL};
    MPI_Irecv(in[0], ROOM, MPI_INT, 0, 7, WORLD, &aside);
    for (int tag = 1; tag < COUNT; tag++)
        MPI_Irecv(in[tag], ROOM, MPI_INT, tag == 3 ? MPI_ANY_SOURCE : 0, tag, WORLD,
                  &requests[tag]);
    MPI_Barrier(WORLD);
    printf("%ld\n", complete_all(requests, false));
    MPI_Wait(&aside, MPI_STATUS_IGNORE);
}

static void probe_loop(void)
{
    if (rank == 0) {
        pause_for_test();
        send_tagged(2);
        return;
    }
    for (int found = 0, turn = 0; !found; turn = 1 - turn)
        MPI_Iprobe(turn ? MPI_ANY_SOURCE : 0, 1 + turn, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(in[0], ROOM, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
}

static void abandoned_polls(void)
{
    int found = 0;
    for (int i = 0; i < 100; i++)
        MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void too_many_pending(void)
{
    enum { MANY = 5000 };
    static MPI_Request requests[MANY];
    static int values[MANY];
    for (int i = 0; rank == 1 && i < MANY; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, 1, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 0 && i < MANY; i++)
        MPI_Send(&i, 1, MPI_INT, 1, 1, WORLD);
    if (rank == 0) {
        send_tagged(2);
        return;
    }
    MPI_Waitall(MANY, requests, no_statuses);
    for (int i = 0; i < MANY; i++)
        CHECK(values[i] == i);
    MPI_Irecv(in[0], ROOM, MPI_INT, 0, 2, WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

enum { THREADS = 3, ROUNDS = 100 };

struct worker {
    pthread_t thread;
    int tag;
    MPI_Request handed_over;
    int value;
};

static void *work(void *context)
{
    struct worker *const worker = context;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        int value = -1;
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, worker->tag, WORLD, &requests[0]);
        MPI_Isend(&round, 1, MPI_INT, 1 - rank, worker->tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, no_statuses);
        CHECK(value == round);
    }
    MPI_Send(&worker->tag, 1, MPI_INT, 1 - rank, 100 + worker->tag, WORLD);
    MPI_Wait(&worker->handed_over, MPI_STATUS_IGNORE);
    CHECK(worker->value == worker->tag);
    return NULL;
}

static void threads(void)
{
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].tag = i;
        MPI_Irecv(&workers[i].value, 1, MPI_INT, MPI_ANY_SOURCE, 100 + i, WORLD,
                  &workers[i].handed_over);
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(workers[i].thread, NULL) == 0);
}

static void *start_receive(void *request)
{
    MPI_Irecv(in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, request);
    return NULL;
}

static void outlives_its_thread(void)
{
    if (rank == 0) {
        send_tagged(5);
        return;
    }
    pthread_t thread;
    MPI_Request request;
    CHECK(pthread_create(&thread, NULL, start_receive, &request) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Each request is polled by a call of its own. */
static void polls_in_turn(void)
{
    if (rank == 0) {
        send_tagged(2);
        pause_for_test();
        send_tagged(1);
        send_tagged(3);
        return;
    }
    MPI_Request requests[COUNT] = {MPI_REQUEST_NULL};
    for (int tag = 1; tag < COUNT; tag++)
        MPI_Irecv(in[tag], ROOM, MPI_INT, 0, tag, WORLD, &requests[tag]);
    for (int i = 0, done = 0; first_active(requests) >= 0; i = (i + 1) % COUNT)
        MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
}

static int errors_handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors_handled++;
}

/* Of two wildcard receives, the second is truncated. */
static void one_fails(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Barrier(WORLD);
        send_tagged(1);
        send_tagged(2);
        return;
    }
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    if (argument_is("first")) {
        MPI_Request const failing = requests[1];
        requests[1] = requests[0];
        requests[0] = failing;
    }
    MPI_Status statuses[2];
    int class = 0;
    MPI_Error_class(MPI_Waitall(2, requests, statuses), &class);
    CHECK(class == MPI_ERR_IN_STATUS || !HANDLED_ERROR_IS_RETURNED);
    CHECK(errors_handled == 1);
    printf("class %d\n", class);
    MPI_Waitall(2, requests, statuses);
}

struct scenario const scenarios[] = {
    {"completion", completion, false},
    {"partly_complete", partly_complete, false},
    {"probe_loop", probe_loop, false},
    {"abandoned_polls", abandoned_polls, false},
    {"too_many_pending", too_many_pending, false},
    {"threads", threads, true},
    {"outlives_its_thread", outlives_its_thread, true},
    {"polls_in_turn", polls_in_turn, false},
    {"one_fails", one_fails, false},
    {0},
};
