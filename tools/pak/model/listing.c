#include "model/listing.h"

#include "read/compressed.h"
#include "read/quick.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static int number_before(char const *text, char const *suffix)
{
    char *end = NULL;
    long const number = *text >= '0' && *text <= '9' ? strtol(text, &end, 10) : -1;
    return end && number <= INT_MAX && pak_name_matches(suffix, end) ? (int)number : -1;
}

int pak_rank_in_file_name(char const *name)
{
    if (!pak_starts_with(name, "trace_") && !pak_starts_with(name, "open_"))
        return -1;
    return number_before(strrchr(name, '_') + 1, ".csv" PAK_COMPRESSED_SUFFIX);
}

/* N for "pak-N"; else -1. */
static int part_in_directory_name(char const *name)
{
    int const number =
        pak_starts_with(name, "pak-") && name[4] != '0' ? number_before(name + 4, "") : 0;
    return number >= 2 ? number : -1;
}

char *pak_part_path(struct pak_part const *part, char const *name)
{
    if (part->number > 1)
        return pak_format("pak-%d/%s", part->number, name);
    size_t const bytes = strlen(name) + 1;
    return memcpy(pak_allocate(bytes, 1), name, bytes);
}

static void add_damage(struct pak_run *run, char const *file, char const *text)
{
    pak_run_add_problem(run, &(struct pak_read_problem){PAK_DAMAGE, file, 0, text});
}

static void list_part(struct pak_run *run, size_t part)
{
    char *const path = pak_part_path(&run->parts[part], ".");
    int const fd = openat(run->directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *const directory = fd < 0 ? NULL : fdopendir(fd);
    for (struct dirent const *entry = NULL; directory && (errno = 0, entry = readdir(directory));) {
        int const rank = pak_rank_in_file_name(entry->d_name);
        int const number = part == 0 ? part_in_directory_name(entry->d_name) : -1;
        if (number >= 0)
            PAK_APPEND(run->parts, run->part_count)->number = number;
        if (rank < 0)
            continue;
        struct pak_rank_files *const files = PAK_APPEND(run->files, run->file_count);
        *files = (struct pak_rank_files){.part = part, .rank = rank};
        *(entry->d_name[0] == 't' ? &files->trace : &files->open) =
            pak_part_path(&run->parts[part], entry->d_name);
    }
    pak_exit_if_exhausted(errno);
    if (errno != 0)
        add_damage(run, path, strerror(errno));
    if (directory)
        closedir(directory);
    else if (fd >= 0)
        close(fd);
    free(path);
}

PAK_DEFINE_ORDER(compare_parts, pak_part, PAK_BY(number))

PAK_DEFINE_ORDER(compare_files, pak_rank_files,
                 PAK_BY(part) || PAK_BY(rank) ||
                     PAK_BY_ORDER(strcmp(a->trace ? a->trace : a->open,
                                         b->trace ? b->trace : b->open)))

static bool is_unnamed(char const *file)
{
    return strstr(file, "_" PAK_UNNAMED_COMPONENT "_") != NULL;
}

/* A listing or a copy made while a file was renamed can show both of its names. */
static void choose_file(struct pak_run *run, char **kept, char *other)
{
    if (!other)
        return;
    if (!*kept || is_unnamed(*kept)) {
        free(*kept);
        *kept = other;
        return;
    }
    if (!is_unnamed(other) && strcmp(other, *kept) != 0 &&
        !pak_has_plain_form(run->directory, other))
        add_damage(run, other, "is a second file for its rank; file skipped");
    free(other);
}

static void pair_files(struct pak_run *run)
{
    if (run->file_count == 0)
        return;
    PAK_SORT(run->files, run->file_count, compare_files);
    struct pak_rank_files *kept = run->files;
    for (size_t i = 1; i < run->file_count; i++) {
        struct pak_rank_files const next = run->files[i];
        if (next.part != kept->part || next.rank != kept->rank) {
            *++kept = next;
            continue;
        }
        choose_file(run, &kept->trace, next.trace);
        choose_file(run, &kept->open, next.open);
    }
    run->file_count = (size_t)(kept - run->files) + 1;
}

void pak_run_list(struct pak_run *run)
{
    PAK_APPEND(run->parts, run->part_count)->number = 1;
    list_part(run, 0);
    PAK_SORT(run->parts, run->part_count, compare_parts);
    for (size_t part = 1; part < run->part_count; part++)
        list_part(run, part);
    pair_files(run);
}
