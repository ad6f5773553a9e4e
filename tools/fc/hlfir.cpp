// Reads procedures from flang's HLFIR. In MLIR's generic form an operation is a line,
//   %3 = "fir.load"(%2#0) <{...}> : (...) -> i32 loc(#loc7)
// or begins with one that ends in "({", has "}, {" between its regions, and ends with "}) ... loc".

#include <algorithm>
#include <fstream>
#include <map>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "tools/fc/mends.h"
#include "tools/fc/procedure.h"

namespace tenure::fc {
namespace {

using Names = std::initializer_list<std::string_view>;

const Names kAliases = {"fir.convert", "fir.embox"};
const Names kAssignments = {"hlfir.assign", "fir.store"};
const Names kLoops = {"fir.do_loop", "fir.iterate_while", "fir.do_concurrent.loop", "scf.while",
                      "omp.loop_nest"};
const Names kOneAtATime = {"omp.critical", "omp.ordered.region", "omp.atomic.capture"};

struct Line {
  explicit Line(std::string_view whole) : text(trim(whole)) {
    if (text.starts_with('%'))
      result = text.substr(0, text.find_first_of(": "));
    if (!text.starts_with('%') && !text.starts_with('"'))
      return;
    operation = between(text, "\"", "\"");
    for (const std::string_view operand : split(between(text, "\"(", ")"), ", "))
      operands.push_back(operand.substr(0, operand.find('#')));
  }

  bool has(std::string_view part) const { return text.find(part) != kNowhere; }
  bool is_one_of(Names names) const { return std::ranges::count(names, operation) != 0; }
  std::string_view declared() const {
    return operation == "hlfir.declare" ? between(text, "uniq_name = \"", "\"") : "";
  }
  /// A recipe for private copies is called after its variable.
  bool makes_private(std::string_view variable) const {
    const std::string_view recipes = between(text, "private_syms = [", "]");
    return std::ranges::any_of(Names{"_private_", "_firstprivate_"}, [&](std::string_view kind) {
      return recipes.find(std::string(variable).append(kind)) != kNowhere;
    });
  }

  std::string_view text;
  std::string_view result;
  std::string_view operation;
  std::vector<std::string_view> operands;
  /// The lines on which its operation ends, its region begins, and that region's operation does.
  size_t end = 0;
  size_t region = 0;
  size_t parent = 0;
};

/// The locals of _QMmeshPfill are called _QMmeshFfillEname, and those of a main program _QFEname.
bool is_local_to(std::string_view procedure, std::string_view variable) {
  std::string scope(procedure == "_QQmain" ? "_QF" : procedure);
  if (const size_t letter = scope.rfind('P'); letter != kNowhere)
    scope[letter] = 'F';
  return variable.starts_with(scope + 'E') || variable.starts_with(scope + 'B');
}

/// In a file that has `firstprivate` on `target`, flang gives that clause to every scalar. Only the
/// directive at that line tells which were asked for.
bool may_say_firstprivate(const std::string& file, int line, std::string_view name) {
  std::ifstream source(file);
  std::string directive;
  std::string text;
  for (int number = 1; std::getline(source, text); ++number) {
    if (number > line && text.find('$') == kNowhere)
      break;
    if (number >= line)
      directive += to_lower(text);
  }
  const std::vector<std::string_view> words = split(directive, " \t\r,&()");
  return words.empty() ||
         std::find(std::ranges::find(words, "firstprivate"), words.end(), name) != words.end();
}

class HlfirReader {
 public:
  explicit HlfirReader(std::string_view hlfir) {
    std::vector<size_t> regions;
    for (const std::string_view text : split(hlfir, "\n")) {
      if (text.starts_with("#loc"))
        places_[text.substr(0, text.find(' '))] = between(text, " = loc(", "\n");
      const size_t index = lines_.size();
      Line& line = lines_.emplace_back(text);
      line.end = index;
      if (!regions.empty()) {
        line.region = regions.back();
        line.parent =
            lines_[line.region].operation.empty() ? lines_[line.region].parent : line.region;
      }
      if (line.text.starts_with("})") && !regions.empty()) {
        lines_[line.parent].end = index;
        regions.pop_back();
      } else if (line.text == "}, {" && !regions.empty()) {
        regions.back() = index;
      } else if (line.text.ends_with("({")) {
        regions.push_back(index);
      }
    }
  }

