#include "output/files/launch.h"

#include "base/batch_job.h"
#include "base/compiler.h"
#include "base/hash.h"
#include "base/nanoseconds.h"
#include "base/prefix.h"
#include "format/escape.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

/* Returns -1 unless the variable holds a number from 0 to INT_MAX. */
static int number_in(char const *name)
{
    char const *const text = variable(name);
    char *end = NULL;
    long const number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}

static bool read_place(char const *rank_variable, char const *size_variable)
{
    int const rank = number_in(rank_variable);
    int const size = number_in(size_variable);
    if (rank < 0 || rank >= size)
        return false;
    launch.rank = rank;
    launch.size = size;
    return true;
}

static bool is_unset_or_equal(char const *name, char const *other)
{
    return !*variable(name) || number_in(name) == number_in(other);
}

/* A task may be the daemon of a launcher that we do not know. MPI gets its place through PMI or
 * PMIx, so the task's place counts only if they do not contradict it. */
static void read_task_place(char const *rank_variable, char const *size_variable)
{
    if (is_unset_or_equal("PMI_RANK", rank_variable) &&
        is_unset_or_equal("PMIX_RANK", rank_variable) &&
        is_unset_or_equal("PMI_SIZE", size_variable))
        read_place(rank_variable, size_variable);
}

/* The token is the name, what tells launches of that name apart, and the PMIx namespace, which
 * also tells apart those of an unknown launcher inside. */
static void make_token(char const *detail, char const *other_detail)
{
    char const *const parts[] = {detail, other_detail, variable("PMIX_NAMESPACE")};
    uint64_t hash = 1;
    for (size_t i = 0; i < PAK_COUNT_OF(parts); i++)
        hash = pak_hash_bytes(hash, parts[i], strlen(parts[i]) + 1);
    format_word(launch.token, "%.120s-%016" PRIx64, launch.name, hash);
}

/* One allocation may hold many runs of mpirun, so the job's number is only a prefix. */
static void name_mpirun(char const *kind, char const *id)
{
    if (*variable("SLURM_JOB_ID"))
        format_word(launch.name, "slurm-%.20s.%s-%.80s", variable("SLURM_JOB_ID"), kind, id);
    else
        format_word(launch.name, "%s-%.80s", kind, id);
}

int64_t pak_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? (int64_t)status.st_ino : -1;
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

static bool was_started_with(int pid, char const *name)
{
    size_t length = 0;
    size_t const name_length = strlen(name);
    char *const entries = pak_read_process_file(pid, "environ", &length);
    bool found = false;
    for (size_t at = 0; entries && at < length && !found; at += strlen(entries + at) + 1)
        found = strncmp(entries + at, name, name_length) == 0 && entries[at + name_length] == '=';
    free(entries);
    return found;
}

/* Counts the ancestors through which this process has inherited a variable. */
static int inheritance_depth(char const *name)
{
    if (!getenv(name))
        return MAX_ANCESTORS;
    int depth = 0;
    for (int pid = getppid(); depth < MAX_ANCESTORS && was_started_with(pid, name);
         pid = parent_of(pid))
        depth++;
    return depth;
}

/* Open MPI's job number has 16 bits and recurs; its transport key is random. */
static bool identify_open_mpi(void)
{
    char const *const job = *variable("PMIX_NAMESPACE") ? variable("PMIX_NAMESPACE")
                                                        : variable("OMPI_MCA_ess_base_jobid");
    if (!*job || !read_place("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"))
        return false;
    name_mpirun("ompi", job);
    /* Half of the key is unique enough, and keeps the full key out of the files. */
    format_word(launch.token, "%.80s-%.16s", job,
                variable("OMPI_MCA_orte_precondition_transports"));
    if (*variable("OMPI_MCA_orte_precondition_transports"))
        launch.task = launch.rank;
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
        name_mpirun("hydra", address);
        format_word(launch.token, "%.80s", address);
        read_place("PMI_RANK", "PMI_SIZE");
        return true;
    }
    return false;
}

