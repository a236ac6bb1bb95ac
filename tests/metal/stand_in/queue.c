/* MTLCommandQueue, MTLCommandBuffer and its encoders. A command buffer holds one command, and each
 * queue has a thread that runs them in turn. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "stand_in.h"

enum {
    NOT_ENQUEUED = 0,
    COMMITTED = 2,
    COMPLETED = 4,
    FAILED = 5,
    MAX_UNFINISHED = 64,
    SLOTS = 31
};

typedef struct size3 {
    unsigned long width, height, depth;
} size3;

typedef struct range {
    unsigned long location, length;
} range;

typedef struct binding {
    object *held;
    void *address;
    size_t size;
} binding;

/* What an encoder wrote. A fill has buffers[0], and a copy its source in buffers[1] as well. */
typedef struct command {
    pipeline *pipeline;
    binding buffers[SLOTS], textures[SLOTS];
    void *arguments[2 * SLOTS];
    uint32_t groups, threads;
    uint8_t byte;
} command;

typedef struct commands {
    object base;
    struct queue *queue;
    command *command;
    bool encoding;
    unsigned long status;
    object *error;
    double start, end;
} commands;

typedef struct queue {
    object base;
    pthread_t thread;
    commands *waiting[MAX_UNFINISHED];
    unsigned long committed, finished;
    bool closing;
} queue;

typedef struct encoder {
    object base;
    commands *owner; /* NULL once it has ended */
} encoder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over queues and statuses */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t gpu = PTHREAD_MUTEX_INITIALIZER;

/* Encoders */

static command *open_command(const encoder *self)
{
    if (!self->owner)
        refuse("an encoder was used after endEncoding");
    return self->owner->command;
}

static void end_encoding(encoder *self)
{
    open_command(self);
    self->owner->encoding = false;
    self->owner = NULL;
}

static void destroy_encoder(void *self)
{
    if (((encoder *)self)->owner)
        refuse("an encoder was released without endEncoding");
}

static binding *vacant(binding *slots, unsigned long index)
{
    if (index >= SLOTS || slots[index].address)
        refuse("index %lu is out of range, or bound twice", index);
    return &slots[index];
}

static void bind(binding *slot, buffer *b, unsigned long offset, unsigned long size)
{
    if (offset > b->length || size > b->length - offset || (offset | size) % 4 != 0)
        refuse("%lu bytes at %lu of a buffer of %zu", size, offset, b->length);
    *slot = (binding){retain(b), b->contents + offset, size};
}

static void set_pipeline(encoder *self, selector name, object *state)
{
    open_command(self)->pipeline = retain(expect(state, &pipeline_kind));
}

static void set_buffer(encoder *self, selector name, object *b, unsigned long offset,
                       unsigned long index)
{
    bind(vacant(open_command(self)->buffers, index), expect(b, &buffer_kind), offset, 0);
}

static void set_bytes(encoder *self, selector name, const void *bytes, unsigned long length,
                      unsigned long index)
{
    if (length == 0 || length > 4096)
        refuse("setBytes was given %lu bytes", length);
    *vacant(open_command(self)->buffers, index) =
        (binding){NULL, memcpy(malloc(length), bytes, length), length};
}

static void set_texture(encoder *self, selector name, object *given, unsigned long index)
{
    texture *t = expect(given, &texture_kind);
    *vacant(open_command(self)->textures, index) = (binding){retain(t), &t->texels, 0};
}

static void gather_arguments(command *c, const kernel *k)
{
    const binding *buffers = c->buffers, *textures = c->textures;
    for (size_t i = 0; k->parameters[i]; i++) {
        const binding *b = k->parameters[i] == 't' ? textures++ : buffers++;
        if (!b->address)
            refuse("argument %zu of %s is unbound", i, k->name);
        if (k->parameters[i] == 'v' ? b->size != k->sizes[i] : !b->held)
            refuse("argument %zu of %s was given %zu bytes", i, k->name, b->size);
        c->arguments[i] = b->address;
    }
    if (buffers->address || textures->address)
        refuse("%s was given too many arguments", k->name);
}

