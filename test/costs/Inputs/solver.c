// A program with something for each part of the page: a race, a strided loop, a bank conflict, and
// an array that is sent again and again.

#include <stdio.h>

enum { kRows = 8192, kColumns = 128, kTile = 32 };

static double heat[kRows][kColumns], flux[kRows][kColumns];

static void diffuse(int columns) {
#pragma omp target teams distribute parallel for map(to : heat) map(flux)
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < columns; ++j)
      flux[i][j] = 0.25 * heat[i][j];
}

static void turn_tiles(void) {
#pragma omp target teams distribute map(flux)
  for (int top = 0; top < 64 * kTile; top += kTile) {
    double tile[kTile][kTile];
#pragma omp parallel for
    for (unsigned i = 0; i < kTile * kTile; ++i)
      tile[i % kTile][i / kTile] = flux[top + i / kTile][i % kTile];
#pragma omp parallel for
    for (unsigned i = 0; i < kTile * kTile; ++i)
      flux[top + i / kTile][i % kTile] = tile[i / kTile][i % kTile];
  }
}

static double total_flux(void) {
  double total = 0;
#pragma omp target teams distribute parallel for map(to : flux) map(total)
  for (int j = 0; j < kColumns; ++j)
    total += flux[0][j];
  return total;
}

int main(int argc, char** argv) {
  heat[0][0] = 100;
  for (int step = 0; step < 3; ++step)
    diffuse(argc > 1 ? 8 : kColumns);
  turn_tiles();
  printf("%g\n", total_flux());
}
