cmake_minimum_required(VERSION 3.25)
project(Tenure VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "OpenMP offload plugins that give back everything they take")

option(TENURE_BUILD_TESTS "Build the tests (needs GoogleTest and RapidCheck)" OFF)
option(TENURE_WERROR "Treat warnings as errors" OFF)
set(TENURE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Layers.cmake)

add_subdirectory(include)
add_subdirectory(common)
add_subdirectory(devicertl/checking)
add_subdirectory(check)
add_subdirectory(sim)
add_subdirectory(dynamic_cuda)
add_subdirectory(dynamic_hsa)
add_subdirectory(plugins)
add_subdirectory(runtime)
add_subdirectory(frontends)
add_subdirectory(devicertl)
add_subdirectory(tools)

include(cmake/HotPath.cmake)
include(cmake/Packaging.cmake)

if(TENURE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
