#include "runtime/mapping/strided_section.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "common/base/text.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

constexpr size_t kMostDimensions = 16;
constexpr std::string_view kUseText = "compile with -gline-tables-only";

/// One pair of brackets in a section's text. What is not a plain number is unset.
struct Subscript {
  bool is_section;
  std::optional<int64_t> lower_bound;
  std::optional<int64_t> length;
  std::optional<int64_t> stride;
};

/// Whether the colon at `index` is one of the two in a name such as a::b.
bool is_in_qualified_name(std::string_view text, size_t index) {
  const size_t first = index > 0 && text[index - 1] == ':' ? index - 1 : index;
  return text.substr(first).starts_with("::") && first + 2 < text.size() &&
         (std::isalpha(static_cast<unsigned char>(text[first + 2])) != 0 || text[first + 2] == '_');
}

/// clang prints a macro's value, with its parentheses and its suffix.
std::optional<int64_t> number_in(std::string_view text, std::optional<int64_t> if_empty) {
  if (text.empty())
    return if_empty;
  text.remove_prefix(std::min(text.find_first_not_of('('), text.size()));
  return parse_integer(text.substr(0, text.find_last_not_of(")UL") + 1));
}

/// Those that `text` ends with, outermost first.
std::vector<Subscript> subscripts_of(std::string_view text) {
  std::vector<Subscript> subscripts;
  std::vector<std::string_view> fields;
  int conditions = 0;
  for (size_t index = 0, start = 0, depth = 0; index < text.size(); ++index) {
    const char letter = text[index];
    const auto end_field = [&] {
      fields.push_back(trim(text.substr(start, index - start)));
      start = index + 1;
    };
    if (letter == '[' || letter == '(') {
      start = depth++ == 0 ? index + 1 : start;
    } else if ((letter == ']' || letter == ')') && --depth == 0 && letter == ']') {
      end_field();
      const bool is_section = fields.size() > 1;
      fields.resize(3);
      subscripts.push_back({is_section, number_in(fields[0], 0),
                            is_section ? number_in(fields[1], {}) : 1, number_in(fields[2], 1)});
      fields.clear();
    } else if (depth == 0) {
      subscripts.clear();
      fields.clear();
    } else if (depth == 1 && letter == '?') {
      ++conditions;
    } else if (depth == 1 && letter == ':' && !is_in_qualified_name(text, index)) {
      conditions > 0 ? void(--conditions) : end_field();
    }
  }
  return subscripts;
}

Failure refuse(const Item& item, std::string_view fault, std::string_view advice) {
  const std::string_view text = expression_of(item.name);
  return fail("the compiler describes the strided section{} wrongly: {}; {}",
              text.empty() ? "" : fmt::format(" '{}'", text), fault, advice);
}

/// For an item that came as contiguous. Its start is right, and its size is that of its elements.
Result<StridedSection> restore_stride(const Item& item, std::span<const Subscript> text) {
  const auto is_long = [](const Subscript& one) { return one.length != 1; };
  const auto skips = [&](const Subscript& one) { return is_long(one) && one.stride != 1; };
  if (item.range.empty() || std::ranges::none_of(text, skips))
    return StridedSection{item.range.begin, {}, item.range.size()};

  // clang takes the dimensions within the first long one to be whole.
  const auto outer = std::ranges::find_if(text, is_long);
  if (std::any_of(outer + 1, text.end(), skips) || outer->stride <= 0)
    return refuse(item, "it leaves the stride out",
                  "use clang 23, or update the elements in a loop");
  uint64_t row = 0;
  if (outer->length > 0)
    row = item.range.size() / *outer->length;
  else if (outer == text.begin() && outer->lower_bound > 0 && !item.type.any(MapType::kMemberOf) &&
           expression_of(item.name).find_first_of(".>(") > expression_of(item.name).find('['))
    row = (item.range.begin - item.object()) / *outer->lower_bound;
  if (row == 0 || item.range.size() % row != 0)
    return refuse(item, "it leaves the stride out",
                  "make the length a literal number, or use clang 22");
  return StridedSection{
      item.range.begin, {{0, item.range.size() / row, row * *outer->stride}}, row};
}

