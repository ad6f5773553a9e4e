// The messages that LIBOMPTARGET_INFO asks for, in the shape of LLVM's, which people search logs
// for.

#include "common/base/source_text.h"
#include "common/settings/info_mask.h"
#include "runtime/devices.h"
#include "runtime/listeners/listeners.h"

namespace tenure::runtime {
namespace {

using Change = events::MappingChange::Kind;
using Kind = events::Construct::Kind;

std::string_view clause_name(MapType type) {
  if (type.any(MapType::kAttach))
    return "attach";
  if (type.any(MapType::kLiteral) || type.all(MapType::kPrivate | MapType::kTo))
    return "firstprivate";
  if (type.any(MapType::kPrivate))
    return "private";
  if (type.all(MapType::kTo | MapType::kFrom))
    return "tofrom";
  if (type.any(MapType::kTo))
    return "to";
  if (type.any(MapType::kFrom))
    return "from";
  if (type.any(MapType::kDelete))
    return "delete";
  return type.any(MapType::kReturnAddress) ? "use_address" : "alloc";
}

std::string_view known_or_not(std::string_view text) { return text.empty() ? "unknown" : text; }

std::string_view name_of(const char* name) { return known_or_not(expression_of(name)); }

std::string count_of(std::optional<uint64_t> references) {
  return references ? std::to_string(*references) : "INF";
}

template <class... Args>
std::string line(int device, fmt::format_string<Args...> format, Args&&... args) {
  return fmt::format("omptarget device {} info: {}\n", device,
                     fmt::vformat(format, fmt::make_format_args(args...)));
}

class InfoPrinter final : public events::Listener {
 public:
  void construct_began(events::Construct& construct) override {
    constexpr std::string_view kActivities[] = {
        "Entering OpenMP kernel", "Entering OpenMP data region", "Exiting OpenMP data region",
        "Updating OpenMP data"};
    if (!wants(Info::kArguments) || construct.kind == Kind::kRoutine)
      return;
    std::string text =
        line(construct.device,
             "{} at {} with {} arguments:", kActivities[static_cast<int>(construct.kind)],
             known_or_not(location_of(construct.source)), construct.clauses.size());
    for (const events::Item& item : construct.clauses)
      text += line(construct.device, "{}({})[{}]{}", clause_name(item.type), name_of(item.name),
                   static_cast<int64_t>(item.host.size()),
                   item.type.any(MapType::kImplicit) ? " (implicit)" : "");
    print_verbatim(text);
  }

  void construct_ended(events::Construct& construct) override {
    if (!wants(Info::kTable) || construct.kind != Kind::kTarget)
      return;
    const std::string location = location_of(construct.source);
    print_table(
        *devices.find(construct.device),
        fmt::format("after the target region{}{}", location.empty() ? "" : " at ", location));
  }

  void mapping_changed(const events::MappingChange& change) override {
    const events::Item& item = change.item;
    if (change.kind == Change::kCreated && wants(Info::kMappingChanged))
      print_verbatim(line(change.device,
                          "Creating new map entry with HstPtrBase={:#x}, HstPtrBegin={:#x}, "
                          "TgtPtrBegin={:#x}, Size={}, Name={}",
                          item.base, item.host.begin, item.device, item.host.size(),
                          name_of(item.name)));
    else if (change.kind == Change::kRemoved && wants(Info::kMappingChanged))
      print_verbatim(
          line(change.device,
               "Removing map entry with HstPtrBegin={:#x}, TgtPtrBegin={:#x}, Size={}, Name={}",
               item.host.begin, item.device, item.host.size(), name_of(item.name)));
    else if ((change.kind == Change::kJoined || change.kind == Change::kLeft) &&
             wants(Info::kMappingExists))
      print_verbatim(line(change.device,
                          "Mapping exists{} with HstPtrBegin={:#x}, Size={}, DynRefCount={}, "
                          "HoldRefCount={} (after {}), Name={}",
                          item.type.any(MapType::kImplicit) ? " (implicit)" : "", item.host.begin,
                          item.host.size(), count_of(change.references), change.holds,
                          change.kind == Change::kJoined ? "entry" : "exit", name_of(item.name)));
    else if (change.kind == Change::kAbsent && wants(Info::kNoCounterpart))
      print_verbatim(line(change.device, "variable {} does not have a valid device counterpart",
                          name_of(item.name)));
  }

  void operation_began(events::Operation& copy) override {
    if (copy.work == events::Work::kToDevice && wants(Info::kCopies))
      print_verbatim(
          line(copy.to.device,
               "Copying data from host to device, HstPtr={:#x}, TgtPtr={:#x}, Size={}, Name={}",
               copy.from.address, copy.to.address, copy.bytes, name_of(copy.name)));
    else if (copy.work == events::Work::kFromDevice && wants(Info::kCopies))
      print_verbatim(
          line(copy.from.device,
               "Copying data from device to host, TgtPtr={:#x}, HstPtr={:#x}, Size={}, Name={}",
               copy.from.address, copy.to.address, copy.bytes, name_of(copy.name)));
  }
};

}  // namespace

void listen_for_info() {
  static constinit InfoPrinter printer;
  // A region prints its own launch, as it does under LLVM's libomptarget.
  if ((info_mask & ~static_cast<uint32_t>(Info::kLaunches)) != 0)
    events::subscribe(printer);
}

void print_table(DataEnvironment& environment, std::string_view occasion) {
  constexpr std::string_view kColumns = "{:<18} {:<18} {:<8} {:<11} {:<12} {}";
  const int device = environment.number();
  std::string rows;
  environment.table().for_each(MappingTable::kEverywhere, [&](const Mapping& mapping) {
    const std::string location = location_of(mapping.origin().construct);
    rows += line(device, kColumns, as_pointer(mapping.host().begin),
                 as_pointer(mapping.device().value()), mapping.host().size(),
                 count_of(mapping.references()), mapping.holds(),
                 fmt::format("{}{}{}", name_of(mapping.origin().name),
                             location.empty() ? "" : " at ", location));
  });
  print_verbatim(rows.empty() ? line(device, "OpenMP Host-Device pointer mappings table empty")
                              : line(device, "OpenMP Host-Device pointer mappings {}:", occasion) +
                                    line(device, kColumns, "Host Ptr", "Target Ptr", "Size (B)",
                                         "DynRefCount", "HoldRefCount", "Declaration") +
                                    rows);
}

}  // namespace tenure::runtime
