/* MTLDevice, MTLBuffer and MTLTexture. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "stand_in.h"

enum {
    PAGE = 16384,
    TEXEL = 16,
    MAX_TEXELS = 1 << 26
};

static atomic_ulong allocated;

static bool plays(const char *mac)
{
    const char *played = getenv("METAL_MAC");
    return played && strcmp(played, mac) == 0;
}

bool is_virtual(void)
{
    return plays("virtual");
}

static unsigned long max_buffer_length(void)
{
    return plays("8") ? 4294967296 : 8589934592;
}

static uint64_t working_set(void)
{
    return plays("8") ? 5726633984 : 11453251584;
}

static unsigned long allocated_size(void)
{
    return allocated;
}

bool is_past_working_set(void)
{
    return allocated > working_set();
}

/* Textures */

typedef struct descriptor {
    object base;
    unsigned long width;
} descriptor;

static const kind descriptor_kind = {"MTLTextureDescriptor", METHODS({NULL, NULL}), NULL};

static object *texture_buffer(object *self, selector name, unsigned long format,
                              unsigned long width, unsigned long options, unsigned long usage)
{
    if (format != 123 || options != 0 || usage != 1)
        refuse("a texture of format %lu, options %lu and usage %lu", format, options, usage);
    descriptor *made = create(&descriptor_kind, sizeof *made);
    made->width = width;
    return autorelease(made);
}

static const kind descriptor_class_kind = {
    "class MTLTextureDescriptor",
    METHODS(METHOD("textureBufferDescriptorWithPixelFormat:width:resourceOptions:usage:",
                   texture_buffer)),
    NULL};
object descriptor_class = {&descriptor_class_kind, 1};

static void destroy_texture(void *self)
{
    release(((texture *)self)->over);
}

const kind texture_kind = {"MTLTexture", METHODS({NULL, NULL}), destroy_texture};

static texture *new_texture(buffer *self, selector name, const descriptor *shape,
                            unsigned long offset, unsigned long row)
{
    expect(shape, &descriptor_kind);
    if (shape->width == 0 || shape->width > MAX_TEXELS || row < shape->width * TEXEL ||
        (offset | row) % 256 != 0 || offset + row > self->length)
        refuse("a texture of %lu texels in %lu bytes at %lu", shape->width, row, offset);
    texture *made = create(&texture_kind, sizeof *made);
    made->over = retain(self);
    made->texels = (texels){self->contents + offset, shape->width};
    note("texture %lu", shape->width);
    return made;
}

/* Buffers */

static void *contents(const buffer *self)
{
    return self->contents;
}

static void destroy_buffer(void *self)
{
    const buffer *b = self;
    munmap(b->mapping, b->mapped);
    allocated -= b->mapped - PAGE;
}

const kind buffer_kind = {
    "MTLBuffer",
    METHODS(METHOD("contents", contents),
            METHOD("newTextureWithDescriptor:offset:bytesPerRow:", new_texture)),
    destroy_buffer};

/* A buffer ends at a page that faults, and takes memory only where it is written. */
static buffer *new_buffer(object *self, selector name, unsigned long length, unsigned long options)
{
    if (length == 0 || length > max_buffer_length() || options != 0)
        refuse("a buffer of %lu bytes with options %lu; the limit is %lu", length, options,
               max_buffer_length());
    if (fault("nil-buffer") && length >= strtoul(fault("nil-buffer"), NULL, 10))
        return NULL;
    const size_t pages = (length + PAGE - 1) / PAGE * PAGE;
    buffer *made = create(&buffer_kind, sizeof *made);
    made->length = length;
    made->mapped = pages + PAGE;
    made->mapping =
        mmap(NULL, made->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (made->mapping == MAP_FAILED || mprotect(made->mapping, pages, PROT_READ | PROT_WRITE) != 0)
        refuse("this machine cannot map %lu bytes", length);
    made->contents = made->mapping + (pages - length) / 256 * 256;
    note("buffer %lu of %lu", length, atomic_fetch_add(&allocated, pages) + pages);
    return made;
}

/* The device */

static object *name_of(void)
{
    return autorelease(new_string(is_virtual() ? "Apple Paravirtual device" : "Apple M2"));
}

static bool has_unified_memory(void)
{
    return true;
}

static bool supports_family(object *self, selector name, long family)
{
    if (family < 1001 || family > 1009)
        refuse("unknown GPU family %ld", family);
    return !is_virtual() && family <= 1008;
}

static const kind device_kind = {
    "MTLDevice",
    METHODS(METHOD("name", name_of), METHOD("hasUnifiedMemory", has_unified_memory),
            METHOD("supportsFamily:", supports_family),
            METHOD("recommendedMaxWorkingSetSize", working_set),
            METHOD("currentAllocatedSize", allocated_size),
            METHOD("maxBufferLength", max_buffer_length),
            METHOD("newBufferWithLength:options:", new_buffer),
            METHOD("newCommandQueue", new_queue),
            METHOD("newLibraryWithSource:options:error:", new_library),
            METHOD("newComputePipelineStateWithFunction:error:", new_pipeline)),
    NULL};

EXPORT object *MTLCopyAllDevices(void)
{
    return new_array(fault("no-device") ? NULL : create(&device_kind, sizeof(object)));
}

/* As over ssh. */
EXPORT object *MTLCreateSystemDefaultDevice(void)
{
    return NULL;
}
