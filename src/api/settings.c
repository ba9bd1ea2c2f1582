#include "api/settings.h"

#include "base/log.h"
#include "base/prefix.h"
#include "format/json.h"
#include "report/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "YAC_PAK_"

enum kind { SWITCH, WORD, LEVEL, COUNT, BYTES, SECONDS, RATE, TEXT, FILE_NAME, REPORT };

struct setting {
    char const *variable;
    char const *key;
    size_t offset;
    enum kind kind;
    char const *fallback; /* empty: leave it zero */
    char const *accepted;
    char const *const *words; /* NULL-terminated */
    int64_t maximum;
};

static char const *const write_mode_words[PAK_MODE_COUNT + 1] = {"at_finalize", "instant", "live",
                                                                 "flight", NULL};
static char const *const switch_words[] = {"off",  "on", "0",   "1", "false",
                                           "true", "no", "yes", NULL};
static char const *const level_words[] = {"none", "coarse", "medium", "fine", NULL};
static char const *const clock_words[] = {"auto", "monotonic", NULL};
static char const *const forward_words[] = {"none", "nvtx", NULL};

#define SETTING(suffix, member)                                                                    \
    PREFIX "TRACE" suffix, #member, offsetof(struct pak_settings, member)
#define ON_OR_OFF(fallback) SWITCH, fallback, "1/0, on/off, true/false or yes/no", switch_words, 0

static struct setting const table[] = {
    {SETTING("", trace), ON_OR_OFF("off")},
    {SETTING("_LEVEL", level), LEVEL, "coarse", "none, coarse, medium, fine or 0-3", level_words,
     3},
    {SETTING("_SETUP", setup), ON_OR_OFF("on")},
    {SETTING("_CAPACITY", capacity), COUNT, "", "a whole number from 1 to 67108864", NULL,
     PAK_MAX_CAPACITY},
    {SETTING("_DIR", dir), TEXT, PAK_DEFAULT_DIR, "a path of under 4096 bytes", NULL, PATH_MAX - 1},
    {SETTING("_STRIDE", stride), COUNT, "1", "a whole number from 1 to 2147483647", NULL, INT_MAX},
    {SETTING("_FLUSH_TIME", flush_time), ON_OR_OFF("off")},
    {SETTING("_CONFIG", config), ON_OR_OFF("off")},
    {SETTING("_WRITE_MODE", write_mode), WORD, "at_finalize",
     "at_finalize, instant, live or flight", write_mode_words, 0},
    {SETTING("_VERBOSE", verbose), ON_OR_OFF("off")},
    {SETTING("_RUN", run), FILE_NAME, "",
     "a name of up to 200 bytes without / or a leading dot, other than latest", NULL,
     PAK_RUN_NAME_BYTES},
    {SETTING("_MAX_BYTES", max_bytes), BYTES, "256M",
     "a whole number of bytes with an optional K, M, G or T, or 0 for no limit", NULL, INT64_MAX},
    {SETTING("_INTERVAL", interval), SECONDS, "1", "seconds from 0.01 to 86400", NULL, 86400},
    {SETTING("_STANDSTILL", standstill), SECONDS, "10", "seconds from 0.01 to 86400", NULL, 86400},
    {SETTING("_SIGNALS", signals), ON_OR_OFF("on")},
    {SETTING("_STACKS", stacks), ON_OR_OFF("on")},
    {SETTING("_SAMPLE", sample), RATE, "off", "off, on (100 Hz) or a whole number of Hz up to 1000",
     NULL, PAK_MAX_SAMPLE_RATE},
    {SETTING("_FILTER", filter), TEXT, "", "a path of under 4096 bytes", NULL, PATH_MAX - 1},
    {PREFIX "REPORT", "report", offsetof(struct pak_settings, report), REPORT, "", PAK_REPORT_WORDS,
     NULL, PAK_REPORT_SETTING_BYTES - 1},
    {SETTING("_COMPONENT", component), TEXT, "", "a name of under 4096 bytes", NULL, PATH_MAX - 1},
    {SETTING("_SYNC", sync), ON_OR_OFF("off")},
    {SETTING("_CLOCK", clock), WORD, "auto", "auto or monotonic", clock_words, 0},
    {PREFIX "FORWARD", "forward", offsetof(struct pak_settings, forward), WORD, "none",
     "none or nvtx", forward_words, 0},
};

