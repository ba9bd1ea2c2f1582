#include "model/addr2line.h"

#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first answer waits for the debug information of a large model to load. */
enum { PATIENCE_MS = 30000, READ_BYTES = 4096, MAX_ANSWER_BYTES = 1 << 20 };

/* Without this variable addr2line stays off the network. The array is to be freed. */
static char **offline_environment(void)
{
    static char const servers[] = "DEBUGINFOD_URLS=";
    char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, servers, strlen(servers)) != 0)
            *PAK_APPEND(kept, count) = *entry;
    return pak_grow(kept, count, sizeof *kept);
}

int pak_addr2line_start(struct pak_addr2line *tool, char const *binary)
{
    /* Unlike a pipe, a socket can be written without the risk of SIGPIPE. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* In one word, since a word of its own that starts with '@' would name a file of options. */
    char *const option = pak_format("--exe=%s", binary);
    char *const words[] = {"addr2line", "--functions", "--demangle", option, NULL};
    char **const environment = offline_environment();
    pid_t pid = 0;
    int const error = posix_spawnp(&pid, words[0], &actions, NULL, words, environment);
    free(environment);
    free(option);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *tool = (struct pak_addr2line){pid, ends[0]};
    return error;
}

static ssize_t receive(int channel, char *buffer)
{
    struct pollfd waited = {.fd = channel, .events = POLLIN};
    int ready = 0;
    while ((ready = poll(&waited, 1, PATIENCE_MS)) < 0 && errno == EINTR)
        continue;
    return ready > 0 ? read(channel, buffer, READ_BYTES) : -1;
}

static char *receive_two_lines(int channel)
{
    char *answer = NULL;
    for (size_t length = 0; length < MAX_ANSWER_BYTES;) {
        answer = pak_reallocate(answer, length + READ_BYTES + 1, 1);
        ssize_t const got = receive(channel, answer + length);
        if (got <= 0)
            break;
        length += (size_t)got;
        answer[length] = '\0';
        if (answer[length - 1] == '\n' && strchr(answer, '\n') != strrchr(answer, '\n'))
            return answer;
    }
    free(answer);
    return NULL;
}

char *pak_addr2line_ask(struct pak_addr2line *tool, uint64_t address)
{
    char question[32];
    int const length = snprintf(question, sizeof question, "0x%" PRIx64 "\n", address);
    bool const asked =
        tool->pid && send(tool->channel, question, (size_t)length, MSG_NOSIGNAL) == length;
    char *const answer = asked ? receive_two_lines(tool->channel) : NULL;
    if (!answer)
        pak_addr2line_stop(tool);
    return answer;
}

void pak_addr2line_stop(struct pak_addr2line *tool)
{
    if (!tool->pid)
        return;
    kill(tool->pid, SIGKILL);
    close(tool->channel);
    while (waitpid(tool->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    tool->pid = 0;
}
