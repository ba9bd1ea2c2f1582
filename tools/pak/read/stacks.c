#include "read/stacks.h"

#include "read/quick.h"

/* "BINARY@0xOFFSET". Returns its end, or NULL. */
static char const *read_frame(char const *text, struct pak_read_frame *frame)
{
    char *const at = pak_quick_number((char *)text, &frame->binary);
    return at && *at == '@' ? pak_quick_address(at + 1, &frame->offset) : NULL;
}

bool pak_parse_frame(char const *text, struct pak_read_frame *frame)
{
    char const *const end = read_frame(text, frame);
    return end && *end == '\0';
}

bool pak_parse_frame_list(char const *text, struct pak_frame_list *list, struct pak_pool *pool)
{
    struct pak_read_frame frames[PAK_MAX_FRAMES];
    size_t count = 0;
    for (; *text; count++) {
        if (count == PAK_MAX_FRAMES || (count > 0 && *text++ != '+') ||
            !(text = read_frame(text, &frames[count])))
            return false;
    }
    list->frames = (void const *)pak_pool_keep(pool, (char const *)frames, count * sizeof *frames);
    list->count = count;
    return true;
}

char const *pak_explain_lack(char const *lacks)
{
    for (int lack = 0; lack < PAK_LACK_COUNT; lack++)
        if (strcmp(lacks, pak_stack_lack_names[lack]) == 0)
            return pak_stack_lack_causes[lack];
    return "the cause is unknown to this version of pak";
}
