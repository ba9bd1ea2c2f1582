#include "unit.h"

#include "record/ring.h"

enum { RACED_EVENTS = 3000000 };

static struct pak_ring ring;

static void push(uint64_t id)
{
    struct pak_event *const event = pak_ring_claim(&ring);
    event->core = (struct pak_event_core){.start = id, .id = id, .thread = (uint32_t)id};
    pak_ring_push(&ring);
}

START_TEST(a_full_ring_keeps_exactly_the_newest)
{
    ck_assert_int_eq(pak_ring_init(&ring, 3, 0), 0);
    for (uint64_t id = 0; id < 10; id++)
        push(id);
    struct pak_ring_cursor cursor;
    pak_ring_read_from(&cursor, &ring, 0);
    for (uint64_t id = 7; id < 10; id++)
        ck_assert_uint_eq(pak_ring_read(&cursor)->core.id, id);
    ck_assert_ptr_null(pak_ring_read(&cursor));
    ck_assert_uint_eq(cursor.position, 10);
}
END_TEST

START_TEST(the_first_events_outlast_the_laps)
{
    ck_assert_int_eq(pak_ring_init(&ring, 3, 2), 0);
    for (uint64_t id = 0; id < 11; id++)
        push(id);
    struct pak_ring_cursor cursor;
    pak_ring_read_from(&cursor, &ring, 0);
    for (uint64_t id = 0; id < 11; id++) {
        bool const is_there = id < 2 || id >= 8;
        struct pak_event event;
        ck_assert_int_eq(pak_ring_copy(&ring, id, &event), is_there);
        ck_assert(!is_there || (event.core.id == id && pak_ring_read(&cursor)->core.id == id));
    }
    ck_assert_ptr_null(pak_ring_read(&cursor));
}
END_TEST

static void *produce(void *unused)
{
    for (uint64_t id = 0; id < RACED_EVENTS; id++)
        push(id);
    return unused;
}

START_TEST(a_racing_reader_never_gets_a_torn_event)
{
    ck_assert_int_eq(pak_ring_init(&ring, 2, 0), 0);
    pthread_t producer;
    ck_assert_int_eq(pthread_create(&producer, NULL, produce, NULL), 0);
    uint64_t good = 0;
    uint64_t torn = 0;
    for (uint64_t position = 0; position < RACED_EVENTS;) {
        struct pak_ring_cursor cursor;
        pak_ring_read_from(&cursor, &ring, position);
        for (struct pak_event const *event; (event = pak_ring_read(&cursor));) {
            uint64_t const id = cursor.position - 1;
            bool const is_whole =
                event->core.start == id && event->core.id == id && event->core.thread == id;
            *(is_whole ? &good : &torn) += 1;
        }
        position = cursor.position;
    }
    pthread_join(producer, NULL);
    ck_assert_uint_eq(torn, 0);
    ck_assert_uint_ge(good, 2);
}
END_TEST

UNIT_MAIN("ring", a_full_ring_keeps_exactly_the_newest, the_first_events_outlast_the_laps,
          a_racing_reader_never_gets_a_torn_event)
