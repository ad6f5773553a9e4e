#include "runtime/mapping/strided_section.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "common/base/source_text.h"
#include "common/base/text.h"
#include "common/os/messages.h"

namespace tenure::runtime {
namespace {

constexpr size_t kMostDimensions = 16;

/// One pair of brackets in a section's text.
struct Subscript {
  bool is_section;
  /// Unset if it is not a plain number.
  std::optional<int64_t> stride;
};

/// Whether the colon at `index` is one of the two in a name such as a::b.
bool is_in_qualified_name(std::string_view text, size_t index) {
  const size_t first = index > 0 && text[index - 1] == ':' ? index - 1 : index;
  return text.substr(first).starts_with("::") && first + 2 < text.size() &&
         (std::isalpha(static_cast<unsigned char>(text[first + 2])) != 0 || text[first + 2] == '_');
}

/// Those that `text` ends with, outermost first.
std::vector<Subscript> subscripts_of(std::string_view text) {
  std::vector<Subscript> subscripts;
  int depth = 0;
  int colons = 0;
  size_t last_colon = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (letter == '[' || letter == '(') {
      colons = depth++ == 0 ? 0 : colons;
    } else if ((letter == ']' || letter == ')') && --depth == 0 && letter == ']') {
      const std::string_view stride = text.substr(last_colon + 1, index - last_colon - 1);
      subscripts.push_back({colons > 0, colons < 2 || stride.empty() ? 1 : parse_integer(stride)});
    } else if (depth == 0) {
      subscripts.clear();
    } else if (depth == 1 && letter == '?') {
      --colons;
    } else if (depth == 1 && letter == ':' && !is_in_qualified_name(text, index)) {
      ++colons;
      last_colon = index;
    }
  }
  return subscripts;
}

Failure refuse(const char* name, std::string_view fault, std::string_view advice) {
  const std::string_view text = expression_of(name);
  return fail("the compiler describes the strided section{} wrongly: {}; {}",
              text.empty() ? "" : fmt::format(" '{}'", text), fault, advice);
}

constexpr std::string_view kUseText = "compile with -gline-tables-only";

/// The item's size should count them. But if the last length is not a constant, clang passes that
/// length in bytes. Nothing is read past the element's own record, which ends the list either way.
Result<std::span<const Dimension>> dimensions_of(const Item& item, size_t sections_in_text) {
  const auto* const first = static_cast<const Dimension*>(as_pointer(item.range.begin));
  const size_t size = item.range.size();
  for (size_t last = 1; last < kMostDimensions; ++last) {
    if (first[last].offset != 0 || first[last].count != 1)
      continue;
    if (size == last + 1)
      return std::span(first, last + 1);
    if (size != first[last - 1].count * first[last].stride || last < sections_in_text)
      continue;
    // It could also be a last dimension of [0:1], which would change what a lower bound means.
    if (size == last + 2 && sections_in_text == 0 && first[last - 1].offset != 0)
      return refuse(item.name, "its number of dimensions is unclear", kUseText);
    return std::span(first, last + 1);
  }
  return fail("a strided section has more than {} dimensions", kMostDimensions - 1);
}

/// The size of what a dimension's lower bound counts. clang passes only its product with the
/// stride.
Result<uint64_t> row_bytes(const Item& item, const Dimension& dimension, uint64_t least,
                           const Subscript* text) {
  if (text != nullptr && text->stride > 0)
    return dimension.stride / *text->stride;
  if (dimension.stride < 2 * least)
    return dimension.stride;
  if (text != nullptr)
    return refuse(item.name, "it mixes an outer dimension's lower bound with its stride",
                  "make that stride a literal number, or the bound 0");
  // Refusing would stop every exchange of a matrix's edge, which has no such stride.
  print_warning(
      fmt::format("a strided update has a lower bound in an outer dimension, whose stride the "
                  "compiler does not "
                  "pass; it is taken to be 1. If it is not, {}",
                  kUseText));
  return dimension.stride;
}

/// For a member, the base is the structure's, and only the structure's own item has an address.
Result<HostAddress> start_of_member(const Clauses& clauses, const Item& item) {
  const int parent = item.type.parent();
  int members = 0;
  for (uint32_t clause = 0; clause < clauses.count; ++clause)
    members += static_cast<int>(clauses.type(clause).parent() == parent);
  if (members != 1 || static_cast<uint32_t>(parent) >= clauses.count)
    return refuse(item.name, "it does not say where the member lies in its structure",
                  "give each member a directive of its own");
  return host_address(clauses.begins[parent]);
}

Result<HostAddress> start_of_array(const Item& item, std::span<const Dimension> dimensions,
                                   size_t element_bytes, std::span<const Subscript> text) {
  HostAddress start = item.object();
  uint64_t extent = element_bytes;
  for (size_t index = dimensions.size(); index-- > 0;) {
    const Dimension& dimension = dimensions[index];
    uint64_t row = index + 1 == dimensions.size() ? element_bytes : extent;
    if (index + 1 < dimensions.size() && dimension.offset != 0)
      row = TENURE_TRY(row_bytes(item, dimension, extent, text.empty() ? nullptr : &text[index]));
    start += dimension.offset * row;
    extent +=
        dimension.offset * row + (std::max<uint64_t>(dimension.count, 1) - 1) * dimension.stride;
  }
  return start;
}

}  // namespace

Status StridedSection::check_contiguous(const char* name) {
  // Most have at most one colon.
  const std::string_view text = expression_of(name);
  if (text.find(':') == text.rfind(':'))
    return {};
  if (std::ranges::any_of(subscripts_of(text),
                          [](const Subscript& one) { return one.stride != 1; }))
    return refuse(name, "it leaves the stride out",
                  "use clang 22, or update the elements in a loop");
  return {};
}

Result<StridedSection> StridedSection::of(const Clauses& clauses, uint32_t clause) {
  const Item item(clauses, clause);
  std::vector<Subscript> text = subscripts_of(expression_of(item.name));
  std::span dimensions =
      TENURE_TRY(dimensions_of(item, std::ranges::count(text, true, &Subscript::is_section)));
  const size_t element_bytes = dimensions.back().stride;
  dimensions = dimensions.first(dimensions.size() - 1);
  for (const Dimension& dimension : dimensions)
    if (static_cast<int64_t>(dimension.count) < 0)
      return fail("the strided section '{}' has a negative length", expression_of(item.name));

  StridedSection section;
  if (item.type.any(MapType::kMemberOf) && !item.type.any(MapType::kPointerAndObject)) {
    section.start_ = TENURE_TRY(start_of_member(clauses, item));
  } else {
    if (text.size() > dimensions.size())
      return refuse(item.name, "it leaves out the subscripts that are not sections",
                    "write a[i:1] for a[i], or use a pointer to the row");
    if (text.size() != dimensions.size())
      text.clear();
    section.start_ = TENURE_TRY(start_of_array(item, dimensions, element_bytes, text));
  }

  section.run_bytes_ = element_bytes;
  for (; !dimensions.empty() && dimensions.back().stride == section.run_bytes_;
       dimensions = dimensions.first(dimensions.size() - 1))
    section.run_bytes_ *= dimensions.back().count;
  section.dimensions_ = dimensions;
  return section;
}

}  // namespace tenure::runtime
