tenure_layer(tenure_base
  SOURCES dialect.cpp format.cpp named_data.cpp fortran_names.cpp kernel_names.cpp mistake.cpp source_text.cpp text.cpp unwinder.cpp
  USES tl::expected)
target_link_options(tenure_base INTERFACE LINKER:--undefined=tenure_prepare_unwinder)
target_include_directories(tenure_base SYSTEM
  PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
