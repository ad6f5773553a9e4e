tenure_layer(tenure_image
  SOURCES amdgpu_metadata.cpp amdgpu_target.cpp bitcode.cpp elf_file.cpp fat_binary.cpp
    image.cpp offload_binary.cpp references.cpp target.cpp
  USES tenure_ownership PkgConfig::libelf)
target_include_directories(tenure_image SYSTEM PRIVATE ${TENURE_MSGPACK_HEADERS})
target_compile_definitions(tenure_image PRIVATE MSGPACK_NO_BOOST)
