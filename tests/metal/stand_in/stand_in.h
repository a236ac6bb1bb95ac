/* A stand-in for the Objective-C runtime and for Metal, whose GPU is a thread.
 *
 * It shares no declaration with the back end, and it is strict: whatever a Mac would punish, or let
 * pass with a wrong result, ends the process with status 70 and a line that begins "stand-in
 * Metal:". So does anything left alive at exit.
 *
 *   METAL_MAC    8 or 16 (GB, the default), or "virtual": no clock and no SIMD-group shuffles
 *   METAL_LOG    a file that gets a line for each buffer, pipeline and texture, and one at exit
 *   METAL_FAULT  no-device; nil-buffer=BYTES (from that size up); compile=TEXT (sources that hold
 *                it); pipeline=KERNEL; kill=N (the N-th launch); idle=KERNEL (does nothing);
 *                lacks=SELECTOR; hurried (it claims a GPU's speed, and skips large launches and
 *                those on large buffers, so that real tables can be laid out) */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

typedef const char *selector;
typedef void (*implementation)(void);

typedef struct method {
    const char *name;
    implementation run;
} method;

/* clang-format off */
#define METHOD(name, function) {name, (implementation)(function)}
#define METHODS(...) (const method[]){__VA_ARGS__, {NULL, NULL}}
/* clang-format on */

typedef struct object object;

typedef struct kind {
    const char *name;
    const method *methods;
    void (*destroy)(void *self); /* may be NULL */
} kind;

/* Starts every object. Its memory is never given back, so that a late message is caught. */
struct object {
    const kind *kind;
    _Atomic long references;
};

/* runtime.c */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *fault(const char *name); /* its value, or NULL if METAL_FAULT is another */
void *create(const kind *of, size_t size);
void *retain(void *self);
void release(void *self);
void *autorelease(void *self);
void *expect(const void *self, const kind *of); /* a living object of that kind */

/* foundation.c. All three results are owned by the caller. */
extern object string_class;
object *new_string(const char *text);
const char *text_of(const object *self);
object *new_array(object *only); /* of one object, which it takes over, or of none */
object *new_error(long code, const char *text);

/* A kernel, as compile.py exports it. Each parameter is a 'b'uffer, a 'v'alue or a 't'exture. */
typedef struct kernel {
    const char *name;
    void (*run)(void *const *arguments, const uint32_t place[4]);
    const char *parameters;
    uint32_t sizes[32];
    uint32_t max_threads; /* 0 if it declares none */
} kernel;

typedef struct texels {
    const void *first;
    uint64_t count;
} texels;

/* device.c */
typedef struct buffer {
    object base;
    uint8_t *contents, *mapping;
    size_t length, mapped;
} buffer;

typedef struct texture {
    object base;
    buffer *over;
    texels texels;
} texture;

extern const kind buffer_kind, texture_kind;
extern object descriptor_class;
bool is_virtual(void);
bool is_past_working_set(void);

/* library.c */
typedef struct pipeline {
    object base;
    const kernel *kernel;
    uint32_t max_threads;
} pipeline;

extern const kind pipeline_kind;
extern object options_class;
object *new_library(object *self, selector name, object *source, object *settings, object **error);
object *new_pipeline(object *self, selector name, object *function, object **error);

/* queue.c */
object *new_queue(object *self, selector name);

/* grid.c. One grid runs at a time. */
typedef struct services { /* what compiled kernels call; metal_stdlib.h has the same */
    void (*barrier)(void);
    uint32_t (*shuffle_xor)(uint32_t value, uint32_t mask);
    void (*refuse)(const char *format, ...);
} services;

extern const services grid_services;
void run_grid(const kernel *k, void *const *arguments, uint32_t groups, uint32_t threads);

#endif
