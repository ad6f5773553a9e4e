// What only C++ and MPI bring to the host's checks.
// RUN: %{python} -c "print('int MPI_Send() { return 0; } int MPI_Recv() { return 0; }' \
// RUN:   'int PMPI_Type_size(long t, int* n) { *n = t; return 0; }' \
// RUN:   'int PMPI_Type_get_extent(long t, long* b, long* n) { *b = 0, *n = t; return 0; }' \
// RUN:   'int PMPI_Type_get_true_extent(long t, long* b, long* n) { *b = 0, *n = t; return 0; }')" \
// RUN:   | cc -x c -c - -o %t.o
// RUN: %compile -gline-tables-only --check %t.o
// RUN: tenure check --findings %t.jsonl -- %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=JSON < %t.jsonl
// A checking build also runs by itself.
// RUN: %run %t

// A stand-in, whose types are their sizes.
extern "C" int MPI_Send(const void*, int, long, int, int, long);
extern "C" int MPI_Recv(void*, int, long, int, int, long, void*);

namespace {

constexpr int kCount = 50;

struct Array {
  Array() : values(new double[kCount]()) {}
  Array(const Array&) = delete;
  ~Array() { delete[] values; }

  double* values;
};

void exchange() {
  const Array halo;
  double* const out = halo.values;
#pragma omp target map(to : out[0 : kCount])
  out[0] = out[1] = 1;
  MPI_Recv(out, 1, sizeof *out, 0, 0, 0, nullptr);
  MPI_Send(out, 1, sizeof *out, 0, 0, 0);
  MPI_Send(out, kCount, sizeof *out, 0, 0, 0);
  // CHECK: warning: stale: the host reads out[1]
  // CHECK: host.cpp:[[@LINE-2]]:{{.*}} the host reads the old value
  // CHECK: host.cpp:[[@LINE-17]]:{{.*}} it is allocated here
  // CHECK: host.cpp:[[@LINE-10]]:{{.*}} called from here
  // JSON: "allocated_at":"{{[^"]*}}host.cpp:[[@LINE-19]]:
}

void add_up(double& total, double& unused) {
  total = 0;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    total += unused = i;
  unused = 0;
}
// CHECK: warning: lost: the host reads total, but a region has set only a copy of it
// CHECK: host.cpp:[[@LINE-4]]:{{.*}} the region sets its own copy

/// An exception leaves the flags of a stack frame behind.
void leave_early() {
  double local[kCount] = {};
#pragma omp target map(to : local)
  local[0] = 1;
  throw kCount;
}

}  // namespace

int main() {
  exchange();
  double total = 0;
  double unused = 0;
  add_up(total, unused);
  try {
    leave_early();
  } catch (int) {
    const Array last;
    return static_cast<int>(last.values[0]);
  }
  return 1;
}
