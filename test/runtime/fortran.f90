! A region from flang, which builds for GPUs only. The loop is serial: flang 19's `parallel do`
! runs one iteration too many, on LLVM's runtime as well.
! REQUIRES: gpu && clang-19
! RUN: export LIBRARY_PATH=%{cache}/llvm-19/lib COMPILER_PATH=%S/Inputs/keep_ptx
! RUN: export CCC_OVERRIDE_OPTIONS='# +-Wno-unknown-cuda-version +--cuda-path=%{cache}/cuda'
! RUN: env PATH=%{cache}/llvm-19/bin:$PATH flang-new -O2 -fopenmp --offload-arch=%{architecture} \
! RUN:   -L$LIBRARY_PATH -Wl,-rpath,$LIBRARY_PATH %s -o %t
! RUN: %run %t | FileCheck %s
! CHECK: 36 1

program main
  implicit none
  integer :: a(8), i, kept
  kept = 1
  !$omp target map(from: a) map(to: kept)
  do i = 1, 8
    a(i) = i
  end do
  kept = 2
  !$omp end target
  print *, sum(a), kept
end program
