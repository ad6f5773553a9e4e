#!/usr/bin/env bash
# Keeps this folder's programs working between visits to hardware.
set -euxo pipefail
export LD_LIBRARY_PATH=$LIBRARIES:$LIBRARIES/sim/nvidia:$LIBRARIES/sim/amd
export TENURE_TEST_CODE_OBJECT=kernels.hsaco

./cuda_assumptions
./hsa_assumptions
HSA_USE_SVM=0 ./hsa_assumptions --gtest_filter='*Locked*'
./bare_cuda 0.1 4096 | grep from-pinned-4K
./bare_hsa kernels.hsaco 0.1 4096 | grep from-pinned-4K

# The sweep also shows that the interpreter's vector code agrees with its plain code.
TENURE_SIM_VECTORS=none ./instruction_sweep 1 >plain.results
./instruction_sweep 1 plain.results
printf 'wrong' | dd of=plain.results conv=notrunc status=none
(./instruction_sweep 1 plain.results || true) | grep '^1 of [0-9]* instructions differ'
rm plain.results
