#include "observe/sample_table.h"

#include "base/compiler.h"
#include "base/hash.h"

/* As the tree fills, a sample keeps less of its detail, but its time stays with its function:
 *
 *   below EXACT_NODES   a new node is an instruction, which tells inlined functions apart
 *   below PATH_NODES    a new node is a whole function
 *   below MAX_NODES     a new path is given up, and only its innermost function is kept
 */
enum { EXACT_NODES = 4096, PATH_NODES = 7168, MAX_NODES = 8192, SLOTS = 2 * MAX_NODES };

enum { TOP = -1, NO_NODE = -2 };

struct node {
    atomic_bool is_complete;
    int parent;
    pak_frame_t frame;
    uint64_t function;
    _Atomic pak_ns_t self_time;
};

static struct node nodes[MAX_NODES];
static atomic_int node_count;
static _Atomic uint16_t slots[SLOTS]; /* a hash table of indexes plus 1 */
static _Atomic uint64_t sample_count;
static _Atomic pak_ns_t lost_time;

/* Returns the slot of that child, or else the empty one where it belongs. */
static _Atomic uint16_t *slot_of(int parent, pak_frame_t frame, int *found)
{
    for (uint64_t i = pak_hash_word(pak_hash_word(0, (uint64_t)parent), frame);; i++) {
        int const index = PAK_ACQUIRE(slots[i % SLOTS]) - 1;
        *found = index < 0 ? NO_NODE : index;
        if (index < 0 || (nodes[index].parent == parent && nodes[index].frame == frame))
            return &slots[i % SLOTS];
    }
}

/* If two threads add the same child at once, one of the two nodes stays unused. */
static int find_or_add(int parent, pak_frame_t frame, uint64_t function, int limit)
{
    int found = NO_NODE;
    _Atomic uint16_t *slot = slot_of(parent, frame, &found);
    int index = atomic_load(&node_count);
    do {
        if (found != NO_NODE || index >= limit)
            return found;
    } while (!atomic_compare_exchange_weak(&node_count, &index, index + 1));
    nodes[index].parent = parent;
    nodes[index].frame = frame;
    nodes[index].function = function;
    PAK_PUBLISH(nodes[index].is_complete, true);
    for (; found == NO_NODE; slot = slot_of(parent, frame, &found))
        if (atomic_compare_exchange_strong(slot, &(uint16_t){0}, (uint16_t)(index + 1)))
            return index;
    return found;
}

static int child_for(int parent, struct pak_unwinder *unwinder, struct pak_stack const *stack,
                     int position, int limit)
{
    pak_frame_t frame = stack->frames[position];
    int found = NO_NODE;
    slot_of(parent, frame, &found);
    if (found != NO_NODE)
        return found;
    uint64_t const function = pak_unwinder_function_of(unwinder, position);
    if (function != 0 && PAK_GET(node_count) >= EXACT_NODES)
        frame = pak_frame(pak_frame_binary(frame), function + 1);
    return find_or_add(parent, frame, function, limit);
}

static int place(struct pak_unwinder *unwinder, struct pak_stack const *stack)
{
    int node = stack->is_whole ? TOP : find_or_add(TOP, PAK_UNKNOWN_CALLERS, 0, MAX_NODES);
    for (int i = stack->depth - 1; i >= 0 && node != NO_NODE; i--)
        node = child_for(node, unwinder, stack, i, PATH_NODES);
    if (node != NO_NODE)
        return node;
    node = find_or_add(TOP, PAK_UNKNOWN_CALLERS, 0, MAX_NODES);
    return node == NO_NODE ? NO_NODE : child_for(node, unwinder, stack, 0, MAX_NODES);
}

void pak_sample_table_add(struct pak_unwinder *unwinder, struct pak_stack const *stack,
                          pak_ns_t time)
{
    int const node = stack && stack->depth > 0 ? place(unwinder, stack) : NO_NODE;
    atomic_fetch_add(node == NO_NODE ? &lost_time : &nodes[node].self_time, time);
    atomic_fetch_add(&sample_count, 1);
}

uint64_t pak_sample_table_count(void)
{
    return atomic_load(&sample_count);
}

pak_ns_t pak_sample_table_lost_time(void)
{
    return atomic_load(&lost_time);
}

int pak_sample_table_size(void)
{
    return atomic_load(&node_count);
}

bool pak_sample_table_read(int index, struct pak_sample_node *node)
{
    struct node *const own = &nodes[index];
    if (!PAK_ACQUIRE(own->is_complete))
        return false;
    *node =
        (struct pak_sample_node){own->parent, own->frame, own->function, PAK_GET(own->self_time)};
    return true;
}
