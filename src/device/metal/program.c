/* Compiles kernels. macOS keeps what it has compiled, so there is no cache here. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/metal/metal.h"
#include "device/metal/source.h"

typedef struct metal_program {
    objc_id library;
    char *source;
    adit_metal_kernel *kernels;
    char log[4096];
} metal_program;

/* The compiler's first error, or else all that it says. */
static const char *first_error(char *line, size_t size, const char *log)
{
    const char *start = strstr(log, "error:");
    if (!start)
        return adit_text_clean(line, size, log);
    while (start > log && start[-1] != '\n')
        start--;
    return adit_text_clean(line, adit_min(size, strcspn(start, "\n") + 1), start);
}

static bool compile(adit_metal_device *metal, metal_program *program, const char *name,
                    adit_error *err)
{
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    objc_id source = SEND(api, api->string_class, class_string, program->source);
    objc_id options = ASK(api, api->options_class, class_new), error = NULL;
    SEND(api, options, set_language, MTL_LANGUAGE_2_3);
    SEND(api, options, set_fast_math, false);
    if (source)
        program->library = SEND(api, metal->object, new_library, source, options, &error);
    ASK(api, options, release);

    char line[600];
    const char *log = adit_metal_explain(api, error); /* warnings come as an error too */
    if (!program->library)
        adit_error_set(err, ADIT_E_UNAVAILABLE, "Metal cannot compile %s: %s", name,
                       first_error(line, sizeof line, log));
    else if (error)
        strncat(program->log, log, sizeof program->log - 1);
    return adit_metal_leave(metal, pool, program->library, err);
}

adit_program *adit_metal_load_program(adit_device *dev, const adit_code *code, adit_error *err)
{
    if (!code->image || adit_image_source(code->image).size == 0) {
        adit_error_set(err, ADIT_E_UNAVAILABLE, "these kernels have no form that Metal runs");
        return NULL;
    }
    adit_metal_device *metal = adit_metal(dev);
    metal_program *program = adit_alloc(sizeof *program, err);
    if (!program)
        return NULL;
    program->source = adit_metal_source(adit_image_source(code->image).data, code->options,
                                        metal->has_shuffles, err);
    if (program->source && compile(metal, program, code->image->name, err))
        return (adit_program *)program;
    adit_metal_release_program(dev, (adit_program *)program);
    return NULL;
}

void adit_metal_release_program(adit_device *dev, adit_program *handle)
{
    metal_program *program = (metal_program *)handle;
    for (adit_metal_kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        adit_metal_release(adit_metal(dev), kernel->pipeline);
        free(kernel);
    }
    adit_metal_release(adit_metal(dev), program->library);
    free(program->source);
    free(program);
}

/* This is where the GPU's own compiler runs. */
static bool build_pipeline(adit_metal_device *metal, objc_id library, adit_metal_kernel *kernel,
                           adit_error *err)
{
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    objc_id name = SEND(api, api->string_class, class_string, kernel->name), error = NULL;
    objc_id function = name ? SEND(api, library, new_function, name) : NULL;
    if (function)
        kernel->pipeline = SEND(api, metal->object, new_pipeline, function, &error);
    ASK(api, function, release);
    kernel->facts = (adit_kernel_facts){
        .max_group_size = (uint32_t)ASK(api, kernel->pipeline, max_group_size),
        .simd_width = (uint32_t)ASK(api, kernel->pipeline, simd_width),
        .shared_bytes = (uint32_t)ASK(api, kernel->pipeline, shared_bytes),
    };

    char line[600];
    if (!kernel->pipeline)
        adit_error_set(err, ADIT_E_UNAVAILABLE, "Metal cannot build the kernel %s: %s",
                       kernel->name,
                       function ? first_error(line, sizeof line, adit_metal_explain(api, error))
                                : "the program has none of that name");
    return adit_metal_leave(metal, pool, kernel->pipeline, err);
}

adit_kernel *adit_metal_find_kernel(adit_device *dev, adit_program *handle, const char *name,
                                    adit_error *err)
{
    metal_program *program = (metal_program *)handle;
    adit_metal_kernel *kernel = program->kernels;
    for (; kernel; kernel = kernel->next)
        if (strcmp(kernel->name, name) == 0)
            return (adit_kernel *)kernel;

    const size_t size = strlen(name) + 1;
    if (!(kernel = adit_alloc(sizeof *kernel + size, err)))
        return NULL;
    memcpy(kernel->name, name, size);
    if (!build_pipeline(adit_metal(dev), program->library, kernel, err)) {
        adit_metal_release(adit_metal(dev), kernel->pipeline);
        free(kernel);
        return NULL;
    }
    kernel->next = program->kernels;
    program->kernels = kernel;
    return (adit_kernel *)kernel;
}

adit_program_facts adit_metal_inspect_program(adit_device *dev, adit_program *handle)
{
    (void)dev;
    const metal_program *program = (const metal_program *)handle;
    return (adit_program_facts){
        .log = program->log, .source = program->source, .source_name = "kernel.metal"};
}

adit_kernel_facts adit_metal_inspect_kernel(adit_device *dev, adit_kernel *handle)
{
    (void)dev;
    return ((const adit_metal_kernel *)handle)->facts;
}
