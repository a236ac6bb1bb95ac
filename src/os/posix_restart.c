/* The nameless file holds a size, then so many bytes of strings (the arguments, and each kept
 * input's path and text), and then the bequest. */
#include "os/restart.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "base/util.h"
#include "os/process.h"

#define HANDOVER "ADIT_RESTART" /* "PID:FD" */

enum {
    MOST_DESCRIPTORS = 1 << 16,
    GIVEN_DESCRIPTORS = 64 /* those below it that were open at the start stay open */
};

typedef struct strings {
    char *bytes; /* each ends in a zero */
    size_t size;
    bool spoilt; /* there was no memory for one */
} strings;

/* A process has one command line, and a signal's handler gets no context. */
static struct {
    int argc;
    char **shown; /* main()'s, in which the secrets get wiped */
    strings kept;
    strings fresh; /* the inputs that are not settled yet */
    size_t inputs_at, inherited_size;
    bool started;     /* the first inputs are settled */
    char **arguments; /* of the first process, followed by their text */
    char *program;
    int from, to; /* the nameless files: the last process's, and ours */
    int descriptors;
    uint64_t given;
    sigset_t mask;
    bool has_terminal;
    struct termios modes;
    pthread_t main;
} self = {.from = -1, .to = -1};

static void append(strings *to, const char *bytes, size_t size)
{
    char *grown = realloc(to->bytes, to->size + size);
    to->spoilt |= !grown;
    if (!grown)
        return;
    memcpy(grown + to->size, bytes, size);
    to->bytes = grown;
    to->size += size;
}

