tenure_layer(tenure_check_events SOURCES both.cpp PROCESS_WIDE promise.cpp USES tenure_os)
