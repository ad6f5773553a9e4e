#include "common/dwarf/variables.h"

#include <dwarf.h>

#include <algorithm>

#include "common/base/text.h"

namespace tenure {
namespace {

using Found = std::optional<NamedData>;

/// These keep a search of linked or large structures short.
constexpr int kMostSteps = 4000;
constexpr int kMostDepth = 8;

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

std::string_view name_of(Dwarf_Die entry) {
  const char* const name = dwarf_diename(&entry);
  return name != nullptr ? name : "";
}

std::optional<Dwarf_Die> type_of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0)
    return std::nullopt;
  return type;
}

uint64_t bytes_of_type(Dwarf_Die type) {
  Dwarf_Word bytes = 0;
  return dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0;
}

bool is_structure(Dwarf_Die type) {
  return dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_class_type;
}

bool is_variable(Dwarf_Die entry) {
  const int tag = dwarf_tag(&entry);
  return (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
         dwarf_hasattr(&entry, DW_AT_location) != 0 &&
         dwarf_hasattr_integrate(&entry, DW_AT_artificial) == 0 && !name_of(entry).empty();
}

bool is_in_fortran(Dwarf_Die entry) {
  Dwarf_Die unit;
  Dwarf_Sword lower_bound = 0;
  dwarf_default_lower_bound(dwarf_srclang(dwarf_diecu(&entry, &unit, nullptr, nullptr)),
                            &lower_bound);
  return lower_bound == 1;
}

/// A search within one variable.
class Search {
 public:
  Search(const WantedData& wanted, const StackFrame& frame, Dwarf_Die variable)
      : wanted_(wanted), frame_(frame), variable_(variable), is_fortran_(is_in_fortran(variable)) {}

  Found run() {
    const std::string name(name_of(variable_));
    if (!wanted_.name.starts_with(name) && !wanted_.name.empty())
      return std::nullopt;
    const std::optional<Evaluated> place = locate(variable_);
    std::optional<Dwarf_Die> type = type_of(variable_);
    if (!place || !type)
      return std::nullopt;
    return place->is_value ? behind_pointer(*type, place->number, name, 0)
                           : within(*type, place->number, name, 0);
  }

 private:
  std::optional<Evaluated> locate(Dwarf_Die variable) const {
    Dwarf_Attribute location;
    return evaluate(dwarf_attr(&variable, DW_AT_location, &location), frame_);
  }

  /// It may be a constant, an expression or another variable.
  std::optional<int64_t> number_of(Dwarf_Die entry, unsigned name, uint64_t object) const {
    Dwarf_Attribute attribute;
    Dwarf_Die other;
    Dwarf_Sword constant = 0;
    if (dwarf_attr(&entry, name, &attribute) == nullptr)
      return std::nullopt;
    if (dwarf_formref_die(&attribute, &other) != nullptr) {
      const std::optional<Evaluated> place = locate(other);
      const std::optional<Dwarf_Die> type = type_of(other);
      if (!place || !type)
        return std::nullopt;
      return place->is_value ? place->number : peek(place->number, bytes_of_type(*type));
    }
    // Compilers give a negative constant the one form that has a sign.
    if (Dwarf_Word plain = 0;
        attribute.form != DW_FORM_sdata && dwarf_formudata(&attribute, &plain) == 0)
      return plain;
    if (dwarf_formsdata(&attribute, &constant) == 0)
      return constant;
    const std::optional<Evaluated> value = evaluate(&attribute, frame_, object);
    return value ? std::optional<int64_t>(value->number) : std::nullopt;
  }

  NamedData named(std::string name, uint64_t address, uint64_t element_bytes) const {
    return {.name = std::move(name),
            .is_fortran = is_fortran_,
            .first_element = address,
            .element_bytes = element_bytes};
  }

  Found within(Dwarf_Die type, uint64_t address, const std::string& name, int depth) {
    if (++steps_ > kMostSteps || depth > kMostDepth || address == 0)
      return std::nullopt;
    if (dwarf_tag(&type) == DW_TAG_array_type)
      return within_array(type, address, name, depth);
    const Range own{address, address + bytes_of_type(type)};
    if (is_structure(type) && own != wanted_.range)
      if (Found member = within_members(type, address, name, depth))
        return member;
    if (own.contains(wanted_.range))
      return named(name, address, own.size());
    return behind_pointer(type, is_pointer(type) ? peek(address).value_or(0) : 0, name, depth);
  }

  static bool is_pointer(Dwarf_Die type) {
    return dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type;
  }

  Found behind_pointer(Dwarf_Die type, uint64_t value, const std::string& name, int depth) {
    const std::optional<Dwarf_Die> target = is_pointer(type) ? type_of(type) : std::nullopt;
    if (!target)
      return std::nullopt;
    if (is_fortran_ || dwarf_tag(&type) == DW_TAG_reference_type)
      return within(*target, value, name, depth + 1);
    const auto bytes = static_cast<int64_t>(bytes_of_type(*target));
    if (value == wanted_.range.begin && bytes != 0) {
      NamedData data = named(name, value, bytes);
      data.is_pointer = true;
      data.dimensions = {{0, 0, bytes}};
      return data;
    }
    return is_structure(*target) && value != 0 && depth == 0
               ? within_members(*target, value, name, depth + 1, "->")
               : std::nullopt;
  }

  Found within_members(Dwarf_Die type, uint64_t address, const std::string& name, int depth,
                       std::string_view joint = ".") {
    for (Dwarf_Die member : children_of(type)) {
      const std::optional<Dwarf_Die> member_type = type_of(member);
      const std::optional<int64_t> offset = number_of(member, DW_AT_data_member_location, address);
      const std::string_view own = name_of(member);
      // gfortran wraps what is polymorphic in a structure of its own.
      if (dwarf_tag(&member) != DW_TAG_member || !member_type || !offset || own == "_vptr")
        continue;
      const std::string path =
          own == "_data" ? name : name + std::string(is_fortran_ ? "%" : joint) + std::string(own);
      if (Found found = within(*member_type, address + *offset, path, depth + 1))
        return found;
    }
    return std::nullopt;
  }

  /// An extent that is not known is zero, which only the last may be.
  bool add_dimensions(NamedData& data, Dwarf_Die type, uint64_t object) const {
    auto stride = static_cast<int64_t>(data.element_bytes);
    for (Dwarf_Die range : children_of(type)) {
      const std::optional<int64_t> lower = dwarf_hasattr(&range, DW_AT_lower_bound) != 0
                                               ? number_of(range, DW_AT_lower_bound, object)
                                               : 1;
      const std::optional<int64_t> upper = number_of(range, DW_AT_upper_bound, object);
      stride = number_of(range, DW_AT_byte_stride, object).value_or(stride);
      if (!lower || stride <= 0)
        return false;
      const int64_t extent =
          upper ? *upper - *lower + 1 : number_of(range, DW_AT_count, object).value_or(0);
      data.dimensions.push_back({*lower, extent, stride});
      if (__builtin_mul_overflow(stride, extent, &stride))
        return false;
    }
    return !data.dimensions.empty();
  }

  Found within_array(Dwarf_Die type, uint64_t object, const std::string& name, int depth) {
    const std::optional<Dwarf_Die> element = type_of(type);
    const uint64_t start = dwarf_hasattr(&type, DW_AT_data_location) != 0
                               ? number_of(type, DW_AT_data_location, object).value_or(0)
                               : object;
    if (!element || start == 0)
      return std::nullopt;
    NamedData data = named(name, start, bytes_of_type(*element));
    const Range range = wanted_.range;
    if (!is_fortran_) {
      Dwarf_Die outermost;
      const uint64_t bytes = bytes_of_type(type);
      const int64_t count = dwarf_child(&type, &outermost) == 0
                                ? number_of(outermost, DW_AT_upper_bound, object).value_or(0) + 1
                                : 1;
      if (count <= 0 || bytes < static_cast<uint64_t>(count))
        return std::nullopt;
      data.dimensions = {{0, count, static_cast<int64_t>(bytes) / count}};
    } else if (!add_dimensions(data, type, object)) {
      // Its name alone is still worth having.
      data.dimensions.clear();
      return start == range.begin ? Found(data) : std::nullopt;
    }

    const NamedData::Dimension last = data.dimensions.back();
    const Range own{start, start + static_cast<uint64_t>(last.extent) * last.byte_stride};
    const bool is_here = own.contains(range.begin) || start == range.begin;
    if (is_structure(*element) && data.element_bytes != 0 &&
        (!is_here || range.size() < data.element_bytes))
      for (uint64_t at = start; at < own.end && steps_ <= kMostSteps; at += data.element_bytes)
        if (Found found = within(*element, at, data.element_at(at), depth + 1))
          return found;
    return is_here ? Found(data) : std::nullopt;
  }

  const WantedData& wanted_;
  const StackFrame& frame_;
  const Dwarf_Die variable_;
  const bool is_fortran_;
  int steps_ = 0;
};

Found find_among(const std::vector<Dwarf_Die>& variables, const WantedData& wanted,
                 const StackFrame& frame) {
  for (const Dwarf_Die variable : variables)
    if (Found found = Search(wanted, frame, variable).run())
      return found;
  return std::nullopt;
}

/// Those that stay in one place: of files, modules and common blocks, and the saved ones.
void add_globals(Dwarf_Die parent, std::vector<Dwarf_Die>& globals) {
  for (Dwarf_Die child : children_of(parent)) {
    Dwarf_Attribute location;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (!is_variable(child))
      add_globals(child, globals);
    else if (dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &location), &operations,
                               &count) == 0 &&
             count != 0 && (operations->atom == DW_OP_addr || operations->atom == DW_OP_addrx))
      globals.push_back(child);
  }
}