static bool identify_intel_mpi(void)
{
    char const *const id = variable("I_MPI_HYDRA_UUID");
    if (!*id)
        return false;
    name_mpirun("impi", id);
    format_word(launch.token, "%.80s", id);
    /* A spawned world has its parents' id, and counts its ranks anew. */
    if (read_place("PMI_RANK", "PMI_SIZE") && number_in("PMI_SPAWNED") <= 0)
        launch.task = launch.rank;
    return true;
}

/* A Flux id is unique only in its instance, and each batch job is an instance. The path tells
 * apart only the instances that one Flux has started. */
static bool identify_flux(void)
{
    static char const hooked_f[] = "\xC6\x92";
    char const *const id = variable("FLUX_JOB_ID");
    if (!*id)
        return false;
    /* Flux takes a plain f for the U+0192 that its ids start with. */
    if (pak_starts_with(id, hooked_f))
        format_word(launch.name, "flux-f%.100s", id + strlen(hooked_f));
    else
        format_word(launch.name, "flux-%.100s", id);
    make_token(variable("FLUX_JOB_ID_PATH"), "");
    read_task_place("FLUX_TASK_RANK", "FLUX_JOB_SIZE");
    return true;
}

/* PALS's own id is a UUID. Slurm and Flux put their numbers there for Cray's MPI. */
static bool identify_pals(void)
{
    char const *const id = variable("PALS_APID");
    bool const is_own = strchr(id, '-') != NULL;
    if (!*id || (!is_own && *variable("SLURM_STEP_ID")))
        return false;
    format_word(launch.name, "pals-%.100s", id);
    make_token("", "");
    if (is_own) {
        /* PALS has no variable of its own for the size, and with PMIx it gives none. */
        if (getenv("PMI_RANK"))
            read_task_place("PALS_RANKID", "PMI_SIZE");
        launch.task = number_in("PALS_RANKID");
    }
    return true;
}

/* A requeued job counts its steps anew. In a heterogeneous step, the job id is the leader's, and
 * the rank and size are of all components together. */
static bool identify_slurm_step(void)
{
    if (!*variable("SLURM_JOB_ID") || !*variable("SLURM_STEP_ID"))
        return false;
    format_word(launch.name, "slurm-%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    make_token(variable("SLURM_RESTART_COUNT"), variable("SLURM_CLUSTER_NAME"));
    read_task_place("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    launch.task = number_in("SLURM_PROCID");
    return true;
}

/* Launchers nest in any order, and a process has the variables of them all. Those of the innermost
 * have come through the fewest ancestors. Where that cannot be seen, the table's order decides. */
static bool identify_innermost_launcher(void)
{
    static struct {
        char const *task_variable; /* which the launcher's daemon gives to tasks, but lacks */
        bool (*identify)(void);
    } const launchers[] = {
        {"OMPI_COMM_WORLD_RANK", identify_open_mpi},
        {"MPI_LOCALNRANKS", identify_hydra},
        {"MPI_LOCALNRANKS", identify_intel_mpi},
        {"FLUX_TASK_RANK", identify_flux},
        {"PALS_RANKID", identify_pals},
        {"SLURM_PROCID", identify_slurm_step},
    };
    int depths[PAK_COUNT_OF(launchers)];
    for (size_t i = 0; i < PAK_COUNT_OF(launchers); i++)
        depths[i] = inheritance_depth(launchers[i].task_variable);
    for (int depth = 0; depth <= MAX_ANCESTORS; depth++)
        for (size_t i = 0; i < PAK_COUNT_OF(launchers); i++)
            if (depths[i] == depth && launchers[i].identify())
                return true;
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
}

static void find_job_id(void)
{
    static char const *const names[] = {PAK_JOB_ID_VARIABLES};
    for (size_t i = 0; i < PAK_COUNT_OF(names) && !launch.job_id; i++) {
        (void)snprintf(job_id, sizeof job_id, "%s", variable(names[i]));
        launch.job_id = job_id[0] ? job_id : NULL;
    }
}

static void identify(void)
{
    pak_ns_t const now = pak_ns_wall();
    launch.size = 1;
    launch.task = -1;
    gethostname(launch.host, sizeof launch.host - 1);
    format_word(launch.process, "%s-%d-%" PRId64, launch.host, (int)getpid(), now);
    find_job_id();
    if (!identify_innermost_launcher())
        identify_by_process(now);
}

struct pak_launch const *pak_launch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &launch;
}
