# A project whose tests check its GPU code, with no GPU:
#
#   cmake -S . -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.19)
project(Sum LANGUAGES NONE)

find_package(Tenure REQUIRED)

# A project that already compiles for a GPU keeps its compiler, and adds -gline-tables-only.
set(CMAKE_C_COMPILER ${Tenure_EXECUTABLE} cc)
enable_language(C)

add_executable(sum sum.c)

enable_testing()
tenure_add_check(NAME sum COMMAND sum 1000)
