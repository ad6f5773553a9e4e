add_library(tenure_include INTERFACE)
target_include_directories(tenure_include INTERFACE .)
install(DIRECTORY tenure DESTINATION include)
