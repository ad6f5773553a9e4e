// Correct programs in which every map, update, reduction, atomic and barrier is needed, so that
// mutants.py can take any one of them away. Each returns whether its result is right.

// Each directive keeps to one line, for the patterns that change it.
// clang-format off
// NOLINTBEGIN(bugprone-integer-division): each divides exactly.

#include <omp.h>

enum { N = 192, kSide = 12, kBins = 8, kTeam = 64 };

static double x[N], y[N], z[N];
static int keys[N];

static void prepare(void) {
  for (int i = 0; i < N; ++i) {
    x[i] = i + 1;
    y[i] = 2 * i + 3;
    z[i] = -1;
    keys[i] = i * 7 % 61 + 1;
  }
}

int case_axpy(void) {
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : y)
  for (int i = 0; i < N; ++i)
    y[i] += 2 * x[i];
  return y[5] == 25;
}

int case_dot(void) {
  double sum = 1;
#pragma omp target teams distribute parallel for map(to : x) map(to : y) map(tofrom : sum) reduction(+ : sum)
  for (int i = 0; i < N; ++i)
    sum += x[i] * (y[i] > 0);
  return sum == 1 + N * (N + 1) / 2;
}

int case_extremes(void) {
  int low = 1000, high = 0;
#pragma omp target teams distribute parallel for map(to : keys) map(tofrom : low) map(tofrom : high) reduction(min : low) reduction(max : high)
  for (int i = 0; i < N; ++i) {
    low = keys[i] < low ? keys[i] : low;
    high = keys[i] > high ? keys[i] : high;
  }
  return low == 1 && high == 61;
}

int case_histogram(void) {
  int bins[kBins] = {0};
#pragma omp target teams distribute parallel for map(to : keys) map(tofrom : bins)
  for (int i = 0; i < N; ++i) {
#pragma omp atomic
    bins[keys[i] % kBins] += 1;
  }
  int total = 0;
  for (int i = 0; i < kBins; ++i)
    total += bins[i];
  return total == N;
}

int case_scatter(void) {
  float forces[kBins] = {0};
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : forces)
  for (int i = 0; i < N; ++i) {
#pragma omp atomic
    forces[i % kBins] += x[i];
#pragma omp atomic
    forces[(i + 1) % kBins] -= x[i];
  }
  return forces[1] == N / kBins;
}

int case_compact(void) {
  int count = 0;
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : count) map(tofrom : z)
  for (int i = 0; i < N; ++i) {
    if (x[i] > N / 2) {
      int slot;
#pragma omp atomic capture
      slot = count++;
      z[(unsigned)slot % N] = x[i];
    }
  }
  return count == N / 2 && z[0] > N / 2 && z[N - 1] == -1;
}

int case_stencil(void) {
#pragma omp target teams distribute parallel for collapse(2) map(to : x) map(tofrom : z)
  for (int row = 1; row < kSide - 1; ++row)
    for (int column = 1; column < kSide - 1; ++column) {
      const int at = row * kSide + column;
      z[at] = x[at - 1] + x[at + 1] + x[at - kSide] + x[at + kSide];
    }
  return z[0] == -1 && z[kSide + 1] == 4 * x[kSide + 1];
}

int case_rows(void) {
  double sums[kSide];
#pragma omp target teams distribute map(to : x) map(from : sums)
  for (int row = 0; row < kSide; ++row) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int column = 0; column < kSide; ++column)
      sum += x[row * kSide + column];
    sums[row] = sum;
  }
  return sums[0] == kSide * (kSide + 1) / 2;
}

int case_reverse(void) {
#pragma omp target teams num_teams(N / kTeam) map(tofrom : x)
  {
    double tile[kTeam];
#pragma omp parallel
    {
      const int first = omp_get_team_num() * kTeam;
      for (int i = omp_get_thread_num(); i < kTeam; i += omp_get_num_threads())
        tile[i] = x[first + i] + 1;
#pragma omp barrier
      for (int i = omp_get_thread_num(); i < kTeam; i += omp_get_num_threads())
        x[first + i] = tile[kTeam - 1 - i];
    }
  }
  return x[0] == kTeam + 1;
}

int case_tree(void) {
  double total;
#pragma omp target parallel num_threads(kTeam) map(to : x) map(alloc : z) map(from : total)
  {
    const int self = omp_get_thread_num();
    z[self] = x[self];
    for (int half = kTeam / 2; half > 0; half /= 2) {
#pragma omp barrier
      if (self < half)
        z[self] += z[self + half];
    }
    if (self == 0)
      total = z[0];
  }
  return total == kTeam * (kTeam + 1) / 2;
}

int case_scan(void) {
#pragma omp target parallel num_threads(kTeam) map(tofrom : keys[0 : kTeam])
  {
    const int self = omp_get_thread_num();
    for (int step = 1; step < kTeam; step *= 2) {
      const int before = self >= step ? keys[self - step] : 0;
#pragma omp barrier
      keys[self] += before;
#pragma omp barrier
    }
  }
  return keys[2] == 1 + 8 + 15;
}

int case_broadcast(void) {
  double scale;
#pragma omp target parallel num_threads(kTeam) map(to : y) map(alloc : scale) map(from : z[0 : kTeam])
  {
    const int self = omp_get_thread_num();
    if (self == 0)
      scale = y[1] * 2;
#pragma omp barrier
    z[self] = scale * self;
  }
  return z[3] == 30;
}

