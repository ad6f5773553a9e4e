tenure_layer(tenure_tool
  SOURCES check.cpp compiler_survey.cpp cuda_toolkit.cpp device_choice.cpp embedded_images.cpp
    info.cpp inspect.cpp inspection.cpp launch_environment.cpp load.cpp mix_ups.cpp
    output_files.cpp preloads.cpp reference.cpp run.cpp source_program.cpp supervisor.cpp
    cc/cache.cpp cc/call_graph.cpp cc/compile.cpp cc/device_library.cpp cc/host_checks.cpp
    cc/llvm_text.cpp cc/local_bounds.cpp
    cc/lost_scalars.cpp cc/optimiser_terms.cpp cc/own_variables.cpp cc/packer.cpp
    cc/pins.cpp cc/plan.cpp cc/request.cpp cc/scalar_notes.cpp cc/target.cpp
    fc/arguments.cpp fc/compile.cpp fc/cuda_fortran.cpp fc/cuda_mends.cpp
    fc/flang.cpp fc/gfortran.cpp fc/gimple.cpp fc/hlfir.cpp fc/job.cpp fc/mends.cpp
    fc/procedure.cpp
  USES tenure_check_instrument tenure_check_report tenure_hints tenure_loader tenure_openmp
    nlohmann_json::nlohmann_json)
target_include_directories(tenure_tool SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

add_executable(tenure main.cpp)
target_link_libraries(tenure PRIVATE tenure_tool CLI11::CLI11)
target_compile_definitions(tenure PRIVATE TENURE_VERSION="${PROJECT_VERSION}")
# CLI11 is large, and runs for microseconds.
target_compile_options(tenure PRIVATE -Os)
set_target_properties(tenure PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/../${TENURE_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS tenure RUNTIME DESTINATION bin)

# The command writes its own manual page and completions.
set(forms man bash zsh)
set(files man/man1/tenure.1 bash-completion/completions/tenure zsh/vendor-completions/_tenure)
foreach(form file IN ZIP_LISTS forms files)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(TARGET tenure POST_BUILD
    COMMAND tenure reference ${form} > ${PROJECT_BINARY_DIR}/share/${file})
  install(FILES ${PROJECT_BINARY_DIR}/share/${file} DESTINATION share/${folder})
endforeach()
