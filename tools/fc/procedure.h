#pragma once

// What a Fortran procedure and its regions do with their scalars, in the same terms for flang and
// gfortran. tools/cc/scalar_notes.h says why a checking build wants to know.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/cc/scalar_notes.h"

namespace tenure::fc {

/// Variables go by the compiler's names for them.
struct Procedure {
  /// One of the host's.
  struct Step {
    cc::Position position;
    std::set<std::string> reads;
    std::set<std::string> may_set;
    /// What it hands by reference to a procedure of the program.
    std::set<std::string> passes;
    bool is_call = false;
    bool returns = false;
    std::vector<size_t> next;
  };

  /// The copy that a region gets of a scalar that no clause names.
  struct Copy {
    // A region's reads and writes come in the order of its text.
    void note_read() { accumulates = accumulates || !write; }
    void note_write(cc::Position position, bool is_by_many_threads = false) {
      write = write.value_or(position);
      if (is_by_many_threads)
        racing_write = racing_write.value_or(position);
    }

    std::string variable;
    /// As the source spells it.
    std::string name;
    std::string file;
    /// The step of the region.
    size_t region = 0;
    std::optional<cc::Position> write;
    /// The region builds on the host's value, so the scalar is not mere scratch space.
    bool accumulates = false;
    /// OpenMP has all threads share the copy. A run may not show that race, since flang gives each
    /// of a GPU's threads its own, and GCC each team.
    std::optional<cc::Position> racing_write;
  };

  /// Notes a call's use of a variable, which is its first argument or a later one.
  static void note_argument(Step& call, std::string_view callee, std::string variable,
                            bool is_first);

  void add_notes_to(std::vector<cc::ScalarNote>& notes) const;

  std::vector<Step> steps;
  std::vector<Copy> copies;
  std::set<std::string> dummies;
  /// Those that no other procedure can see.
  std::set<std::string> locals;
};

/// For flang's HLFIR, in MLIR's generic form.
std::vector<cc::ScalarNote> find_lost_scalars_in_hlfir(std::string_view hlfir);

/// For two of gfortran's dumps, with line numbers. Only the first tells the program's own clauses
/// from those that the compiler adds.
std::vector<cc::ScalarNote> find_lost_scalars_in_gimple(std::string_view original,
                                                        std::string_view gimple);

}  // namespace tenure::fc
