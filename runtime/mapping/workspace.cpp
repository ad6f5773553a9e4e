#include "runtime/mapping/workspace.h"

#include <pthread.h>

namespace tenure::runtime {

Workspace* BorrowedWorkspace::create() {
  static const pthread_key_t at_thread_exit = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { delete std::exchange(idle_, nullptr); });
    return key;
  }();
  // The value only has to be other than null. Without "()" the staging buffer stays untouched.
  pthread_setspecific(at_thread_exit, &at_thread_exit);
  return new Workspace;
}

void BorrowedWorkspace::tidy_and_return() {
  if (idle_ != nullptr || is_oversized()) {
    delete workspace_;
    return;
  }
  workspace_->staging.release();
  workspace_->has_staged = false;
  idle_ = workspace_;
}

}  // namespace tenure::runtime
