find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(exit_audit MODULE exit_audit.c)

# One test for each configuration: ctest -R lit.host-16.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS configurations.py)
foreach(label default full)
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/configurations.py ${label}
    OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  foreach(name IN LISTS names)
    add_test(NAME lit.${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
      --build ${PROJECT_BINARY_DIR} ${name} -j1)
    set_tests_properties(lit.${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endforeach()

add_test(NAME lit.unconfigured
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/unconfigured.py)
