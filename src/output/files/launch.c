#include "output/files/launch.h"

#include "base/compiler.h"
#include "base/nanoseconds.h"
#include "format/escape.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ANCESTORS = 16, MAX_PROCESS_FILE = 256 * 1024 };

static struct pak_launch launch;
static char job_id[PAK_LAUNCH_WORD_BYTES];

static PAK_PRINTF(2, 3) void format_word(char word[PAK_LAUNCH_WORD_BYTES], char const *format, ...)
{
    char text[PAK_LAUNCH_WORD_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    *pak_put_file_word(word, text, PAK_LAUNCH_WORD_BYTES - 1) = '\0';
}

static char const *variable(char const *name)
{
    char const *const value = getenv(name);
    return value ? value : "";
}

static bool read_place(char const *rank_variable, char const *size_variable)
{
    long const rank = strtol(variable(rank_variable), NULL, 10);
    long const size = strtol(variable(size_variable), NULL, 10);
    if (rank < 0 || rank >= size || size > INT_MAX)
        return false;
    launch.rank = (int)rank;
    launch.size = (int)size;
    return true;
}

char *pak_read_process_file(int pid, char const *name, size_t *length)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *const file = fopen(path, "re");
    char *const text = file ? malloc(MAX_PROCESS_FILE + 1) : NULL;
    if (text) {
        *length = fread(text, 1, MAX_PROCESS_FILE, file);
        text[*length] = '\0';
    }
    if (file)
        (void)fclose(file);
    return text;
}

static int parent_of(int pid)
{
    size_t length = 0;
    char *const status = pak_read_process_file(pid, "status", &length);
    char const *const line = status ? strstr(status, "\nPPid:") : NULL;
    int const parent = line ? (int)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    free(status);
    return parent;
}

static bool read_option(int pid, char const *option, char value[PAK_LAUNCH_WORD_BYTES])
{
    size_t length = 0;
    char *const arguments = pak_read_process_file(pid, "cmdline", &length);
    bool found = false;
    for (size_t at = 0; arguments && at < length && !found;) {
        size_t const next = at + strlen(arguments + at) + 1;
        found = next < length && strcmp(arguments + at, option) == 0;
        if (found)
            format_word(value, "%s", arguments + next);
        at = next;
    }
    free(arguments);
    return found;
}

/* Open MPI's job number has 16 bits and recurs; its transport key is random. */
static bool identify_open_mpi(void)
{
    char const *const job = *variable("PMIX_NAMESPACE") ? variable("PMIX_NAMESPACE")
                                                        : variable("OMPI_MCA_ess_base_jobid");
    if (!*job || !read_place("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"))
        return false;
    format_word(launch.name, "ompi-%.80s", job);
    /* Half of the key is unique enough, and keeps the full key out of the files. */
    format_word(launch.token, "%.80s-%.16s", job,
                variable("OMPI_MCA_orte_precondition_transports"));
    launch.is_unique = *variable("OMPI_MCA_orte_precondition_transports");
    return true;
}

/* Hydra puts no job id in the environment, but its proxy on each host is told the
 * same address of mpiexec. */
static bool identify_hydra(void)
{
    if (!getenv("MPI_LOCALNRANKS"))
        return false;
    char address[PAK_LAUNCH_WORD_BYTES];
    int pid = getppid();
    for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++, pid = parent_of(pid)) {
        if (!read_option(pid, "--control-port", address))
            continue;
        char *const colon = strrchr(address, '_');
        if (colon)
            *colon = '-';
        format_word(launch.name, "hydra-%.80s", address);
        format_word(launch.token, "%.80s", address);
        read_place("PMI_RANK", "PMI_SIZE");
        return true;
    }
    return false;
}

static bool identify_slurm_step(void)
{
    if (!*variable("SLURM_JOB_ID") || !*variable("SLURM_STEP_ID"))
        return false;
    format_word(launch.name, "slurm-%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    format_word(launch.token, "%.80s-%s-%s", launch.name, variable("SLURM_RESTART_COUNT"),
                variable("SLURM_CLUSTER_NAME"));
    read_place("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    launch.is_unique = true;
    return true;
}

/* One allocation may hold many runs of mpirun, so the job's number is only a prefix. */
static bool identify_mpirun(void)
{
    if (!identify_open_mpi() && !identify_hydra())
        return false;
    if (*variable("SLURM_JOB_ID"))
        format_word(launch.name, "slurm-%.20s.%.100s", variable("SLURM_JOB_ID"), launch.name);
    return true;
}

static bool identify_other_launcher(void)
{
    static struct {
        char const *prefix;
        char const *variable;
    } const launchers[] = {{"pals", "PALS_APID"}, {"flux", "FLUX_JOB_ID"}};
    for (size_t i = 0; i < PAK_COUNT_OF(launchers); i++) {
        if (!*variable(launchers[i].variable))
            continue;
        format_word(launch.name, "%s-%.100s", launchers[i].prefix, variable(launchers[i].variable));
        format_word(launch.token, "%s", launch.name);
        return true;
    }
    return false;
}

static void identify_by_process(pak_ns_t now)
{
    time_t const seconds = now / PAK_SECOND;
    struct tm utc;
    char date[32] = "";
    if (gmtime_r(&seconds, &utc))
        (void)strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", &utc);
    format_word(launch.name, "%s-%s-%d", date, launch.host, (int)getpid());
    format_word(launch.token, "%s", launch.process);
    launch.is_unique = true;
}

static void find_job_id(void)
{
    static char const *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};
    for (size_t i = 0; i < PAK_COUNT_OF(names) && !launch.job_id; i++) {
        (void)snprintf(job_id, sizeof job_id, "%s", variable(names[i]));
        launch.job_id = job_id[0] ? job_id : NULL;
    }
}

static void identify(void)
{
    pak_ns_t const now = pak_ns_wall();
    launch.size = 1;
    gethostname(launch.host, sizeof launch.host - 1);
    format_word(launch.process, "%s-%d-%" PRId64, launch.host, (int)getpid(), now);
    find_job_id();
    if (!identify_mpirun() && !identify_slurm_step() && !identify_other_launcher())
        identify_by_process(now);
}

struct pak_launch const *pak_launch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &launch;
}
