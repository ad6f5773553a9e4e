#!/bin/sh
# flang.sh TOOLCHAIN ARCHITECTURE ARGUMENT...: flang 22, with the device runtime of `tenure cc`.
set -eu
libraries=$1/lib architecture=$2
runtime=$(tenure cc --clang "$1/bin/clang" --for "$architecture" --print-flags |
  sed 's/.*--device-compiler=[^=]*=\([^ ]*\).*/\1/')
shift 2
case $architecture in
  # The second flag keeps the PTX. For NVIDIA flang gives a critical section a name that PTX forbids.
  sm_*) set -- -gline-directives-only -Xoffload-linker -g "$@" ;;
  *) set -- "--rocm-device-lib-path=$ROCM_PATH/amdgcn/bitcode" -DWITH_CRITICAL "$@" ;;
esac
PATH=$CUDA_PATH/bin:$PATH exec flang-22 -cpp -O2 -fopenmp "--offload-arch=$architecture" \
  -Xoffload-linker "$runtime" "-L$libraries" "-Wl,-rpath,$libraries,--allow-shlib-undefined" "$@"
