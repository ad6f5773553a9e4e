# Each library that links this has a ledger of its own.
tenure_layer(tenure_ownership
  SOURCES dynamic_library.cpp ledger.cpp system.cpp vendor_library.cpp
  PROCESS_WIDE releases_on.cpp report.cpp
  USES tenure_settings)
