tenure_unit_test(device SOURCES device_test.cpp USES tenure_device rapidcheck)
