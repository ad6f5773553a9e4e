# The host plugin's place, taken by a back end that needs a vendor library.
tenure_plugin(mock FILE_NAME x86_64 FOLDER mock GUARDED NO_INSTALL
  SOURCES Inputs/mock_backend.cpp USES tenure_host_backend)
tenure_shared_library(mock_driver FILE libmock_driver.so FOLDER mock NO_INSTALL
  SOURCES Inputs/mock_driver.c)
