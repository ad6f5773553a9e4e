tenure_unit_test(cc SOURCES cache_test.cpp fortran_test.cpp plan_test.cpp USES tenure_tool)
