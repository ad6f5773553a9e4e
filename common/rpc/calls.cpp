#include "common/rpc/calls.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

namespace tenure::rpc {
namespace {

/// The device numbers its standard streams in the two lowest bits. Any other FILE* is the host's
/// own, and is trusted only if it is one of those too.
FILE* stream_of(uint64_t handle) {
  if ((handle & 3) == 2 || std::bit_cast<FILE*>(handle) == stdout)
    return stdout;
  return (handle & 3) == 3 || std::bit_cast<FILE*>(handle) == stderr ? stderr : nullptr;
}

/// For each lane `fixed`, or if that is null the stream that the lane sends first.
std::vector<FILE*> receive_streams(Port& port, FILE* fixed) {
  std::vector<FILE*> streams(port.lanes(), fixed);
  if (fixed == nullptr)
    port.receive(
        [&](const Packet& packet, uint32_t lane) { streams[lane] = stream_of(packet[0]); });
  return streams;
}

size_t write(const std::string& text, FILE* stream) {
  return stream != nullptr ? std::fwrite(text.data(), 1, text.size(), stream) : 0;
}

void serve_write(Port& port, FILE* stream, const char* ending = "") {
  const std::vector<FILE*> streams = receive_streams(port, stream);
  const std::vector<std::string> texts = port.receive_strings();
  port.send([&](Packet& packet, uint32_t lane) {
    packet[0] = write(texts[lane] + ending, streams[lane]);
  });
}

constexpr std::string_view kLongLengths = "lLjzt";

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

template <class T>
std::string print(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

/// One lane's printf. The client does not read the format, so we do that three times: for the size
/// of the arguments, for the strings among them, and to print.
class Print {
 public:
  Print(const std::string& format, bool is_packed)
      : format_(format.substr(0, format.find('\0'))), is_packed_(is_packed) {}

  uint64_t argument_bytes() {
    text();
    return offset_;
  }
  void set_arguments(std::string arguments) {
    arguments_ = std::move(arguments);
    text();
  }

  /// Zero once all have come.
  uint64_t missing_string() const {
    return strings_.size() < addresses_.size() ? addresses_[strings_.size()] : 0;
  }
  void add_string(std::string string) { strings_.push_back(std::move(string)); }

  /// What printf would write. A GPU's long double is a double, and what is no conversion that takes
  /// a value, %n included, is copied as it stands.
  std::string text() {
    offset_ = 0;
    addresses_.clear();
    std::string_view format = format_;
    std::string text;
    for (;;) {
      const size_t start = std::min(format.find('%'), format.size());
      const size_t end = format.find_first_not_of("#0- +123456789.*hlLjzt", start + 1);
      if (end == std::string_view::npos)
        return text.append(format);
      text += format.substr(0, start);
      text += convert(format.substr(start, end - start), format[end]);
      format.remove_prefix(end + 1);
    }
  }

 private:
  /// `prefix` is all from the percent sign up to the conversion's letter.
  std::string convert(std::string_view prefix, char letter) {
    std::string flags;
    for (const char c : prefix) {
      if (c != '*') {
        if (!is_one_of(c, kLongLengths))
          flags += c;
      } else if (const auto number = static_cast<int32_t>(take(4));
                 number < 0 && flags.ends_with('.')) {
        flags.pop_back();  // a negative precision is none
      } else {
        flags += std::to_string(number);
      }
    }

    const bool is_long = prefix.find_first_of(kLongLengths) != std::string_view::npos;
    if (is_one_of(letter, "bBdiouxX") && is_long)
      return print(flags + "ll" + letter, static_cast<long long>(take(8)));
    if (is_one_of(letter, "bBcdiouxX"))
      return print(flags + letter, static_cast<int32_t>(take(4)));
    if (is_one_of(letter, "aAeEfFgG"))
      return print(flags + letter, std::bit_cast<double>(take(8)));
    if (letter == 'p')
      return print(flags + letter, std::bit_cast<void*>(take(8)));
    if (letter == 's') {
      const uint64_t address = take(8);
      return print(flags + letter, address != 0 ? text_at(address).c_str() : "(null)");
    }
    return letter == '%' ? "%" : std::string(prefix) + letter;
  }

  /// The next argument, which has 4 or 8 bytes.
  uint64_t take(size_t bytes) {
    offset_ += (is_packed_ ? 0 : offset_ % bytes) + bytes;
    uint64_t value = 0;
    if (offset_ <= arguments_.size())
      std::memcpy(&value, &arguments_[offset_ - bytes], bytes);
    return value;
  }
  std::string text_at(uint64_t address) {
    addresses_.push_back(address);
    return addresses_.size() <= strings_.size() ? strings_[addresses_.size() - 1] : "";
  }

  std::string format_;
  bool is_packed_;
  std::string arguments_;
  size_t offset_ = 0;
  std::vector<uint64_t> addresses_;
  std::vector<std::string> strings_;
};

// Each reply has the result in its first word. A second word that is set in any lane asks for a
// string instead.
void serve_print(Port& port, FILE* stream, bool is_packed) {
  const std::vector<FILE*> streams = receive_streams(port, stream);
  std::vector<Print> prints;
  for (const std::string& format : port.receive_strings())
    prints.emplace_back(format, is_packed);
  port.send([&](Packet& packet, uint32_t lane) { packet[0] = prints[lane].argument_bytes(); });
  for (size_t lane = 0; std::string& arguments : port.receive_strings())
    prints[lane++].set_arguments(std::move(arguments));

  while (std::ranges::any_of(prints, &Print::missing_string)) {
    port.send([&](Packet& packet, uint32_t lane) { packet[1] = prints[lane].missing_string(); });
    for (size_t lane = 0; std::string& string : port.receive_strings())
      prints[lane++].add_string(std::move(string));
  }
  port.send([&](Packet& packet, uint32_t lane) {
    const std::string text = prints[lane].text();
    packet[0] = write(text, streams[lane]) == text.size() ? text.size() : EOF;
    packet[1] = 0;
  });
}

template <class Function>
void serve_on_stream(Port& port, Function function) {
  port.send([&](Packet& packet, uint32_t) {
    FILE* const stream = stream_of(packet[0]);
    packet[0] = stream != nullptr ? function(stream) : EOF;
  });
}

// A null stream means all of them.
void serve_flush(Port& port) {
  port.send([](Packet& packet, uint32_t) { packet[0] = std::fflush(stream_of(packet[0])); });
}

void serve_host_function(Port& port) {
  std::vector<std::string> arguments = port.receive_strings();
  std::vector<uint64_t> results(port.lanes());
  port.receive([&](const Packet& packet, uint32_t lane) {
    results[lane] = std::bit_cast<uint64_t (*)(void*)>(packet[0])(arguments[lane].data());
  });
  port.send([&](Packet& packet, uint32_t lane) { packet[0] = results[lane]; });
}

}  // namespace

bool serve_without_device(Call call, Port& port) {
  switch (call) {
    case Call::kNothing: break;
    case Call::kWriteToStdout: serve_write(port, stdout); break;
    case Call::kWriteToStderr: serve_write(port, stderr); break;
    case Call::kWriteToStream: serve_write(port, nullptr); break;
    case Call::kWriteLine: serve_write(port, stdout, "\n"); break;
    case Call::kPrintToStdout: serve_print(port, stdout, false); break;
    case Call::kPrintToStderr: serve_print(port, stderr, false); break;
    case Call::kPrintToStream: serve_print(port, nullptr, false); break;
    case Call::kPrintPackedToStdout: serve_print(port, stdout, true); break;
    case Call::kPrintPackedToStderr: serve_print(port, stderr, true); break;
    case Call::kPrintPackedToStream: serve_print(port, nullptr, true); break;
    case Call::kFflush: serve_flush(port); break;
    case Call::kFeof: serve_on_stream(port, feof); break;
    case Call::kFerror: serve_on_stream(port, ferror); break;
    case Call::kClearerr:
      port.receive([](const Packet& packet, uint32_t) {
        if (FILE* const stream = stream_of(packet[0]))
          std::clearerr(stream);
      });
      break;
    case Call::kHostFunction: serve_host_function(port); break;
    default: return false;
  }
  return true;
}

std::string_view function_behind(Call call) {
  switch (static_cast<int>(call)) {
    case 6: return "fread";
    case 7: return "fgets";
    case 8: return "fopen";
    case 9: return "fclose";
    case 17: return "fseek";
    case 18: return "ftell";
    case 20: return "ungetc";
    case 27: return "remove";
    case 28: return "rename";
    case 29: return "system";
    default: return {};
  }
}

}  // namespace tenure::rpc
