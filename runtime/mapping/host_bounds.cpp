#include "check/data/host_observer.h"
#include "common/base/source_text.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {

void cut_to_host_block(const Request& request, Item& item) {
  if (check::host_observer == nullptr || item.range.empty())
    return;
  item.range =
      check::host_observer->check_section({item.range, item.object(), expression_of(item.name),
                                           frame_of(SourcePlace::of(request.source()))});
}

}  // namespace tenure::runtime
