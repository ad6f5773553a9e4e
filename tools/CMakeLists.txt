tenure_layer(tenure_tool
  SOURCES embedded_images.cpp info.cpp inspect.cpp inspection.cpp launch_environment.cpp
    load.cpp preloads.cpp run.cpp
  USES tenure_loader tenure_openmp nlohmann_json::nlohmann_json)

add_executable(tenure main.cpp)
target_link_libraries(tenure PRIVATE tenure_tool CLI11::CLI11)
target_compile_definitions(tenure PRIVATE TENURE_VERSION="${PROJECT_VERSION}")
# CLI11 is large, and runs for microseconds.
target_compile_options(tenure PRIVATE -Os)
set_target_properties(tenure PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/../${TENURE_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS tenure RUNTIME DESTINATION bin)
