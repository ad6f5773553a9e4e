#!/usr/bin/env bash
# `tenure cc` and `tenure c++`: all that Tenure knows about compiling for a device.
#
#   compile.sh cc|c++ [--for TARGET[,TARGET...]] [--clang PATH] [--print-flags] [CLANG ARGUMENT...]
set -euo pipefail

language=$1
shift

die() {
  printf 'tenure: error: %s\n' "$1" >&2
  (($# == 1)) || printf '  %s\n' "${@:2}" >&2
  exit 2
}

# Prints the first FOLDER in which NAME exists: folder_with NAME FOLDER...
folder_with() {
  local folder
  for folder in "${@:2}"; do
    [[ -n $folder && -e $folder/$1 ]] && echo "$folder" && return
  done
  return 1
}

add_targets() {
  local words
  read -ra words <<<"${1//[,[:space:]]/ }"
  targets+=("${words[@],,}")
}

targets=() clang=${TENURE_CLANG:-} prints_flags='' arguments=()
cuda_hint=${CUDA_PATH:-} rocm_hint=${HIP_DEVICE_LIB_PATH:-${ROCM_PATH:+$ROCM_PATH/amdgcn/bitcode}}
while (($#)); do
  case $1 in
    --for=* | --clang=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --for | --clang)
      [[ ${2:-} =~ [^[:space:],] ]] || die "$1 needs a value"
      if [[ $1 == --for ]]; then add_targets "$2"; else clang=$2; fi
      shift
      ;;
    --print-flags) prints_flags=yes ;;
    --offload-arch=*) add_targets "${1#*=}" ;;
    --cuda-path=*) cuda_hint=${1#*=} ;;
    --rocm-device-lib-path=*) rocm_hint=${1#*=} ;;
    --rocm-path=*) rocm_hint=${1#*=}/amdgcn/bitcode ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
((${#targets[@]})) || add_targets "${TENURE_FOR:-}"
[[ $prints_flags ]] || ((${#arguments[@]})) || die "tenure $language needs a source file"

# Sets version, tools (clang's own programs) and libraries (OpenMP's). An unpacked toolchain keeps
# the libraries beside the path by which clang is called, and not where that leads.
examine_clang() {
  [[ $("$1" --version 2>/dev/null) =~ clang\ version\ ([0-9]+) ]] || die "$1 is not a clang"
  version=${BASH_REMATCH[1]}
  tools=$(dirname "$(realpath "$1")")
  local called=${1%/*}/..
  libraries=$(folder_with libomptarget.so "$(realpath -sm "$called/lib")" \
    "${tools%/*}"/lib{,64}{,/x86_64-{unknown,pc}-linux-gnu}) || libraries=''
}

was_given() { [[ " ${arguments[*]} " == *" $1 "* ]]; }

lacks() { missing+=("$1: $2"); }

need_tool() { [[ -x $tools/$1 ]] || lacks "$1" "install $2"; }

# need_device_runtime TRIPLE VENDOR ARCHITECTURE
need_device_runtime() {
  local runtime file=libomptarget-$2-$3.bc
  local advice="libomp-$version-dev has it for the processors it knows"
  ((version > 14)) || file=${file/-/-new-}
  if ((version >= 20)); then
    file=libomptarget.devicertl.a
    ((version == 20)) || file=libompdevice.a
    advice="it comes with an LLVM built for $1, and Debian 12's last is in libomp-19-dev"
  fi
  runtime=$(folder_with "$file" "$libraries" "$libraries/$1" "${tools%/*}/lib/$1") ||
    lacks "the GPU device runtime ($file)" "$advice"
  flags+=("--libomptarget-${2/amdgpu/amdgcn}-bc-path=$runtime")
  ((version < 21)) || flags+=("-Xoffload-linker-$1" "-L$runtime")
}

plan_nvidia() {
  local ptxas toolkit
  need_device_runtime nvptx64-nvidia-cuda nvptx "$1"
  ptxas=$(command -v ptxas) || true
  toolkit=$(folder_with bin/ptxas "$cuda_hint" "${ptxas%/bin/ptxas}" /usr/local/cuda) ||
    lacks ptxas "install NVIDIA's CUDA toolkit (nvidia-cuda-toolkit, in non-free), or set CUDA_PATH"
  # Debian scatters the toolkit over /usr, where clang knows its way.
  [[ $toolkit == /usr ]] || flags+=("--cuda-path=$toolkit")
  flags+=(-Wno-unknown-cuda-version)
  ((version >= 20)) || return 0
  # Without LTO a part of the device runtime is assembled apart, and keeps its PTX only under -g.
  # 21 gives reductions line tables that the LTO link rejects, and passes no -g on to ptxas. So
  # there we turn off the two optimisations that call that part.
  if ((version == 21)); then
    flags+=(-Xarch_device -mllvm=-openmp-opt-disable-spmdization
      -Xarch_device -mllvm=-openmp-opt-disable-state-machine-rewrite)
  elif was_given -fno-offload-lto; then
    flags+=(-Xoffload-linker-nvptx64-nvidia-cuda -g)
  else
    flags+=(-foffload-lto)
  fi
}

plan_amd() {
  local bitcode processor=${1%%:*}
  need_device_runtime amdgcn-amd-amdhsa amdgpu "$processor"
  need_tool ld.lld "lld-$version"
  # Below -O2 the link of 18 and 19 crashes, and at -O0 a later one gives the device runtime a frame
  # of 50 KB. An optimising link still leaves alone what was compiled at -O0.
  if was_given -O0 || was_given -O1 || was_given -O || was_given -Og; then
    ((version < 18 || version > 19)) || flags+=('-Wl,--opt-level=O2')
    ((version < 20)) || flags+=(-Xoffload-linker-amdgcn-amd-amdhsa --lto-O1)
  fi
  # 21 gives reductions line tables that the link would reject.
  ((version != 21)) || flags+=(-Xoffload-linker-amdgcn-amd-amdhsa --disable-verify)
  # clang 14 can read none of the device libraries that are still to be had.
  ((version > 14)) || return 0
  if ! bitcode=$(folder_with ocml.bc "$rocm_hint" {/opt/rocm,/usr/lib/x86_64-linux-gnu,\
"${tools%/*}/lib/clang/$version"{,/lib}}/amdgcn/bitcode); then
    lacks "the ROCm device libraries" "install rocm-device-libs, or set ROCM_PATH"
  elif [[ ! -e $bitcode/oclc_isa_version_${processor#gfx}.bc ]]; then
    lacks "the ROCm device library for $processor" "set ROCM_PATH to a ROCm that knows it"
  fi
  flags+=("--rocm-device-lib-path=$bitcode")
  ((version < 20)) || [[ -e $bitcode/oclc_abi_version_600.bc ]] || flags+=(-mcode-object-version=5)
}

# Sets flags, and missing to a line for each piece that this machine lacks: plan CLANG TARGET...
plan() {
  local target triple triples=()
  examine_clang "$1"
  # Line tables place the findings, name the mapped variables, and keep the PTX in a cubin.
  flags=(-fopenmp -gline-tables-only) missing=()
  ((version >= 14)) || lacks "a clang from 14 on" "install clang-19"
  if [[ ! $libraries ]]; then
    lacks "OpenMP's offload library (libomptarget)" \
      "install libomp-$version-dev$( ((version < 20)) || echo " and liboffload-$version-dev")"
  else
    flags+=("-L$libraries" "-Wl,-rpath,$libraries")
    [[ ! -e ${libraries%/*}/include/omp.h ]] || flags+=(-isystem "${libraries%/*}/include")
  fi
  need_tool "clang-$( ((version > 14)) && echo linker || echo offload)-wrapper" "clang-tools-$version"

  for target in "${@:2}"; do
    case $target in
      nvidia) target=sm_80 ;;
      amd) target=gfx90a ;;
    esac
    case $target in
      host) triple=x86_64-pc-linux-gnu ;;
      sm_[0-9]*) triple=nvptx64-nvidia-cuda && plan_nvidia "$target" ;;
      gfx[0-9]*) triple=amdgcn-amd-amdhsa && plan_amd "$target" ;;
      *) die "--for takes nvidia, amd, host, or an architecture such as sm_90, not \"$target\"" ;;
    esac
    if [[ " ${triples[*]} " != *" $triple "* ]]; then
      triples+=("$triple")
    elif ((version < 16)); then
      lacks "several architectures of one vendor" "install clang-19"
    fi
    [[ $target != host ]] || continue
    # 15 needs both spellings, or it looks for a GPU in this machine.
    ((version > 15)) || flags+=("-Xopenmp-target=$triple" "-march=$target")
    ((version < 15)) || flags+=("-Xopenmp-target=$triple" "--offload-arch=$target")
  done
  flags+=("-fopenmp-targets=$(IFS=, && echo "${triples[*]}")" -Wno-unused-command-line-argument)
}

# Takes the newest clang that lacks nothing, and with no --for the first GPU that it can build for.
choose() {
  local candidates=() choices=("${targets[*]}") candidate choice words fewest=() nearest=''
  ((${#targets[@]})) || choices=(nvidia amd)
  if [[ $clang ]]; then
    candidates=("$(command -v -- "$clang")") || die "cannot find the compiler $clang"
  else
    mapfile -t candidates < <(command -v clang-{30..14} clang amdclang)
    ((${#candidates[@]})) || die "there is no clang in PATH" "install clang-19, or give --clang PATH"
  fi
  for candidate in "${candidates[@]}"; do
    for choice in "${choices[@]}"; do
      read -ra words <<<"$choice"
      plan "$candidate" "${words[@]}"
      ((${#missing[@]})) || { clang=$candidate && return; }
      if [[ ! $nearest ]] || ((${#missing[@]} < ${#fewest[@]})); then
        fewest=("${missing[@]}") nearest="to compile for ${choice// / and }, $candidate lacks"
      fi
    done
  done
  die "$nearest" "${fewest[@]}"
}

# clang 19's device runtime for AMD relies on LLVM's GPU libc. Where that is missing, this
# compiles our few functions of it once, and adds them to the link.
add_gpu_libc() {
  ((version == 19)) && [[ ${flags[*]} == *=gfx* && ! -e $libraries/libcgpu-amdgpu.a ]] || return 0
  local sources object=${TENURE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tenure}/gpu-libc
  sources=$(dirname "$(realpath "$0")")
  mkdir -p "$object"
  object+=/$(cat "$sources"/*.[ch] - <<<"$clang ${flags[*]}" | sha256sum | head -c 16).o
  if [[ ! -e $object ]]; then
    "$clang" "${flags[@]}" -g0 -O2 -fPIC -ffreestanding -nogpuinc -c "$sources/gpu_libc.c" \
      -o "$object.$$"
    mv "$object.$$" "$object"
  fi
  flags+=(-Xlinker "$object")
}

choose
add_gpu_libc
if [[ $prints_flags ]]; then
  for flag in "${flags[@]}"; do
    [[ $flag != *[^[:alnum:]_=,./:+-]* ]] || flag=${flag@Q}
    quoted+=("$flag")
  done
  echo "${quoted[*]}"
  exit
fi

[[ $language == cc ]] || flags=(--driver-mode=g++ "${flags[@]}")
# The link step looks for its tools in PATH. It also runs clang again, and passes few options on.
export PATH=${clang%/*}:$tools:$PATH CCC_OVERRIDE_OPTIONS="# +-Wno-unknown-cuda-version"
exec "$clang" "${flags[@]}" "${arguments[@]}"
