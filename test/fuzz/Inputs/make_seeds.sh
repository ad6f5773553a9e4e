#!/usr/bin/env bash
# make_seeds.sh CLANG FOLDER: a folder of valid inputs for each fuzzer.
set -euo pipefail
clang=$1
tools=$(dirname "$(realpath "$clang")")
kernels=$(realpath "$(dirname "$0")/../../guarantees/Inputs/kernels.c")
mkdir -p "$2"/{amdgpu_metadata,gfx9,image,offload_binary,ptx}
cd "$2"

"$clang" -O1 -shared -fPIC -nostdlib -Wl,-z,noseparate-code "$kernels" -o image/host
for level in 0 1; do
  "$clang" -O$level --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 \
    -S "$kernels" -o ptx/O$level
  "$clang" -O$level --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib "$kernels" -o image/amd
  "$tools/llvm-objcopy" --dump-section .text=gfx9/O$level --dump-section .note=note image/amd
done
cp ptx/O1 image/ptx
# Past the note's header and its owner's name.
tail -c +21 note >amdgpu_metadata/kernels
"$tools/llvm-offload-binary" --image=file=gfx9/O1,triple=amdgcn-amd-amdhsa,arch=gfx90a,kind=openmp \
  -o offload_binary/amd
