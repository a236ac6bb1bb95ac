#include "device/metal/api.h"

#include <string.h>

#include "os/dynlib.h"

#define AS_SYMBOL(member, symbol, ...) {symbol, offsetof(adit_metal_api, member), false},
static const adit_symbol runtime_symbols[] = {ADIT_OBJC_FUNCTIONS(AS_SYMBOL)};
static const adit_symbol framework_symbols[] = {ADIT_METAL_FUNCTIONS(AS_SYMBOL)};

#define AS_NAMES(member, symbol, ...) {#member, symbol},
static const struct {
    const char *ours, *selector;
} names[] = {ADIT_METAL_MESSAGES(AS_NAMES)};

static objc_id find_class(adit_metal_api *api, const char *name)
{
    objc_id found = api->get_class(name);
    if (!found && !api->refused)
        api->refused = name;
    return found;
}

bool adit_metal_load(adit_metal_api *api, adit_error *err)
{
    const adit_metal_libraries from = adit_metal_locate();
    *api = (adit_metal_api){0};
    if (!adit_dynlib_load(api, from.runtime, runtime_symbols, ADIT_COUNT(runtime_symbols), err) ||
        !adit_dynlib_load(api, from.framework, framework_symbols, ADIT_COUNT(framework_symbols),
                          err))
        return false;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define BIND(member, symbol, result, parameters)                                                   \
    api->member.call = (result(*) parameters)api->send;                                            \
    api->member.selector = api->register_name(symbol);
    /* NOLINTEND(bugprone-macro-parentheses) */
    ADIT_METAL_MESSAGES(BIND)
#define FIND(member, symbol) api->member = find_class(api, symbol);
    ADIT_METAL_CLASSES(FIND)
    return adit_metal_understood(api, err);
}

objc_id adit_metal_vet(adit_metal_api *api, objc_id receiver, objc_sel selector, const char *name)
{
    if (!receiver || api->responds.call(receiver, api->responds.selector, selector))
        return receiver;
    for (size_t i = 0; i < ADIT_COUNT(names) && !api->refused; i++)
        if (strcmp(names[i].ours, name) == 0)
            api->refused = names[i].selector;
    return NULL;
}

bool adit_metal_understood(const adit_metal_api *api, adit_error *err)
{
    return !api->refused ||
           adit_fail(err, ADIT_E_UNAVAILABLE, "this Mac's Metal does not know %s", api->refused);
}

const char *adit_metal_explain(adit_metal_api *api, objc_id error)
{
    objc_id description = ASK(api, error, description);
    const char *text = ASK(api, description, utf8);
    return text ? text : "it gives no reason";
}
