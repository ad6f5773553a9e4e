#pragma once

// A region gets a scalar that it does not map by value. If it sets its copy, and the host then
// reads the variable, the program has forgotten a map or a reduction.
//
// No run can show that: the copy lives in registers, and the optimiser knows the host's value and
// removes the read. So a checking build looks for it in the compiler's unoptimised code for the
// host, which holds each region too, and leaves a note in the object. The checker reports it when
// the region runs.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tenure::cc {

struct Position {
  int line = 0;
  int column = 0;
};

/// It becomes a check::instrument::LostScalar.
struct ScalarNote {
  std::string variable;
  std::string file;
  int region_line = 0;
  Position write;
  Position read;
};

/// One line for the assembler, in which `quote` stands for a quotation mark.
std::string as_assembly(std::span<const ScalarNote> notes, std::string_view quote);

/// What a step of the host's code does with a variable.
enum class Effect { kNone, kReads, kMaySet };

/// A step that reads the variable, and can follow `start` with no write between.
std::optional<size_t> find_read(size_t start, const std::function<Effect(size_t)>& effect_of,
                                const std::function<std::vector<size_t>(size_t)>& steps_after);

}  // namespace tenure::cc
