tenure_layer(tenure_events PROCESS_WIDE events.cpp USES tenure_os)
