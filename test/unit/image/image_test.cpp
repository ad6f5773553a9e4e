#include "common/image/image.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>

#include <cstring>

namespace tenure {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::byte> sample() {
  const Pages file = map_file(SAMPLE).value();
  return {file.get().begin(), file.get().end()};
}

Bytes bytes_in(std::string_view text) { return std::as_bytes(std::span(text)); }

Elf64_Ehdr& header_of(std::vector<std::byte>& bytes) {
  return *reinterpret_cast<Elf64_Ehdr*>(bytes.data());
}

TEST(Image, ReadsASharedObject) {
  const std::vector<std::byte> bytes = sample();
  const Image image = Image::parse(bytes).value();
  EXPECT_EQ(image.architecture(), "x86_64");
  const ElfFile& elf = *image.elf();
  const int expected = 42;
  EXPECT_EQ(as_text(*elf.initial_value(*elf.find_symbol("answer"))), as_text(bytes_of(expected)));
  EXPECT_EQ(elf.initial_value(*elf.find_symbol("zeroed")), std::nullopt);
  EXPECT_EQ(elf.find_symbol("puts"), nullptr);
  EXPECT_EQ(elf.find_note("GNU", NT_GNU_BUILD_ID)->size(), 20U);
  EXPECT_THAT(elf.needed_libraries(), Contains("libc.so.6"));
  EXPECT_THAT(image.names_starting_with("gre"), ElementsAre("greet"));
}

TEST(Image, ReadsBothCubinHeaders) {
  std::vector<std::byte> bytes = sample();
  header_of(bytes).e_machine = EM_CUDA;
  header_of(bytes).e_ident[EI_ABIVERSION] = 7;
  header_of(bytes).e_flags = 0x500550;
  EXPECT_EQ(Image::parse(bytes).value().architecture(), "sm_80");
  header_of(bytes).e_ident[EI_ABIVERSION] = 8;
  header_of(bytes).e_flags = 0x9005a04;
  EXPECT_EQ(Image::parse(bytes).value().architecture(), "sm_90");
}

TEST(Image, ReadsPtx) {
  const Image image =
      Image::parse(bytes_in("// .target sm_1\r\n/* */ .version 8.0\n.target sm_90a, debug\n"
                            ".global .u64 x_1 = y; .global .u64 ax_2; // x_1\n"))
          .value();
  EXPECT_EQ(image.target(), Target::kNvidia);
  EXPECT_EQ(image.architecture(), "sm_90a");
  EXPECT_THAT(image.names_starting_with("x_"), ElementsAre("x_1"));
}

TEST(Image, RefusesACompressedStringTable) {
  std::vector<std::byte> bytes = sample();
  const Elf64_Ehdr& header = header_of(bytes);
  reinterpret_cast<Elf64_Shdr*>(&bytes[header.e_shoff])[header.e_shstrndx].sh_flags |=
      SHF_COMPRESSED;
  EXPECT_THAT(Image::parse(bytes).error().message, HasSubstr("string table is compressed"));
}

TEST(Image, NamesWhatIsWrong) {
  EXPECT_THAT(Image::parse({}).error().message, HasSubstr("(0 bytes) is n"));
  EXPECT_THAT(Image::parse(bytes_in("\177ELF\2\1")).error().message, HasSubstr("truncated"));
  EXPECT_THAT(Image::parse(bytes_in(".version 8.0")).error().message, HasSubstr("no .target"));
  std::vector<std::byte> bytes = sample();
  header_of(bytes).e_phoff = UINT64_MAX - 8;
  EXPECT_THAT(Image::parse(bytes).error().message, HasSubstr("segment table is out of range"));
}

/// Read-only bytes that end where an inaccessible page begins.
class Fenced {
 public:
  explicit Fenced(Bytes contents) : pages_(map_pages((contents.size() / 4096 + 2) * 4096).value()) {
    const std::span open = pages_.get().first(pages_.get().size() - 4096);
    bytes_ = open.last(contents.size());
    std::ranges::copy(contents, bytes_.begin());
    mprotect(open.data(), open.size(), PROT_READ);
    mprotect(open.data() + open.size(), 4096, PROT_NONE);
  }
  Bytes bytes() const { return bytes_; }

 private:
  Pages pages_;
  std::span<std::byte> bytes_;
};

bool lies_in(Bytes whole, Bytes part) {
  return part.empty() ||
         (part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size());
}

size_t below(size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit));
}

TEST(ImageProperty, EveryTruncationIsRefused) {
  const std::vector<std::byte> bytes = sample();
  EXPECT_TRUE(rc::check([&] {
    const Fenced cut(Bytes(bytes).first(below(bytes.size())));
    RC_ASSERT(!Image::parse(cut.bytes()));
  }));
}

TEST(ImageProperty, DamageNeverLeadsOutsideTheFile) {
  std::vector<std::byte> intact = sample();
  const size_t tables = header_of(intact).e_shoff;
  const auto property = [&] {
    std::vector<std::byte> bytes = intact;
    for (size_t hits = 1 + below(8); hits != 0; --hits) {
      const size_t places[] = {below(2048), tables + below(bytes.size() - tables),
                               below(bytes.size())};
      bytes[places[below(3)]] = static_cast<std::byte>(below(256));
    }
    const Fenced damaged(bytes);
    const Result<ElfFile> elf = ElfFile::parse(damaged.bytes());
    if (!elf)
      return;
    for (const ElfFile::Section& section : elf->sections())
      RC_ASSERT(lies_in(damaged.bytes(), section.contents));
    for (const ElfFile::Symbol& symbol : elf->dynamic_symbols()) {
      RC_ASSERT(lies_in(damaged.bytes(), elf->initial_value(symbol).value_or(Bytes())));
      RC_ASSERT(symbol.file_offset + sizeof(Elf64_Sym) <= bytes.size());
    }
  };
  EXPECT_TRUE(rc::check(property));
}

}  // namespace
}  // namespace tenure
