add_executable(gfx9_listing Inputs/listing.cpp)
target_link_libraries(gfx9_listing PRIVATE tenure_sim_gfx9)
