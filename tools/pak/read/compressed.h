/* Users compress a run before they copy it home. Each of its files may therefore have been through
 * gzip, and have ".gz" after its name. Where both forms exist, the plain one counts. */
#ifndef PAK_READ_COMPRESSED_H
#define PAK_READ_COMPRESSED_H

#include <stdbool.h>
#include <stddef.h>

/* A pattern for what may follow a file's name. All but gzip's are known only to be refused. */
#define PAK_COMPRESSED_SUFFIX "?(.gz|.bz2|.xz|.zst)"

/* Whether the name matches such a pattern, in any letter case. */
bool pak_name_matches(char const *pattern, char const *name);

/* Whether it is a compressed file whose plain form lies beside it. */
bool pak_has_plain_form(int directory, char const *path);

/* Whether the file exists, plain or with ".gz". */
bool pak_has_either_form(int directory, char const *path);

/* Takes over the descriptor. A plain file is read as it is. */
struct gzFile_s *pak_gzip_open(int fd);

/* Returns the contents of the file, or else of its compressed form, with a NUL and to be freed.
 * NULL with errno set: to EFBIG past `limit` bytes, and to EILSEQ if it cannot be unpacked. */
char *pak_read_whole_file(int directory, char const *path, size_t limit, size_t *length);

/* The command that unpacks it, if its name is that of an archive; else NULL. */
char const *pak_unpack_command(char const *path);

#endif