static void dispatch(encoder *self, selector name, size3 groups, size3 group)
{
    command *c = open_command(self);
    expect(c->pipeline, &pipeline_kind);
    if (groups.height != 1 || groups.depth != 1 || group.height != 1 || group.depth != 1 ||
        groups.width == 0 || groups.width > UINT32_MAX || group.width == 0)
        refuse("a grid that is empty, or has more than one dimension");
    if (group.width > c->pipeline->max_threads)
        refuse("an oversized group: %lu threads where the limit is %u", group.width,
               c->pipeline->max_threads);
    gather_arguments(c, c->pipeline->kernel);
    c->groups = (uint32_t)groups.width;
    c->threads = (uint32_t)group.width;
}

static void fill(encoder *self, selector name, object *b, range part, uint8_t byte)
{
    command *c = open_command(self);
    bind(vacant(c->buffers, 0), expect(b, &buffer_kind), part.location, part.length);
    c->byte = byte;
}

static void copy(encoder *self, selector name, object *from, unsigned long from_offset, object *to,
                 unsigned long to_offset, unsigned long size)
{
    command *c = open_command(self);
    bind(vacant(c->buffers, 0), expect(to, &buffer_kind), to_offset, size);
    bind(vacant(c->buffers, 1), expect(from, &buffer_kind), from_offset, size);
}

static const kind compute_kind = {
    "MTLComputeCommandEncoder",
    METHODS(METHOD("endEncoding", end_encoding), METHOD("setComputePipelineState:", set_pipeline),
            METHOD("setBuffer:offset:atIndex:", set_buffer),
            METHOD("setBytes:length:atIndex:", set_bytes),
            METHOD("setTexture:atIndex:", set_texture),
            METHOD("dispatchThreadgroups:threadsPerThreadgroup:", dispatch)),
    destroy_encoder};

static const kind blit_kind = {
    "MTLBlitCommandEncoder",
    METHODS(METHOD("endEncoding", end_encoding), METHOD("fillBuffer:range:value:", fill),
            METHOD("copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", copy)),
    destroy_encoder};

/* Command buffers */

static object *begin(commands *self, const kind *of)
{
    if (self->command || self->status != NOT_ENQUEUED)
        refuse("a command buffer was given a second encoder");
    self->command = calloc(1, sizeof *self->command);
    self->encoding = true;
    encoder *made = create(of, sizeof *made);
    made->owner = self;
    return autorelease(made);
}

static object *compute_encoder(commands *self)
{
    return begin(self, &compute_kind);
}

static object *blit_encoder(commands *self)
{
    return begin(self, &blit_kind);
}

static void unbind(const binding *b)
{
    if (b->held)
        release(b->held);
    else
        free(b->address);
}

static void drop_command(commands *self)
{
    command *c = self->command;
    for (size_t i = 0; c && i < SLOTS; i++) {
        unbind(&c->buffers[i]);
        unbind(&c->textures[i]);
    }
    if (c && c->pipeline)
        release(c->pipeline);
    free(c);
    self->command = NULL;
}

static void destroy_commands(void *self)
{
    drop_command(self);
    if (((commands *)self)->error)
        release(((commands *)self)->error);
}

