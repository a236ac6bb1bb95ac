#include "base/text.h"
#include "cli/commands/commands.h"
#include "os/process.h"

/* A supervisor waits for the exit, which must come even if nobody reads the output. */
int adit_print_failure(const adit_error *err)
{
    char message[sizeof err->message], line[sizeof message + sizeof "adit: \n"];
    snprintf(line, sizeof line, "adit: %s\n",
             adit_text_clean(message, sizeof message, err->message));
    fflush(stdout);
    adit_stream_write_last(fileno(stderr), line, 2000);
    return adit_exit_status(err->code);
}
