#ifndef PAK_MODEL_BINARY_H
#define PAK_MODEL_BINARY_H

/* NULL if the file at `path` is an ELF binary with that build id (or, for "", without one).
 * Else why not, as a sentence to be freed. */
char *pak_binary_mismatch(char const *path, char const *build_id);

#endif
