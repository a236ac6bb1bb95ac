/* This process: its standard streams, its signals, its threads and its child. */
#ifndef ADIT_OS_PROCESS_H
#define ADIT_OS_PROCESS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

/* The program's first call. Opens any standard stream that is closed, lest a pool's socket take its
 * number and get our output. */
void adit_process_start(void);

/* Ends the process without waiting for a hung driver, or flushing any stream. */
_Noreturn void adit_process_abandon(int status);

/* Whether a double click started us, in a window that will close when we end. */
bool adit_process_has_own_window(void);

/* From here on the machine does not go to sleep by itself, and a click in the console holds nothing
 * up. For the main thread. */
void adit_process_stay_awake(void);

/* How many files and sockets this process may have open. */
size_t adit_descriptor_limit(void);

/* Whether a write to `fd` would begin, or fail, within that time; a negative one is for ever. */
bool adit_stream_is_ready(int fd, int milliseconds);

bool adit_stream_is_terminal(int fd); /* and one that understands escape codes */

/* Whether a terminal on standard input shows what is typed. Enter starts a new line either way. */
void adit_terminal_echo(bool on);

/* Writes a short text, unless the stream's reader takes longer than that to make room. For a
 * process that is about to end. */
void adit_stream_write_last(int fd, const char *text, int milliseconds);

/* Waits until all is written, or a write fails and sets errno. Returns how much was. */
size_t adit_stream_write(int fd, const char *text, size_t size);

/* From here on SIGINT and SIGTERM end the process at once, with success, until the event loop takes
 * them over. So does the terminal's closing, whose signal this returns; 0 if that stops nothing. */
int adit_signals_leave_at_once(void);

/* Readies the signal that asks for the settings to be read again, for the event loop to take over,
 * and returns it; 0 if the system has none. A terminal that closes sends the same one. */
int adit_signals_allow_reload(void);

bool adit_process_has_terminal(void);

/* Makes a write to a closed pipe or socket a mere failure. */
void adit_signals_ignore_pipes(void);

/* A flag that the first SIGINT or SIGTERM sets; a second ends the process. Call it before a driver
 * starts threads. The flag lasts as long as the process, as the thread of a hung device may. */
const atomic_bool *adit_signals_watch(adit_error *err);

/* pthread_create(), for a thread that takes no signal but its own faults, and has the 8 MiB of
 * stack that an OpenCL compiler may need. */
int adit_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* A copy of this process that fills in a result. It takes no signal, and ends when we do. */
typedef struct adit_child adit_child;

/* NULL if there can be none: on some systems, and once any thread has started, since the child
 * would wait for ever on a lock that such a thread held. `fill` gets `size` bytes of zeros. */
adit_child *adit_child_start(void (*fill)(void *result), size_t size);

/* Waits for the child. The result lasts as long as the process; NULL if the child died first. */
const void *adit_child_result(const adit_child *child);

#endif
