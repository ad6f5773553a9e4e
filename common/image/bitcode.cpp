// The container is described in LLVM's "LLVM Bitcode File Format".

#include "common/image/bitcode.h"

#include <algorithm>
#include <vector>

#include "common/base/text.h"
#include "common/image/target.h"

namespace tenure {
namespace {

constexpr std::string_view kMagic = "BC\xc0\xde";

constexpr uint64_t kModuleBlock = 8;
constexpr uint64_t kAttributeGroupBlock = 10;
constexpr uint64_t kIdentificationBlock = 13;
constexpr uint64_t kProducerRecord = 1;
constexpr uint64_t kTripleRecord = 2;

/// Reads fields of any width. Past the end, or after reject(), it gives zeros and is damaged.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  bool is_damaged() const { return is_damaged_; }
  void reject() { is_damaged_ = true; }

  uint64_t fixed(uint64_t width) {
    if (width > 64 || width > bits_left())
      reject();
    uint64_t value = 0;
    for (uint64_t bit = 0; bit < width && !is_damaged_; ++bit, ++position_)
      value |= (std::to_integer<uint64_t>(bytes_[position_ / 8]) >> position_ % 8 & 1) << bit;
    return value;
  }

  /// In chunks of `width` bits, whose top bit says that another follows.
  uint64_t variable(uint64_t width) {
    uint64_t value = 0;
    for (uint64_t shift = 0; shift < 64 && width > 1; shift += width - 1) {
      value |= fixed(width - 1) << shift;
      if (fixed(1) == 0)
        return value;
    }
    reject();
    return 0;
  }

  /// How many items follow. It is never more than there are bits left to hold them.
  uint64_t count(uint64_t width) {
    const uint64_t items = variable(width);
    if (items > bits_left())
      reject();
    return is_damaged_ ? 0 : items;
  }

  void skip(uint64_t bits) {
    if (bits > bits_left())
      reject();
    else
      position_ += bits;
  }
  void align_to_word() { skip(-position_ % 32); }

 private:
  uint64_t bits_left() const { return bytes_.size() * 8 - position_; }

  Bytes bytes_;
  uint64_t position_ = 0;
  bool is_damaged_ = false;
};

/// Steps through the records and inner blocks of one block.
class Block {
 public:
  struct Entry {
    enum class Kind { kEnd, kBlock, kRecord } kind;
    /// A block's id, or a record's code.
    uint64_t code = 0;
    /// A record's operands, each taken as a character.
    std::string text;
  };

  Block(BitReader& bits, uint64_t id_width) : bits_(bits), id_width_(id_width) {}

  /// After a kBlock, call either enter() or skip().
  Entry next() {
    enum : uint64_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kPlainRecord };
    uint64_t id = 0;
    while ((id = bits_.fixed(id_width_)) == kDefineAbbreviation)
      define_abbreviation();
    if (id == kEndBlock) {
      bits_.align_to_word();
      return {Entry::Kind::kEnd};
    }
    if (id == kEnterBlock) {
      const uint64_t block_id = bits_.variable(8);
      inner_id_width_ = bits_.variable(4);
      bits_.align_to_word();
      inner_words_ = bits_.fixed(32);
      return {Entry::Kind::kBlock, block_id};
    }
    return id == kPlainRecord ? plain_record() : abbreviated_record(id - kPlainRecord - 1);
  }

  Block enter() const { return {bits_, inner_id_width_}; }
  void skip() { bits_.skip(inner_words_ * 32); }

 private:
  struct Operand {
    enum Encoding : uint64_t { kLiteral, kFixed, kVariable, kArray, kChar6 } encoding;
    uint64_t value = 0;
  };
  /// LLVM's own have a dozen at most. The limit keeps the work linear in the file's size.
  static constexpr uint64_t kMostOperands = 64;

  void define_abbreviation() {
    std::vector<Operand>& operands = abbreviations_.emplace_back();
    const uint64_t count = bits_.count(5);
    if (count == 0 || count > kMostOperands)
      return bits_.reject();
    while (operands.size() < count) {
      if (bits_.fixed(1) != 0) {
        operands.push_back({Operand::kLiteral, bits_.variable(8)});
        continue;
      }
      const auto encoding = Operand::Encoding{bits_.fixed(3)};
      const bool has_width = encoding == Operand::kFixed || encoding == Operand::kVariable;
      operands.push_back({encoding, has_width ? bits_.variable(5) : 0});
    }
  }

