// It is compiled for each major version.

#include "sim/cublas/handles.h"

namespace tenure::sim::cublas {

void get_version(cublasHandle_t /*handle*/, int* version) {
  require(version != nullptr);
  *version = TENURE_CUDA_MAJOR * 10000;
}

void get_property(libraryPropertyType_t property, int* value) {
  require(value != nullptr && property <= PATCH_LEVEL);
  *value = property == MAJOR_VERSION ? TENURE_CUDA_MAJOR : 0;
}

}  // namespace tenure::sim::cublas
