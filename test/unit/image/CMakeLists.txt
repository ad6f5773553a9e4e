# A real shared object to read and to damage.
add_library(image_sample MODULE sample.c)
target_compile_options(image_sample PRIVATE -fno-sanitize=all)
target_link_options(image_sample PRIVATE -fno-sanitize=all)
tenure_unit_test(image SOURCES image_test.cpp offload_binary_test.cpp USES tenure_image rapidcheck)
target_compile_definitions(image_test PRIVATE SAMPLE="$<TARGET_FILE:image_sample>")
add_dependencies(image_test image_sample)
