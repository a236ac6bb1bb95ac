#include "checking.h"
#include "coins/list.h"

#include "support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const check_run *run_check(adit_check_settings settings, const adit_device_info *infos,
                           size_t count)
{
    static check_run run;
    static char text[1 << 16];
    static adit_device_list devices;
    json_decref(run.json);
    devices.count = count;
    memcpy(devices.at, infos, count * sizeof *infos);

    FILE *capture = tmpfile();
    assert_non_null(capture);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    adit_coins_to_check(&settings);
    run.status = adit_check(&settings, &devices, &run.err) ? 0 : adit_exit_status(run.err.code);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    rewind(capture);
    text[fread(text, 1, sizeof text - 1, capture)] = '\0';
    fclose(capture);

    run.text = text;
    run.json = settings.json ? json_loads(text, 0, NULL) : NULL;
    run.device = json_array_get(json_object_get(run.json, "devices"), 0);
    run.check = json_array_get(json_object_get(run.device, "checks"), 0);
    return &run;
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "(not a string)";
}

long long number_at(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

void assert_result(const check_run *run, const char *result, const char *part)
{
    const bool failed = strcmp(result, "fail") == 0;
    assert_contains(text_at(run->check, "message"), part);
    assert_string_equal(text_at(run->check, "result"), result);
    assert_string_equal(text_at(run->device, "verdict"), result);
    assert_string_equal(text_at(run->json, "verdict"), result);
    assert_int_equal(json_is_string(json_object_get(run->check, "advice")), failed);
    assert_int_equal(run->status, strcmp(result, "pass") == 0 ? 0 : failed ? 1 : 3);
}
