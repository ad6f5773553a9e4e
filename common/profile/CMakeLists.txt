tenure_layer(tenure_profile
  PROCESS_WIDE profile.cpp profile_table.cpp timeline.cpp
  USES tenure_events tenure_settings)
