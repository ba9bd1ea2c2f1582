#include "report/labels.h"

#include "format/escape.h"
#include "record/names.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHORTEST_LABEL = 12 };

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

int pak_text_width(char const *text)
{
    int width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

static char const *skip_characters(char const *text, int count)
{
    while (*text && (!starts_character(*text) || count-- > 0))
        text++;
    return text;
}

char *pak_printable_name(char const *name)
{
    size_t const length = strlen(name);
    char *const valid = malloc(PAK_CELL_BYTES(length));
    char *const printable = valid ? malloc(4 * length + 1) : NULL;
    char const *const end = printable ? pak_put_utf8(valid, name, length) : valid;
    char *out = printable;
    for (char const *at = valid; at < end; at++) {
        /* A blank at either end could not be seen. */
        bool const is_at_edge = at == valid || at + 1 == end;
        if ((unsigned char)*at < ' ' || *at == '\x7f' || (*at == ' ' && is_at_edge))
            out += sprintf(out, "\\x%02x", (unsigned char)*at);
        else
            *out++ = *at;
    }
    if (out)
        *out = '\0';
    free(valid);
    return printable;
}

/* Keeps both ends, since names tend to differ at one of them. */
static char *shorten(char const *text, int room, int number)
{
    char suffix[16] = "";
    if (number > 1)
        (void)snprintf(suffix, sizeof suffix, "~%d", number);
    int const width = pak_text_width(text);
    int const kept = room - (int)strlen(suffix) - (int)strlen("..");
    char *label = NULL;
    int const result =
        room == 0 || width + (int)strlen(suffix) <= room
            ? asprintf(&label, "%s%s", text, suffix)
            : asprintf(&label, "%.*s..%s%s", (int)(skip_characters(text, (kept + 1) / 2) - text),
                       text, skip_characters(text, width - kept / 2), suffix);
    return result < 0 ? NULL : label;
}

/* Profiles serve as maps from strings, with `calls` as the value. */
struct ledger {
    struct pak_profile owners;  /* each label, and as its first child the name it stands for */
    struct pak_profile stems;   /* each label without its number: the last number tried */
    struct pak_profile numbers; /* each stem, and below it each name: the number it got */
};

/* NULL without memory. */
static uint64_t *value_of(struct pak_profile *map, char const *key, char const *subkey)
{
    int node = pak_profile_child(map, PAK_NO_NODE, key);
    if (subkey && node != PAK_NO_NODE)
        node = pak_profile_child(map, node, subkey);
    return node == PAK_NO_NODE ? NULL : &map->nodes[node].stats.calls;
}

/* Whether the label is, or now becomes, this name's. Clears *ok without memory. */
static bool owns(struct pak_profile *owners, char const *label, char const *name, bool *ok)
{
    int const node = label ? pak_profile_child(owners, PAK_NO_NODE, label) : PAK_NO_NODE;
    int const owner = node == PAK_NO_NODE ? node : pak_profile_child(owners, node, name);
    *ok = owner != PAK_NO_NODE;
    return *ok && owner == owners->nodes[node].first_child;
}

/* Numbers go on from the stem's last, since thousands of names may shorten alike. */
static char *claim_label(struct ledger *ledger, char const *name, int room, bool *is_altered)
{
    char *const printable = pak_printable_name(name);
    char *const stem = printable ? shorten(printable, room, 1) : NULL;
    uint64_t *const last = stem ? value_of(&ledger->stems, stem, NULL) : NULL;
    uint64_t *const number = last ? value_of(&ledger->numbers, stem, name) : NULL;
    char *label = NULL;
    for (bool ok = number != NULL; ok; *number = 0) {
        *number = *number ? *number : ++*last;
        label = shorten(printable, room, (int)*number);
        if (owns(&ledger->owners, label, name, &ok))
            break;
        free(label);
        label = NULL;
    }
    *is_altered = label && strcmp(label, printable) != 0;
    free(stem);
    free(printable);
    return label;
}

static bool label_node(struct pak_labels *labels, struct ledger *ledger,
                       struct pak_profile_node const *node, int index, int width)
{
    int const level = node->depth - 1;
    char indent[2 * PAK_MAX_INDENT_LEVELS + 16];
    int const used =
        level <= PAK_MAX_INDENT_LEVELS
            ? snprintf(indent, sizeof indent, "%*s", 2 * level, "")
            : snprintf(indent, sizeof indent, "%*s[%d] ", 2 * PAK_MAX_INDENT_LEVELS, "", level);
    int const room = width == 0 ? 0 : width - used < SHORTEST_LABEL ? SHORTEST_LABEL : width - used;
    char *const label = claim_label(ledger, node->name, room, &labels->is_altered[index]);
    bool const ok = label && asprintf(&labels->by_node[index], "%s%s", indent, label) >= 0;
    if (!ok)
        labels->by_node[index] = NULL;
    free(label);
    return ok;
}

bool pak_labels_make(struct pak_labels *labels, struct pak_profile const *profile, int width)
{
    labels->by_node = calloc((size_t)profile->count + 1, sizeof *labels->by_node);
    labels->is_altered = calloc((size_t)profile->count + 1, sizeof *labels->is_altered);
    bool ok = labels->by_node && labels->is_altered;
    labels->count = ok ? profile->count : 0;
    struct ledger ledger = {0};
    for (int i = 0; ok && i < profile->count; i++)
        ok = profile->nodes[i].depth == 0 ||
             label_node(labels, &ledger, &profile->nodes[i], i, width);
    pak_profile_destroy(&ledger.owners);
    pak_profile_destroy(&ledger.stems);
    pak_profile_destroy(&ledger.numbers);
    return ok;
}

void pak_labels_destroy(struct pak_labels *labels)
{
    for (int i = 0; i < labels->count; i++)
        free(labels->by_node[i]);
    free(labels->by_node);
    free(labels->is_altered);
}
