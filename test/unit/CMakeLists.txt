find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Optimising GoogleTest's macros would take longer than every test does.
set(test_options -O0 -fPIE)
tenure_precompile(tenure_test_headers HEADERS ${TENURE_STANDARD_HEADERS} gmock/gmock.h gtest/gtest.h
  OPTIONS ${test_options} USES GTest::gmock)

# tenure_unit_test(NAME SOURCES file... USES target...): one GoogleTest program, run as unit.NAME.
function(tenure_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_compile_options(${name}_test PRIVATE ${test_options})
  target_precompile_headers(${name}_test REUSE_FROM tenure_test_headers)
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON)
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  add_test(NAME unit.${name} COMMAND ${name}_test)
  set_tests_properties(unit.${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 300)
endfunction()

# One folder for each layer under test.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
