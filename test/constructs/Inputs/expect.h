#pragma once

#include <stdio.h>
#include <unistd.h>

static inline void expect_equal(double actual, double expected, const char* text, int line) {
  if (actual == expected)
    return;
  fprintf(stderr, "line %d: %s is %.17g, not %.17g\n", line, text, actual, expected);
  _exit(1);
}

#define EXPECT_EQ(actual, expected) \
  expect_equal((double)(actual), (double)(expected), #actual, __LINE__)
#define EXPECT(condition) EXPECT_EQ(!!(condition), 1)
