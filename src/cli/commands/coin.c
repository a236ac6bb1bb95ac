/* The commands that one coin carries out: `adit verify`, and its own. */
#include "cli/commands/commands.h"
#include "cli/settings/choices.h"

/* Prints a report's members, as JSON or one to a line, and fails if `valid` is false. */
static bool conclude(json_t *report, const adit_arguments *arguments, const char *miss,
                     adit_error *err)
{
    const bool missed = json_is_false(json_object_get(report, "valid"));
    if (adit_value_is_on(&arguments->values.of[ADIT_OPT_JSON])) {
        if (!adit_print_json(report, err))
            return false;
    } else {
        const char *key;
        json_t *value;
        json_object_foreach(report, key, value)
        {
            if (json_is_integer(value))
                printf("%-10s %lld\n", key, json_integer_value(value));
            else
                printf("%-10s %s\n", key,
                       json_is_string(value) ? json_string_value(value)
                       : missed              ? "no"
                                             : "yes");
        }
        json_decref(report);
    }
    return !missed || adit_fail(err, ADIT_E_WRONG, "%s", miss);
}

static bool check_verify_flags(const adit_coin *coin, const adit_value *of, adit_error *err)
{
    if (of[ADIT_OPT_HEIGHT].text && !coin->height_sets)
        return adit_value_fail(err, &of[ADIT_OPT_HEIGHT], ADIT_OPT_HEIGHT, "is for %s: adit %s",
                               adit_with_coins("{algo with height: and }").text,
                               coin->verify_usage);
    for (adit_option_id id = ADIT_SHARED_OPTIONS; id < ADIT_OPTIONS; id++)
        if (of[id].text && adit_option_owner(id) != coin)
            return adit_value_fail(err, &of[id], id, "is for %s: adit %s",
                                   adit_option_owner(id)->algorithm->name, coin->verify_usage);
    return true;
}

bool adit_command_verify(const adit_arguments *arguments, adit_error *err)
{
    const adit_value *of = arguments->values.of;
    if (arguments->operand_count == 0)
        return adit_fail(err, ADIT_E_INPUT, "say what to verify: adit %s",
                         adit_with_coins("{verify:, or adit }").text);
    const adit_coin *coin = adit_choose_coin(arguments->operands[0], err);
    if (!coin || !check_verify_flags(coin, of, err))
        return false;
    const adit_call call = {.operand = arguments->operands[1],
                            .flags = adit_flags_of(coin, of),
                            .height = of[ADIT_OPT_HEIGHT]};
    adit_error_set(err, ADIT_E_MEMORY, "the host has no memory to spare for the report");
    json_t *report = coin->verify(&call, err);
    return report && conclude(report, arguments, coin->verify_miss, err);
}

bool adit_command_of_coin(const adit_arguments *arguments, adit_error *err)
{
    /* A server's flag counts before the one -o as well as after it. */
    const adit_values *values = &arguments->values;
    adit_value of[ADIT_OPTIONS];
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        of[id] = values->pools[0][id].text ? values->pools[0][id] : values->of[id];

    const adit_coin *coin = adit_command_owner(arguments->command);
    const adit_call call = {
        .operand = arguments->operands[0],
        .flags = adit_flags_of(coin, of),
        .height = of[ADIT_OPT_HEIGHT],
        .log = adit_choose_log(fileno(stdout), of),
        .url_count = values->pool_count,
        .url = of[ADIT_OPT_URL].text,
        .server = {.protocols = &coin->protocols,
                   .flags = adit_flags_of(coin, of),
                   .tls_fingerprint = of[ADIT_OPT_TLS_FINGERPRINT].text,
                   .tls_ca = of[ADIT_OPT_TLS_CA].text,
                   .timeout = of[ADIT_OPT_POOL_TIMEOUT].number},
    };
    return adit_command_at(arguments->command)->run(&call, err);
}
