if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# -O3 doubles the interpreters' compile time and gains nothing.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Several of our libraries share a process, each with its own copy of common/.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections
  -fdata-sections)
# HotPath.cmake makes the one exception to -fno-lto.
add_link_options(LINKER:--gc-sections,--as-needed -fno-lto)

if(TENURE_WERROR)
  add_compile_options(-Werror)
endif()

if(TENURE_SANITIZE)
  add_compile_options(-fsanitize=${TENURE_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  # This check needs a spare descriptor, and some tests leave none.
  add_compile_options(-fno-sanitize=vptr)
  add_link_options(-fsanitize=${TENURE_SANITIZE})
else()
  # A preloaded library must not choose the process's libstdc++: a conda environment needs its
  # own, newer one. This also saves a millisecond of start-up.
  add_link_options($<$<LINK_LANGUAGE:CXX>:-static-libstdc++> -static-libgcc LINKER:-z,defs)
endif()
