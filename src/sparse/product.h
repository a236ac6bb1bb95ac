/* Sparse products through cuSPARSELt, on matrices that are already on the card. The caller keeps
 * the card's context current. Only adit_product_multiply() returns before its work has ended. */
#ifndef ADIT_SPARSE_PRODUCT_H
#define ADIT_SPARSE_PRODUCT_H

#include "adit/sparse.h"
#include "device/cuda/driver.h"
#include "sparse/cusparselt.h"
#include "sparse/reference.h"

/* cuSPARSELt, started on one card. */
typedef struct adit_tensor_cores adit_tensor_cores;

/* One shape of product, with its compressed A. */
typedef struct adit_product adit_product;

/* Fails with ADIT_E_UNAVAILABLE for a compute capability without sparse tensor cores. */
bool adit_tensor_cores_expect(uint32_t capability, adit_error *err);

/* The newest CUDA that the driver runs, for adit_lt_load(). */
int adit_cuda_major(const adit_cuda_driver *cu);

/* The format's cudaDataType. */
int adit_cuda_type(adit_format format);

/* A device address in the form that NVIDIA's libraries take. */
void *adit_cuda_pointer(uint64_t address);

/* `cu`, `lt` and `stream` must outlive the result. The release functions accept NULL. */
adit_tensor_cores *adit_tensor_cores_open(const adit_cuda_driver *cu, const adit_lt *lt,
                                          void *stream, adit_error *err);
void adit_tensor_cores_close(adit_tensor_cores *cores);

/* Fails with ADIT_E_UNAVAILABLE if the library refuses the shape on this card. */
adit_product *adit_product_create(adit_tensor_cores *cores, adit_sparse_shape shape,
                                  adit_error *err);
void adit_product_release(adit_product *product);

bool adit_product_prune(adit_product *product, uint64_t a, adit_sparse_pruning pruning,
                        adit_error *err);

/* Fails with ADIT_E_WRONG, and changes nothing, if A is not 2:4. */
bool adit_product_compress(adit_product *product, uint64_t a, adit_error *err);

/* Times the library's kernels on these matrices and keeps the fastest. Overwrites D. */
bool adit_product_tune(adit_product *product, uint64_t d, uint64_t b, adit_error *err);

/* Puts the product on the stream. Fails with ADIT_E_INPUT if nothing has been compressed. */
bool adit_product_multiply(adit_product *product, uint64_t d, uint64_t b, adit_error *err);

#endif
