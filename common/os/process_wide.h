#pragma once

/// Marks what libtenure_process.so defines. Everything else is linked into each of our
/// libraries, and its statics are that library's own.
#define TENURE_PROCESS_WIDE __attribute__((visibility("default")))