  std::vector<cc::ScalarNote> find_notes() {
    std::vector<cc::ScalarNote> notes;
    for (first_ = 0; first_ < lines_.size(); ++first_)
      if (lines_[first_].operation == "func.func")
        read_procedure().add_notes_to(notes);
    return notes;
  }

 private:
  /// "FILE":LINE:COLUMN).
  std::string_view place_of(const Line& line) const {
    const std::string_view last = lines_[line.end].text;
    const auto found =
        places_.find(between(last.substr(std::min(last.rfind(" loc("), last.size())), "(", ")"));
    return found != places_.end() ? found->second : "";
  }

  cc::Position position_of(const Line& line) const {
    const std::string_view place = place_of(line);
    const auto numbers = split(place.substr(place.rfind('"') + 1), ":)");
    if (numbers.size() < 2)
      return {};
    return {static_cast<int>(parse_integer(numbers[0]).value_or(0)),
            static_cast<int>(parse_integer(numbers[1]).value_or(0))};
  }

  /// Each line is a step, and the first is the procedure's own.
  Procedure read_procedure() {
    const Line& header = lines_[first_];
    Procedure procedure;
    procedure.steps.resize(header.end - first_ + 1);
    variables_.clear();
    copied_.clear();
    for (size_t index = first_ + 1; index < header.end; ++index) {
      const Line& line = lines_[index];
      Procedure::Step& step = procedure.steps[index - first_];
      step.position = position_of(line);
      for (const size_t next : lines_after(index))
        step.next.push_back(next - first_);
      if (const std::string variable(line.declared()); !variable.empty()) {
        if (line.has("dummy_arg_no") && !line.has("value>") && !line.has("value,"))
          procedure.dummies.insert(variable);
        else if (is_local_to(between(header.text, "sym_name = \"", "\""), variable))
          procedure.locals.insert(variable);
      }
      read_step(line, step);
      if (line.operation == "omp.target") {
        read_region(index, procedure.copies);
        index = line.end;
      }
    }
    return procedure;
  }

  std::vector<size_t> lines_after(size_t index) const {
    const Line& line = lines_[index];
    if (line.is_one_of({"func.return", "fir.unreachable"}))
      return {};
    if (line.operation == "omp.target")
      return {line.end + 1};
    if (line.text == "}, {")
      return {lines_[line.parent].end};
    if (line.text.starts_with("})") && lines_[line.parent].is_one_of(kLoops))
      return {line.parent + 1, index + 1};

    std::vector<size_t> next;
    for (const std::string_view label : split(between(line.text, ")[^", "]"), "^, "))
      for (size_t at = line.region; at < lines_[line.parent].end; ++at)
        if (const Line& other = lines_[at];
            other.region == line.region && other.text.starts_with('^') &&
            other.text.substr(1, other.text.find_first_of(":(") - 1) == label)
          next.push_back(at);
    if (next.empty())
      next.push_back(index + 1);
    for (size_t at = index + 1; at < line.end; ++at)
      if (lines_[at].parent == index && lines_[at].text == "}, {")
        next.push_back(at + 1);
    return next;
  }