  uint64_t scalar(Operand operand) {
    constexpr std::string_view kChar6 =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (operand.encoding) {
      case Operand::kLiteral: return operand.value;
      case Operand::kFixed: return bits_.fixed(operand.value);
      case Operand::kVariable: return bits_.variable(operand.value);
      case Operand::kChar6: return kChar6[bits_.fixed(6)];
      default: bits_.reject(); return 0;  // The blocks that we enter hold no blobs.
    }
  }

  Entry plain_record() {
    Entry record{Entry::Kind::kRecord, bits_.variable(6)};
    read_array({Operand::kVariable, 6}, record.text);
    return record;
  }

  Entry abbreviated_record(uint64_t index) {
    if (index >= abbreviations_.size()) {
      bits_.reject();
      return {Entry::Kind::kEnd};
    }
    const std::vector<Operand>& operands = abbreviations_[index];
    Entry record{Entry::Kind::kRecord, scalar(operands.front())};
    for (size_t i = 1; i < operands.size(); ++i) {
      if (operands[i].encoding == Operand::kArray && i + 2 == operands.size())
        read_array(operands[++i], record.text);
      else
        record.text += static_cast<char>(scalar(operands[i]));
    }
    return record;
  }

  void read_array(Operand element, std::string& text) {
    const bool takes_no_bits = element.encoding == Operand::kLiteral ||
                               (element.encoding == Operand::kFixed && element.value == 0);
    if (takes_no_bits)
      bits_.reject();
    for (uint64_t left = bits_.count(6); left != 0 && !bits_.is_damaged(); --left)
      text += static_cast<char>(scalar(element));
  }

  BitReader& bits_;
  uint64_t id_width_;
  std::vector<std::vector<Operand>> abbreviations_;
  uint64_t inner_id_width_ = 0;
  uint64_t inner_words_ = 0;
};

using Kind = Block::Entry::Kind;

template <class Visit>
void for_each_record(Block block, Visit&& visit) {
  for (Block::Entry entry; (entry = block.next()).kind != Kind::kEnd;) {
    if (entry.kind == Kind::kBlock)
      block.skip();
    else
      visit(entry);
  }
}

/// A group holds a string attribute as the number 4, its name, NUL, its value and NUL.
void take_attribute(std::string_view group, std::string_view name, std::string& value) {
  const std::string key = '\4' + std::string(name) + '\0';
  if (const size_t at = group.find(key); value.empty() && at != std::string_view::npos) {
    group.remove_prefix(at + key.size());
    value = group.substr(0, group.find('\0'));
  }
}

/// Stops at the triple, which LLVM writes after the attributes and before any code.
void read_module(Block module, BitcodeHeader& header) {
  for (Block::Entry entry; (entry = module.next()).kind != Kind::kEnd;) {
    if (entry.kind == Kind::kRecord && entry.code == kTripleRecord) {
      header.triple = std::move(entry.text);
      return;
    }
    if (entry.kind == Kind::kBlock && entry.code == kAttributeGroupBlock)
      for_each_record(module.enter(), [&](const Block::Entry& group) {
        take_attribute(group.text, "target-cpu", header.processor);
        take_attribute(group.text, "target-features", header.features);
      });
    else if (entry.kind == Kind::kBlock)
      module.skip();
  }
}

/// "LLVM19.1.7" gives 19.
std::optional<int> version_of(std::string_view producer) {
  constexpr std::string_view kPrefix = "LLVM";
  if (!producer.starts_with(kPrefix))
    return std::nullopt;
  producer.remove_prefix(kPrefix.size());
  return parse_integer(producer.substr(0, std::min<size_t>(producer.find('.'), 3)));
}

}  // namespace

bool BitcodeHeader::has_magic(Bytes bytes) { return as_text(bytes).starts_with(kMagic); }

Result<BitcodeHeader> BitcodeHeader::read(Bytes bytes) {
  BitReader bits(bytes);
  bits.skip(kMagic.size() * 8);
  BitcodeHeader header;
  Block file(bits, 2);
  for (Block::Entry entry; (entry = file.next()).kind == Kind::kBlock;) {
    if (entry.code == kModuleBlock) {
      read_module(file.enter(), header);
      break;
    }
    if (entry.code != kIdentificationBlock)
      file.skip();
    else
      for_each_record(file.enter(), [&](const Block::Entry& record) {
        if (record.code == kProducerRecord)
          header.llvm_version = version_of(record.text);
      });
  }
  if (bits.is_damaged())
    return fail("the LLVM bitcode ({}) is truncated or damaged", format_size(bytes.size()));
  if (header.triple.empty())
    return fail("the LLVM bitcode names no target triple");
  if (header.processor.empty())
    header.processor = processor_in_triple(header.triple);
  return header;
}

}  // namespace tenure
