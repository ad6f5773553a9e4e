// For host.py. A case gives zero if its result is right, and follows the advice if `mended` is set.

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their clauses.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300 };

static int table[N];

struct Point {
  double x, y, weight;
};

#pragma omp declare target
int counter;
#pragma omp end declare target

static void fill(int* to, int value) {
#pragma omp target teams distribute parallel for map(from : to[0 : N])
  for (int i = 0; i < N; ++i)
    to[i] = value;
}

// stale a: `#pragma omp target update from(a)`
static int read_while_mapped(int mended) {
  int a[N] = {0}, seen = 0;
#pragma omp target data map(a)
  {
    fill(a, 1);
#pragma omp target update from(a) if (mended)
    seen = a[7];  // here
  }
  return seen != 1;
}

// stale a: use map(tofrom: a[0:N])
static int read_after_map(int mended) {
  int* a = calloc(N, sizeof *a);
  if (mended) {
#pragma omp target map(tofrom : a[0 : N])
    ++a[N - 1];
  } else {
#pragma omp target map(to : a[0 : N])
    ++a[N - 1];
  }
  const int last = a[N - 1];  // here
  free(a);
  return last != 1;
}

// stale table: `#pragma omp target update from(table)` before the `target exit data`
static int written_out_after_exit(int mended) {
#pragma omp target enter data map(to : table)
  fill(table, 1);
#pragma omp target update from(table) if (mended)
#pragma omp target exit data map(release : table)
  FILE* file = tmpfile();
  fwrite(table, sizeof table, 1, file);  // here
  return fclose(file);
}

// stale a: `#pragma omp target update from(a)`
static int one_element_of_a_vector(int mended) {
  float a[N] = {0}, twice[N];
#pragma omp target data map(a)
  {
#pragma omp target
    a[102] = 1;
#pragma omp target update from(a) if (mended)
    for (int i = 1; i < N; ++i)
      twice[i] = 2 * a[i];  // here
  }
  return twice[100 + 2 * mended] != 2;
}

// stale a: `#pragma omp target update from(a)`
static int copied_on_the_host(int mended) {
  int a[N] = {0};
#pragma omp target data map(a)
  {
    fill(a, 1);
#pragma omp target update from(a) if (mended)
    memcpy(table, a, sizeof a);  // here
  }
  return table[0] != 1;
}

// stale counter: `#pragma omp target update from(counter)`
static int declared(int mended) {
#pragma omp target
  ++counter;
#pragma omp target update from(counter) if (mended)
  return counter != 1;  // here
}

// stale a: use map(tofrom: a)
static int sent_again(int mended) {
  int a[N] = {0}, first = 0;
  if (mended) {
#pragma omp target map(tofrom : a)
    a[0] = 1;
  } else {
#pragma omp target map(to : a)
    a[0] = 1;
  }
#pragma omp target map(to : a) map(from : first)
  first = a[0];  // here
  return first != 1;
}

// stale a: `#pragma omp target update from(a)` before the `target update`
static int overwritten(int mended) {
  int a[N] = {0};
#pragma omp target data map(a)
  {
    fill(a, 1);
#pragma omp target update from(a) if (mended)
#pragma omp target update to(a[0 : 2])
  }
  return a[1] != 1;  // here
}

// none
static int scratch(int mended) {
  int work[N + 1] = {0}, out[N];
  for (int round = 0; round < 2; ++round) {
#pragma omp target data map(to : work) map(from : out)
    {
#pragma omp target
      for (int i = 0; i <= N; ++i)
        work[i] = i + mended;
#pragma omp target
      for (int i = 0; i < N; ++i)
        out[i] = work[i];
    }
  }
  return out[N - 1] != N;
}

// none
static int host_writes_first(int mended) {
  int a[N] = {0}, sum = 0;
#pragma omp target data map(to : a)
  fill(a, 5);
  // The values are those that it had.
  for (volatile int i = 0; i < N / 2; ++i)
    a[i] = 0;
  // The C library was not compiled with checks.
  snprintf((char*)&a[N - 1], sizeof(int), "%d", mended);
  for (volatile int i = 0; i < N / 2; ++i)
    sum += a[i];
  return sum != 0 || a[N - 1] != '1';
}

