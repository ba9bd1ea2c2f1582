/* One addr2line process, which answers any number of questions about one binary. */
#ifndef PAK_MODEL_ADDR2LINE_H
#define PAK_MODEL_ADDR2LINE_H

#include <stdint.h>
#include <sys/types.h>

struct pak_addr2line {
    pid_t pid; /* 0: not running */
    int channel;
};

/* Returns 0 or an errno value. */
int pak_addr2line_start(struct pak_addr2line *tool, char const *binary);

/* "FUNCTION\nFILE:LINE\n", to be freed. NULL, having stopped the tool, if it fails or hangs. */
char *pak_addr2line_ask(struct pak_addr2line *tool, uint64_t address);

void pak_addr2line_stop(struct pak_addr2line *tool);

#endif
