/* The OTF2 event writer, given the cycle counter as its clock and ready-made ids for names. */
#include "bench.h"
#include "workload.h"

#ifdef HAVE_OTF2

#include <otf2/otf2.h>
#include <stdlib.h>

enum { COMPONENT, GRID, PUT_IDX, DATETIME, ACTION }; /* attribute ids */
enum { COMPONENT_STRING, GRID_STRING, FIRST_DATE_STRING };

struct writer {
    OTF2_Archive *archive;
    OTF2_EvtWriter *events;
    OTF2_DefWriter *definitions;
    OTF2_AttributeList *attributes;
    OTF2_StringRef next_string;
    struct workload_dates dates;
};

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        bench_fail("OTF2: %s", OTF2_Error_GetDescription(code));
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)data;
    (void)type;
    (void)location;
    (void)caller;
    (void) final;
    return OTF2_FLUSH;
}

static void *open_writer(void)
{
    static OTF2_FlushCallbacks const callbacks = {.otf2_pre_flush = always_flush};
    struct writer *writer = bench_alloc(sizeof *writer);
    /* An absolute path: OTF2 opens its files late, when another case's directory is current. */
    char *directory = realpath(".", NULL);
    writer->archive = OTF2_Archive_Open(
        directory, "trace", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    free(directory);
    check(OTF2_Archive_SetFlushCallbacks(writer->archive, &callbacks, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive));
    check(OTF2_Archive_OpenEvtFiles(writer->archive));
    check(OTF2_Archive_OpenDefFiles(writer->archive));
    writer->events = OTF2_Archive_GetEvtWriter(writer->archive, 0);
    writer->definitions = OTF2_Archive_GetDefWriter(writer->archive, 0);
    writer->attributes = OTF2_AttributeList_New();
    if (!writer->events || !writer->definitions || !writer->attributes)
        bench_fail("OTF2 gave no writer");
    writer->next_string = FIRST_DATE_STRING;
    return writer;
}

static void write_pair(struct writer *writer, OTF2_AttributeList *attributes, unsigned event)
{
    OTF2_RegionRef region = event % WORKLOAD_FIELDS;
    check(OTF2_EvtWriter_Enter(writer->events, attributes, bench_ticks(), region));
    check(OTF2_EvtWriter_Leave(writer->events, NULL, bench_ticks(), region));
}

static void run_bare(void *state)
{
    for (unsigned i = 0; i < WORKLOAD_EVENTS; i++)
        write_pair(state, NULL, i);
}

static void prepare_dates(void *state)
{
    struct writer *writer = state;
    workload_next_dates(&writer->dates);
}

static void run_detailed(void *state)
{
    struct writer *writer = state;
    OTF2_AttributeList *list = writer->attributes;
    for (unsigned i = 0; i < WORKLOAD_EVENTS; i++) {
        OTF2_StringRef date = writer->next_string++;
        check(OTF2_DefWriter_WriteString(writer->definitions, date, writer->dates.text[i]));
        check(OTF2_AttributeList_AddStringRef(list, COMPONENT, COMPONENT_STRING));
        check(OTF2_AttributeList_AddStringRef(list, GRID, GRID_STRING));
        check(OTF2_AttributeList_AddInt32(list, PUT_IDX, WORKLOAD_PUT_IDX));
        check(OTF2_AttributeList_AddStringRef(list, DATETIME, date));
        check(OTF2_AttributeList_AddInt32(list, ACTION, PAK_ACTION_COUPLING));
        write_pair(writer, list, i);
    }
}

static void finish_writer(void *state, long operations)
{
    struct writer *writer = state;
    uint64_t records = 0;
    check(OTF2_EvtWriter_GetNumberOfEvents(writer->events, &records));
    bench_expect("OTF2 records", (long)records, 2 * operations);
    check(OTF2_Archive_CloseEvtWriter(writer->archive, writer->events));
    check(OTF2_Archive_CloseDefWriter(writer->archive, writer->definitions));
    check(OTF2_Archive_CloseEvtFiles(writer->archive));
    check(OTF2_Archive_CloseDefFiles(writer->archive));
    check(OTF2_Archive_Close(writer->archive));
    check(OTF2_AttributeList_Delete(writer->attributes));
    free(writer);
}

static struct bench_case const cases[] = {
    {
        .name = "otf2",
        .summary = "OTF2 " OTF2_VERSION " Enter + Leave with the details of an event",
        .operations = WORKLOAD_EVENTS,
        .piles_up = true,
        .open = open_writer,
        .prepare = prepare_dates,
        .run = run_detailed,
        .finish = finish_writer,
    },
    {
        .name = "otf2-bare",
        .summary = "the same with a region id only",
        .operations = WORKLOAD_EVENTS,
        .piles_up = true,
        .open = open_writer,
        .run = run_bare,
        .finish = finish_writer,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"event", "otf2", BENCH_BELOW, 1},
    {"event", "otf2-bare", BENCH_BELOW, 1},
    {"timer-traced", "otf2-bare", BENCH_COMPARE, 0},
    {0},
};

BENCH_SUITE(cases, goals)

#endif
