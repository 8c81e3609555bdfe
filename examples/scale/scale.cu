#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

__global__ void scale_kernel(float* values, int64_t count, float factor) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) values[index] *= factor;
}

at::Tensor scale(const at::Tensor& input, double factor) {
  TORCH_CHECK(input.scalar_type() == at::kFloat, "scale takes float32");
  if (!input.is_cuda() || input.numel() == 0) return input.mul(factor);
  const c10::cuda::CUDAGuard guard(input.device());
  at::Tensor result = input.contiguous().clone();
  const int64_t count = result.numel();
  scale_kernel<<<(count + 127) / 128, 128, 0, c10::cuda::getCurrentCUDAStream()>>>(
      result.data_ptr<float>(), count, factor);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

TORCH_LIBRARY(scale_example, library) { library.def("scale", &scale); }
