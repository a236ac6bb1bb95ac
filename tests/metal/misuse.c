/* metal_misuse FAULT: launches a kernel by hand, with one mistake, which the stand-in must refuse.
 * The fault "none" makes none. */
#include <string.h>

#include "device/metal/api.h"

static const char source[] = "#include <metal_stdlib>\nusing namespace metal;\n"
                             "kernel void put(device uint *to, constant uint &n) { *to = n; }\n";

static adit_metal_api loaded, *const api = &loaded;
static const char *planted;

static bool has(const char *fault)
{
    return strcmp(planted, fault) == 0;
}

static objc_id new_pipeline(objc_id device)
{
    objc_id options = ASK(api, api->options_class, class_new), error = NULL;
    SEND(api, options, set_language, MTL_LANGUAGE_2_3);
    SEND(api, options, set_fast_math, false);
    objc_id text = SEND(api, api->string_class, class_string, source);
    objc_id name = SEND(api, api->string_class, class_string, "put");
    objc_id library = SEND(api, device, new_library, text, options, &error);
    objc_id function = SEND(api, library, new_function, name);
    objc_id pipeline = SEND(api, device, new_pipeline, function, &error);
    ASK(api, function, release);
    ASK(api, library, release);
    ASK(api, options, release);
    return pipeline;
}

static void launch(objc_id queue, objc_id pipeline, objc_id buffer)
{
    const uint32_t n = 7;
    objc_id commands = ASK(api, queue, command_buffer);
    objc_id encoder = ASK(api, commands, compute_encoder);
    SEND(api, encoder, set_pipeline, pipeline);
    SEND(api, encoder, set_buffer, buffer, 0, 0);
    if (!has("unbound"))
        SEND(api, encoder, set_bytes, &n, has("short-value") ? 2 : sizeof n, 1);
    const mtl_size one = {1, 1, 1}, group = {has("large-group") ? 1025 : 1, 1, 1};
    if (has("wrong-cast")) /* as if a struct were its members */
        ((void (*)(SELF, const mtl_size *, uint64_t))api->send)(encoder, api->dispatch.selector,
                                                                &one, 1);
    else
        SEND(api, encoder, dispatch, one, group);
    if (!has("unended"))
        ASK(api, encoder, end_encoding);
    ASK(api, commands, commit);
    ASK(api, commands, wait);
    if (has("over-release"))
        ASK(api, commands, release);
}

int main(int argc, char **argv)
{
    adit_error err;
    if (argc != 2 || !adit_metal_load(api, &err))
        return 2;
    planted = argv[1];
    void *pool = has("no-pool") ? NULL : api->push_pool();
    objc_id all = api->copy_all_devices();
    objc_id device = SEND(api, all, object_at, 0);
    if (has("selector"))
        api->name.call(device, api->register_name("nmae"));
    const uint64_t length = has("large-buffer") ? ASK(api, device, max_buffer_length) + 1 : 4;
    objc_id buffer = SEND(api, device, new_buffer, length, MTL_STORAGE_SHARED);
    objc_id queue = ASK(api, device, new_queue), pipeline = new_pipeline(device);
    launch(queue, pipeline, buffer);
    const bool right = *(const uint32_t *)ASK(api, buffer, contents) == 7;

    if (!has("leak"))
        ASK(api, buffer, release);
    ASK(api, pipeline, release);
    ASK(api, queue, release);
    ASK(api, all, release);
    if (!has("open-pool"))
        api->pop_pool(pool);
    return right ? 0 : 1;
}
