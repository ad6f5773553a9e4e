#pragma once

#include <map>

#include "common/base/host_range.h"

namespace tenure::check {

/// A value for each of some disjoint ranges. A value that `is_empty()` is dropped.
template <class Value>
class RangeMap {
 public:
  /// Calls `visit(part, value)` for each piece that the range overlaps. A change to the value holds
  /// for the whole piece.
  template <class Visit>
  void visit(Range range, const Visit& visit) {
    for (auto piece = pieces_.upper_bound(range.begin);
         !range.empty() && piece != pieces_.end() && piece->second.begin < range.end;) {
      visit(Range{piece->second.begin, piece->first}.clipped_to(range), piece->second.value);
      piece = piece->second.value.is_empty() ? pieces_.erase(piece) : std::next(piece);
    }
  }

  /// The same for the pieces of exactly that range, its gaps included.
  template <class Change>
  void change(Range range, const Change& change) {
    for (HostAddress at = range.begin; at < range.end;) {
      auto piece = pieces_.upper_bound(at);
      if (piece == pieces_.end() || piece->second.begin > at) {
        const HostAddress end = piece != pieces_.end() ? piece->second.begin : range.end;
        piece = pieces_.emplace_hint(piece, std::min(end, range.end), Piece{at});
      }
      if (piece->second.begin < at)
        split(piece, at);
      if (piece->first > range.end)
        piece = split(piece, range.end);
      change(Range{at, piece->first}, piece->second.value);
      at = piece->first;
      if (piece->second.value.is_empty())
        pieces_.erase(piece);
    }
  }

 private:
  struct Piece {
    HostAddress begin = 0;
    Value value;
  };
  /// By their ends.
  using Pieces = std::map<HostAddress, Piece>;

  /// The result is the part before `at`.
  typename Pieces::iterator split(typename Pieces::iterator piece, HostAddress at) {
    const auto before = pieces_.emplace_hint(piece, at, piece->second);
    piece->second.begin = at;
    return before;
  }

  Pieces pieces_;
};

}  // namespace tenure::check
