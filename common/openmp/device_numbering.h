#pragma once

// A plugin counts its devices from 0; OpenMP numbers those of all plugins in one row. Thread-safe.

namespace tenure::openmp {

/// From 18, and in Tenure's runtime, the caller tells us.
void set_first_device_number(int number);
/// Before that we follow its count, when we first accept an image.
void claim_device_numbers_once(int device_count);

int device_number_of(int ordinal);
int ordinal_of(int device_number);

}  // namespace tenure::openmp
