#include "observe/task.h"

#include "format/number.h"
#include "observe/own_memory.h"
#include "observe/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Which argument names a file. */
enum subject { NO_FILE, DESCRIPTOR, PATH, PATH_AT, POLLED };

struct call_traits {
    long number;
    char const *name;
    enum subject subject;
    int mask; /* the argument that points to a signal mask, or negative */
};

/* clang-format off */
#define CALL(name, subject) {SYS_##name, #name, subject, -1}
#define MASKING_CALL(name, subject, mask) {SYS_##name, #name, subject, mask}

/* The calls in which a thread may stay for long. Others are given by their number. */
static struct call_traits const calls[] = {
    CALL(read, DESCRIPTOR), CALL(write, DESCRIPTOR), CALL(pread64, DESCRIPTOR),
    CALL(pwrite64, DESCRIPTOR), CALL(readv, DESCRIPTOR), CALL(writev, DESCRIPTOR),
    CALL(preadv, DESCRIPTOR), CALL(pwritev, DESCRIPTOR), CALL(close, NO_FILE),
    CALL(fsync, DESCRIPTOR), CALL(fdatasync, DESCRIPTOR), CALL(flock, DESCRIPTOR),
    CALL(fcntl, DESCRIPTOR), CALL(ioctl, DESCRIPTOR), CALL(fstat, DESCRIPTOR),
    CALL(ftruncate, DESCRIPTOR), CALL(fallocate, DESCRIPTOR), CALL(lseek, DESCRIPTOR),
    CALL(getdents64, DESCRIPTOR), CALL(sendfile, DESCRIPTOR), CALL(accept, DESCRIPTOR),
    CALL(accept4, DESCRIPTOR), CALL(connect, DESCRIPTOR), CALL(recvfrom, DESCRIPTOR),
    CALL(recvmsg, DESCRIPTOR), CALL(sendto, DESCRIPTOR), CALL(sendmsg, DESCRIPTOR),
    CALL(openat, PATH_AT), CALL(newfstatat, PATH_AT), CALL(faccessat, PATH_AT),
    CALL(mkdirat, PATH_AT), CALL(unlinkat, PATH_AT), CALL(readlinkat, PATH_AT),
    CALL(statfs, PATH), CALL(chdir, PATH), CALL(truncate, PATH),
    CALL(futex, NO_FILE), CALL(nanosleep, NO_FILE), CALL(clock_nanosleep, NO_FILE),
    CALL(restart_syscall, NO_FILE), CALL(wait4, NO_FILE), CALL(waitid, NO_FILE),
    CALL(semop, NO_FILE), CALL(semtimedop, NO_FILE), CALL(msgrcv, NO_FILE), CALL(mmap, NO_FILE),
    CALL(munmap, NO_FILE), CALL(msync, NO_FILE), CALL(sync, NO_FILE), CALL(clone, NO_FILE),
    CALL(io_getevents, NO_FILE), CALL(sched_yield, NO_FILE),
    MASKING_CALL(ppoll, POLLED, 3), MASKING_CALL(pselect6, NO_FILE, 5),
    MASKING_CALL(epoll_pwait, NO_FILE, 4), MASKING_CALL(rt_sigsuspend, NO_FILE, 0),
    MASKING_CALL(rt_sigtimedwait, NO_FILE, 0),
#ifdef SYS_statx
    CALL(statx, PATH_AT),
#endif
#ifdef SYS_open
    CALL(open, PATH), CALL(creat, PATH), CALL(stat, PATH), CALL(lstat, PATH), CALL(access, PATH),
    CALL(mkdir, PATH), CALL(rmdir, PATH), CALL(unlink, PATH), CALL(rename, PATH),
    CALL(readlink, PATH), CALL(poll, POLLED), CALL(select, NO_FILE), CALL(epoll_wait, NO_FILE),
    CALL(pause, NO_FILE), CALL(vfork, NO_FILE),
#endif
};
/* clang-format on */

static struct call_traits const *traits_of(long number)
{
    for (size_t i = 0; i < PAK_COUNT_OF(calls); i++)
        if (calls[i].number == number)
            return &calls[i];
    return NULL;
}

/* The file has "running", or "NUMBER ARGUMENTS... SP PC", or outside a call "-1 SP PC". */
static void read_call(struct pak_task *task, int tid)
{
    char text[256];
    pak_proc_read_task_file(tid, "syscall", text, sizeof text);
    task->is_asleep = text[0] != 'r';
    if (!task->is_asleep || !text[0])
        return;
    char const *at = text;
    if (text[0] == '-') {
        at = pak_proc_skip(at, 1);
    } else {
        task->call.number = (long)pak_proc_number(&at, 10);
        for (size_t i = 0; i < PAK_COUNT_OF(task->call.arguments); i++)
            task->call.arguments[i] = pak_proc_number(&at, 16);
    }
    pak_registers_set(&task->registers, PAK_STACK_POINTER, pak_proc_number(&at, 16));
    pak_registers_set(&task->registers, PAK_PROGRAM_COUNTER, pak_proc_number(&at, 16));
}

