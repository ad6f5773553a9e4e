static __device__ int own = 100;
__device__ int shared_by_files = 20;

__device__ int from_other_file(int value) { return value + own; }

static __global__ void step(int* value) { *value *= 2; }

void step_in_other_file(int* value) { step<<<1, 1>>>(value); }