int case_count_in_team(void) {
  int count, seen;
#pragma omp target parallel num_threads(kTeam) map(to : keys) map(alloc : count) map(from : seen)
  {
    if (omp_get_thread_num() == 0)
      count = 0;
#pragma omp barrier
#pragma omp atomic
    count += keys[omp_get_thread_num()] > 0;
#pragma omp barrier
    if (omp_get_thread_num() == 0)
      seen = count;
  }
  return seen == kTeam;
}

int case_steps(void) {
#pragma omp target data map(to : x) map(tofrom : y)
  for (int step = 0; step < 3; ++step) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      y[i] += x[i];
    x[0] += 1;
#pragma omp target update to(x[0 : 1])
  }
  return y[0] == 9;
}

int case_resident(void) {
#pragma omp target enter data map(to : x) map(alloc : z)
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    z[i] = x[i] * x[i];
#pragma omp target exit data map(release : x) map(from : z)
  return z[3] == 16;
}

int case_fetch(void) {
  int is_right;
#pragma omp target data map(alloc : x) map(alloc : z)
  {
#pragma omp target update to(x)
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      z[i] = -x[i];
#pragma omp target update from(z)
    is_right = z[3] == -4;
  }
  return is_right;
}

#pragma omp declare target
double factor = 1;
#pragma omp end declare target

int case_global(void) {
  factor = 3;
#pragma omp target update to(factor)
#pragma omp target teams distribute parallel for map(tofrom : x)
  for (int i = 0; i < N; ++i)
    x[i] *= factor;
  return x[1] == 6;
}

int case_jacobi(void) {
  double change = 0;
#pragma omp target data map(tofrom : x) map(alloc : z)
  for (int step = 0; step < 2; ++step) {
#pragma omp target teams distribute parallel for map(tofrom : change) reduction(+ : change)
    for (int i = 1; i < N - 1; ++i) {
      z[i] = (x[i - 1] + x[i + 1]) / 2 + 1;
      change += z[i] - x[i];
    }
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N - 1; ++i)
      x[i] = z[i];
  }
  return x[9] == 12 && change == 2 * (N - 2) - 1;
}

int case_members(void) {
  struct {
    int count;
    double* values;
  } list = {N, y};
  double* from = x;
#pragma omp target teams distribute parallel for map(to : from[0 : N]) map(tofrom : list.values[0 : N])
  for (int i = 0; i < N; ++i)
    list.values[i] -= from[i];
  return y[4] == 6;
}

int case_teams_only(void) {
  long total = 0, odd = 0;
#pragma omp target teams distribute num_teams(4) map(to : keys) map(tofrom : total) map(tofrom : odd) reduction(+ : total)
  for (int i = 0; i < N; ++i) {
    total += keys[i] > 0;
#pragma omp atomic
    odd += i % 2;
  }
  return total == N && odd == N / 2;
}

int case_host_step(void) {
#pragma omp target data map(tofrom : y)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      y[i] += 1;
#pragma omp target update from(y)
    y[0] *= 10;
#pragma omp target update to(y)
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      y[i] += 1;
  }
  return y[0] == 41;
}

int case_product(void) {
  float product = 1;
  int all = 1;
#pragma omp target parallel for map(to : keys) map(tofrom : product) map(tofrom : all) reduction(* : product) reduction(& : all)
  for (int i = 0; i < N; ++i) {
    product *= i < 4 ? 2 : 1;
    all &= keys[i] < 61;
  }
  return product == 16 && all == 0;
}

int case_matrix_vector(void) {
  double result[kSide] = {1};
#pragma omp target teams distribute parallel for map(to : x) map(to : y[0 : kSide]) map(tofrom : result)
  for (int row = 0; row < kSide; ++row)
    for (int column = 0; column < kSide; ++column)
      result[row] += x[row * kSide + column] * (y[column] > 0);
  return result[0] == 1 + kSide * (kSide + 1) / 2;
}

int case_gather(void) {
  float picked[N];
#pragma omp target teams distribute parallel for map(to : keys) map(to : y) map(from : picked)
  for (int i = 0; i < N; ++i)
    picked[i] = (float)y[(unsigned)keys[i] % N];
  return picked[0] == 5;
}

int case_mean(void) {
  double sum = 0;
  int count = 0;
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : sum) map(tofrom : count) reduction(+ : sum)
  for (int i = 0; i < N; ++i) {
    if (x[i] <= 4) {
      sum += x[i];
#pragma omp atomic
      ++count;
    }
  }
  return sum / count == 2.5;
}

int case_in_the_background(void) {
  int length = N, scalar = 0;
  double* const copy = __builtin_calloc(N, sizeof *copy);
#pragma omp target enter data map(to : x)
#pragma omp target teams distribute parallel for map(from : copy[0 : length]) nowait
  for (int i = 0; i < N; ++i)
    copy[i] = x[i];
#pragma omp taskwait
  const int is_right = copy[5] == 6;
#pragma omp target map(tofrom : scalar)
  scalar += 1;
#pragma omp target exit data map(delete : x)
  return is_right && scalar == 1;
}

int case_device_memory(void) {
  const int device = omp_get_default_device();
  int first = 0, *const there = omp_target_alloc(sizeof first, device);
#pragma omp target is_device_ptr(there)
  *there = 7;
  omp_target_memcpy(&first, there, sizeof first, 0, 0, omp_get_initial_device(), device);
  omp_target_free(there, device);
  return first == 7;
}

// NOLINTEND(bugprone-integer-division)
