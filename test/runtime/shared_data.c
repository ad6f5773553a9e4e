// Sixteen threads map the same data, with nothing around them to keep it mapped.
// RUN: %compile -pthread && %run %t

#include <omp.h>
#include <pthread.h>

#include "expect.h"

enum { kThreads = 16, kRounds = 50, kLength = 10000 };

static int table[kLength];
// Not `table`: were that mapped anew by itself, OpenMP would leave `view` attached to its old copy.
static int addends[kLength];
static int totals[kThreads];
static struct {
  int* data;
} view = {table};

static void* work(void* argument) {
  const long me = (long)argument;
  for (int round = 0; round < kRounds; ++round) {
    int seen = 0;
#pragma omp target map(to : view, view.data[0 : kLength]) map(from : seen)
    seen = view.data[kLength - 1];
    EXPECT_EQ(seen, 7);
#pragma omp target data map(to : addends)
#pragma omp target map(tofrom : totals) map(alloc : addends[kLength - 1 : 1])
    totals[me] += addends[kLength - 1];
  }
  return NULL;
}

int main(void) {
  pthread_t threads[kThreads];
  table[kLength - 1] = addends[kLength - 1] = 7;
  for (long index = 0; index < kThreads; ++index)
    EXPECT_EQ(pthread_create(&threads[index], NULL, work, (void*)index), 0);
  for (int index = 0; index < kThreads; ++index)
    pthread_join(threads[index], NULL);
  for (int index = 0; index < kThreads; ++index)
    EXPECT_EQ(totals[index], 7 * kRounds);
  EXPECT(!omp_target_is_present(table, 0) && !omp_target_is_present(totals, 0));
  EXPECT(!omp_target_is_present(addends, 0));
}
