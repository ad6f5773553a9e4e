// 0, 1, 33 and 256 arguments arrive intact and in order.
// RUN: %compile && %run %t

#include "expect.h"

#define FOUR(X, p) X(p##0) X(p##1) X(p##2) X(p##3)
#define SIXTEEN(X, p) FOUR(X, p##0) FOUR(X, p##1) FOUR(X, p##2) FOUR(X, p##3)
#define THIRTY_TWO(X, p) SIXTEEN(X, p##0) SIXTEEN(X, p##1)
#define SIXTY_FOUR(X, p) THIRTY_TWO(X, p##0) THIRTY_TWO(X, p##1)
#define ALL(X) SIXTY_FOUR(X, a) SIXTY_FOUR(X, b) SIXTY_FOUR(X, c) SIXTY_FOUR(X, d)

#define DECLARE(name) unsigned name = seed++ * 2654435761U;
#define MIX(name) hash = hash * 31 + (name);

#pragma omp declare target
unsigned hash;
#pragma omp end declare target

static unsigned take_device_hash(void) {
#pragma omp target update from(hash)
  const unsigned taken = hash;
  hash = 0;
#pragma omp target update to(hash)
  return taken;
}

#define CHECK_WITH(statements)                 \
  {                                            \
    hash = 0;                                  \
    statements const unsigned expected = hash; \
    hash = 0;                                  \
    _Pragma("omp target"){statements};         \
    EXPECT_EQ(take_device_hash(), expected);   \
  }

static void check(unsigned seed) {
  ALL(DECLARE)
  CHECK_WITH(MIX(7))
  CHECK_WITH(MIX(a0000))
  CHECK_WITH(THIRTY_TWO(MIX, a0) MIX(b0000))
  CHECK_WITH(ALL(MIX))
}

int main(void) { check((unsigned)getpid()); }
