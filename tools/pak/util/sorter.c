#include "util/sorter.h"

#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MEMORY_BYTES = 8 << 20 };

/* A sorted stretch of the file, and the part of it that is in memory. */
struct batch {
    off_t offset;
    off_t end;
    char *buffer;
    char *at;
    char *filled;
};

struct pak_sorter {
    size_t item_size;
    pak_order *order;
    char *items;
    size_t count;
    FILE *file;
    struct batch *batches; /* once merging, a heap by next item */
    size_t batch_count;
    size_t buffer_bytes;
    bool is_merging;
};

static char const *scratch_directory(void)
{
    char const *const directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

static _Noreturn void fail(void)
{
    pak_message("cannot sort a long trace in %s: %s; set TMPDIR to a directory with room",
                scratch_directory(), strerror(errno));
    exit(PAK_EXIT_ERROR);
}

static FILE *open_scratch_file(void)
{
    char *const name = pak_format("%s/pak-XXXXXX", scratch_directory());
    int const fd = mkstemp(name);
    FILE *const file = fd >= 0 && unlink(name) == 0 ? fdopen(fd, "w+") : NULL;
    if (!file)
        fail();
    free(name);
    return file;
}

static void spill(struct pak_sorter *sorter)
{
    if (!sorter->file)
        sorter->file = open_scratch_file();
    qsort(sorter->items, sorter->count, sorter->item_size, sorter->order);
    off_t const offset = ftello(sorter->file);
    if (fwrite(sorter->items, sorter->item_size, sorter->count, sorter->file) != sorter->count ||
        fflush(sorter->file) != 0)
        fail();
    *PAK_APPEND(sorter->batches, sorter->batch_count) =
        (struct batch){.offset = offset, .end = ftello(sorter->file)};
    sorter->count = 0;
}

struct pak_sorter *pak_sorter_new(size_t item_size, pak_order *order)
{
    struct pak_sorter *const sorter = pak_allocate(1, sizeof *sorter);
    *sorter = (struct pak_sorter){
        .item_size = item_size, .order = order, .items = pak_reallocate(NULL, MEMORY_BYTES, 1)};
    return sorter;
}

void pak_sorter_add(struct pak_sorter *sorter, void const *item)
{
    if ((sorter->count + 1) * sorter->item_size > MEMORY_BYTES)
        spill(sorter);
    memcpy(sorter->items + sorter->count++ * sorter->item_size, item, sorter->item_size);
}

static bool refill(struct pak_sorter const *sorter, struct batch *batch)
{
    size_t const left = (size_t)(batch->end - batch->offset);
    size_t const bytes = left < sorter->buffer_bytes ? left : sorter->buffer_bytes;
    if (bytes == 0)
        return false;
    if (fseeko(sorter->file, batch->offset, SEEK_SET) != 0 ||
        fread(batch->buffer, 1, bytes, sorter->file) != bytes)
        fail();
    batch->offset += (off_t)bytes;
    batch->at = batch->buffer;
    batch->filled = batch->buffer + bytes;
    return true;
}

static void sift_down(struct pak_sorter *sorter, size_t parent)
{
    struct batch *const heap = sorter->batches;
    for (size_t child; (child = 2 * parent + 1) < sorter->batch_count; parent = child) {
        if (child + 1 < sorter->batch_count &&
            sorter->order(heap[child + 1].at, heap[child].at) < 0)
            child++;
        if (sorter->order(heap[parent].at, heap[child].at) <= 0)
            return;
        struct batch const lesser = heap[child];
        heap[child] = heap[parent];
        heap[parent] = lesser;
    }
}

static void start_merging(struct pak_sorter *sorter)
{
    sorter->is_merging = true;
    if (!sorter->file) {
        qsort(sorter->items, sorter->count, sorter->item_size, sorter->order);
        if (sorter->count > 0)
            *PAK_APPEND(sorter->batches, sorter->batch_count) = (struct batch){
                .at = sorter->items, .filled = sorter->items + sorter->count * sorter->item_size};
        return;
    }
    spill(sorter);
    sorter->buffer_bytes =
        (MEMORY_BYTES / sorter->item_size / sorter->batch_count + 1) * sorter->item_size;
    sorter->items = pak_reallocate(sorter->items, sorter->batch_count, sorter->buffer_bytes);
    for (size_t i = sorter->batch_count; i-- > 0;) {
        sorter->batches[i].buffer = sorter->items + i * sorter->buffer_bytes;
        refill(sorter, &sorter->batches[i]);
        sift_down(sorter, i);
    }
}

void const *pak_sorter_peek(struct pak_sorter *sorter)
{
    if (!sorter->is_merging)
        start_merging(sorter);
    return sorter->batch_count > 0 ? sorter->batches[0].at : NULL;
}

void pak_sorter_pop(struct pak_sorter *sorter)
{
    struct batch *const least = &sorter->batches[0];
    least->at += sorter->item_size;
    if (least->at == least->filled && !refill(sorter, least))
        *least = sorter->batches[--sorter->batch_count];
    sift_down(sorter, 0);
}

void pak_sorter_free(struct pak_sorter *sorter)
{
    if (sorter->file)
        fclose(sorter->file);
    free(sorter->batches);
    free(sorter->items);
    free(sorter);
}