static void commit(commands *self)
{
    queue *q = self->queue;
    pthread_mutex_lock(&lock);
    if (!self->command || self->encoding || self->status != NOT_ENQUEUED)
        refuse("a command buffer was committed empty, twice, or before endEncoding");
    if (q->committed - q->finished == MAX_UNFINISHED)
        refuse("a queue has more than %d unfinished command buffers", MAX_UNFINISHED);
    self->status = COMMITTED;
    q->waiting[q->committed++ % MAX_UNFINISHED] = retain(self);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void wait_for(const commands *self)
{
    pthread_mutex_lock(&lock);
    if (self->status == NOT_ENQUEUED)
        refuse("a wait for a command buffer that was never committed");
    while (self->status == COMMITTED)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static unsigned long status_of(const commands *self)
{
    pthread_mutex_lock(&lock);
    const unsigned long status = self->status;
    pthread_mutex_unlock(&lock);
    return status;
}

static object *error_of(const commands *self)
{
    return status_of(self) == FAILED ? self->error : NULL;
}

static double start_time(const commands *self)
{
    return status_of(self) == COMPLETED && !is_virtual() ? self->start : 0;
}

static double end_time(const commands *self)
{
    return status_of(self) == COMPLETED && !is_virtual() ? self->end : 0;
}

static const kind commands_kind = {
    "MTLCommandBuffer",
    METHODS(METHOD("computeCommandEncoder", compute_encoder),
            METHOD("blitCommandEncoder", blit_encoder), METHOD("commit", commit),
            METHOD("waitUntilCompleted", wait_for), METHOD("status", status_of),
            METHOD("error", error_of), METHOD("GPUStartTime", start_time),
            METHOD("GPUEndTime", end_time)),
    destroy_commands};

/* The GPU */

/* A day ahead of the host's clock, so that mixing the two shows. */
static double gpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 86400 + ((double)now.tv_sec + 1e-9 * (double)now.tv_nsec) / (fault("hurried") ? 1e4 : 1);
}

static bool is_skipped(const command *c)
{
    if (fault("hurried") && (uint64_t)c->groups * c->threads > 1 << 14)
        return true;
    for (size_t i = 0; fault("hurried") && i < SLOTS; i++)
        if (c->buffers[i].held && ((const buffer *)c->buffers[i].held)->length >= 1 << 28)
            return true;
    return fault("idle") && strcmp(fault("idle"), c->pipeline->kernel->name) == 0;
}

/* Returns its error, if it has one. */
static object *perform(const command *c)
{
    static long launches;
    if (is_past_working_set())
        return new_error(8, "Insufficient Memory");
    if (c->pipeline && fault("kill") && ++launches == strtol(fault("kill"), NULL, 10))
        return new_error(1, "Impacting Interactivity");
    if (c->pipeline) {
        if (!is_skipped(c))
            run_grid(c->pipeline->kernel, c->arguments, c->groups, c->threads);
    } else if (c->buffers[1].address) {
        memcpy(c->buffers[0].address, c->buffers[1].address, c->buffers[0].size);
    } else {
        memset(c->buffers[0].address, c->byte, c->buffers[0].size);
    }
    return NULL;
}

static void *serve(void *argument)
{
    queue *q = argument;
    pthread_mutex_lock(&lock);
    while (q->finished < q->committed || !q->closing) {
        if (q->finished == q->committed) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        commands *next = q->waiting[q->finished % MAX_UNFINISHED];
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&gpu);
        next->start = gpu_time();
        next->error = perform(next->command);
        next->end = gpu_time();
        pthread_mutex_unlock(&gpu);
        drop_command(next);
        pthread_mutex_lock(&lock);
        next->status = next->error ? FAILED : COMPLETED;
        release(next);
        q->finished++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static object *command_buffer(queue *self)
{
    commands *made = create(&commands_kind, sizeof *made);
    made->queue = self;
    return autorelease(made);
}

static void destroy_queue(void *self)
{
    queue *q = self;
    pthread_mutex_lock(&lock);
    q->closing = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(q->thread, NULL);
}

static const kind queue_kind = {"MTLCommandQueue", METHODS(METHOD("commandBuffer", command_buffer)),
                                destroy_queue};

object *new_queue(object *self, selector name)
{
    queue *made = create(&queue_kind, sizeof *made);
    if (pthread_create(&made->thread, NULL, serve, made) != 0)
        refuse("cannot start a thread");
    return &made->base;
}
