#include "bench/sparse_cublas.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/dynlib.h"
#include "os/host.h"
#include "sparse/product.h"

enum {
    OLDEST_CUDA = 11,
    AS_STORED = 0,
    TRANSPOSED = 1,
    COMPUTE_FP32 = 68,
    COMPUTE_INT32 = 72,
    DEFAULT_ALGORITHM = -1,
};

struct adit_cublas {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    int (*multiply)(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha,
                    const void *a, int a_type, int a_stride, const void *b, int b_type,
                    int b_stride, const void *beta, void *c, int c_type, int c_stride, int compute,
                    int algorithm);
    void *handle;
};

static bool try_file(void *cublas, const char *path)
{
    static const adit_symbol symbols[] = {
        {"cublasCreate_v2", offsetof(adit_cublas, create), false},
        {"cublasDestroy_v2", offsetof(adit_cublas, destroy), false},
        {"cublasSetStream_v2", offsetof(adit_cublas, set_stream), false},
        {"cublasGemmEx", offsetof(adit_cublas, multiply), false},
    };
    adit_error ignored;
    return adit_dynlib_load(cublas, path, symbols, ADIT_COUNT(symbols), &ignored);
}

static bool load(adit_cublas *cublas, int cuda_major, adit_error *err)
{
    for (int major = cuda_major; major >= OLDEST_CUDA; major--) {
        char file[32];
        snprintf(file, sizeof file, "%s%d%s", adit_host.cublas[0], major, adit_host.cublas[1]);
        if (adit_library_locate(&(adit_library_places){file, NULL, "cu*"}, try_file, cublas))
            return true;
    }
    return adit_fail(err, ADIT_E_UNAVAILABLE,
                     "cuBLAS is not installed; it comes with the CUDA toolkit and with PyTorch");
}

static bool succeeded(int status, const char *doing, adit_error *err)
{
    return status == 0 || adit_fail(err, ADIT_E_DEVICE, "%s: cuBLAS status %d", doing, status);
}

adit_cublas *adit_cublas_open(int cuda_major, void *stream, adit_error *err)
{
    adit_cublas *cublas = adit_alloc(sizeof *cublas, err);
    if (!cublas || !load(cublas, cuda_major, err) ||
        !succeeded(cublas->create(&cublas->handle), "starting the library", err)) {
        free(cublas);
        return NULL;
    }
    if (succeeded(cublas->set_stream(cublas->handle, stream), "choosing a stream", err))
        return cublas;
    adit_cublas_close(cublas);
    return NULL;
}

void adit_cublas_close(adit_cublas *cublas)
{
    if (cublas)
        cublas->destroy(cublas->handle);
    free(cublas);
}

/* cuBLAS is column-major, so to it this is transpose(D) = B * transpose(A). */
bool adit_cublas_multiply(adit_cublas *cublas, adit_sparse_shape shape, uint64_t d, uint64_t a,
                          uint64_t b, adit_error *err)
{
    static const float float_one = 1;
    static const int32_t int_one = 1, zero = 0; /* the same bits in both types */
    const bool integers = shape.type == ADIT_SPARSE_INT8;
    const int in = adit_cuda_type(adit_input_format(shape.type));
    const int m = (int)shape.m, n = (int)shape.n, k = (int)shape.k;
    const int status =
        cublas->multiply(cublas->handle, TRANSPOSED, AS_STORED, n, m, k,
                         integers ? (const void *)&int_one : &float_one, adit_cuda_pointer(b), in,
                         k, adit_cuda_pointer(a), in, k, &zero, adit_cuda_pointer(d),
                         adit_cuda_type(adit_output_format(shape.type)), n,
                         integers ? COMPUTE_INT32 : COMPUTE_FP32, DEFAULT_ALGORITHM);
    return succeeded(status, "multiplying", err);
}
