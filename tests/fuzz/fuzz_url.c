/* A URL as -o takes it. */
#include <stdio.h>

#include "coins/list.h"
#include "fuzz.h"

static void check_accepted(const adit_url *url)
{
    assert(url->port > 0 && *url->host && strstr(url->name, url->host));
    assert(!strpbrk(url->name, "@/ \r\n\x1b") && !strpbrk(url->path, "@ \r\n?#"));
    assert(url->protocol == ADIT_URL_HTTP || (!*url->path && !*url->credentials));
    assert(!*url->credentials || strchr(url->credentials, ':'));

    adit_url again;
    adit_error err;
    assert(adit_coins_parse_url(&again, url->name, &err));
    assert(strcmp(again.host, url->host) == 0 && again.port == url->port);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_string(data, size);
    adit_url url;
    adit_error err = {0};
    if (adit_coins_parse_url(&url, text, &err))
        check_accepted(&url);
    else
        assert(err.code == ADIT_E_INPUT && !strpbrk(err.message, "\r\n\x1b"));

    /* Whatever else a password holds, none of it is shown. */
    char with_password[ADIT_URL_MAX];
    if (size < 4000 && !strstr(text, "s3cr3t")) {
        snprintf(with_password, sizeof with_password, "http://me:s3cr3t%ss3cr3t@localhost", text);
        const bool accepted = adit_coins_parse_url(&url, with_password, &err);
        assert(accepted ? strcmp(url.name, "localhost:80") == 0 : !strstr(err.message, "s3cr3t"));
    }
    free(text);
    return 0;
}