// none
static int scope_begins_anew(int mended) {
  int sum = 0;
  for (int round = 0; round < 3; ++round) {
    int work[N];
    for (int i = 0; i < N; ++i)
      work[i] = mended;
#pragma omp target map(to : work) map(tofrom : sum)
    for (int i = 0; i < N; ++i)
      sum += work[i]++;
  }
  return sum != 3 * N;
}

// race table: `#pragma omp taskwait`
static int read_before_wait(int mended) {
#pragma omp target map(table) nowait
  table[9] = 1;
  if (mended) {
#pragma omp taskwait
  }
  const int seen = table[9];  // here
#pragma omp taskwait
  return seen != 1;
}

// race input: `#pragma omp taskwait`
static int written_before_wait(int mended) {
  int input[N] = {1}, output = 0;
#pragma omp target map(to : input) map(from : output) nowait depend(out : output)
  output = input[0];
  // To read what is only being sent is no race.
  table[0] = input[0];
  if (mended) {
#pragma omp taskwait depend(in : output)
  }
  input[0] = 2;  // here
#pragma omp taskwait
  return output != 1;
}

// race a: `#pragma omp taskwait`
static int freed_before_wait(int mended) {
  int* a = calloc(N, sizeof *a);
#pragma omp target map(a[0 : N]) nowait
  a[0] = 1;
  if (mended) {
#pragma omp taskwait
  }
  free(a);  // here
#pragma omp taskwait
  return 0;
}

// none
static int ordered_by_tasks(int mended) {
  int a[N] = {0}, other[N] = {0}, seen = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : a) shared(a)
    a[0] = mended;
#pragma omp target map(a) depend(inout : a) nowait
    a[0] += 1;
#pragma omp task depend(in : a) shared(a, seen)
    seen = a[0];
    other[0] = 1;
  }
  return seen != 2 || a[0] != 2 || other[0] != 1;
}

// uninitialized points: use map(tofrom: points)
static int member_never_set(int mended) {
  struct Point points[N], copy;
  for (int i = 0; i < N; ++i)
    points[i].weight = 1;
#pragma omp target data map(tofrom : points) if (mended)
#pragma omp target map(from : points)
  for (int i = 0; i < N; ++i)
    points[i].x = points[i].y = i;
  // Neither a copy of such bytes nor a read of the others is a mistake.
  const volatile size_t bytes = sizeof copy;
  memcpy(&copy, &points[3], bytes);
  const volatile struct Point* const third = &copy;
  table[0] = (int)third->x;
  return third->weight != 1;  // here
}

// none
static int halo_nobody_reads(int mended) {
  int a[N], sum = 0;
#pragma omp target map(from : a)
  for (int i = 2; i < N - 2; ++i)
    a[i] = mended;
  for (int i = 2; i < N - 2; ++i)
    sum += a[i];
  return sum != N - 4;
}

// uninitialized -: write all of it on the device
static int fetched_by_routine(int mended) {
  const int device = omp_get_default_device();
  int* there = omp_target_alloc(sizeof table, device);
#pragma omp target is_device_ptr(there)
  for (int i = 0; i < N - 1 + mended; ++i)
    there[i] = 1;
  omp_target_memcpy(table, there, 8, 0, sizeof table - 8, omp_get_initial_device(), device);
  omp_target_free(there, device);
  return table[1] != 1;  // here
}

// use-after-free a: keep the host's data until the mapping has ended
static int copied_after_free(int mended) {
  int* a = calloc(N, sizeof *a);
  int* volatile same = a;
#pragma omp target enter data map(to : a[0 : N])
  if (!mended)
    free(same);
#pragma omp target exit data map(from : a[0 : N])  // here
  if (mended)
    free(same);
  return 0;
}

// leak a: `#pragma omp target exit data map(delete: a[0:N])` before that
static int freed_while_mapped(int mended) {
  int* a = calloc(N, sizeof *a);
#pragma omp target enter data map(to : a[0 : N])
#pragma omp target exit data map(delete : a[0 : N]) if (mended)
  free(a);  // here
  // The allocator would put this in the same place.
  int* b = calloc(N + 2, sizeof *b);
#pragma omp target map(b[0 : N + 2])
  b[N + 1] = 1;
  const int last = b[N + 1];
  free(b);
  return last != 1;
}