#define FOR_EACH_SETTING(setting)                                                                  \
    for (struct setting const *(setting) = table; (setting) < table + PAK_COUNT_OF(table);         \
         (setting)++)

static bool is_text(struct setting const *setting)
{
    return setting->kind >= TEXT;
}

static char const *text_of(struct pak_settings const *settings, struct setting const *setting)
{
    return (char const *)settings + setting->offset;
}

static int64_t number_of(struct pak_settings const *settings, struct setting const *setting)
{
    int64_t number = 0;
    memcpy(&number, text_of(settings, setting), sizeof number);
    return number;
}

/* The parsers return -1 for a bad value. */

static int64_t parse_word(char const *const *words, char const *text)
{
    for (int64_t i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static int64_t parse_digits(char const *text, char **rest)
{
    errno = 0;
    long long const value = strtoll(text, rest, 10);
    return errno != 0 || *rest == text || value < 0 ? -1 : value;
}

static int64_t parse_count(char const *text, int64_t minimum, int64_t maximum)
{
    char *rest = NULL;
    int64_t const value = parse_digits(text, &rest);
    return *rest == '\0' && value >= minimum && value <= maximum ? value : -1;
}

static int64_t parse_bytes(char const *text)
{
    static char const units[] = "KMGT";
    static char const *const endings[] = {"", "B", "iB", NULL};

    char *rest = NULL;
    int64_t const value = parse_digits(text, &rest);
    rest += strspn(rest, " ");
    char const *const unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    int const shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (value < 0 || value > INT64_MAX >> shift || parse_word(endings, rest + (unit != NULL)) < 0)
        return -1;
    return value << shift;
}

static int64_t parse_seconds(char const *text, int64_t maximum)
{
    char *rest = NULL;
    double const seconds = strtod(text, &rest);
    bool const is_valid = *rest == '\0' && seconds >= 0.01 && seconds <= (double)maximum;
    return is_valid ? llround(seconds * (double)PAK_SECOND) : -1;
}

/* A bare 1 is "on", as it is for every other setting; "1Hz" is the rate. */
static int64_t parse_rate(char const *text, int64_t maximum)
{
    int64_t const word = parse_word(switch_words, text);
    if (word >= 0)
        return word % 2 * PAK_DEFAULT_SAMPLE_RATE;
    char *rest = NULL;
    int64_t const hertz = parse_digits(text, &rest);
    rest += strspn(rest, " ");
    return hertz <= maximum && (*rest == '\0' || strcasecmp(rest, "Hz") == 0) ? hertz : -1;
}

static int64_t parse_number(struct setting const *setting, char const *text)
{
    int64_t const word = setting->words ? parse_word(setting->words, text) : -1;
    switch (setting->kind) {
    case SWITCH:
        return word < 0 ? -1 : word % 2;
    case LEVEL:
        return word < 0 ? parse_count(text, 0, setting->maximum) : word;
    case COUNT:
        return parse_count(text, 1, setting->maximum);
    case BYTES:
        return parse_bytes(text);
    case SECONDS:
        return parse_seconds(text, setting->maximum);
    case RATE:
        return parse_rate(text, setting->maximum);
    default:
        return word;
    }
}

static bool is_run_name(char const *text)
{
    return text[0] != '.' && !strchr(text, '/') && strcmp(text, "latest") != 0;
}

static bool assign(struct pak_settings *settings, struct setting const *setting, char const *text)
{
    char *const member = (char *)settings + setting->offset;
    if (is_text(setting)) {
        size_t const length = strlen(text);
        if (length > (size_t)setting->maximum ||
            (setting->kind == FILE_NAME && !is_run_name(text)) ||
            (setting->kind == REPORT &&
             !pak_report_options_parse(&(struct pak_report_options){0}, text)))
            return false;
        memcpy(member, text, length + 1);
        return true;
    }
    int64_t const number = parse_number(setting, text);
    if (number >= 0)
        memcpy(member, &number, sizeof number);
    return number >= 0;
}

static void read_setting(struct pak_settings *settings, struct setting const *setting, bool warn)
{
    if (setting->fallback[0])
        assign(settings, setting, setting->fallback);

    char const *value = getenv(setting->variable);
    if (!value)
        return;
    while (isspace((unsigned char)*value))
        value++;
    size_t length = strlen(value);
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    char trimmed[PATH_MAX + 1]; /* cut to this, a value is still too long for any setting */
    (void)snprintf(trimmed, sizeof trimmed, "%.*s", (int)length, value);

    if (length > 0 && !assign(settings, setting, trimmed) && warn)
        pak_log(-1, "%s=%.200s is not valid: it takes %s; using the default%s%s", setting->variable,
                trimmed, setting->accepted, setting->fallback[0] ? ", " : "", setting->fallback);
}

enum { LONGEST_VARIABLE = 64 };

/* Levenshtein's, ignoring case. */
static size_t edit_distance(char const *typed, char const *variable)
{
    size_t const length = strnlen(variable, LONGEST_VARIABLE);
    size_t row[LONGEST_VARIABLE + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t const replace = diagonal + (toupper((unsigned char)*typed) != variable[j - 1]);
            size_t const skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

static void check_name(char const *name)
{
    /* The commonest slip is to leave out TRACE_. */
    char completed[2 * LONGEST_VARIABLE];
    (void)snprintf(completed, sizeof completed, PREFIX "TRACE_%s", name + strlen(PREFIX));

    char const *nearest = NULL;
    size_t best = SIZE_MAX;
    FOR_EACH_SETTING (setting) {
        if (strcmp(name, setting->variable) == 0)
            return;
        size_t const as_typed = edit_distance(name, setting->variable);
        size_t const as_completed = edit_distance(completed, setting->variable);
        size_t const distance = as_typed < as_completed ? as_typed : as_completed;
        if (distance < best) {
            best = distance;
            nearest = setting->variable;
        }
    }
    pak_log(-1, "unknown variable %s is ignored; did you mean %s?", name, nearest);
}

void pak_settings_read(struct pak_settings *settings, bool warn)
{
    memset(settings, 0, sizeof *settings);
    FOR_EACH_SETTING (setting)
        read_setting(settings, setting, warn);

    for (char **entry = environ; warn && entry && *entry; entry++) {
        if (!pak_starts_with(*entry, PREFIX))
            continue;
        char name[LONGEST_VARIABLE + 1];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        check_name(name);
    }
}

void pak_settings_apply_capacity(struct pak_settings *settings, int argument)
{
    if (settings->capacity == 0)
        settings->capacity = argument > 0 ? argument : PAK_DEFAULT_CAPACITY;
    if (settings->capacity > PAK_MAX_CAPACITY)
        settings->capacity = PAK_MAX_CAPACITY;
}

void pak_settings_log(struct pak_settings const *settings)
{
    FOR_EACH_SETTING (setting) {
        if (is_text(setting))
            pak_log(-1, "%s=%s", setting->variable, text_of(settings, setting));
        else if (setting->words)
            pak_log(-1, "%s=%s", setting->variable, setting->words[number_of(settings, setting)]);
        else if (setting->kind == SECONDS)
            pak_log(-1, "%s=%g", setting->variable, pak_seconds(number_of(settings, setting)));
        else
            pak_log(-1, "%s=%" PRId64, setting->variable, number_of(settings, setting));
    }
}

static cJSON *value_to_json(struct pak_settings const *settings, struct setting const *setting)
{
    if (is_text(setting))
        return pak_json_text(*text_of(settings, setting) ? text_of(settings, setting) : NULL);
    int64_t const number = number_of(settings, setting);
    if (setting->kind == SWITCH)
        return cJSON_CreateBool(number != 0);
    if (setting->kind == SECONDS)
        return pak_json_seconds(number);
    return setting->words ? pak_json_text(setting->words[number]) : pak_json_optional(number);
}

static cJSON *settings_to_json(void const *settings)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    FOR_EACH_SETTING (setting)
        pak_json_add(&ok, object, setting->key, value_to_json(settings, setting));
    return pak_json_finish(ok, object);
}

struct pak_output_options pak_settings_for_output(struct pak_settings const *settings)
{
    return (struct pak_output_options){
        .write_mode = (enum pak_write_mode)settings->write_mode,
        .write_mode_name = write_mode_words[settings->write_mode],
        .stride = settings->stride,
        .interval = settings->interval,
        .standstill = settings->standstill,
        .max_bytes = (uint64_t)settings->max_bytes,
        .max_step_bytes = (uint64_t)settings->max_bytes,
        .measures_flush_time = settings->flush_time,
        .catches_signals = settings->signals,
        .records_stacks = settings->stacks,
        .sample_rate = (int)settings->sample,
        .settings_to_json = settings_to_json,
        .settings = settings,
    };
}
