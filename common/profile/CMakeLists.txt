tenure_layer(tenure_profile
  PROCESS_WIDE json_text.cpp profile.cpp profile_table.cpp timeline.cpp trace_file.cpp
  USES tenure_events tenure_settings)
