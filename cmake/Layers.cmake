# The build tree has the installed layout, so bin/tenure finds lib/tenure in either.
set(TENURE_LIBRARY_DIR lib/tenure)

# Most of a small file's time goes into the library's templates, so a layer's files are compiled
# several at a time. Their private names must therefore differ.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

# tenure_layer(NAME [SOURCES file...] [PROCESS_WIDE file...] [USES target...])
#
# A static library of the current folder. Its headers are included by their path from the project
# root, but only targets that use it can find them: a wrong dependency fails to compile. The
# PROCESS_WIDE files see the same headers, and are linked into libtenure_process.so instead.
function(tenure_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PROCESS_WIDE;USES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)

  if(arg_SOURCES)
    add_library(${name} STATIC ${arg_SOURCES})
    target_precompile_headers(${name} REUSE_FROM tenure_standard_headers)
    # Each user of these takes only the objects that it needs.
    if(NOT folder MATCHES "^(common|runtime)")
      set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
    endif()
    set(scope PUBLIC)
  else()
    add_library(${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${name} ${scope} ${headers})
  target_link_libraries(${name} ${scope} ${arg_USES})

  if(arg_PROCESS_WIDE)
    add_library(${name}_objects OBJECT ${arg_PROCESS_WIDE})
    target_precompile_headers(${name}_objects REUSE_FROM tenure_standard_headers)
    set_target_properties(${name}_objects PROPERTIES UNITY_BUILD ON)
    # Linking to the layer would make a circle, since the layer links to the shared library.
    target_include_directories(${name}_objects
      PRIVATE $<TARGET_PROPERTY:${name},INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${name}_objects PRIVATE nlohmann_json::nlohmann_json)
    target_link_libraries(tenure_process PRIVATE ${name}_objects)
    target_link_libraries(${name} ${scope} tenure_process)
  endif()
endfunction()

# tenure_shared_library(NAME FILE libx.so [FOLDER dir] [EXPORTS script] [ALIASES name...]
#                       [SOURCES file...] [USES target...] [NO_INSTALL])
#
# A library that is loaded into users' processes, in lib/tenure or in FOLDER below it. FILE is also
# its soname. It exports what the version script EXPORTS lists, binds its own symbols to itself and
# is never unmapped, since libomptarget calls plugins after closing them.
function(tenure_shared_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_INSTALL" "FILE;FOLDER;EXPORTS" "ALIASES;SOURCES;USES")
  set(folder ${TENURE_LIBRARY_DIR})
  set(runpath $ORIGIN)
  if(arg_FOLDER)
    string(APPEND folder /${arg_FOLDER})
    file(RELATIVE_PATH up /${folder} /${TENURE_LIBRARY_DIR})
    list(APPEND runpath $ORIGIN/${up})
  endif()

  add_library(${name} SHARED ${arg_SOURCES})
  if(arg_SOURCES MATCHES "\\.cpp")
    target_precompile_headers(${name} REUSE_FROM tenure_standard_headers)
  endif()
  target_link_libraries(${name} PRIVATE ${arg_USES})
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic,-z,nodelete,--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME ${arg_FILE} PREFIX "" SUFFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    INSTALL_RPATH "${runpath}" BUILD_WITH_INSTALL_RPATH ON)
  if(arg_EXPORTS)
    cmake_path(ABSOLUTE_PATH arg_EXPORTS)
    target_link_options(${name} PRIVATE LINKER:--version-script,${arg_EXPORTS})
    set_target_properties(${name} PROPERTIES LINK_DEPENDS ${arg_EXPORTS})
  endif()

  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(alias IN LISTS arg_ALIASES)
    file(CREATE_LINK ${arg_FILE} ${PROJECT_BINARY_DIR}/${folder}/${alias} SYMBOLIC)
  endforeach()
  if(NOT arg_NO_INSTALL)
    install(TARGETS ${name} LIBRARY DESTINATION ${folder})
    list(TRANSFORM arg_ALIASES PREPEND ${PROJECT_BINARY_DIR}/${folder}/)
    install(FILES ${arg_ALIASES} DESTINATION ${folder})
  endif()
endfunction()
