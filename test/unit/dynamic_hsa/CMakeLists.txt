find_package(Python3 REQUIRED)
find_path(TENURE_VENDOR_HSA_HEADERS hsa_ext_amd.h PATH_SUFFIXES hsa REQUIRED)

add_test(NAME unit.hsa_declarations
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare_declarations.py
    ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR} ${TENURE_VENDOR_HSA_HEADERS})
