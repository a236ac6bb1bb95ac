/* One destination of the log: a bounded queue of lines, and a thread that writes them out. */
#ifndef ADIT_LOG_SINK_H
#define ADIT_LOG_SINK_H

#include "base/error.h"

typedef struct adit_log_sink adit_log_sink;

/* `fd` stays the caller's, and its flags stay as they are. */
adit_log_sink *adit_log_sink_console(int fd, adit_error *err);

/* Appends to the file, which it keeps its owner's alone, and follows its name when it is moved or
 * deleted. Only a path that can be no file's fails here; a disk that is missing or full is tried
 * again at each line. When writing begins to fail, `complain` is called once, on the sink's thread
 * and never after the sink is closed. */
typedef void adit_log_complaint(void *context, const char *message);
adit_log_sink *adit_log_sink_file(const char *path, adit_log_complaint *complain, void *context,
                                  adit_error *err);

/* Queues one line with its '\n', or counts it as lost. Never waits for the destination. */
void adit_log_sink_put(adit_log_sink *sink, const char *line);

/* Waits until all is written, but for a stuck destination only until adit_now() reaches
 * `deadline`. Accepts NULL. */
void adit_log_sink_drain(adit_log_sink *sink, double deadline);

/* Never waits for the destination: a thread stuck in a write is left to clean up. Accepts NULL. */
void adit_log_sink_close(adit_log_sink *sink);

#endif
