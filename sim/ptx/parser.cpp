#include "sim/ptx/parser.h"

#include <bit>
#include <charconv>

#include "sim/ptx/lexer.h"
#include "sim/ptx/rejection.h"

namespace tenure::sim::ptx {
namespace {

using syntax::Linkage;
using syntax::Operand;
using syntax::Variable;
using Token = Lexer::Kind;

constexpr uint64_t kMostAlignment = 1 << 16;
constexpr uint64_t kMostRegistersInRange = 1 << 24;

/// The number at the start of `text`, or zero.
int leading_number(std::string_view text) {
  uint16_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// Recursive descent, but with no recursion: scopes are counted, and operands nest one deep.
class Parser {
 public:
  explicit Parser(Lexer& lexer) : in_(lexer) {}

  syntax::Module module() && {
    header();
    while (in_.kind() != Token::kEnd && in_.peek() != ".version")
      if (!annotation())
        definition();
    return std::move(module_);
  }

 private:
  std::string_view name() { return in_.expect(Token::kWord, "a name"); }

  void header() {
    module_.first_line = in_.line();
    in_.expect(".version");
    const std::string_view version = in_.expect(Token::kNumber, "a version");
    module_.version =
        leading_number(version) * 10 + leading_number(version.substr(version.find('.') + 1));
    in_.expect(".target");
    do {
      if (const std::string_view target = name(); target.starts_with("sm_")) {
        module_.architecture = leading_number(target.substr(3));
        module_.suffix = target.back() >= 'a' ? target.back() : '\0';
      }
    } while (in_.accept(","));
    if (!in_.accept(".address_size") || !in_.accept("64"))
      reject("only .address_size 64 is supported");
  }

  /// Directives that may stand anywhere, and produce no code.
  bool annotation() {
    const uint32_t line = in_.line();
    if (in_.accept(".loc")) {
      location(line);
    } else if (in_.accept(".file")) {
      std::filesystem::path& path = module_.files[in_.number().bits];
      while (in_.kind() == Token::kString) {  // A folder may come first.
        const std::string_view quoted = in_.next();
        path /= unescape(quoted.substr(1, quoted.size() - 2));
      }
      in_.skip_line(line);
    } else if (in_.accept(".section")) {
      skip_past("}");
    } else if (in_.accept(".pragma")) {
      skip_past(";");
    } else {
      return false;
    }
    return true;
  }

  /// ".loc 2 103 5, function_name label, inlined_at 1 8 19", where the column may be the end.
  void location(uint32_t line) {
    const auto position = [&] {
      Position at{in_.number().bits, in_.number().bits, 0};
      if (in_.line() == line && in_.kind() == Token::kNumber)
        at[2] = in_.number().bits;
      return at;
    };
    const Position at = position();
    syntax::SourceLine source{at[0], static_cast<int>(at[1]), static_cast<int>(at[2])};
    while (in_.line() == line && in_.kind() != Token::kEnd)
      if (in_.next() == "inlined_at")
        source.inlined_at = latest_locations_[position()];
    module_.locations[line] = source;
    latest_locations_[at] = line;
  }

  void skip_past(std::string_view token) {
    while (in_.kind() != Token::kEnd && in_.peek() != token)
      in_.next();
    in_.expect(token);
  }

  void definition() {
    if (in_.accept(".alias")) {
      const std::string_view alias = name();
      in_.expect(",");
      module_.aliases[alias] = name();
      in_.expect(";");
      return;
    }
    Linkage linkage = Linkage::kInternal;
    if (in_.accept(".extern"))
      linkage = Linkage::kExtern;
    else if (in_.accept(".visible"))
      linkage = Linkage::kVisible;
    else if (in_.accept(".weak") || in_.accept(".common"))
      linkage = Linkage::kWeak;

    if (in_.peek() == ".func" || in_.peek() == ".entry")
      module_.functions.push_back(function(linkage));
    else
      declarations(linkage, [&](Variable v) { module_.variables.push_back(std::move(v)); });
  }

  /// ".global .align 4 .u32 a, b[2] = {1, 2};"
  template <class Add>
  void declarations(Linkage linkage, Add add) {
    Variable common = attributes();
    common.linkage = linkage;
    do {
      Variable variable = declarator(common);
      if (in_.accept("="))
        initialiser(variable);
      add(std::move(variable));
    } while (in_.accept(","));
    in_.expect(";");
  }

  /// All that comes before the name. The result has the size of one element.
  Variable attributes() {
    const auto directive = [&] {
      return in_.kind() == Token::kDirective ? in_.peek().substr(1) : "";
    };
    const std::optional<Space> space = find_space(directive());
    if (!space)
      in_.unexpected("a declaration");
    in_.next();

    Variable variable{.space = *space};
    std::optional<Type> type;
    uint32_t elements = 1;
    for (bool of_pointee = false; in_.kind() == Token::kDirective;) {
      const std::string_view word = in_.next().substr(1);
      if (word == "align") {
        const uint64_t alignment = in_.count(kMostAlignment, "an alignment");
        if (!std::has_single_bit(alignment))
          reject("an alignment must be a power of two");
        if (!of_pointee)
          variable.alignment = alignment;
      } else if (word == "attribute") {
        in_.expect("(");
        variable.is_managed = in_.accept(".managed");
        in_.expect(")");
      } else if (word == "v2" || word == "v4") {
        elements = word[1] - '0';
      } else if (word == "ptr") {
        of_pointee = true;
      } else if (find_type(word)) {
        type = find_type(word);
      } else if (!of_pointee || !find_space(word)) {
        reject("'.{}' is not supported in a declaration", word);
      }
    }
    if (!type)
      in_.unexpected("a type");
    variable.type = *type;
    variable.bytes = size_of(*type) * elements;
    variable.alignment = std::max<uint32_t>(variable.alignment, variable.bytes);
    return variable;
  }

  Variable declarator(Variable variable) {
    variable.name = name();
    if (in_.accept("<")) {
      variable.register_count = in_.count(kMostRegistersInRange, "a number of registers");
      in_.expect(">");
    }
    while (in_.accept("[")) {
      const uint64_t most = kMostVariableBytes / std::max<uint64_t>(variable.bytes, 1);
      variable.bytes *= in_.peek() == "]" ? 0 : in_.count(most, "an array's length");
      in_.expect("]");
    }
    return variable;
  }

  void initialiser(Variable& variable) {
    const bool is_list = in_.accept("{");
    do {
      const uint64_t bits = initial_value(variable);
      for (unsigned i = 0; i < size_of(variable.type); ++i)
        variable.initial.push_back(static_cast<std::byte>(bits >> 8 * i));
    } while (is_list && in_.accept(","));
    if (is_list)
      in_.expect("}");
    if (variable.bytes == 0)
      variable.bytes = variable.initial.size();
    if (variable.initial.size() > variable.bytes)
      reject("{} has more initial values than elements", variable.name);
  }

  /// A number, an address, or one byte of an address as in "0xFF00(generic(x)+4)".
  uint64_t initial_value(Variable& variable) {
    uint64_t mask = 0;
    if (in_.kind() != Token::kWord) {
      const Number number = in_.number();
      if (number.bits == 0 || !in_.accept("("))
        return number.as(variable.type);
      mask = number.bits;
    }
    syntax::Reference reference{.offset = variable.initial.size(), .name = name()};
    // Only global and constant variables can be named here, and their addresses are generic.
    if (reference.name == "generic" && in_.accept("(")) {
      reference.name = name();
      in_.expect(")");
    }
    reference.addend = offset().bits;
    if (mask != 0) {
      reference.shift = std::countr_zero(mask);
      in_.expect(")");
    }
    variable.references.push_back(reference);
    return 0;
  }

  Number offset() { return in_.accept("+") || in_.peek() == "-" ? in_.number() : Number{}; }

  syntax::Function function(Linkage linkage) {
    syntax::Function function{.linkage = linkage, .is_kernel = in_.next() == ".entry"};
    function.results = parameters();
    function.name = name();
    function.parameters = parameters();
    while (in_.kind() == Token::kDirective)
      if (!annotation())
        tuning(function);
    if (!in_.accept(";"))
      function.body = body();
    return function;
  }

  std::vector<Variable> parameters() {
    std::vector<Variable> list;
    if (!in_.accept("(") || in_.accept(")"))
      return list;
    do {
      list.push_back(declarator(attributes()));
      if (list.back().space != Space::kParam)
        reject("parameters outside the .param space are not supported");
    } while (in_.accept(","));
    in_.expect(")");
    return list;
  }

  void tuning(syntax::Function& function) {
    const std::string_view directive = in_.next();
    if (directive == ".maxntid" || directive == ".reqntid") {
      function.most_threads = 1;
      do {
        function.most_threads *= in_.count(UINT32_MAX, "a number of threads");
      } while (in_.accept(","));
    } else if (directive == ".maxnreg") {
      function.most_registers = in_.count(UINT32_MAX, "a number of registers");
    } else if (directive == ".minnctapersm" || directive == ".maxnctapersm" ||
               directive == ".maxclusterrank") {
      in_.number();
    } else if (directive != ".noreturn") {
      reject("the directive {} is not supported", directive);
    }
  }

  std::vector<syntax::Statement> body() {
    if (in_.peek() != "{")
      in_.unexpected("a function's body");
    std::vector<syntax::Statement> statements;
    int depth = 0;
    do {
      const auto add = [&, line = in_.line()](auto content) {
        statements.push_back({line, std::move(content)});
      };
      if (in_.accept("{")) {
        if (++depth > kMostNestedScopes)
          reject("scopes nest deeper than the limit of {}", kMostNestedScopes);
        add(syntax::ScopeStart{});
      } else if (in_.accept("}")) {
        --depth;
        add(syntax::ScopeEnd{});
      } else if (in_.kind() == Token::kDirective) {
        if (!annotation())
          declarations(Linkage::kInternal, add);
      } else if (!in_.accept(";")) {
        instruction_or_label(add);
      }
    } while (depth > 0);
    return statements;
  }

  template <class Add>
  void instruction_or_label(Add add) {
    syntax::Instruction instruction;
    if (in_.accept("@")) {
      instruction.guard_negated = in_.accept("!");
      instruction.guard = name();
    }
    const std::string_view word = in_.expect(Token::kWord, "an instruction");
    if (!instruction.guard.empty() || !in_.accept(":")) {
      instruction.opcode = word;
      instruction.operands = list_until(";", &Parser::operand);
      add(std::move(instruction));
    } else if (in_.accept(".branchtargets")) {
      add(syntax::BranchTargets{word, list_until(";", &Parser::scalar)});
    } else if (in_.accept(".callprototype") || in_.accept(".calltargets")) {
      skip_past(";");  // A call takes what it needs from the function that it reaches.
    } else {
      add(syntax::Label{word});
    }
  }

  std::vector<Operand> list_until(std::string_view end, Operand (Parser::*element)()) {
    std::vector<Operand> list;
    if (in_.accept(end))
      return list;
    do {
      list.push_back((this->*element)());
    } while (in_.accept(","));
    in_.expect(end);
    return list;
  }

  Operand operand() {
    if (in_.accept("{"))
      return {.kind = Operand::Kind::kVector, .parts = list_until("}", &Parser::scalar)};
    if (in_.accept("("))
      return {.kind = Operand::Kind::kList, .parts = list_until(")", &Parser::scalar)};
    const bool is_address = in_.accept("[");
    Operand first = scalar();
    if (is_address) {
      first.kind = Operand::Kind::kAddress;
      // Textures have coordinates here. Their instructions are refused by name, later.
      in_.accept(",") ? skip_past("]") : in_.expect("]");
    } else if (in_.accept("|")) {
      return {.kind = Operand::Kind::kPair, .parts = {first, scalar()}};
    }
    return first;
  }

  Operand scalar() {
    const bool negated = in_.accept("!");
    if (in_.kind() == Token::kWord || negated)
      return {.negated = negated, .name = name(), .number = offset()};
    return {.kind = Operand::Kind::kNumber, .number = in_.number()};
  }

  using Position = std::array<uint64_t, 3>;  ///< A file, a line and a column.

  Lexer& in_;
  std::map<Position, uint32_t> latest_locations_;
  syntax::Module module_;
};

}  // namespace

Result<std::vector<syntax::Module>> parse(std::string_view text) {
  if (text.size() > kMostTextBytes)
    return fail("the PTX is longer than the limit of {} bytes", kMostTextBytes);
  Lexer lexer(text);
  try {
    std::vector<syntax::Module> modules;
    lexer.next();
    do {
      modules.push_back(Parser(lexer).module());
    } while (lexer.kind() != Token::kEnd);
    return modules;
  } catch (const Rejection& rejection) {
    return fail("PTX line {}: {}", lexer.line(), rejection.reason);
  }
}

}  // namespace tenure::sim::ptx
