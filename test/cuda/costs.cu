// Each slow kernel gets its advice in CUDA's terms, and the mended one gets none. The transposes
// give Nsight Compute's figures, as in test/costs/transposes.test.
// RUN: %nvcc -lineinfo -code=sm_80,compute_80 %s -o %t
// RUN: rm -f %t.json
// RUN: env TENURE_SIM_COMPUTE_UNITS=16 tenure run --kernels --sim-report %t.json -- %t 2> /dev/null
// RUN: %{python} %S/../costs/Inputs/list_costs.py %t.json advice | FileCheck %s
// RUN: %{python} %S/../costs/Inputs/list_costs.py %t.json lines | FileCheck %s --check-prefix=LINES

constexpr int kTile = 32, kSide = 128, kCount = kSide * kSide;

// CHECK: naive: {{.*}}costs.cu:[[#@LINE+5]]: neighbouring threads write to[] 1,024 bytes apart: let threadIdx.x run over the last index
// LINES:      naive: global load from 512 4096/4096
// LINES-NEXT: naive: global store to 512 16384/4096
__global__ void naive(const double* from, double* to) {
  const int column = blockIdx.x * kTile + threadIdx.x, row = blockIdx.y * kTile + threadIdx.y;
  to[column * kSide + row] = from[row * kSide + column];
}

// CHECK-NEXT: through_tile<0>: {{.*}} write tile[] 256 bytes apart, so bank conflicts take 32 passes where 2 would do
// CHECK-NEXT: through_tile<1>: none
// LINES-NEXT: through_tile<0>: global load from 512 4096/4096
// LINES-NEXT: through_tile<0>: shared store tile 512 16384/1024
// LINES-NEXT: through_tile<0>: global store to 512 4096/4096
// LINES-NEXT: through_tile<0>: shared load tile 512 1024/1024
// LINES:      through_tile<1>: shared store tile 512 1024/1024
template <int kPadding>
__global__ void through_tile(const double* from, double* to) {
  __shared__ double tile[kTile][kTile + kPadding];
  const int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  tile[threadIdx.x][threadIdx.y] = from[(top + threadIdx.y) * kSide + left + threadIdx.x];
  __syncthreads();
  to[(left + threadIdx.y) * kSide + top + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}

// CHECK-NEXT: slow_sum: {{.*}}costs.cu:[[#@LINE+2]]: 32 threads of a warp at a time aim an atomic at total, {{.*}} in shared memory
__global__ void slow_sum(const double* values, double* total) {
  atomicAdd(total, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

// CHECK-NEXT: mended_sum: none
__global__ void mended_sum(const double* values, double* total) {
  __shared__ double sums[256];
  sums[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    atomicAdd(total, sums[0]);
}

// CHECK-NEXT: scale<0>: 2 blocks fill 2 of 16 multiprocessors: launch more blocks
// CHECK-NEXT: scale<1>: only 8 threads of each block work, and a warp has 32 lanes: launch blocks of 128
// CHECK-NEXT: scale<2>: 48 KiB of shared memory for each block holds occupancy to 18.8%
// CHECK-NEXT: scale<3>: none
template <int kLaunch>
__global__ void scale(double* values) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x)
    values[i] *= 2;
}

// CHECK-NEXT: product: none
// CHECK-NEXT: end
__global__ void product(const double* a, const double* b, double* c) {
  const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  double sum = 0;
  for (int k = 0; k < kSide; ++k)
    sum += a[row * kSide + k] * b[k * kSide + column];
  c[row * kSide + column] = sum;
}

int main() {
  double *from, *to;
  cudaMalloc(&from, kCount * sizeof(double));
  cudaMalloc(&to, kCount * sizeof(double));
  const dim3 tiles(kSide / kTile, kSide / kTile), tile(kTile, kTile);
  naive<<<tiles, tile>>>(from, to);
  through_tile<0><<<tiles, tile>>>(from, to);
  through_tile<1><<<tiles, tile>>>(from, to);
  slow_sum<<<kCount / 256, 256>>>(from, to);
  mended_sum<<<kCount / 256, 256>>>(from, to);
  scale<0><<<2, 128>>>(to);
  scale<1><<<kCount / 8, 8>>>(to);
  scale<2><<<kCount / 128, 128, 48 << 10>>>(to);
  scale<3><<<kCount / 128, 128>>>(to);
  product<<<dim3(kSide / 16, kSide / 16), dim3(16, 16)>>>(from, from, to);
  return cudaFree(from) != cudaSuccess || cudaFree(to) != cudaSuccess;
}
