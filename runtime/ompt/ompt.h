#pragma once

namespace tenure::runtime::ompt {

/// Asks libomp, once, whether it has an OMPT tool, and if so listens for it. This starts libomp.
void connect();

}  // namespace tenure::runtime::ompt