static void keep(strings *to, const char *text)
{
    append(to, text, strlen(text) + 1);
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static int handed_over(void)
{
    char *end = getenv(HANDOVER);
    const bool ours = end && strtol(end, &end, 10) == getpid() && *end == ':';
    const int fd = ours ? (int)strtol(end + 1, NULL, 10) : -1;
    unsetenv(HANDOVER);
    return fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -1;
}

static char **read_arguments(void)
{
    size_t size = 0;
    if (pread(self.from, &size, sizeof size, 0) != sizeof size)
        return NULL;
    const size_t pointers = ((size_t)self.argc + 1) * sizeof(char *);
    self.kept = (strings){.bytes = calloc(1, size + 1), .size = size};
    self.arguments = calloc(1, pointers + size + 1);
    if (!self.kept.bytes || !self.arguments ||
        pread(self.from, self.kept.bytes, size, sizeof size) != (ssize_t)size)
        return NULL;
    self.inherited_size = size;
    char *text = memcpy((char *)self.arguments + pointers, self.kept.bytes, size);
    for (int i = 0; i < self.argc; i++) {
        self.arguments[i] = text + self.inputs_at;
        self.inputs_at += strlen(self.arguments[i]) + 1;
    }
    return self.arguments;
}

char **adit_restart_arguments(int argc, char **argv)
{
    self.argc = argc;
    self.shown = argv;
    self.main = pthread_self();
    pthread_sigmask(SIG_BLOCK, NULL, &self.mask);
    self.from = handed_over();
    for (int fd = 0; fd < GIVEN_DESCRIPTORS; fd++)
        self.given |= (uint64_t)(fcntl(fd, F_GETFD) == 0) << fd;
    if (self.from < 0) {
        for (int i = 0; i < argc; i++)
            keep(&self.kept, argv[i]);
        self.inputs_at = self.kept.size;
        return argv;
    }
    if (!read_arguments()) { /* `argv` has stars for passwords */
        fputs("error: adit lost its command line in a restart; start it again\n", stderr);
        _exit(3);
    }
    return self.arguments;
}

void adit_restart_keep_input(const char *path, const char *text)
{
    keep(&self.fresh, path);
    keep(&self.fresh, text);
}

static bool can_be_read_again(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

const char *adit_restart_kept_input(const char *path)
{
    if (self.kept.size == self.inputs_at || (self.started && can_be_read_again(path)))
        return NULL;
    const char *end = self.kept.bytes + self.kept.size;
    for (const char *at = self.kept.bytes + self.inputs_at; at < end; at = after(after(at)))
        if (strcmp(at, path) == 0)
            return after(at);
    return NULL;
}

/* This drops the bequest, which lay behind the old strings. */
static bool write_strings(void)
{
    const size_t size = self.kept.size;
    return !self.kept.spoilt && pwrite(self.to, &size, sizeof size, 0) == sizeof size &&
           pwrite(self.to, self.kept.bytes, size, sizeof size) == (ssize_t)size &&
           ftruncate(self.to, (off_t)(sizeof size + size)) == 0;
}

void adit_restart_settle_inputs(bool accepted)
{
    if (accepted && self.fresh.size > 0 && !self.fresh.spoilt) {
        self.kept.size = self.inputs_at;
        append(&self.kept, self.fresh.bytes, self.fresh.size);
        if (self.to >= 0)
            write_strings();
    }
    free(self.fresh.bytes);
    self.fresh = (strings){0};
    self.started = true;
}

static int open_nameless(void)
{
#ifdef SYS_memfd_create
    return (int)syscall(SYS_memfd_create, "adit", 0);
#else
    FILE *file = tmpfile();
    const int fd = file ? dup(fileno(file)) : -1;
    if (file)
        fclose(file);
    return fd;
#endif
}

/* The program goes by its path, which keeps its name in `ps`, and its libraries beside it. */
bool adit_restart_prepare(void)
{
    if (self.argc == 0)
        return false;
    self.program = realpath("/proc/self/exe", NULL);
    self.descriptors = (int)adit_min(adit_descriptor_limit(), MOST_DESCRIPTORS);
    self.has_terminal = tcgetattr(STDIN_FILENO, &self.modes) == 0;
    self.to = open_nameless();
    char handover[48];
    snprintf(handover, sizeof handover, "%ld:%d", (long)getpid(), self.to);
    return self.to >= 0 && fcntl(self.to, F_SETFD, FD_CLOEXEC) == 0 && fchmod(self.to, 0600) == 0 &&
           write_strings() && setenv(HANDOVER, handover, 1) == 0;
}

void adit_restart_bequeath(const void *bytes, size_t size)
{
    const off_t at = (off_t)(sizeof self.kept.size + self.kept.size);
    if (pwrite(self.to, bytes, size, at) != (ssize_t)size)
        (void)!ftruncate(self.to, at); /* none is better than a part */
}

bool adit_restart_inherit(void *bytes, size_t size)
{
    const size_t at = sizeof self.kept.size + self.inherited_size;
    struct stat file;
    return self.from >= 0 && fstat(self.from, &file) == 0 && (size_t)file.st_size == at + size &&
           pread(self.from, bytes, size, (off_t)at) == (ssize_t)size;
}

/* A driver's descriptor that stayed open would keep the card's old state alive. */
void adit_restart(void)
{
    for (int fd = STDERR_FILENO + 1; fd < self.descriptors; fd++)
        if (fd >= GIVEN_DESCRIPTORS || !(self.given >> fd & 1))
            fcntl(fd, F_SETFD, fd == self.to ? 0 : FD_CLOEXEC);
    pthread_sigmask(SIG_SETMASK, &self.mask, NULL);
    if (self.program)
        execv(self.program, self.shown);
    else
        execvp(self.shown[0], self.shown);
}

/* One that was sent, as by systemd's watchdog, is meant to end us. */
static void on_abort(int number, siginfo_t *signal_info, void *context)
{
    (void)context;
    if (signal_info->si_pid == getpid() && !pthread_equal(pthread_self(), self.main)) {
        if (self.has_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
            tcsetattr(STDIN_FILENO, TCSANOW, &self.modes);
        adit_restart();
    }
    raise(number);
}

void adit_restart_on_abort(void)
{
    struct sigaction action = {.sa_sigaction = on_abort,
                               .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
    sigemptyset(&action.sa_mask);
    sigaction(SIGABRT, &action, NULL);
}
