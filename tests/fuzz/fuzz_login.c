/* A login, through both coins' address checks and into the form in which it is shown. */
#include "base/text.h"
#include "coins/endpoint.h"
#include "coins/ergo/address.h"
#include "coins/neptune/address.h"
#include "fuzz.h"

static void check_shown(const char *login, bool is_key)
{
    char shown[200], clean[200];
    adit_login_shown(shown, sizeof shown, login);
    assert(strcmp(adit_text_clean(clean, sizeof clean, shown), shown) == 0);
    assert(!is_key || strncmp(shown, "(withheld", 9) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *login = fuzz_string(data, size);
    const bool is_key = adit_neptune_holds_key(login);
    check_shown(login, is_key);

    adit_error err;
    const bool mistyped = adit_ergo_login_judge(login, &err) == ADIT_ERGO_MISTYPED;
    static const char *const urls[] = {"localhost:1", "http://localhost"};
    for (size_t i = 0; i < ADIT_COUNT(urls); i++) {
        adit_endpoint endpoint = {.protocols = &adit_coins[i]->protocols, .login = login};
        const bool parsed = adit_coins_parse_url(&endpoint.url, urls[i], &err);
        assert(parsed);
        err.code = ADIT_E_NONE;
        if (adit_endpoint_check(&endpoint, adit_coins[i], &err))
            assert(!is_key && !mistyped);
        else
            assert(err.code == ADIT_E_INPUT && !strpbrk(err.message, "\r\n\x1b"));
    }
    free(login);
    return 0;
}
