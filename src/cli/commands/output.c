#include "base/text.h"
#include "cli/commands/commands.h"
#include "os/process.h"

/* A supervisor waits for the exit, which must come even if nobody reads the output. */
int adit_print_failure(const adit_error *err)
{
    char message[sizeof err->message];
    fflush(stdout);
    if (adit_stream_is_ready(fileno(stderr), 1000))
        fprintf(stderr, "adit: %s\n", adit_text_clean(message, sizeof message, err->message));
    return adit_exit_status(err->code);
}