std::vector<Dwarf_Die> units_of(Dwarf* dwarf) {
  std::vector<Dwarf_Die> units;
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;)
    units.push_back(unit);
  return units;
}

}  // namespace

const Variables::Scope& Variables::scope_at(uint64_t address) {
  const auto [known, is_new] = scopes_.try_emplace(address);
  Scope& scope = known->second;
  // A contained procedure lies within its host's entry, but not within its code.
  const auto descend = [&](const auto& self, Dwarf_Die parent) -> void {
    const std::vector<Dwarf_Die> children = children_of(parent);
    const int tag = dwarf_tag(&parent);
    const bool is_around = tag != DW_TAG_compile_unit && dwarf_haspc(&parent, address) > 0;
    if (is_around && tag == DW_TAG_subprogram)
      scope.function = parent;
    for (const Dwarf_Die child : children)
      self(self, child);
    if (is_around)
      std::ranges::copy_if(children, std::back_inserter(scope.variables), is_variable);
  };
  if (is_new)
    for (Dwarf_Die unit : units_of(dwarf_))
      if (dwarf_haspc(&unit, address) > 0)
        descend(descend, unit);
  return scope;
}

Found Variables::find_local(const WantedData& wanted, StackFrame frame) {
  const Scope& scope = scope_at(frame.code - frame.bias);
  if (!scope.function)
    return std::nullopt;
  Dwarf_Die function = *scope.function;
  Dwarf_Attribute attribute;
  if (const auto base = evaluate(dwarf_attr(&function, DW_AT_frame_base, &attribute), frame))
    frame.base = base->number;
  return find_among(scope.variables, wanted, frame);
}

Found Variables::find_global(const WantedData& wanted, uint64_t bias) {
  if (!globals_) {
    globals_.emplace();
    for (const Dwarf_Die unit : units_of(dwarf_))
      add_globals(unit, *globals_);
  }
  return find_among(*globals_, wanted, {.bias = bias, .code = bias});
}

}  // namespace tenure
