// Each slow kernel gets its advice, and the same kernel gets none once it is mended.
// RUN: %compile -gline-tables-only
// RUN: env TENURE_SIM_COMPUTE_UNITS=16 tenure run --kernels --sim-report %t.1 -- %t 2> %t.text
// RUN: %{python} %S/Inputs/list_costs.py %t.1 advice | FileCheck %s

// The figures do not depend on how many threads share the teams.
// RUN: env TENURE_SIM_COMPUTE_UNITS=16 TENURE_SIM_THREADS=5 tenure run --kernels -- %t 2>&1 \
// RUN:   | diff - %t.text

enum { kRows = 4096, kColumns = 128, kCount = 16384 };

static double a[kRows][kColumns], b[kRows][kColumns], x[kCount], y[kCount];
static int order[kCount];
static struct {
  float mass, speed[3], place[3], charge;
} bodies[kCount];
static float masses[kCount];

// CHECK:      slow_rows: {{.*}}pairs.c:[[#@LINE+6]]: neighbouring threads read a[] 1,024 bytes apart: swap the two loops, or collapse them
// CHECK-NEXT: slow_rows: {{.*}}pairs.c:[[#@LINE+5]]: neighbouring threads write b[] 1,024 bytes apart
static void slow_rows(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < n; ++j)
      b[i][j] = 2 * a[i][j];
}

// CHECK-NEXT: mended_rows: none
static void mended_rows(int n) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < n; ++j)
      b[i][j] = 2 * a[i][j];
}

// CHECK-NEXT: halo: {{.*}} read a[] 1,024 bytes apart: if this is an edge of the array, as a halo is
static void halo(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kRows; ++i)
    y[i] = a[i][n - 1];
}

// CHECK-NEXT: slow_short_loop: 40 iterations fill 1 of 16 {{multiprocessors|compute units}}: add collapse(2)
static void slow_short_loop(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 40; ++i)
    for (int j = 0; j < n; ++j)
      b[j][i] = 2 * a[j][i];
}

// CHECK-NEXT: mended_short_loop: none
static void mended_short_loop(int n) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < 40; ++i)
      b[j][i] = 2 * a[j][i];
}

// CHECK-NEXT: slow_structures: {{.*}} read bodies[] 32 bytes apart: give each member of a structure an array of its own
static void slow_structures(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = bodies[i].mass;
}

// CHECK-NEXT: mended_structures: none
static void mended_structures(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = masses[i];
}

// CHECK-NEXT: slow_gather: {{.*}} read x[] in scattered places, {{.*}}: sort or renumber
static void slow_gather(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = x[order[i]];
}

// CHECK-NEXT: mended_gather: none
static void mended_gather(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = x[order[i]];
}

// CHECK-NEXT: slow_sum: {{.*}} an atomic at total, {{.*}}: use a reduction clause, such as reduction(+: total)
static double slow_sum(void) {
  double total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int i = 0; i < kCount; ++i) {
#pragma omp atomic
    total += x[i];
  }
  return total;
}

// CHECK-NEXT: mended_sum: none
static double mended_sum(void) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < kCount; ++i)
    total += x[i];
  return total;
}

