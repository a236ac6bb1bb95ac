/* Windows' side of process.h: the console, its events and threads. */
#include "os/process.h"

#include <winsock2.h>

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/windows.h"

#define SIGNAL_OF_CLOSING SIGBREAK
#define STALL_SECONDS 1.0

/* A process has one console and one handler for its events, which gets no context. */
static DWORD modes_before[3]; /* of the standard streams; 0 for one that is no console */
static UINT code_page_before;
static _Atomic double writing_since[3]; /* 0 between writes */
static atomic_bool interrupted;

static HANDLE handle_of(int fd)
{
    return (HANDLE)_get_osfhandle(fd); /* NOLINT(performance-no-int-to-ptr) */
}

void adit_windows_restore_console(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (modes_before[fd])
            SetConsoleMode(handle_of(fd), modes_before[fd]);
    if (code_page_before)
        SetConsoleOutputCP(code_page_before);
}

static void flush_and_restore(void)
{
    fflush(stdout);
    adit_windows_restore_console();
}

static void prepare_console(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        GetConsoleMode(handle_of(fd), &modes_before[fd]);
        _setmode(fd, _O_BINARY);
    }
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (modes_before[fd])
            SetConsoleMode(handle_of(fd), modes_before[fd] | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    code_page_before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    setvbuf(stderr, NULL, _IONBF, 0);
    atexit(flush_and_restore);
}

/* Runs the signal's handler, if it has one. */
static bool deliver(int number)
{
    void (*const handler)(int) = signal(number, SIG_IGN);
    signal(number, handler);
    return handler != SIG_DFL && raise(number) == 0;
}

/* Runs on a thread of its own. After a closing, Windows ends the process when this returns, or
 * else in 5 s. */
static BOOL WINAPI on_console_event(DWORD event)
{
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        if (deliver(event == CTRL_C_EVENT ? SIGINT : SIGTERM))
            return TRUE;
    } else if (deliver(SIGNAL_OF_CLOSING) || deliver(SIGTERM)) {
        Sleep(INFINITE);
    }
    adit_windows_restore_console();
    return FALSE;
}

/* Here a socket never takes a stream's number. The C library adds its handler at the first call of
 * signal(), and the one that is added last is asked first. */
void adit_process_start(void)
{
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    prepare_console();
    signal(SIGINT, SIG_DFL);
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

/* exit() would wait for each DLL, and so for a hung driver. */
void adit_process_abandon(int status)
{
    adit_windows_restore_console();
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    _exit(status);
}

size_t adit_descriptor_limit(void)
{
    return SIZE_MAX;
}

bool adit_process_has_own_window(void)
{
    return modes_before[STDIN_FILENO] && GetConsoleProcessList((DWORD[2]){0}, 2) == 1;
}

/* Windows 11 moves a process whose window is not in front to slow cores, at a low clock. */
static void refuse_throttling(void)
{
    PROCESS_POWER_THROTTLING_STATE state = {.Version = PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                            .ControlMask =
                                                PROCESS_POWER_THROTTLING_EXECUTION_SPEED};
    SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, &state, sizeof state);
}

/* In quick edit mode a click begins a selection, which holds up all output until it ends. */
void adit_process_stay_awake(void)
{
    SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
    refuse_throttling();
    DWORD mode;
    if (GetConsoleMode(handle_of(STDIN_FILENO), &mode))
        SetConsoleMode(handle_of(STDIN_FILENO),
                       (mode | ENABLE_EXTENDED_FLAGS) & ~(DWORD)ENABLE_QUICK_EDIT_MODE);
}

static bool is_stalled(int fd)
{
    const double since = writing_since[fd];
    return since > 0 && adit_now() - since > STALL_SECONDS;
}

/* Windows cannot say whether a write would wait, so this goes by whether one of ours does. The two
 * outputs are taken for one if they are of a kind. */
bool adit_stream_is_ready(int fd, int milliseconds)
{
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO)
        return true;
    const int other = STDOUT_FILENO + STDERR_FILENO - fd;
    const bool joined = GetFileType(handle_of(fd)) == GetFileType(handle_of(other));
    const double deadline = adit_now() + milliseconds / 1e3;
    while (is_stalled(fd) || (joined && is_stalled(other))) {
        if (milliseconds >= 0 && adit_now() >= deadline)
            return false;
        adit_sleep(0.01);
    }
    return true;
}

void adit_terminal_echo(bool on)
{
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode;
    if (!GetConsoleMode(console, &mode))
        return;
    SetConsoleMode(console, on ? mode | ENABLE_ECHO_INPUT : mode & ~(DWORD)ENABLE_ECHO_INPUT);
    if (on)
        putchar('\n');
}

bool adit_stream_is_terminal(int fd)
{
    DWORD mode;
    return GetConsoleMode(handle_of(fd), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

size_t adit_stream_write(int fd, const char *text, size_t size)
{
    const bool standard = fd == STDOUT_FILENO || fd == STDERR_FILENO;
    size_t done = 0;
    for (DWORD written = 1; done < size && written > 0; done += written) {
        if (standard)
            writing_since[fd] = adit_now();
        if (!WriteFile(handle_of(fd), text + done, (DWORD)adit_min(size - done, ADIT_MIB), &written,
                       NULL))
            written = adit_windows_fail();
    }
    if (standard)
        writing_since[fd] = 0;
    return done;
}

typedef struct last_words {
    int fd;
    char text[];
} last_words;

static DWORD WINAPI write_and_free(void *argument)
{
    last_words *words = argument;
    adit_stream_write(words->fd, words->text, strlen(words->text));
    free(words);
    return 0;
}

/* A write that is stuck ends with the process. */
void adit_stream_write_last(int fd, const char *text, int milliseconds)
{
    const size_t size = strlen(text) + 1;
    last_words *words = malloc(sizeof *words + size);
    if (!words)
        return;
    words->fd = fd;
    memcpy(words->text, text, size);
    HANDLE writer = CreateThread(NULL, 0, write_and_free, words, 0, NULL);
    if (!writer) {
        write_and_free(words);
        return;
    }
    WaitForSingleObject(writer, (DWORD)milliseconds);
    CloseHandle(writer);
}

static void leave_at_once(int number)
{
    (void)number;
    adit_process_abandon(EXIT_SUCCESS);
}

int adit_signals_leave_at_once(void)
{
    signal(SIGINT, leave_at_once);
    signal(SIGTERM, leave_at_once);
    signal(SIGNAL_OF_CLOSING, leave_at_once);
    return SIGNAL_OF_CLOSING;
}

int adit_signals_allow_reload(void)
{
    return 0;
}

bool adit_process_has_terminal(void)
{
    return GetConsoleCP() != 0;
}

void adit_signals_ignore_pipes(void)
{
}

static void note_interruption(int number)
{
    (void)number;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    interrupted = true;
}

const atomic_bool *adit_signals_watch(adit_error *err)
{
    (void)err;
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    return &interrupted;
}

int adit_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 * ADIT_MIB);
    const int failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

/* Windows cannot copy a process. */
adit_child *adit_child_start(void (*fill)(void *result), size_t size)
{
    (void)fill, (void)size;
    return NULL;
}

const void *adit_child_result(const adit_child *child)
{
    (void)child;
    return NULL;
}
