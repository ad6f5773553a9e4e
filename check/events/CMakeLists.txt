tenure_layer(tenure_check_events PROCESS_WIDE promise.cpp USES tenure_os)
