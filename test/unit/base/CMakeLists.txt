tenure_unit_test(base SOURCES base_test.cpp USES tenure_ownership)
