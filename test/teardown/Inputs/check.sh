#!/usr/bin/env bash
# check.sh MOCK_FOLDER REPORT PROGRAM [ARG...]: runs the program over both kinds of mock driver.
set -euo pipefail
for place in handler finaliser; do
  rm -f "$2"
  MOCK_DIES_IN=$place TENURE_REPORT=$2 LIBOMPTARGET_NEXTGEN_PLUGINS=0 \
    LD_PRELOAD=$1/libomptarget.rtl.x86_64.so "${@:3}" 2>&1 | sort
  cat "$2"
done
