// Three transposes of doubles, whose requests, sectors and passes the vendors' profilers count too.

#include <stdlib.h>

enum { kTile = 32, kSide = 128, kCount = kSide * kSide };

static void naive(const double* from, double* to) {
#pragma omp target teams distribute parallel for collapse(2) map(to : from[ : kCount]) \
    map(from : to[ : kCount])
  for (int row = 0; row < kSide; ++row)
    for (int column = 0; column < kSide; ++column)
      to[column * kSide + row] = from[row * kSide + column];
}

static void tiled(const double* from, double* to) {
#pragma omp target teams distribute collapse(2) map(to : from[ : kCount]) map(from : to[ : kCount])
  for (int top = 0; top < kSide; top += kTile) {
    for (int left = 0; left < kSide; left += kTile) {
      double tile[kTile][kTile];
#pragma omp parallel for schedule(static, 1)
      for (unsigned i = 0; i < kTile * kTile; ++i)
        tile[i % kTile][i / kTile] = from[(top + i / kTile) * kSide + left + i % kTile];
#pragma omp parallel for schedule(static, 1)
      for (unsigned i = 0; i < kTile * kTile; ++i)
        to[(left + i / kTile) * kSide + top + i % kTile] = tile[i / kTile][i % kTile];
    }
  }
}

static void padded(const double* from, double* to) {
#pragma omp target teams distribute collapse(2) map(to : from[ : kCount]) map(from : to[ : kCount])
  for (int top = 0; top < kSide; top += kTile) {
    for (int left = 0; left < kSide; left += kTile) {
      double tile[kTile][kTile + 1];
#pragma omp parallel for schedule(static, 1)
      for (unsigned i = 0; i < kTile * kTile; ++i)
        tile[i % kTile][i / kTile] = from[(top + i / kTile) * kSide + left + i % kTile];
#pragma omp parallel for schedule(static, 1)
      for (unsigned i = 0; i < kTile * kTile; ++i)
        to[(left + i / kTile) * kSide + top + i % kTile] = tile[i / kTile][i % kTile];
    }
  }
}

int main(void) {
  static double from[kCount], to[kCount];
  void (*const transposes[])(const double*, double*) = {naive, tiled, padded};
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < kCount; ++i)
      from[i] = i + round;
    transposes[round](from, to);
    for (int i = 0; i < kCount; ++i)
      if (to[i] != from[i % kSide * kSide + i / kSide])
        return EXIT_FAILURE;
  }
}
