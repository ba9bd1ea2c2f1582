/* Opens files in threads ahead of their reader, where each open waits for a file server.
 *
 *     announced files:   closed | kept for a second reading | open, or being opened | untouched
 *                                                           ^ the reader's next
 *
 * The threads start only once the reader's own opens have proved slow, and only if descriptors and
 * memory are to spare. They read nothing, so a file's size and bytes are those of the moment when
 * it is read. Only one thread may call these functions. */
#ifndef PAK_READ_OPENER_H
#define PAK_READ_OPENER_H

struct pak_opener;

enum pak_reopening {
    PAK_REOPEN_AFRESH, /* to see another version, which NFS shows only to a new open */
    PAK_REOPEN_SHARED  /* a second reading soon after the first may share its open */
};

struct pak_opener *pak_opener_new(void);

/* Announce all files before the first is opened, in the order in which they will be. `name` must
 * last as long as the opener. */
void pak_opener_expect(struct pak_opener *opener, char const *name, enum pak_reopening reopening);

/* Returns a descriptor for pread, which the caller closes, or -1 with errno set. A few announced
 * files may be skipped, and any other may be asked for. `opener` may be NULL, and is used with one
 * directory only. */
int pak_opener_open(struct pak_opener *opener, int directory, char const *name);

void pak_opener_free(struct pak_opener *opener);

#endif
