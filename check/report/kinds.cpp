#include "check/report/kinds.h"

namespace tenure {

KindHelp help_for(FindingKind kind) {
  switch (kind) {
    using enum FindingKind;
    case kRace:
      return {"Two accesses touch the same bytes, one writes, and nothing orders them",
              "Give each thread its own copy with `private` or `reduction`, make the access "
              "atomic, or order the two with a barrier, `depend` or `taskwait`."};
    case kUninitialized:
      return {"Device memory that nothing wrote is used, on the device or on the host",
              "Map the data `to` or `tofrom`, or set it on the device before it is read."};
    case kUseAfterUnmap:
      return {"Device memory is used after its mapping has ended",
              "Keep the data mapped until its last use, and wait for `nowait` regions first."};
    case kHostMemory:
      return {"A kernel uses a pointer to data that was never mapped",
              "Map what the pointer refers to, as in `map(p[0:n])`."};
    case kDeviceMemory:
      return {"The host follows a pointer to a device's memory",
              "Copy the data with `omp_target_memcpy`, or use the pointer only in a region."};
    case kNullPointer:
      return {"A kernel or a copy uses a null pointer",
              "Set the pointer, and map what it refers to."};
    case kOutOfBounds:
      return {"An access or a mapped section leaves its allocation",
              "Compare the index with the length that was mapped or allocated."};
    case kUseAfterFree:
      return {"Memory is used or copied after it was freed",
              "Free the memory after its last use, and wait for `nowait` regions first."};
    case kDoubleFree: return {"Device memory is freed twice", "Free each allocation once."};
    case kInvalidFree:
      return {"An address that no allocation returned is freed",
              "Pass the address that the allocation returned to the matching free function."};
    case kWrongDevice:
      return {"A kernel uses another device's memory",
              "Use one device number for the allocation and the region, or copy the data over."};
    case kMisaligned:
      return {"An address is not a multiple of its access's size",
              "Look at casts between pointer types, and at packed structures."};
    case kReadOnly:
      return {"A kernel writes to constant memory", "Write to a copy that is not constant."};
    case kStackOverflow:
      return {"A thread runs out of stack",
              "Recurse less deeply, or raise LIBOMPTARGET_STACK_SIZE."};
    case kBarrier:
      return {"A barrier can never complete, or a lock never be taken",
              "Make all threads of a team reach the same barriers, and give every lock back."};
    case kNan:
      return {"A kernel makes a NaN or an infinity out of finite values",
              "Look at where the operands come from, and guard the operation against them."};
    case kUnsupported:
      return {"The program needs something that the software GPU lacks, so a part went unchecked",
              "Rebuild it as the finding says, or check a version that does without."};
    case kInvalidCall:
      return {"A CUDA call or a launch was refused, and did nothing",
              "Mend its arguments, and look at what each call and cudaGetLastError return."};
    case kStale:
      return {"A kernel or the host reads data of which only the other has the latest values",
              "Copy the data with `target update`, or map it `from` or `tofrom`."};
    case kLost:
      return {"A kernel's results are unmapped, though nothing fetched or read them",
              "Map the data `from` or `tofrom`, or fetch it with `target update from`."};
    case kLeak:
      return {"Device memory is still mapped or allocated at exit",
              "End each mapping with `target exit data`, and free each allocation."};
  }
  return {};
}

}  // namespace tenure
