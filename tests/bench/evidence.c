#include "evidence.h"

#include "bench.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

FILE *evidence_open(char const *path, char const *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        bench_fail("cannot open %s: %s", path, strerror(errno));
    return file;
}

static bool starts_with(char const *line, char const *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

struct evidence_rows evidence_read_rows(char const *path, char const *row_mark)
{
    static char const dropped_key[] = "# dropped=";
    struct evidence_rows rows = {0};
    FILE *file = evidence_open(path, "r");
    char *line = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getline(&line, &size, file)) > 0;) {
        if (starts_with(line, dropped_key)) {
            rows.dropped = strtol(line + strlen(dropped_key), NULL, 10);
        } else if (line[0] != '#' && strstr(line, row_mark)) {
            rows.count++;
            rows.bytes += length;
        }
    }
    free(line);
    fclose(file);
    return rows;
}

long evidence_reported_calls(struct pak *pak)
{
    FILE *file = evidence_open("report.txt", "w+");
    bench_expect("pak_report", pak_report(pak, file), PAK_SUCCESS);
    rewind(file);
    long calls = 0;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        char const *name = strstr(line, WORKLOAD_TIMER_PREFIX);
        if (name) /* calls is the column after the name */
            calls += strtol(name + strcspn(name, " "), NULL, 10);
    }
    fclose(file);
    return calls;
}

long evidence_open_section_bytes(char const *path)
{
    FILE *file = evidence_open(path, "r");
    long start = -1;
    long end = -1;
    char *line = NULL;
    size_t size = 0;
    while (end < 0 && getline(&line, &size, file) > 0) {
        if (starts_with(line, "rank,"))
            start = ftell(file);
        else if (starts_with(line, "# checksum="))
            end = ftell(file);
    }
    free(line);
    fclose(file);
    if (start < 0 || end < 0)
        bench_fail("%s has no section of open events", path);
    return end - start;
}
