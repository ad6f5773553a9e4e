tenure_unit_test(openmp SOURCES launch_geometry_test.cpp USES tenure_openmp)
