/* Builds programs from source, or takes them from the cache. */
#include "device/opencl/program.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/opencl/cache.h"

typedef struct opencl_program {
    cl_program handle;
    adit_opencl_kernel *kernels;

    /* The compiler's log, a zero byte and the binary; this is also what the cache keeps.
     * NULL until it is needed. */
    char *output;
    size_t output_size;
} opencl_program;

static adit_cache_key key_of(const adit_opencl_device *ocl, const char *source, const char *options)
{
    static const uint32_t properties[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    adit_cache_key key = {0};
    adit_cache_key_add(&key, source);
    adit_cache_key_add(&key, options);
    char text[512];
    for (size_t i = 0; i < ADIT_COUNT(properties); i++)
        adit_cache_key_add(&key, adit_opencl_text(text, sizeof text, ocl->cl.GetDeviceInfo,
                                                  ocl->id.device, properties[i]));
    adit_cache_key_add(&key, adit_opencl_text(text, sizeof text, ocl->cl.GetPlatformInfo,
                                              ocl->id.platform, CL_PLATFORM_VERSION));
    return key;
}

static adit_program_facts facts_of(const opencl_program *program)
{
    const size_t log_size = strnlen(program->output, program->output_size) + 1;
    if (log_size > program->output_size)
        return (adit_program_facts){.log = ""};
    return (adit_program_facts){
        .binary = {program->output + log_size, program->output_size - log_size},
        .log = program->output};
}

static void forget_build(const adit_opencl_api *cl, opencl_program *program)
{
    if (program->handle)
        cl->ReleaseProgram(program->handle);
    free(program->output);
    *program = (opencl_program){0};
}

static bool build_from_cache(const adit_opencl_device *ocl, opencl_program *program,
                             const adit_cache_key *key, const char *options)
{
    const adit_opencl_api *cl = &ocl->cl;
    program->output = adit_cache_load(&program->output_size, key);
    if (!program->output)
        return false;
    adit_blob binary = facts_of(program).binary;
    cl_int status;
    program->handle =
        cl->CreateProgramWithBinary(ocl->context, 1, &ocl->id.device, &binary.size,
                                    (const unsigned char **)&binary.data, NULL, &status);
    if (status == CL_SUCCESS)
        status = cl->BuildProgram(program->handle, 1, &ocl->id.device, options, NULL, NULL);
    if (status != CL_SUCCESS)
        forget_build(cl, program);
    return status == CL_SUCCESS;
}

/* A log or a binary that the driver does not give is left empty. */
static bool fetch_output(const adit_opencl_device *ocl, opencl_program *program, bool with_binary,
                         adit_error *err)
{
    const adit_opencl_api *cl = &ocl->cl;
    size_t log_size = 0;
    cl->GetProgramBuildInfo(program->handle, ocl->id.device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                            &log_size);
    size_t binary_size = with_binary ? adit_opencl_number(cl->GetProgramInfo, program->handle,
                                                          CL_PROGRAM_BINARY_SIZES)
                                     : 0;
    program->output = adit_alloc(log_size + binary_size + 2, err);
    if (!program->output)
        return false;
    cl->GetProgramBuildInfo(program->handle, ocl->id.device, CL_PROGRAM_BUILD_LOG, log_size,
                            program->output, NULL);
    char *binary = program->output + strlen(program->output) + 1;
    if (binary_size > 0 && cl->GetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary,
                                              &binary, NULL) != CL_SUCCESS)
        binary_size = 0;
    program->output_size = (size_t)(binary - program->output) + binary_size;
    return true;
}

/* The log as one line, from its first error on: warnings may fill pages before that. */
static void excerpt_log(char *excerpt, size_t size, const char *log)
{
    const char *from = strstr(log, "error");
    if (!from)
        from = log;
    while (from > log && from[-1] != '\n')
        from--;
    size_t length = 0;
    for (; *from && length + 1 < size; from++) {
        if (!isspace((unsigned char)*from))
            excerpt[length++] = *from;
        else if (length > 0 && from[1] && !isspace((unsigned char)from[1]))
            excerpt[length++] = ' ';
    }
    excerpt[length] = '\0';
    adit_text_clean(excerpt, size, excerpt);
}

static bool fail_build(const char *name, cl_int status, const char *log, const adit_cache_key *key,
                       adit_error *err)
{
    char excerpt[560], path[PATH_MAX];
    excerpt_log(excerpt, sizeof excerpt, log);
    const bool saved = *excerpt && adit_cache_store_log(path, key, log);
    return adit_fail(err, ADIT_E_DEVICE,
                     "the driver cannot build the %s kernels (OpenCL error %d); try a newer one. "
                     "Its log%s%s: %s",
                     name, (int)status, saved ? ", kept whole in " : "", saved ? path : "",
                     *excerpt ? excerpt : "empty");
}

