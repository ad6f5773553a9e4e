tenure_layer(tenure_settings PROCESS_WIDE settings.cpp USES tenure_os)
