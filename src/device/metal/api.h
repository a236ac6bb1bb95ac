/* All that adit takes from Metal and the Objective-C runtime: every function, class, message,
 * struct and constant. No other file names a selector or casts objc_msgSend.
 *
 * The types are those of arm64 macOS: NSUInteger is uint64_t, NSInteger int64_t, BOOL bool. What
 * `new...` and `...Copy...` return is ours to release; any other object lasts until the innermost
 * pool is popped, and so every call from outside the back end pushes one. */
#ifndef ADIT_DEVICE_METAL_API_H
#define ADIT_DEVICE_METAL_API_H

#include "base/error.h"

typedef struct objc_object *objc_id; /* an object or a class */
typedef struct objc_selector *objc_sel;

typedef struct mtl_size { /* MTLSize */
    uint64_t width, height, depth;
} mtl_size;

typedef struct ns_range { /* NSRange */
    uint64_t location, length;
} ns_range;

enum {
    MTL_STORAGE_SHARED = 0,      /* MTLResourceStorageModeShared, with the default cache mode */
    MTL_LANGUAGE_2_3 = 0x20003,  /* MTLLanguageVersion2_3, from macOS 11 */
    MTL_FAMILY_APPLE_7 = 1007,   /* MTLGPUFamilyApple7, from the M1 */
    MTL_PIXEL_RGBA32_UINT = 123, /* MTLPixelFormatRGBA32Uint */
    MTL_USAGE_SHADER_READ = 1,   /* MTLTextureUsageShaderRead */
    MTL_STATUS_COMPLETED = 4,    /* MTLCommandBufferStatusCompleted */
    MTL_STATUS_ERROR = 5,        /* MTLCommandBufferStatusError */
    MTL_ERROR_OUT_OF_MEMORY = 8, /* MTLCommandBufferErrorOutOfMemory */
    MTL_MAX_SET_BYTES = 4096,    /* the most that setBytes takes */
    MTL_MAX_UNFINISHED = 64,     /* command buffers of a queue; asking for another blocks */
    MTL_BLIT_ALIGNMENT = 4,      /* of a blit's offsets and size */
    MTL_TEXTURE_ALIGNMENT = 256, /* of a texture's offset and row, on the strictest GPU */
};

