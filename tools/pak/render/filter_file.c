#include "render/summary.h"

#include "base/prefix.h"
#include "util/message.h"

#include <errno.h>
#include <inttypes.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static bool may_be_keyword(char const *name)
{
    static char const *const starts[] = {"INCLUDE", "EXCLUDE", "MANGLED", "DEMANGLED", "SCOREP_"};
    for (size_t i = 0; i < PAK_COUNT_OF(starts); i++)
        if (pak_starts_with(name, starts[i]))
            return true;
    return false;
}

/* A line break cannot be escaped, so it becomes a bracket pattern that excludes all other bytes. */
static void put_pattern(char const *name, FILE *out)
{
    if (may_be_keyword(name))
        (void)fputc('\\', out);
    for (; *name; name++) {
        if (*name == '\n' || *name == '\r')
            (void)fprintf(out, "[!\x01-\\%c\\%c-\xFF]", *name - 1, *name + 1);
        else
            (void)fprintf(out, "%s%c", strchr("\\*?[]# \t\v\f", *name) ? "\\" : "", *name);
    }
}

static void put_rules(struct pak_summary const *summary, FILE *out)
{
    (void)fputs("# Short, frequent regions, for YAC_PAK_TRACE_FILTER.\n"
                "SCOREP_REGION_NAMES_BEGIN\n",
                out);
    for (size_t i = 0; i < summary->short_region_count; i++) {
        struct summary_region const *const region = &summary->short_regions[i];
        if (!region->name[0]) {
            pak_message("no pattern matches just the region without a name; it is left out");
            continue;
        }
        if (strstr(region->name, REPLACEMENT_CHARACTER))
            pak_message(
                "the pattern for '%s' will not match if that name is not UTF-8 in the model",
                region->name);
        (void)fputs("  EXCLUDE ", out);
        put_pattern(region->name, out);
        (void)fprintf(out, "  # %s%" PRId64 " calls of %.0f ns\n",
                      region->is_exact ? "" : "at least ", region->calls, 1e9 * region->mean);
    }
    (void)fputs("SCOREP_REGION_NAMES_END\n", out);
}

bool summary_write_filter(struct pak_summary const *summary, char const *path)
{
    FILE *const out = fopen(path, "wxe");
    if (!out) {
        pak_message("cannot create %s: %s", path, strerror(errno));
        return false;
    }
    put_rules(summary, out);
    bool const has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed) {
        pak_message("cannot write %s: %s", path, strerror(errno));
        (void)remove(path);
        return false;
    }
    pak_message("wrote %s; use it with YAC_PAK_TRACE_FILTER", path);
    return true;
}
