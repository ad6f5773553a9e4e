#pragma once

namespace tenure {

/// Whether exit() is among this thread's callers. A finaliser cannot otherwise tell exit from
/// dlclose, and a flag set by an exit handler depends on when that handler was registered. The
/// answer is no if a caller in between is dlclose, or has no unwind information.
bool called_from_exit();

}  // namespace tenure