/// The item's size should count the records, of which the last is the element's. But if the last
/// length is not a constant, clang 22 and older pass that length in bytes. Nothing is read past the
/// element's record, which ends the list either way.
Result<std::span<const Dimension>> records_of(const Item& item, size_t sections_in_text) {
  const auto* const first = static_cast<const Dimension*>(as_pointer(item.range.begin));
  const size_t size = item.range.size();
  for (size_t last = 1; last < kMostDimensions; ++last) {
    const Dimension& record = first[last];
    if (record.offset == 0 && size == last + 1 && (record.count == 1 || record.stride == 1))
      return std::span(first, last + 1);
    if (record.offset != 0 || record.count != 1 || size != first[last - 1].count * record.stride ||
        last < sections_in_text)
      continue;
    // It could also be a last dimension of [0:1], which would change what a lower bound means.
    if (size == last + 2 && sections_in_text == 0 && first[last - 1].offset != 0)
      return refuse(item, "its number of dimensions is unclear", kUseText);
    return std::span(first, last + 1);
  }
  return fail("a strided section has more than {} dimensions", kMostDimensions - 1);
}

/// The bytes from an array's start that the inner dimensions of a section span.
struct Reach {
  uint64_t begin;
  uint64_t end;
  /// Every row further out is a multiple of this.
  uint64_t unit;
};

/// Before clang 23 a lower bound counts rows, whose size comes only as its product with the stride.
/// This adds the span of the section under each size that they may have.
void add_readings(std::span<const Dimension> dimensions, std::span<const Subscript> text,
                  Reach inner, std::set<std::pair<uint64_t, uint64_t>>& spans) {
  if (dimensions.empty()) {
    spans.emplace(inner.begin, inner.end);
    return;
  }
  const size_t outer = dimensions.size() - 1;
  const auto [bound, count, step] = dimensions.back();
  const auto read_with = [&](uint64_t row) {
    const uint64_t skipped = dimensions.back().offset * row;
    const uint64_t rest = (dimensions.back().count - 1) * dimensions.back().stride;
    add_readings(dimensions.first(outer), text,
                 {inner.begin + skipped, inner.end + skipped + rest, row}, spans);
  };
  if (!text.empty() && text[outer].stride > 0)
    read_with(step / *text[outer].stride);
  else if (bound == 0)
    read_with(inner.unit);
  else
    for (uint64_t stride = 1; step / stride >= inner.end; ++stride)
      if (step % (stride * inner.unit) == 0)
        read_with(step / stride);
}

Result<HostAddress> start_by_rows(Execution& run, const Item& item, const StridedSection& section,
                                  std::span<const Subscript> text) {
  const auto [bound, count, step] = section.dimensions.back();
  const uint64_t skipped = bound * section.element_bytes;
  std::set<std::pair<uint64_t, uint64_t>> spans;
  add_readings(
      std::span(section.dimensions).first(section.dimensions.size() - 1), text,
      {skipped, skipped + (count - 1) * step + section.element_bytes, section.element_bytes},
      spans);

  // No section may lie partly in a mapping.
  const HostAddress array = item.object();
  if (const MappingTable::Locked found = run.environment.table().find(Range::at(array));
      found && spans.size() > 1)
    std::erase_if(spans, [&](const auto& span) {
      const Range bytes{array + span.first, array + span.second};
      return found->host().overlaps(bytes) && !found->host().contains(bytes);
    });
  if (spans.size() != 1)
    return refuse(item, "it mixes an outer dimension's lower bound with its stride",
                  text.empty() ? kUseText : "make that stride a literal number, or use clang 23");
  return array + spans.begin()->first;
}

