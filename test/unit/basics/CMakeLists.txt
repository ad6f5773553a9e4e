tenure_unit_test(basics SOURCES basics_test.cpp USES tenure_basics)
