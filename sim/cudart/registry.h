#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/cudart/call.h"

namespace tenure::sim::cudart {

/// The device code that the program has registered. An image is loaded into a context when it is
/// first needed there. Kernels and variables are known by the address of their stand-in on the
/// host. Thread-safe.
class Registry {
 public:
  struct Image;
  struct Variable {
    CUdeviceptr address = 0;
    size_t bytes = 0;
  };

  Image& add_image(cuda::ProgramImage code);
  /// Waits for the work that may use it.
  void remove_image(Image& image);
  /// `name` lasts as long as the image.
  void add_symbol(Image& image, const void* stand_in, const char* name);
  /// The host reaches such a variable through `*pointer`, which is set when the image is loaded.
  void add_managed_variable(Image& image, void** pointer, const char* name);

  /// Null if it is not registered.
  const char* name_of(const void* stand_in);

  // These work in the current context.

  CUfunction function_of(const void* stand_in);
  Variable variable_of(const void* stand_in);
  CUmodule load(Image& image);
  /// For a reset. The result is the images that must be loaded again at once, since the host may
  /// use their managed variables without a call.
  std::vector<Image*> unload_all();

 private:
  struct Symbol {
    Image* image;
    const char* name;
  };

  std::optional<Symbol> find(const void* stand_in);

  std::mutex mutex_;
  std::list<Image> images_;
  /// Each file that instantiates a template registers the same stand-in.
  std::unordered_multimap<const void*, Symbol> symbols_;
};

struct Registry::Image {
  struct Loaded {
    CUcontext context;
    CUmodule module;
  };

  cuda::ProgramImage code;
  std::vector<std::pair<void**, const char*>> managed_variables;
  std::map<unsigned long long, Loaded> modules;  ///< By the id of their context.
  /// The first to be loaded, if there are managed variables. The others share them with it.
  CUmodule home = nullptr;
};

Registry& registry();

}  // namespace tenure::sim::cudart