  void read_step(const Line& line, Procedure::Step& step) {
    const std::string_view symbol = between(line.text, "callee = @", " ");
    const std::string_view callee = symbol.substr(0, symbol.find_first_of(",}"));
    step.returns = line.operation == "func.return";
    step.is_call = line.is_one_of({"fir.call", "fir.dispatch"}) && !callee.starts_with("_Fortran");
    variables_.erase(line.result);
    copied_.erase(line.result);
    if (!line.declared().empty()) {
      variables_[line.result] = line.declared();
      return;
    }
    for (size_t index = 0; index < line.operands.size(); ++index) {
      const auto found = variables_.find(line.operands[index]);
      if (found == variables_.end())
        continue;
      const std::string variable(found->second);
      if (line.is_one_of(kAliases))
        variables_[line.result] = found->second;
      else if (line.has("(ByCopy)") && (line.has("flags implicit>") || line.has("flags to>")))
        copied_[line.result] = found->second;
      else if (line.operation == "fir.load")
        step.reads.insert(variable);
      else if (line.is_one_of({"fir.call", "fir.dispatch"}))
        Procedure::note_argument(step, callee.substr(callee.starts_with("_QP") ? 3 : 0), variable,
                                 index == 0);
      else
        step.may_set.insert(variable);
    }
  }

  /// A region declares each of its variables again, and so does a construct that has its own.
  void read_region(size_t start, std::vector<Procedure::Copy>& copies) const {
    const Line& region = lines_[start];
    for (size_t index = start + 1; index < region.end; ++index) {
      const Line& declaration = lines_[index];
      const std::string_view variable = declaration.declared();
      const auto is_its_map = [&](std::string_view operand) {
        return copied_.contains(operand) && copied_.at(operand) == variable;
      };
      if (declaration.parent != start || std::ranges::none_of(region.operands, is_its_map))
        continue;
      Procedure::Copy copy{.variable = std::string(variable),
                           .name = std::string(variable.substr(variable.rfind('E') + 1)),
                           .file = std::string(between(place_of(region), "\"", "\":")),
                           .region = start - first_};
      if (region.makes_private(variable) &&
          may_say_firstprivate(copy.file, position_of(region).line, copy.name))
        continue;
      for (size_t at = index + 1; at < region.end; ++at)
        if (std::ranges::count(lines_[at].operands, declaration.result) != 0)
          note_use(lines_[at], declaration, copy);
      copies.push_back(std::move(copy));
    }
  }

  void note_use(const Line& line, const Line& declaration, Procedure::Copy& copy) const {
    const std::string_view address = declaration.result;
    const bool is_assigned = line.is_one_of(kAssignments) && line.operands.back() == address;
    const bool is_updated = line.operation == "omp.atomic.update" ||
                            (line.has("reduction_syms") && !line.makes_private(copy.variable));
    if (line.operation == "fir.load" || is_updated)
      copy.note_read();
    if (is_updated || (line.operation == "omp.atomic.write" && line.operands.front() == address))
      copy.note_write(position_of(line));
    // The last iteration's store, for `lastprivate` or `simd`, has the place of the declaration.
    if (is_assigned)
      copy.note_write(position_of(line),
                      is_run_by_many(line) && place_of(line) != place_of(declaration));
  }

  bool is_run_by_many(const Line& line) const {
    bool is_in_loop = false;
    for (const Line* around = &line; around->operation != "omp.target";) {
      around = &lines_[around->parent];
      if (around->is_one_of(kOneAtATime))
        return false;
      is_in_loop = is_in_loop || around->is_one_of({"omp.wsloop", "omp.distribute", "omp.loop"});
      if (is_in_loop && around->is_one_of({"omp.parallel", "omp.teams"}))
        return true;
    }
    return false;
  }

  std::vector<Line> lines_;
  std::map<std::string_view, std::string_view> places_;

  // These are of the procedure that is being read.
  size_t first_ = 0;
  /// The variable that a value is the address of, and that a value asks a copy of.
  std::map<std::string_view, std::string_view> variables_;
  std::map<std::string_view, std::string_view> copied_;
};

}  // namespace

std::vector<cc::ScalarNote> find_lost_scalars_in_hlfir(std::string_view hlfir) {
  if (hlfir.find("\"omp.target\"") == kNowhere)
    return {};
  return HlfirReader(hlfir).find_notes();
}

}  // namespace tenure::fc
