tenure_unit_test(rpc SOURCES heap_test.cpp USES tenure_rpc rapidcheck)
