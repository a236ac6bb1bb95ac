/* Objects, messages and autorelease pools. */
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stand_in.h"

enum {
    REFUSED = 70,
    POOL_ROOM = 256
};

static atomic_long living, open_pools;
static _Thread_local object *pooled[POOL_ROOM]; /* each pool begins with a NULL */
static _Thread_local size_t pooled_count;

void refuse(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "stand-in Metal: %s\n", text);
    _exit(REFUSED);
}

void note(const char *format, ...)
{
    const char *path = getenv("METAL_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fputc('\n', log);
    fclose(log);
}

const char *fault(const char *name)
{
    const char *asked = getenv("METAL_FAULT");
    if (!asked || strcspn(asked, "=") != strlen(name) || strncmp(asked, name, strlen(name)) != 0)
        return NULL;
    asked += strlen(name);
    return asked + (*asked == '=');
}

__attribute__((destructor)) static void check_balance(void)
{
    if (open_pools != 0)
        refuse("%ld pools were never popped", (long)open_pools);
    if (living != 0)
        refuse("%ld objects were never released", (long)living);
    note("balanced");
}

void *create(const kind *of, size_t size)
{
    object *self = calloc(1, size);
    if (!self)
        refuse("out of memory");
    self->kind = of;
    self->references = 1;
    living++;
    return self;
}

void *expect(const void *self, const kind *of)
{
    const object *o = self;
    if (!o || o->kind != of)
        refuse("a %s was given for a %s", o ? o->kind->name : "nil", of->name);
    if (o->references <= 0)
        refuse("a %s was used after its last release", of->name);
    return (void *)self;
}

void *retain(void *self)
{
    ((object *)self)->references++;
    return self;
}

void release(void *self)
{
    object *o = expect(self, ((object *)self)->kind);
    if (--o->references > 0)
        return;
    if (o->kind->destroy)
        o->kind->destroy(o);
    living--;
}

static void add_to_pool(object *self)
{
    if (pooled_count == POOL_ROOM)
        refuse("a pool is never popped, and grows");
    pooled[pooled_count++] = self;
}

void *autorelease(void *self)
{
    add_to_pool(self);
    return self;
}

EXPORT void *objc_autoreleasePoolPush(void)
{
    open_pools++;
    add_to_pool(NULL);
    return &pooled[pooled_count - 1];
}

EXPORT void objc_autoreleasePoolPop(void *pool)
{
    while (pooled_count > 0 && pooled[pooled_count - 1])
        release(pooled[--pooled_count]);
    if (pooled_count == 0 || pool != &pooled[--pooled_count])
        refuse("a pool was popped that is not this thread's innermost");
    open_pools--;
}

EXPORT object *objc_getClass(const char *name)
{
    object *const classes[] = {&string_class, &options_class, &descriptor_class, NULL};
    for (size_t i = 0; classes[i]; i++)
        if (strcmp(classes[i]->kind->name + strlen("class "), name) == 0)
            return classes[i];
    refuse("unknown class %s", name);
}

/* The callers' names are literals, so they can serve as they are. */
EXPORT selector sel_registerName(const char *name)
{
    return name;
}

static implementation find_in(const method *m, selector name)
{
    while (m->name && strcmp(m->name, name) != 0)
        m++;
    return m->run;
}

static implementation find(const object *self, selector name);

static bool responds(const object *self, selector name, selector asked)
{
    (void)name;
    return !(fault("lacks") && strcmp(fault("lacks"), asked) == 0) && find(self, asked);
}

static implementation find(const object *self, selector name)
{
    static const method common[] = {METHOD("retain", retain),
                                    METHOD("release", release),
                                    METHOD("respondsToSelector:", responds),
                                    {NULL, NULL}};
    implementation run = find_in(self->kind->methods, name);
    if (!run && !(run = find_in(common, name)))
        refuse("unknown selector %s for a %s", name, self->kind->name);
    return run;
}

/* Any of Metal's methods may autorelease something, so every message needs a pool. */
__attribute__((used)) static implementation look_up(const object *self, selector name)
{
    expect(self, self->kind);
    if (pooled_count == 0)
        refuse("%s was sent with no pool in place", name);
    if (!responds(self, NULL, name))
        refuse("unknown selector %s for a %s", name, self->kind->name);
    return find(self, name);
}

/* As the real one does, this jumps to the method with the caller's registers and stack, so the two
 * must agree on the prototype. No method takes a float. Nil answers 0. */
/* clang-format off */
__asm__(".text\n.globl objc_msgSend\n.type objc_msgSend, %function\n.p2align 4\nobjc_msgSend:\n"
#ifdef __aarch64__
        "cbz x0, 1f\n"
        "stp x29, x30, [sp, -96]!\n stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n"
        "stp x4, x5, [sp, 48]\n stp x6, x7, [sp, 64]\n str x8, [sp, 80]\n"
        "bl look_up\n mov x16, x0\n"
        "ldp x0, x1, [sp, 16]\n ldp x2, x3, [sp, 32]\n ldp x4, x5, [sp, 48]\n"
        "ldp x6, x7, [sp, 64]\n ldr x8, [sp, 80]\n ldp x29, x30, [sp], 96\n"
        "br x16\n"
        "1: movi d0, 0\n ret\n"
#else
        "test %rdi, %rdi\n jz 1f\n"
        "push %rdi\n push %rsi\n push %rdx\n push %rcx\n push %r8\n push %r9\n push %rax\n"
        "call look_up\n mov %rax, %r11\n"
        "pop %rax\n pop %r9\n pop %r8\n pop %rcx\n pop %rdx\n pop %rsi\n pop %rdi\n"
        "jmp *%r11\n"
        "1: xor %eax, %eax\n pxor %xmm0, %xmm0\n ret\n"
#endif
);
/* clang-format on */
