/* MTLCompileOptions, MTLLibrary, MTLFunction and MTLComputePipelineState. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stand_in.h"

enum {
    COMPILE_FAILURE = 3, /* MTLLibraryErrorCompileFailure */
    SIMD_WIDTH = 32,
    CROWDED_GROUP = 384 /* the limit of a kernel that declares none and takes every register */
};

#ifdef __aarch64__
#define TARGET "aarch64-linux-gnu"
#else
#define TARGET "x86_64-linux-gnu"
#endif

typedef struct options {
    object base;
    unsigned long language;
    bool exact_math;
} options;

static void set_language(options *self, selector name, unsigned long language)
{
    self->language = language;
}

static void set_fast_math(options *self, selector name, bool fast)
{
    self->exact_math = !fast;
}

static const kind options_kind = {"MTLCompileOptions",
                                  METHODS(METHOD("setLanguageVersion:", set_language),
                                          METHOD("setFastMathEnabled:", set_fast_math)),
                                  NULL};

static object *new_options(void)
{
    return create(&options_kind, sizeof(options));
}

static const kind options_class_kind = {"class MTLCompileOptions",
                                        METHODS(METHOD("new", new_options)), NULL};
object options_class = {&options_class_kind, 1};

/* A library has a list of kernels, and a function one of them. */
typedef struct code {
    object base;
    const kernel *kernels;
} code;

static const kind function_kind = {"MTLFunction", METHODS({NULL, NULL}), NULL};

static code *new_function(const code *self, selector name, const object *wanted)
{
    for (const kernel *k = self->kernels; k->name; k++) {
        if (strcmp(k->name, text_of(wanted)) == 0) {
            code *made = create(&function_kind, sizeof *made);
            made->kernels = k;
            return made;
        }
    }
    return NULL;
}

static const kind library_kind = {"MTLLibrary",
                                  METHODS(METHOD("newFunctionWithName:", new_function)), NULL};

/* `answer` gets the path of a shared object, or the compiler's complaints. */
static bool compile(char *answer, size_t size, const char *source)
{
    char path[] = "/tmp/stand-in-metal-XXXXXX", command[sizeof COMPILER + 256];
    FILE *file = fdopen(mkstemp(path), "w");
    if (!file || fputs(source, file) < 0 || fclose(file) != 0)
        refuse("cannot write %s", path);
    snprintf(command, sizeof command, "${PYTHON:-/usr/bin/python3} '%s' %s %s 2>&1", COMPILER, path,
             TARGET);
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the command is ours */
    if (!output)
        refuse("cannot run %s", command);
    answer[fread(answer, 1, size - 1, output)] = '\0';
    const bool ok = pclose(output) == 0;
    unlink(path);
    return ok;
}

object *new_library(object *self, selector name, object *source, object *settings, object **error)
{
    const options *asked = expect(settings, &options_kind);
    if (asked->language != (2 << 16) + 3 || !asked->exact_math)
        refuse("only Metal Shading Language 2.3 without fast math is played here");
    char answer[8192] = "program_source:1:1: warning: idle\nprogram_source:7:9: error: planted\n ^";
    if ((fault("compile") && strstr(text_of(source), fault("compile"))) ||
        !compile(answer, sizeof answer, text_of(source))) {
        *error = autorelease(new_error(COMPILE_FAILURE, answer));
        return NULL;
    }
    void *shared = dlopen(answer, RTLD_NOW | RTLD_LOCAL);
    if (!shared)
        refuse("%s", dlerror());
    *(const services **)dlsym(shared, "stand_in_services") = &grid_services;
    code *made = create(&library_kind, sizeof *made);
    made->kernels = dlsym(shared, "stand_in_kernels");
    return &made->base;
}

static unsigned long max_threads(const pipeline *self)
{
    return self->max_threads;
}

static unsigned long simd_width(void)
{
    return SIMD_WIDTH;
}

/* compile.py holds a kernel to the limit, but does not tell the sum. */
static unsigned long shared_bytes(void)
{
    return 0;
}

const kind pipeline_kind = {"MTLComputePipelineState",
                            METHODS(METHOD("maxTotalThreadsPerThreadgroup", max_threads),
                                    METHOD("threadExecutionWidth", simd_width),
                                    METHOD("staticThreadgroupMemoryLength", shared_bytes)),
                            NULL};

object *new_pipeline(object *self, selector name, object *function, object **error)
{
    const kernel *k = ((const code *)expect(function, &function_kind))->kernels;
    if (fault("pipeline") && strcmp(fault("pipeline"), k->name) == 0) {
        *error = autorelease(new_error(2, "Compiler encountered an internal error"));
        return NULL;
    }
    pipeline *made = create(&pipeline_kind, sizeof *made);
    made->kernel = k;
    made->max_threads = k->max_threads ? k->max_threads : CROWDED_GROUP;
    note("pipeline %s", k->name);
    return &made->base;
}