__attribute__((noinline)) static int use_large_local(void) {
  int large[4 * N] = {0};
#pragma omp target map(large)
  large[0] = 1;
  return large[0] != 1;
}

// leak small: `#pragma omp target exit data map(delete: small)` before that
static int scope_left_while_mapped(int mended) {
  if (mended < 2) {
    int (*volatile again)(int) = scope_left_while_mapped;
    return again(mended + 2) + use_large_local();
  }
  int small[N] = {0};
#pragma omp target enter data map(to : small)  // here
#pragma omp target exit data map(delete : small) if (mended == 3)
  return 0;
}

// out-of-bounds a: [first:length:stride]
static int past_a_block(int mended) {
  int* a = calloc(N, sizeof *a);
#pragma omp target map(a[N - 10 : 11 - mended])  // here
  a[N - 1] = 1;
  free(a);
  return 0;
}

// out-of-bounds a: [first:length:stride]
static int past_one_of_many_small_blocks(int mended) {
  int* volatile blocks[N];
  for (int i = 0; i < N; ++i)
    blocks[i] = calloc(5, sizeof(int));
  int* a = blocks[N - 2];
#pragma omp target map(a[3 : 3 - mended])  // here
  a[3] = 1;
  for (int i = 0; i < N; ++i)
    free(blocks[i]);
  return 0;
}

// out-of-bounds start: [first:length:stride]
static int past_a_local(int mended) {
  int a[N] = {0}, *start = a + 1;
#pragma omp target map(start[0 : N - mended])  // here
  start[0] = 1;
  return a[1] != 1;
}

// out-of-bounds a: [first:length:stride]
static int past_an_array_of_variable_length(int mended) {
  int a[N + mended];
#pragma omp target map(from : a[0 : N + 1])  // here
  a[0] = 1;
  return a[0] != 1;
}

// out-of-bounds table: [first:length:stride]
static int past_a_global_by_strides(int mended) {
#pragma omp target data map(to : table)
  {
    if (mended) {
#pragma omp target update to(table[1 : 100 : 3])
    } else {
#pragma omp target update to(table[1 : 101 : 3])  // here
    }
  }
  return 0;
}

// lost count: add map(tofrom: count)
static int scalar_not_mapped(int mended) {
  int count = 0;
  if (mended) {
#pragma omp target map(tofrom : count)
    count = 4;
  } else {
#pragma omp target
    count = 4;
  }
  return count != 4;  // here
}

// lost sum: add map(tofrom: sum)
static int reduced_into_a_copy(int mended) {
  double sum = 0;
#pragma omp target map(tofrom : sum) if (mended)
  sum += mended ? 4 : 0;
  if (!mended) {
#pragma omp target
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 4; ++i)
      sum += 1;
  }
  return sum != 4;  // here
}

// none
static int copies_that_are_meant(int mended) {
  int i = 0, temporary = 0, own = mended, inner = mended;
#pragma omp target firstprivate(own)
  for (i = 0; i < N; ++i)
    table[i] = temporary = ++own;
#pragma omp target
#pragma omp parallel firstprivate(inner) num_threads(1)
  table[0] = temporary = ++inner;
  for (i = 0; i < 2; ++i)
    own += inner;
  return own != 3;
}

// device-memory -: omp_target_memcpy
static int device_pointer(int mended) {
  const int device = omp_get_default_device();
  int *there = omp_target_alloc(sizeof(int), device), copy = 0;
#pragma omp target is_device_ptr(there)
  *there = 1;
  omp_target_memcpy(&copy, there, sizeof copy, 0, 0, omp_get_initial_device(), device);
  const int value = *(mended ? &copy : there);  // here
  omp_target_free(there, device);
  return value != 1;
}

// NOLINTEND(bugprone-branch-clone)

#ifndef CASES
#define CASES
#endif

int main(int count, char** words) {
#define CASE(name)                  \
  if (strcmp(words[1], #name) == 0) \
    return name(count > 2);
  CASES
  return 2;
}
