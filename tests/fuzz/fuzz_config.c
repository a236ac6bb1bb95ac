/* A configuration file's bytes, through to the list of pools. */
#include "engine/snapshot.h"
#include "fuzz.h"

#include "cli/settings/config.h"
#include "cli/settings/pools.h"
#include "os/textfile.h"

/* A value's line must be one of the file's, and have a key's colon on it. */
static void check_line(const adit_value *value, const char *text)
{
    if (!value->text)
        return;
    for (unsigned line = 1; line < value->line; line++) {
        text = strchr(text, '\n');
        assert(text != NULL);
        text++;
    }
    assert(value->line >= 1 && text[strcspn(text, ":\n")] == ':');
}

/* Returns false if a login names a file, which is not for a fuzzer to open. */
static bool check_row(const adit_value *row, const char *text)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        check_line(&row[id], text);
    return !row[ADIT_OPT_USER].text || row[ADIT_OPT_USER].text[0] != '@';
}

static void resolve(const adit_values *file, size_t coin_count)
{
    static const adit_values no_flags;
    static adit_pools pools;
    adit_error err;
    memset(&pools, 0, sizeof pools);
    if (adit_pools_resolve(&pools, &no_flags, file, adit_coins, coin_count, &err))
        assert(pools.count == file->pool_count);
    else
        assert(err.code == ADIT_E_INPUT);
    adit_pools_release(&pools);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static adit_values values;
    adit_error err = {0};
    char *text = adit_textfile_decode(data, size, "etc/fuzz.json", &err);
    if (text && adit_config_parse(&values, text, "etc/fuzz.json", &err)) {
        bool harmless = check_row(values.of, text);
        for (size_t i = 0; i < values.pool_count; i++)
            harmless = check_row(values.pools[i], text) && harmless;
        for (size_t coins = 1; harmless && coins <= ADIT_MAX_COINS; coins++)
            resolve(&values, coins);
    } else {
        assert(err.code == ADIT_E_INPUT && strstr(err.message, "etc/fuzz.json") == err.message);
    }
    adit_values_release(&values);
    free(text);
    return 0;
}