/// For a member, the base is the structure's, and only the structure's own item has an address.
Result<HostAddress> start_of_member(const Clauses& clauses, const Item& item) {
  const int parent = item.type.parent();
  int members = 0;
  for (uint32_t clause = 0; clause < clauses.count; ++clause)
    members += static_cast<int>(clauses.type(clause).parent() == parent);
  if (members != 1 || static_cast<uint32_t>(parent) >= clauses.count)
    return refuse(item, "it does not say where the member lies in its structure",
                  "give each member a directive of its own");
  return host_address(clauses.begins[parent]);
}

Status visit_runs(HostAddress start, std::span<const Dimension> dimensions, size_t bytes,
                  const std::function<Status(Range)>& visit) {
  if (dimensions.empty())
    return visit({start, start + bytes});
  for (uint64_t index = 0; index < dimensions.front().count; ++index)
    TENURE_TRY(
        visit_runs(start + index * dimensions.front().stride, dimensions.subspan(1), bytes, visit));
  return {};
}

}  // namespace

Result<StridedSection> StridedSection::of(Execution& run, const Item& item) {
  const std::vector<Subscript> subscripts = subscripts_of(expression_of(item.name));
  std::span text = subscripts;
  if (!item.type.any(MapType::kStrided))
    return item.range.end < item.range.begin ? fail_as_negative(item) : restore_stride(item, text);

  const Clauses& clauses = run.request.clauses;
  const int compiler = registry().compiler_of(run.request.return_address);
  for (uint32_t clause = 0; compiler < 22 && clause <= item.clause; ++clause)
    if (clauses.type(clause).any(MapType::kMemberOf))
      return refuse(item, "it loses the dimensions of a structure's member, and of later items",
                    "use clang 22, or a pointer to the member");
  const std::span records =
      TENURE_TRY(records_of(item, std::ranges::count(text, true, &Subscript::is_section)));
  StridedSection section{item.object(),
                         {records.begin(), records.end() - 1},
                         records.back().count * records.back().stride};
  for (const Dimension& dimension : section.dimensions)
    if (static_cast<int64_t>(dimension.count) < 0)
      return fail("the strided section '{}' has a negative length", expression_of(item.name));
  if (std::ranges::count(section.dimensions, 0, &Dimension::count) != 0)
    return section;

  if (item.type.any(MapType::kMemberOf) && !item.type.any(MapType::kPointerAndObject)) {
    section.start = TENURE_TRY(start_of_member(clauses, item));
    return section;
  }
  for (; text.size() > section.dimensions.size(); text = text.subspan(1))
    if (text.front().lower_bound != 0)
      return refuse(item, "it leaves out the subscripts that are not sections",
                    "write a[i:1] for a[i], or use a pointer to the row");
  if (text.size() != section.dimensions.size())
    text = {};
  // From clang 23 the offsets are in bytes, and the element's record counts its bytes. That shows
  // even if the program was linked with an older libomptarget.
  const auto is_bound = [](const Subscript& one, const Dimension& dimension) {
    return !one.lower_bound || std::cmp_equal(*one.lower_bound, dimension.offset);
  };
  if (compiler < 23 && records.back().count == 1 &&
      std::equal(text.begin(), text.end(), section.dimensions.begin(), is_bound))
    section.start = TENURE_TRY(start_by_rows(run, item, section, text));
  else
    for (const Dimension& dimension : section.dimensions)
      section.start += dimension.offset;
  return section;
}

Range StridedSection::span() const {
  Range all{start, start + element_bytes};
  for (const Dimension& dimension : dimensions) {
    if (dimension.count == 0)
      return Range::at(start);
    const auto reach = static_cast<int64_t>((dimension.count - 1) * dimension.stride);
    (reach < 0 ? all.begin : all.end) += reach;
  }
  return all;
}

Status StridedSection::for_each_run(const std::function<Status(Range)>& visit) const {
  std::span outer = dimensions;
  size_t bytes = element_bytes;
  for (; !outer.empty() && outer.back().stride == bytes; outer = outer.first(outer.size() - 1))
    bytes *= outer.back().count;
  return visit_runs(start, outer, bytes, visit);
}

}  // namespace tenure::runtime
