# Nothing here is built with Tenure: `tenure cc` compiles it with the user's clang.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${TENURE_LIBRARY_DIR})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/${TENURE_LIBRARY_DIR}/devicertl
  SYMBOLIC)
install(DIRECTORY . DESTINATION ${TENURE_LIBRARY_DIR}/devicertl
  FILES_MATCHING PATTERN *.h PATTERN *.cpp)