// CHECK-NEXT: slow_serial: one thread does all the work: write `target teams distribute parallel for`
static void slow_serial(void) {
#pragma omp target
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_one_team: 1 team fills 1 of 16 {{.*}}: add `teams distribute`
static void slow_one_team(void) {
#pragma omp target parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_one_thread: only one thread of each team works: add `parallel for`
static void slow_one_thread(void) {
#pragma omp target teams distribute
  for (int i = 0; i < 1024; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_few_teams: 2 teams fill 2 of 16 {{.*}}: raise num_teams
static void slow_few_teams(void) {
#pragma omp target teams distribute parallel for num_teams(2)
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_narrow_teams: only 8 threads of each team work, {{.*}}: raise thread_limit
static void slow_narrow_teams(void) {
#pragma omp target teams distribute parallel for thread_limit(8)
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_chunks: {{.*}} read x[] 128 bytes apart: write schedule(static, 1)
// CHECK-NEXT: slow_chunks: {{.*}} write y[] 128 bytes apart
static void slow_chunks(void) {
#pragma omp target teams distribute parallel for dist_schedule(static, 1024) schedule(static, 16)
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// This mends the last six.
// CHECK-NEXT: mended_directive: none
static void mended_directive(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i)
    y[i] = 2 * x[i];
}

// CHECK-NEXT: slow_branches: {{.*}}pairs.c:[[#@LINE+7]]: {{4|8}} of a {{warp|wave}}'s {{32|64}} lanes are active here
static void slow_branches(int steps) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i) {
    double value = x[i];
    if (i % 8 == 0)
      for (int step = 0; step < steps; ++step)
        value = (value * value + 0.1) * (value - 0.3) * 0.5;
    y[i] = value;
  }
}

// CHECK-NEXT: mended_branches: none
static void mended_branches(int steps) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount; ++i) {
    double value = x[i];
    if (i / 64 % 8 == 0)
      for (int step = 0; step < steps; ++step)
        value = (value * value + 0.1) * (value - 0.3) * 0.5;
    y[i] = value;
  }
}

// CHECK-NEXT: slow_private_array: each thread has 2{{.*}} KiB of scratch
static void slow_private_array(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4096; ++i) {
    double powers[256];
    powers[0] = 1;
    for (int k = 1; k < n; ++k)
      powers[k] = powers[k - 1] * x[i];
    y[i] = powers[order[i] % n];
  }
}

// CHECK-NEXT: mended_private_array: none
static void mended_private_array(int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4096; ++i) {
    double power = 1;
    for (int k = 1; k <= order[i] / 64 % n; ++k)
      power *= x[i];
    y[i] = power;
  }
}

// The optimiser cannot see where this leads, so it leaves a kernel that calls it generic.
#pragma omp begin declare target
static double one_more(int row) { return 1.0 + row; }
static double (*volatile weight_of)(int) = one_more;
#pragma omp end declare target

// CHECK-NEXT: slow_generic: the kernel is in generic mode, {{.*}} write one `teams distribute parallel for`
static void slow_generic(void) {
#pragma omp target teams distribute
  for (int i = 0; i < 64; ++i) {
    const double weight = weight_of(i);
#pragma omp parallel for
    for (int j = 0; j < 128; ++j)
      b[i][j] = weight * a[i][j];
  }
}

// CHECK-NEXT: mended_generic: none
static void mended_generic(void) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < 64; ++i)
    for (int j = 0; j < 128; ++j)
      b[i][j] = (1.0 + i) * a[i][j];
}

// These are as good as they can be, though not ideal.
// CHECK-NEXT: fine_stencil: none
// CHECK-NEXT: fine_complex: none
// CHECK-NEXT: fine_scalar: none
// CHECK-NEXT: end
static void fine_stencil(void) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < 100; ++i)
    for (int j = 1; j < 100; ++j)
      b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1];
}

static void fine_complex(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < kCount / 2; ++i)
    y[i] = x[2 * i] * x[2 * i] + x[2 * i + 1] * x[2 * i + 1];
}

static void fine_scalar(void) {
#pragma omp target
  y[0] = x[0] + x[1];
}

int main(int argc, char** argv) {
  for (int i = 0; i < kCount; ++i) {
    x[i] = 0.5;
    order[i] = i * i % 16381;
  }
  slow_rows(16 * argc);
  mended_rows(16 * argc);
  halo(argc);
  slow_short_loop(128 * argc);
  mended_short_loop(128 * argc);
  slow_structures();
  mended_structures();
  slow_gather();
  for (int i = 0; i < kCount; ++i)
    order[i] = i;
  mended_gather();
  slow_serial();
  slow_one_team();
  slow_one_thread();
  slow_few_teams();
  slow_narrow_teams();
  slow_chunks();
  mended_directive();
  slow_branches(32 * argc);
  mended_branches(32 * argc);
  slow_private_array(16 * argc);
  mended_private_array(16 * argc);
  slow_generic();
  mended_generic();
  fine_stencil();
  fine_complex();
  fine_scalar();
  return slow_sum() != 0.5 * kCount || mended_sum() != 0.5 * kCount;
}