/* X(our name, selector, result, parameters). A name that begins with `class_` goes to a class. */
#define SELF objc_id, objc_sel
/* clang-format off */
#define ADIT_METAL_MESSAGES(X) \
    /* NSObject */ \
    X(class_new, "new", objc_id, (SELF)) \
    X(responds, "respondsToSelector:", bool, (SELF, objc_sel)) \
    X(retain, "retain", objc_id, (SELF)) \
    X(release, "release", void, (SELF)) \
    /* NSString */ \
    X(class_string, "stringWithUTF8String:", objc_id, (SELF, const char *)) \
    X(utf8, "UTF8String", const char *, (SELF)) \
    /* NSArray */ \
    X(count, "count", uint64_t, (SELF)) \
    X(object_at, "objectAtIndex:", objc_id, (SELF, uint64_t)) \
    /* NSError */ \
    X(code, "code", int64_t, (SELF)) \
    X(description, "localizedDescription", objc_id, (SELF)) \
    /* MTLDevice */ \
    X(name, "name", objc_id, (SELF)) \
    X(has_unified_memory, "hasUnifiedMemory", bool, (SELF)) \
    X(supports_family, "supportsFamily:", bool, (SELF, int64_t)) \
    X(working_set, "recommendedMaxWorkingSetSize", uint64_t, (SELF)) \
    X(allocated, "currentAllocatedSize", uint64_t, (SELF)) \
    X(max_buffer_length, "maxBufferLength", uint64_t, (SELF)) \
    X(new_buffer, "newBufferWithLength:options:", objc_id, (SELF, uint64_t, uint64_t)) \
    X(new_queue, "newCommandQueue", objc_id, (SELF)) \
    X(new_library, "newLibraryWithSource:options:error:", objc_id, \
      (SELF, objc_id, objc_id, objc_id *)) \
    X(new_pipeline, "newComputePipelineStateWithFunction:error:", objc_id, \
      (SELF, objc_id, objc_id *)) \
    /* MTLBuffer */ \
    X(contents, "contents", void *, (SELF)) \
    X(new_texture, "newTextureWithDescriptor:offset:bytesPerRow:", objc_id, \
      (SELF, objc_id, uint64_t, uint64_t)) \
    /* MTLTextureDescriptor */ \
    X(class_texture_buffer, "textureBufferDescriptorWithPixelFormat:width:resourceOptions:usage:", \
      objc_id, (SELF, uint64_t, uint64_t, uint64_t, uint64_t)) \
    /* MTLCompileOptions */ \
    X(set_language, "setLanguageVersion:", void, (SELF, uint64_t)) \
    X(set_fast_math, "setFastMathEnabled:", void, (SELF, bool)) \
    /* MTLLibrary */ \
    X(new_function, "newFunctionWithName:", objc_id, (SELF, objc_id)) \
    /* MTLComputePipelineState */ \
    X(max_group_size, "maxTotalThreadsPerThreadgroup", uint64_t, (SELF)) \
    X(simd_width, "threadExecutionWidth", uint64_t, (SELF)) \
    X(shared_bytes, "staticThreadgroupMemoryLength", uint64_t, (SELF)) \
    /* MTLCommandQueue */ \
    X(command_buffer, "commandBuffer", objc_id, (SELF)) \
    /* MTLCommandBuffer */ \
    X(compute_encoder, "computeCommandEncoder", objc_id, (SELF)) \
    X(blit_encoder, "blitCommandEncoder", objc_id, (SELF)) \
    X(commit, "commit", void, (SELF)) \
    X(wait, "waitUntilCompleted", void, (SELF)) \
    X(status, "status", uint64_t, (SELF)) \
    X(error, "error", objc_id, (SELF)) \
    X(start_time, "GPUStartTime", double, (SELF)) \
    X(end_time, "GPUEndTime", double, (SELF)) \
    /* MTLCommandEncoder */ \
    X(end_encoding, "endEncoding", void, (SELF)) \
    /* MTLComputeCommandEncoder */ \
    X(set_pipeline, "setComputePipelineState:", void, (SELF, objc_id)) \
    X(set_buffer, "setBuffer:offset:atIndex:", void, (SELF, objc_id, uint64_t, uint64_t)) \
    X(set_bytes, "setBytes:length:atIndex:", void, (SELF, const void *, uint64_t, uint64_t)) \
    X(set_texture, "setTexture:atIndex:", void, (SELF, objc_id, uint64_t)) \
    X(dispatch, "dispatchThreadgroups:threadsPerThreadgroup:", void, (SELF, mtl_size, mtl_size)) \
    /* MTLBlitCommandEncoder */ \
    X(fill, "fillBuffer:range:value:", void, (SELF, objc_id, ns_range, uint8_t)) \
    X(copy, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", void, \
      (SELF, objc_id, uint64_t, objc_id, uint64_t, uint64_t))

#define ADIT_OBJC_FUNCTIONS(X) \
    X(send, "objc_msgSend", void, (void)) /* only ever called as one of the messages */ \
    X(get_class, "objc_getClass", objc_id, (const char *)) \
    X(register_name, "sel_registerName", objc_sel, (const char *)) \
    X(push_pool, "objc_autoreleasePoolPush", void *, (void)) \
    X(pop_pool, "objc_autoreleasePoolPop", void, (void *))

/* MTLCreateSystemDefaultDevice would give nil over ssh, and without CoreGraphics. */
#define ADIT_METAL_FUNCTIONS(X) \
    X(copy_all_devices, "MTLCopyAllDevices", objc_id, (void))

#define ADIT_METAL_CLASSES(X) \
    X(string_class, "NSString") \
    X(options_class, "MTLCompileOptions") \
    X(descriptor_class, "MTLTextureDescriptor")
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define AS_FUNCTION(member, symbol, result, parameters) result(*member) parameters;
#define AS_CLASS(member, symbol) objc_id member;
#define AS_MESSAGE(member, symbol, result, parameters)                                             \
    struct {                                                                                       \
        result(*call) parameters;                                                                  \
        objc_sel selector;                                                                         \
    } member;
/* NOLINTEND(bugprone-macro-parentheses) */

/* For one thread at a time. */
typedef struct adit_metal_api {
    ADIT_OBJC_FUNCTIONS(AS_FUNCTION)
    ADIT_METAL_FUNCTIONS(AS_FUNCTION)
    ADIT_METAL_CLASSES(AS_CLASS)
    ADIT_METAL_MESSAGES(AS_MESSAGE)
    const char *refused; /* the first message that its receiver did not know */
} adit_metal_api;

/* Send a message without and with arguments. One that its receiver does not know would end the
 * process, so it is noted and goes to nil instead, which answers 0. */
#define ASK(api, receiver, message)                                                                \
    (api)->message.call(adit_metal_vet(api, receiver, (api)->message.selector, #message),          \
                        (api)->message.selector)
#define SEND(api, receiver, message, ...)                                                          \
    (api)->message.call(adit_metal_vet(api, receiver, (api)->message.selector, #message),          \
                        (api)->message.selector, __VA_ARGS__)

objc_id adit_metal_vet(adit_metal_api *api, objc_id receiver, objc_sel selector, const char *name);

/* Fails if any message so far was refused. */
bool adit_metal_understood(const adit_metal_api *api, adit_error *err);

/* Both are NULL on a system that has no Metal. */
typedef struct adit_metal_libraries {
    const char *runtime, *framework;
} adit_metal_libraries;

adit_metal_libraries adit_metal_locate(void);

bool adit_metal_load(adit_metal_api *api, adit_error *err);

/* What an NSError says, which lasts as long as the pool. Never NULL. */
const char *adit_metal_explain(adit_metal_api *api, objc_id error);

#endif
