pkg_check_modules(decompressors REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd)

tenure_engine(tenure_sim_ptx
  SOURCES
    # From an image to a program.
    cubin.cpp fat_binary.cpp image.cpp lexer.cpp parser.cpp types.cpp linker.cpp
    function_builder.cpp flow_order.cpp register_sharing.cpp decoder.cpp waiting_loops.cpp
    # The instruction families.
    instructions/asynchronous.cpp
    instructions/bits.cpp instructions/collective.cpp instructions/compare.cpp
    instructions/control.cpp instructions/convert.cpp instructions/floating.cpp
    instructions/integer.cpp instructions/memory.cpp
    # Running it.
    block.cpp launch.cpp rows.cpp system_calls.cpp warp.cpp warp_access.cpp warp_calls.cpp
    warp_floats.cpp warp_waits.cpp
  USES tenure_image PkgConfig::decompressors)
