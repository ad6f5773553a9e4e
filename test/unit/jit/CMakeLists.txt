tenure_unit_test(jit SOURCES jit_test.cpp USES tenure_jit)
