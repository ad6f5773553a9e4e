/* Runs a kernel of kernels.cl, which is in the current folder. harness.h has the usage. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "harness.h"

static cl_command_queue queue;
static cl_kernel kernel;

static void check(cl_int status) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "OpenCL failed with %d\n", status);
    exit(1);
  }
}

static void run(const struct Work* work) {
  const size_t group[] = {128, 1};
  const size_t items[] = {(work->size + group[0] - 1) / group[0] * group[0],
                          work->count / work->size};
  check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, items, group, 0, NULL, NULL));
  check(clFinish(queue));
}

int main(int argc, char** argv) {
  const struct Work work = prepare(argc, argv);
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);

  const char* source = "#include \"kernels.cl\"";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, "-I. -DGROUP=128", NULL, NULL));
  kernel = clCreateKernel(program, kNames[work.kernel], NULL);

  const size_t bytes = work.count * sizeof(float);
  float* const arrays[] = {work.a, work.b, work.c};
  cl_mem buffer = NULL;
  for (int i = 0; i < 3; i++) {
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, arrays[i], NULL);
    check(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void*)&buffer));
  }
  check(clSetKernelArg(kernel, 3, sizeof work.size, &work.size));
  time_kernel(&work, run);
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, work.c, 0, NULL, NULL));
  report(&work);
}
