tenure_layer(tenure_image
  SOURCES amdgpu_target.cpp elf_file.cpp image.cpp
  USES tenure_basics PkgConfig::libelf)
