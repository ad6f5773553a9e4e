# Writes kBuildIdentity (common/device/plugin_interface.h) to OUTPUT, from the sources in FOLDER and COMPILER.
file(GLOB_RECURSE sources ${FOLDER}/*.h ${FOLDER}/*.cpp)
set(identity "${COMPILER}")
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  string(SHA256 identity "${identity}${digest}")
endforeach()
file(WRITE ${OUTPUT}
  "namespace tenure { extern const char kBuildIdentity[] = \"tenure-build-${identity}\"; }\n")
