/* What Linux and macOS share of process.h, host.h, clock.h and authorities.h. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#include "os/authorities.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/process.h"

void adit_process_start(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
}

void adit_process_abandon(int status)
{
    _Exit(status);
}

bool adit_process_has_own_window(void)
{
    return false;
}

size_t adit_descriptor_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (size_t)limit.rlim_cur : SIZE_MAX;
}

bool adit_stream_is_ready(int fd, int milliseconds)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, milliseconds) != 0;
}

bool adit_stream_is_terminal(int fd)
{
    return isatty(fd);
}

static void set_echo(bool on)
{
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return;
    modes.c_lflag = (modes.c_lflag & ~(tcflag_t)(ECHO | ECHONL)) | (on ? ECHO : ECHONL);
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

static void leave_with_echo(int number)
{
    set_echo(true);
    signal(number, SIG_DFL);
    raise(number);
}

/* Not every shell mends the terminal after Ctrl+C. */
void adit_terminal_echo(bool on)
{
    if (!on && signal(SIGINT, leave_with_echo) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    set_echo(on);
}

size_t adit_stream_write(int fd, const char *text, size_t size)
{
    size_t done = 0;
    while (done < size) {
        const ssize_t written = write(fd, text + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written < 0 && errno == EAGAIN)
            adit_stream_is_ready(fd, -1);
        else if (written == 0 || errno != EINTR)
            break;
    }
    return done;
}

bool adit_process_has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* On a terminal, SIGHUP means that it has closed. Under nohup it is ignored already, and a service
 * gets it only from a log rotation, which needs no action. */
static bool hangup_stops(void)
{
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
        return false;
    return adit_process_has_terminal();
}

static void leave_at_once(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

/* Blocked as well, since an OpenCL compiler installs a handler of its own, which on its first
 * signal puts back every handler that it displaced, over the event loop's. */
static void ignore(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    signal(number, SIG_IGN);
}

int adit_signals_leave_at_once(void)
{
    const bool hangup = hangup_stops();
    signal(SIGINT, leave_at_once);
    signal(SIGTERM, leave_at_once);
    if (hangup)
        signal(SIGHUP, leave_at_once);
    else
        ignore(SIGHUP);
    return hangup ? SIGHUP : 0;
}

int adit_signals_allow_reload(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    signal(SIGHUP, SIG_IGN); /* drops one that is pending */
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    return SIGHUP;
}

void adit_signals_ignore_pipes(void)
{
    ignore(SIGPIPE);
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static void *await_signals(void *interrupted)
{
    const sigset_t signals = stop_signals();
    int number;
    for (int count = 0; count < 2; count++) {
        sigwait(&signals, &number);
        atomic_store((atomic_bool *)interrupted, true);
    }
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
    return NULL;
}

const atomic_bool *adit_signals_watch(adit_error *err)
{
    atomic_bool *interrupted = adit_alloc(sizeof *interrupted, err);
    if (!interrupted)
        return NULL;
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_t thread;
    const int failure = pthread_create(&thread, NULL, await_signals, interrupted);
    if (failure) {
        free(interrupted);
        adit_error_set(err, ADIT_E_SYSTEM, "cannot start a thread: %s; raise `ulimit -u`",
                       strerror(failure));
        return NULL;
    }
    pthread_detach(thread);
    return interrupted;
}

int adit_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE,
                                 SIGILL}; /* drivers and sanitizers handle them */
    for (size_t i = 0; i < ADIT_COUNT(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 * ADIT_MIB);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

void adit_host_name(char *name, size_t size)
{
    struct utsname host = {0};
    snprintf(name, size, "%s", uname(&host) == 0 ? host.nodename : "");
}

void adit_host_kernel(char *name, char *architecture, size_t size)
{
    struct utsname host = {0};
    *name = '\0';
    if (uname(&host) == 0)
        snprintf(name, size, "%s %s", host.sysname, host.release);
    snprintf(architecture, size, "%s", host.machine);
}

void *adit_host_allocate(size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, size >= ADIT_HUGE_PAGE ? ADIT_HUGE_PAGE : 64, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (size >= ADIT_HUGE_PAGE)
        madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

void adit_host_release(void *memory)
{
    free(memory);
}

void adit_sleep(double seconds)
{
    const struct timespec span = adit_timespec(seconds);
    if (seconds > 0)
        nanosleep(&span, NULL);
}

/* They are in the files that adit_host names. */
void adit_authorities_list(adit_authority_visit *visit, void *context)
{
    (void)visit, (void)context;
}

void adit_authorities_fetch(const adit_certificate *chain, size_t count,
                            adit_authority_visit *visit, void *context)
{
    (void)chain, (void)count, (void)visit, (void)context;
}
