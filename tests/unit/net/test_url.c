#include <stdio.h>
#include <string.h>

#include "net/url.h"
#include "support.h"

static adit_url parsed(const char *text)
{
    adit_url url;
    adit_error err;
    if (!adit_url_parse(&url, text, NULL, &err))
        fail_msg("%s: %s", text, err.message);
    return url;
}

static void reads_the_usual_forms(void **state)
{
    (void)state;
    static const struct {
        const char *text, *name;
        adit_url_protocol protocol;
        bool tls;
    } cases[] = {
        {"stratum+tcp://pool.example:3333", "pool.example:3333", ADIT_URL_STRATUM, false},
        {"STRATUM+SSL://Pool.Example:443/", "pool.example:443", ADIT_URL_STRATUM, true},
        {"stratum2+tcp://a_b-c.example.:1", "a_b-c.example.:1", ADIT_URL_STRATUM, false},
        {"ssl://h:65535", "h:65535", ADIT_URL_STRATUM, true},
        {"tls://h:1", "h:1", ADIT_URL_STRATUM, true},
        {"127.0.0.1:3333", "127.0.0.1:3333", ADIT_URL_STRATUM, false},
        {"[::1]:3333", "[::1]:3333", ADIT_URL_STRATUM, false},
        {"tcp://[FE80::1%enP1]:1", "[fe80::1%enP1]:1", ADIT_URL_STRATUM, false},
        {"\xef\xbb\xbf \th:1\xc2\xa0\xe2\x80\x8b\r\n", "h:1", ADIT_URL_STRATUM, false},
        {"http://127.0.0.1:9053", "127.0.0.1:9053", ADIT_URL_HTTP, false},
        {"daemon+http://node", "node:80", ADIT_URL_HTTP, false},
        {"Daemon+HTTPS://[::1]", "[::1]:443", ADIT_URL_HTTP, true},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        const adit_url url = parsed(cases[i].text);
        assert_string_equal(url.name, cases[i].name);
        assert_int_equal(url.protocol, cases[i].protocol);
        assert_int_equal(url.tls, cases[i].tls);
        assert_string_equal(url.path, "");
    }
    assert_string_equal(parsed("[::1]:3333").host, "::1");
}

static void keeps_a_nodes_path_and_credentials_out_of_its_name(void **state)
{
    (void)state;
    const adit_url url = parsed("https://me:p%2Fw@d%@node:8443/ergo/v1//");
    assert_string_equal(url.name, "node:8443");
    assert_string_equal(url.credentials, "me:p/w@d%");
    assert_string_equal(url.path, "/ergo/v1");
    assert_string_equal(parsed("http://token@node").credentials, "token:");
}

static void names_each_mistake_and_repeats_no_secret(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "no valid host"},
        {"pool.example", "needs a port"},
        {"pool.example:", "needs a port"},
        {"pool.example:0", "needs a port"},
        {"pool.example:65537", "needs a port"},
        {"pool.example:18446744073709551617", "needs a port"},
        {"pool.example:33 33", "needs a port"},
        {"me:s3cr3t", "needs a port"},
        {"pool..example:1", "no valid host"},
        {"pool\x1b.example:1", "no valid host"},
        {"ftp://h:1", "ftp:// is an unknown scheme"},
        {"me:s3cr3t@x://h:1", "unknown scheme"},
        {"stratum+tcp:/h:1", "lacks a '/'"},
        {"::1:3333", "goes in brackets"},
        {"[::1:3333", "brackets must hold"},
        {"[host]:3333", "brackets must hold"},
        {"[::1]3333", "brackets must hold"},
        {"stratum+tcp://me:s3cr3t@h:1", "login with -u"},
        {"stratum+tcp://h:1#s3cr3t", "may end in #xnsub"},
        {"stratum+tcp://h:1/s3cr3t", "ends at its port"},
        {"http://me:s3cr3t/x@h", "%2F"},
        {"http://me:s3cr3t%0a@h", "no control characters"},
        {"http://h/a?key=s3cr3t", "no spaces, '?'"},
        {"http://h/a HTTP/1.1\r\nX", "no spaces, '?'"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_url url;
        adit_error err = {0};
        if (adit_url_parse(&url, cases[i][0], NULL, &err) || !strstr(err.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], err.message);
        assert_int_equal(err.code, ADIT_E_INPUT);
        assert_null(strstr(err.message, "s3cr3t"));
    }
}

static void refuses_parts_that_are_too_long(void **state)
{
    (void)state;
    static const struct {
        const char *before, *after;
        int most;
    } parts[] = {{"", ":1", 63}, {"http://h/", "", 510}, {"http://", "@h", 510}};
    char text[ADIT_URL_MAX + 2];
    adit_url url;
    adit_error err;
    for (size_t i = 0; i < ADIT_COUNT(parts); i++) {
        for (int over = 0; over < 2; over++) {
            snprintf(text, sizeof text, "%s%0*d%s", parts[i].before, parts[i].most + over, 1,
                     parts[i].after);
            assert_int_equal(adit_url_parse(&url, text, NULL, &err), !over);
        }
    }
    snprintf(text, sizeof text, "%*s", ADIT_URL_MAX + 1, "h:1");
    assert_false(adit_url_parse(&url, text, NULL, &err));
    assert_true(adit_url_parse(&url, text + 1, NULL, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_usual_forms),
        cmocka_unit_test(keeps_a_nodes_path_and_credentials_out_of_its_name),
        cmocka_unit_test(names_each_mistake_and_repeats_no_secret),
        cmocka_unit_test(refuses_parts_that_are_too_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
