/* A handler passes regions, puts and gets on to another tool, as ranges that nest on each thread.
 * YAC_PAK_FORWARD chooses one. */
#ifndef PAK_HANDLERS_HANDLER_H
#define PAK_HANDLERS_HANDLER_H

struct pak_handler {
    /* Called under a guard. Returns why the handler cannot be used, with the remedy, or NULL. */
    char const *(*prepare)(void);
    void (*push)(char const *title);
    void (*pop)(void);
};

extern struct pak_handler const pak_nvtx_handler;

#endif