bool pak_tasks_visit(void (*visit)(int tid, void *context), void *context)
{
    _Alignas(struct dirent64) char entries[512];
    int const fd = pak_proc_open("/proc/self/task");
    for (long bytes; (bytes = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
        unsigned short length = 0;
        for (char const *entry = entries; entry < entries + bytes; entry += length) {
            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            char const *name = entry + offsetof(struct dirent64, d_name);
            if (name[0] != '.')
                visit((int)pak_proc_number(&name, 10), context);
        }
    }
    pak_proc_close(fd);
    return fd >= 0;
}

static bool is_our_name(char const *name)
{
    return strcmp(name, PAK_HELPER_NAME) == 0 || strcmp(name, PAK_SAMPLER_NAME) == 0;
}

bool pak_task_is_ours(int tid)
{
    char name[32];
    pak_proc_read_task_file(tid, "comm", name, sizeof name);
    char *const line_end = strrchr(name, '\n');
    if (line_end)
        *line_end = '\0';
    return is_our_name(name);
}

/* The file begins "TID (NAME) STATE", and the name may hold anything. */
void pak_task_read(struct pak_task *task, int tid)
{
    enum { WORDS_FROM_STATE_TO_BLOCKED = 29 };
    char text[768];
    pak_proc_read_task_file(tid, "stat", text, sizeof text);
    char const *const begin = strchr(text, '(');
    char const *const end = strrchr(text, ')');
    *task = (struct pak_task){.call.number = -1};
    task->is_gone = !begin || !end || !end[1] || end[2] == 'Z' || end[2] == 'X';
    if (task->is_gone)
        return;
    size_t const length = (size_t)(end - begin - 1);
    memcpy(task->name, begin + 1, length < sizeof task->name ? length : sizeof task->name - 1);
    task->is_ours = is_our_name(task->name);
    char const *blocked = pak_proc_skip(end + 2, WORDS_FROM_STATE_TO_BLOCKED);
    task->blocked_signals = (uint32_t)pak_proc_number(&blocked, 10);
    if (end[2] != 'R')
        read_call(task, tid);
}

bool pak_task_awaits_signals(struct pak_task const *task)
{
    struct call_traits const *const traits = traits_of(task->call.number);
    uintptr_t mask = traits && traits->mask >= 0 ? task->call.arguments[traits->mask] : 0;
    if (mask && traits->number == SYS_pselect6) /* which has it in a struct */
        pak_read_memory(mask, &mask, sizeof mask);
    return mask != 0;
}

static void name_descriptor(char *file, int tid, int fd)
{
    char path[2 * PAK_FORMAT_SLACK];
    char *const end = pak_put_uint(pak_put_string(path, "/proc/self/task/"), (uint64_t)tid);
    *pak_put_uint(pak_put_string(end, "/fd/"), (unsigned)fd) = '\0';
    long const length = syscall(SYS_readlinkat, AT_FDCWD, path, file, PAK_STACK_FILE_BYTES - 1L);
    file[length < 0 ? 0 : length] = '\0';
}

static void find_file(char *file, int tid, enum subject subject, uintptr_t const *arguments)
{
    int fd = (int)arguments[0];
    if (subject == PATH || subject == PATH_AT)
        file[pak_read_memory(arguments[subject == PATH_AT], file, PAK_STACK_FILE_BYTES - 1)] = '\0';
    bool const polls_one = subject == POLLED && arguments[1] == 1 &&
                           pak_read_memory(arguments[0], &fd, sizeof fd) == sizeof fd;
    if (subject == DESCRIPTOR || polls_one || (subject == PATH_AT && !file[0]))
        name_descriptor(file, tid, fd);
}

void pak_describe_sleep(struct pak_sleep *sleep, int tid, struct pak_system_call const *call)
{
    *sleep = (struct pak_sleep){.call = ""};
    struct call_traits const *const traits = traits_of(call->number);
    if (traits) {
        pak_put_string(sleep->call, traits->name);
        find_file(sleep->file, tid, traits->subject, call->arguments);
    } else {
        char digits[2 * PAK_FORMAT_SLACK];
        pak_put_bytes(sleep->call, digits,
                      (size_t)(pak_put_optional(digits, call->number) - digits));
    }
}

void pak_find_kernel_function(struct pak_sleep *sleep, int tid)
{
    pak_proc_read_task_file(tid, "wchan", sleep->kernel_function, sizeof sleep->kernel_function);
    if (strcmp(sleep->kernel_function, "0") == 0)
        sleep->kernel_function[0] = '\0';
}

struct pak_task_times pak_task_times(int tid)
{
    char text[96];
    pak_proc_read_task_file(tid, "schedstat", text, sizeof text);
    char const *at = text;
    pak_ns_t const running = (pak_ns_t)pak_proc_number(&at, 10);
    return (struct pak_task_times){running, (pak_ns_t)pak_proc_number(&at, 10)};
}
