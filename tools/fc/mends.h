#pragma once

// Small changes to what flang 22 makes, each of which stands in for an option that it lacks. They
// work on text, a line at a time.

#include <string>
#include <string_view>

namespace tenure::fc {

inline constexpr size_t kNowhere = std::string_view::npos;

/// For HLFIR in MLIR's generic form. flang tells the runtime only the names that a clause spells
/// out, and calls every construct's file "FIRModule".
std::string name_maps_and_file(std::string_view hlfir);

/// The same. flang gives no debug information to a region in an included file, since its place
/// also says where that was included.
std::string without_inclusions(std::string_view hlfir);

/// The same. flang cannot lower `depend` on `target update`, `enter data` or `exit data`. Such a
/// directive is made to wait for its dependences and then to run at once, which OpenMP allows.
std::string wait_before_transfers(std::string_view hlfir);

/// The same. Gives the module the processor that another module is for.
std::string with_attributes_of(std::string_view other, std::string_view hlfir);

// The rest are for LLVM's IR.

/// flang tells the runtime the place of every construct but `target`.
std::string place_target_regions(std::string_view ir);

/// The functions of a reduction have no debug information, yet some of their instructions have the
/// lines of another function. That is invalid once they are inlined.
std::string without_borrowed_lines(std::string_view ir);

/// Gives them to each function that it defines.
std::string add_attributes(std::string_view ir, std::string_view attributes);
/// The same for `noinline optnone`, which a function that must be inlined cannot have.
std::string keep_unoptimised(std::string_view ir);

/// For AMD, LLVM 22 gives a local variable that is made as a function runs the address that it has
/// in the whole warp's stack, and not in the lane's.
std::string suit_to_amd(std::string_view ir);

/// flang leaves intrinsics for mathematics that NVIDIA's code generator does not have, and makes
/// line tables that ptxas takes only for a debugger.
std::string suit_to_nvidia(std::string_view ir);

}  // namespace tenure::fc
