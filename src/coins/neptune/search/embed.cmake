adit_kernels(adit_core neptune_portable kernels/portable.cl)
adit_kernels(adit_core neptune_int8 kernels/int8.cu CUDA_ONLY MIN_ARCH 75)
adit_kernels(adit_core neptune_fp64 kernels/fp64.cu CUDA_ONLY MIN_ARCH 80)
