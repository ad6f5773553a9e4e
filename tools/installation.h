#pragma once

#include <filesystem>

namespace tenure::tool {

/// lib/tenure of the tree that this program is in, wherever that has been moved.
inline std::filesystem::path library_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/tenure";
}

/// Each plugin is in that folder as libtenure_NAME.so.
inline constexpr const char* kPluginNames[] = {"host", "cuda", "amdgpu"};

inline std::filesystem::path plugin_path(const char* name) {
  return library_folder() / (std::string("libtenure_") + name + ".so");
}

}  // namespace tenure::tool
