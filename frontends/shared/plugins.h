#pragma once

#include <exception>
#include <string>

#include "common/device/plugin.h"

namespace tenure::frontend {

/// The started plugin in `folder` for GPUs of this target. Without devices, the error says why.
Result<Plugin*> open_gpu_plugin(const std::string& folder, Target target);

/// Plugin::visit for a caller in C, to which no exception may get out.
template <class Body>
Status visit(Plugin& plugin, WhenClosed when_closed, Body&& body) {
  try {
    return plugin.visit(when_closed, body);
  } catch (const std::exception&) {
    return Failure(Error{"out of memory", Error::Kind::kOutOfMemory});
  }
}

}  // namespace tenure::frontend
