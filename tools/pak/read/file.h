/* Streams one CSV file of a run, in memory that does not depend on its length:
 *
 *     if (pak_reader_open(&reader, directory, name, options))
 *         while (pak_reader_next(&reader, &row))
 *             ...
 *     ... reader.comments ...
 *     pak_reader_close(&reader);
 *
 * A damaged line is reported and skipped. */
#ifndef PAK_READ_FILE_H
#define PAK_READ_FILE_H

#include "read/comments.h"
#include "read/opener.h"
#include "read/row_parser.h"

#include <sys/types.h>

enum { PAK_MAX_ROW_BYTES = 1 << 20 };

#define PAK_NEWER_VERSION                                                                          \
    "format version %lld is newer than this pak, which reads %d; use a newer pak"

enum pak_severity {
    PAK_NOTE,   /* to be expected after a kill */
    PAK_DAMAGE, /* something is lost; the rest is used */
    PAK_REFUSAL /* the run is not to be used at all */
};

struct pak_read_problem {
    enum pak_severity severity;
    char const *file;
    size_t line; /* 0: the file as a whole */
    char const *text;
};

typedef void pak_problem_handler(void *context, struct pak_read_problem const *problem);

struct pak_read_options {
    struct pak_pool *pool;           /* for the comments' texts */
    unsigned lists;                  /* the PAK_READ_ flags of comments.h */
    pak_problem_handler *on_problem; /* NULL to ignore them */
    void *context;
    struct pak_schema const *schema; /* NULL for a trace or open file */
    struct pak_opener *opener;       /* may be NULL */
};

struct pak_reader {
    struct pak_comments comments; /* read so far; to keep the totals, move them out and zero them */
    pak_ns_t modified;
    size_t damaged_lines;
    int checksum_lines;
    bool vanished;  /* there is no such file, which is not reported */
    bool rewritten; /* another program has saved the file, as its layout shows */
    bool respelled; /* another program has saved an open file, as its rows show */
    bool torn;
    bool muted;            /* set it to have only refusals reported */
    pak_ns_t totals_known; /* set it to skip the lists of totals up to that time */

    /* The rest is the reader's own. */
    struct pak_read_options options;
    char const *name;
    int fd;
    struct gzFile_s *gzip; /* NULL for a plain file; else sizes and offsets are of its contents */
    off_t size;            /* negative until it is known */
    off_t offset;          /* of `end` in the file */
    off_t uncounted_from;  /* the lines from here to `uncounted_to` were skipped */
    off_t uncounted_to;
    size_t line;
    char *buffer;
    size_t capacity;
    char *at;
    char *end;
    char seam[64]; /* the last bytes read, as they were in the file */
    size_t seam_bytes;
    struct timespec opened_version; /* the file's mtime */
    bool ended;
    bool quick;
    bool is_trace; /* until pak_reader_verify */
    struct pak_dialect dialect;
    struct pak_columns columns;
};

/* Reads up to the column names. Close the reader whatever the result; `name` must last
 * until then. */
bool pak_reader_open(struct pak_reader *reader, int directory, char const *name,
                     struct pak_read_options options);

/* The row's texts lie in the reader's buffer, until the next call. */
bool pak_reader_next(struct pak_reader *reader, struct pak_row *row);

void pak_reader_close(struct pak_reader *reader);

/* Either of the next two may be called once, the second only before the first row. */

/* Skips all but the last `rows` rows, or fewer where it cannot tell where those start. Returns
 * whether it has skipped any. */
bool pak_reader_skip_to_last(struct pak_reader *reader, size_t rows);

struct pak_checksums {
    bool rows_match;
    bool totals_match;
    bool is_whole;        /* they do, and so do any changes to the totals */
    uint64_t fingerprint; /* tells whether the file has changed since an earlier try */
};

/* Checks an open_*.csv against its checksums. If only the rows match, reading ends after them.
 * The totals are then read with their changes, if those are whole. */
struct pak_checksums pak_reader_verify(struct pak_reader *reader);

/* After an open file's rows, gives those of its comment `last_rows`, oldest first, with their texts
 * in the pool. Returns how many, at most `room`. */
size_t pak_reader_last_rows(struct pak_reader *reader, struct pak_row *rows, size_t room);

struct pak_record {
    char *text; /* without its line end; a NUL follows */
    size_t length;
    size_t line;
    size_t lines;
    bool has_line_end;
    bool crlf;
};

/* Replaces pak_reader_next for a file with its own schema. It reads any comments, and splits the
 * next record into cells in the reader's buffer, or sets `*damage` to why it cannot. */
bool pak_reader_next_cells(struct pak_reader *reader, struct pak_record *record,
                           struct pak_cells *cells, char const **damage);

/* Counts a damaged record, and names the first few. `skipped` says what that costs, or is NULL. */
void pak_reader_reject(struct pak_reader *reader, struct pak_record const *record, char const *why,
                       char const *skipped);

void pak_reader_report(struct pak_reader *reader, enum pak_severity severity, size_t line,
                       char const *format, ...) PAK_PRINTF(4, 5);

/* The rest is private to the sources in read/. */

bool pak_reader_open_records(struct pak_reader *reader, int directory, char const *name,
                             struct pak_read_options options);
bool pak_reader_next_record(struct pak_reader *reader, struct pak_record *record);

/* Refuses the file if the comments so far give a newer format version. */
void pak_reader_check_version(struct pak_reader *reader, size_t line);

/* Starts again, with the contents of what has turned out to be a gzip file. */
void pak_reader_unpack(struct pak_reader *reader);

/* For a gzip file the first call takes a pass over all of it. */
off_t pak_reader_size(struct pak_reader *reader);

/* Keeps the unread bytes and appends up to `bytes` more. False if there are none. */
bool pak_reader_fill(struct pak_reader *reader, size_t bytes);

/* Where the unread bytes start in the file. */
static inline off_t pak_reader_position(struct pak_reader const *reader)
{
    return reader->offset - (reader->end - reader->at);
}

/* Drops the unread bytes, and goes on at `offset`. */
void pak_reader_seek(struct pak_reader *reader, off_t offset);

#endif
