// List-directed output, and the statements that end the program.

#include "descriptor.h"

using namespace tenure;
using namespace tenure::fortran;

/// Each argument takes eight bytes.
extern "C" int __llvm_omp_vprintf(const char* format, const void* arguments, u32 bytes);
extern "C" [[noreturn]] void exit(int status);

namespace {

/// One statement's line, as a format and its arguments. It is printed at once, so that the lines of
/// several threads do not mix, unless it is too long.
class Line {
 public:
  /// Items are parted by a blank, except two strings.
  void add_text(const char* text, u64 length) {
    if (!ends_with_text_)
      put(" ");
    for (u64 at = 0; at < length; ++at) {
      const char character[] = {text[at], '\0'};
      put(text[at] == '%' ? "%%" : character);
    }
    ends_with_text_ = true;
  }
  void add_integer(i64 value) { put(" %lld", value); }
  void add_logical(bool value) { put(value ? " T" : " F"); }
  /// With as many digits as tell any two such numbers apart.
  template <class T>
  void add_real(T value, const char* before = " ") {
    put(before);
    put(sizeof value == sizeof(float) ? "%#.9g" : "%#.17g", __builtin_bit_cast(u64, double{value}));
  }
  template <class T>
  void add_complex(T real, T imaginary) {
    add_real(real, " (");
    add_real(imaginary, ",");
    put(")");
  }

  /// Adds a short piece of the format.
  [[gnu::noinline]] void put(const char* piece) {
    if (length_ + kLongestPiece >= kMostCharacters || count_ == kMostArguments)
      print();
    while (*piece != '\0')
      format_[length_++] = *piece++;
    ends_with_text_ = false;
  }

  void end() {
    put("\n");
    print();
  }

 private:
  static constexpr u32 kMostCharacters = 500;
  /// NVIDIA's driver takes no more.
  static constexpr u32 kMostArguments = 32;
  static constexpr u32 kLongestPiece = 20;

  void put(const char* piece, u64 argument) {
    put(piece);
    arguments_[count_++] = argument;
  }

  void print() {
    format_[length_] = '\0';
    __llvm_omp_vprintf(format_, arguments_, count_ * sizeof(u64));
    length_ = count_ = 0;
  }

  u64 arguments_[kMostArguments];
  char format_[kMostCharacters];
  u32 length_ = 0;
  u32 count_ = 0;
  bool ends_with_text_ = false;
};

i64 integer_at(const char* address, u64 bytes) {
  return bytes == 1   ? *reinterpret_cast<const i8*>(address)
         : bytes == 2 ? *reinterpret_cast<const i16*>(address)
         : bytes == 4 ? *reinterpret_cast<const i32*>(address)
                      : *reinterpret_cast<const i64*>(address);
}

void add_element(Line& line, const Descriptor& array, const char* element) {
  const auto* const floats = reinterpret_cast<const float*>(element);
  const auto* const doubles = reinterpret_cast<const double*>(element);
  switch (array.type) {
    case kInteger1 ... kInteger8: return line.add_integer(integer_at(element, array.element_bytes));
    case kLogical1:
    case kLogical2 ... kLogical8:
      return line.add_logical(integer_at(element, array.element_bytes) != 0);
    case kReal4: return line.add_real(*floats);
    case kReal8: return line.add_real(*doubles);
    case kComplex4: return line.add_complex(floats[0], floats[1]);
    case kComplex8: return line.add_complex(doubles[0], doubles[1]);
    case kCharacter: return line.add_text(element, array.element_bytes);
    default: crash("a kernel cannot print this type");
  }
}

template <class... Arguments>
void print(const char* format, Arguments... arguments) {
  const u64 words[] = {(u64)arguments...};
  __llvm_omp_vprintf(format, words, sizeof words);
}

}  // namespace

inline void* operator new(u64, void* place) noexcept { return place; }

[[gnu::noinline]] void fortran::crash(const char* reason, const char* file, i32 line) {
  print("fatal Fortran runtime error(%s:%lld): %s\n", file != nullptr ? file : "a kernel", line,
        reason);
  exit(1);
}

TENURE_ENTRY void TENURE_FORTRAN(ReportFatalUserError)(const char* reason, const char* file,
                                                       i32 line) {
  crash(reason, file, line);
}

TENURE_ENTRY Line* TENURE_FORTRAN(ioBeginExternalListOutput)(i32 unit, const char* file, i32 line) {
  constexpr i32 kErrors = 0;
  constexpr i32 kOutput = 6;
  if (unit != kErrors && unit != kOutput)
    crash("a kernel can write only to the standard units", file, line);
  void* const room = malloc(sizeof(Line));
  if (room == nullptr)
    crash(kHeapIsFull, file, line);
  return new (room) Line;
}

TENURE_ENTRY i32 TENURE_FORTRAN(ioEndIoStatement)(Line* line) {
  line->end();
  free(line);
  return 0;
}

#define TENURE_DEFINE_OUTPUT(name, call, ...)                                  \
  TENURE_ENTRY bool TENURE_FORTRAN(ioOutput##name)(Line * line, __VA_ARGS__) { \
    line->call;                                                                \
    return true;                                                               \
  }

TENURE_DEFINE_OUTPUT(Integer8, add_integer(value), i8 value)
TENURE_DEFINE_OUTPUT(Integer16, add_integer(value), i16 value)
TENURE_DEFINE_OUTPUT(Integer32, add_integer(value), i32 value)
TENURE_DEFINE_OUTPUT(Integer64, add_integer(value), i64 value)
TENURE_DEFINE_OUTPUT(Logical, add_logical(value), bool value)
TENURE_DEFINE_OUTPUT(Real32, add_real(value), float value)
TENURE_DEFINE_OUTPUT(Real64, add_real(value), double value)
TENURE_DEFINE_OUTPUT(Complex32, add_complex(real, imaginary), float real, float imaginary)
TENURE_DEFINE_OUTPUT(Complex64, add_complex(real, imaginary), double real, double imaginary)
TENURE_DEFINE_OUTPUT(Ascii, add_text(text, length), const char* text, u64 length)

TENURE_ENTRY bool TENURE_FORTRAN(ioOutputDescriptor)(Line* line, const Descriptor& array) {
  for (u64 index = 0; index < array.count(); ++index)
    add_element(*line, array, array.element(index));
  return true;
}

TENURE_ENTRY void TENURE_FORTRAN(StopStatement)(i32 code, bool is_error, bool is_quiet) {
  if (!is_quiet && (is_error || code != 0))
    print("Fortran %sSTOP: code %lld\n", is_error ? "ERROR " : "", code);
  exit(code);
}

TENURE_ENTRY void TENURE_FORTRAN(StopStatementText)(const char* text, u64 length, bool is_error,
                                                    bool is_quiet) {
  if (!is_quiet) {
    Line* const line = TENURE_FORTRAN(ioBeginExternalListOutput)(0, nullptr, 0);
    line->put(is_error ? "Fortran ERROR STOP:" : "Fortran STOP:");
    line->add_text(text, length);
    TENURE_FORTRAN(ioEndIoStatement)(line);
  }
  exit(is_error ? 1 : 0);
}