/* A CPU's driver has a cache of its own, and PoCL compiles everything twice if asked for a binary.
 */
static bool uses_cache(const adit_opencl_device *ocl)
{
    return ocl->base.info.is_gpu;
}

static bool build_from_source(const adit_opencl_device *ocl, opencl_program *program,
                              const adit_image *image, const adit_cache_key *key,
                              const char *options, adit_error *err)
{
    const adit_opencl_api *cl = &ocl->cl;
    adit_blob source = image->opencl;
    cl_int status;
    program->handle =
        cl->CreateProgramWithSource(ocl->context, 1, &source.data, &source.size, &status);
    if (!adit_opencl_check(status, "create a program", err))
        return false;
    status = cl->BuildProgram(program->handle, 1, &ocl->id.device, options, NULL, NULL);
    if (status == CL_SUCCESS && !uses_cache(ocl))
        return true;
    if (!fetch_output(ocl, program, status == CL_SUCCESS, err))
        return false;
    if (status != CL_SUCCESS)
        return fail_build(image->name, status, program->output, key, err);
    if (facts_of(program).binary.size > 0)
        adit_cache_store(key, program->output, program->output_size);
    return true;
}

adit_program *adit_opencl_load_program(adit_device *dev, const adit_code *code, adit_error *err)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    if (!code->image || code->image->opencl.size == 0) {
        adit_error_set(err, ADIT_E_UNAVAILABLE, "these kernels have no form for OpenCL");
        return NULL;
    }
    opencl_program *program = adit_alloc(sizeof *program, err);
    if (!program)
        return NULL;
    const char *options = code->options ? code->options : "";
    const adit_cache_key key = key_of(ocl, code->image->opencl.data, options);
    if ((uses_cache(ocl) && build_from_cache(ocl, program, &key, options)) ||
        build_from_source(ocl, program, code->image, &key, options, err))
        return (adit_program *)program;
    adit_opencl_release_program(dev, (adit_program *)program);
    return NULL;
}

void adit_opencl_release_program(adit_device *dev, adit_program *handle)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    opencl_program *program = (opencl_program *)handle;
    while (program->kernels) {
        adit_opencl_kernel *kernel = program->kernels;
        program->kernels = kernel->next;
        cl->ReleaseKernel(kernel->handle);
        free(kernel);
    }
    forget_build(cl, program);
    free(program);
}

adit_kernel *adit_opencl_find_kernel(adit_device *dev, adit_program *handle, const char *name,
                                     adit_error *err)
{
    opencl_program *program = (opencl_program *)handle;
    for (adit_opencl_kernel *known = program->kernels; known; known = known->next)
        if (strcmp(known->name, name) == 0)
            return (adit_kernel *)known;

    const size_t name_size = strlen(name) + 1;
    adit_opencl_kernel *kernel = adit_alloc(sizeof *kernel + name_size, err);
    if (!kernel)
        return NULL;
    cl_int status;
    kernel->handle = adit_opencl(dev)->cl.CreateKernel(program->handle, name, &status);
    if (!adit_opencl_check(status, "load it", err)) {
        adit_error_set(err, status == CL_INVALID_KERNEL_NAME ? ADIT_E_UNAVAILABLE : err->code,
                       "kernel %s: %s", name, err->message);
        free(kernel);
        return NULL;
    }
    memcpy(kernel->name, name, name_size);
    kernel->next = program->kernels;
    program->kernels = kernel;
    return (adit_kernel *)kernel;
}

adit_program_facts adit_opencl_inspect_program(adit_device *dev, adit_program *handle)
{
    opencl_program *program = (opencl_program *)handle;
    adit_error ignored; /* the facts are then empty */
    if (!program->output && !fetch_output(adit_opencl(dev), program, true, &ignored))
        return (adit_program_facts){.log = ""};
    return facts_of(program);
}

/* Each of these properties is a size_t or a 64-bit number, and devices are little-endian. */
static uint32_t kernel_property(const adit_opencl_device *ocl, cl_kernel kernel, uint32_t what)
{
    uint64_t value = 0;
    ocl->cl.GetKernelWorkGroupInfo(kernel, ocl->id.device, what, sizeof value, &value, NULL);
    return (uint32_t)value;
}

adit_kernel_facts adit_opencl_inspect_kernel(adit_device *dev, adit_kernel *handle)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    cl_kernel kernel = ((adit_opencl_kernel *)handle)->handle;
    return (adit_kernel_facts){
        .max_group_size = kernel_property(ocl, kernel, CL_KERNEL_WORK_GROUP_SIZE),
        .simd_width = kernel_property(ocl, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
        .shared_bytes = kernel_property(ocl, kernel, CL_KERNEL_LOCAL_MEM_SIZE),
    };
}
