/* A command line, one word to a line, through the translator. */
#include "fuzz.h"

#include "cli/settings/other_miners/translate.h"
#include "os/files.h"

/* A password that the line gave shows nowhere, unless it is some other word's text too. */
static void check_secret(const adit_value *password, const char *said, const char *line)
{
    if (!password->text || strncmp(password->text, "hunter2", 7) != 0)
        return;
    const char *first = strstr(line, "hunter2");
    assert(first && (strstr(first + 1, "hunter2") || !strstr(said, "hunter2")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static adit_arguments arguments;
    char *line = fuzz_string(data, size), *words = fuzz_string(data, size), *argv[600] = {"adit"};
    int argc = 1;
    for (char *rest = words; *rest && argc < (int)ADIT_COUNT(argv);) {
        argv[argc++] = rest;
        rest += strcspn(rest, "\n");
        if (*rest)
            *rest++ = '\0';
    }

    char *said = NULL;
    size_t length = 0;
    FILE *notices = adit_text_stream_open(&said, &length);
    adit_error err = {0};
    const bool ok = adit_arguments_translate(&arguments, argc, argv, notices, &err);
    adit_text_stream_close(notices, &said, &length);
    assert(ok || (err.code == ADIT_E_INPUT && *err.message));
    assert(ok || length == 0);
    for (size_t i = 0; i < length; i++)
        assert(said[i] == '\n' || (unsigned char)said[i] >= ' ');
    for (size_t i = 0; ok && i < arguments.values.pool_count; i++)
        check_secret(&arguments.values.pools[i][ADIT_OPT_PASS], said, line);

    adit_values_release(&arguments.values);
    memset(&arguments, 0, sizeof arguments);
    free(said);
    free(words);
    free(line);
    return 0;
}
