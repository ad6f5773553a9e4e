// Members, attached pointers, mappers, lambdas, strided updates and `declare target`.
// RUN: %compile && %run %t

#include <omp.h>
#include <stdint.h>

#include "expect.h"

#define PRESENT(address) omp_target_is_present(address, omp_get_default_device())

// NOLINTBEGIN(readability-simplify-boolean-expr): it objects to the negation within EXPECT.

struct Vector {
  int length;
  int* data;
};

struct Owner {
  int length;
  int* data;
};
#pragma omp declare mapper(Owner owner) map(owner, owner.data[0 : owner.length])

int linked[2] = {1, 2};
#pragma omp declare target link(linked)

#pragma omp declare target
int resident = 7;
#pragma omp end declare target

int* global_pointer;

static void members_keep_their_alignment() {
  struct {
    int skipped, first;
    double second;
    int last;
  } s = {1, 2, 3, 4};
  uintptr_t address = 1;
#pragma omp target map(tofrom : s.first, s.second) map(from : address)
  {
    s.second += s.first;
    address = reinterpret_cast<uintptr_t>(&s.second);
  }
  EXPECT(s.second == 5 && address % alignof(double) == 0 && !PRESENT(&s.first));
}

static void copies_leave_attached_pointers_alone() {
  int data[4] = {1, 2, 3, 4};
  Vector v = {4, data};
#pragma omp target enter data map(to : v, v.data[1 : 3])
  v.length = 3;
#pragma omp target update to(v)
#pragma omp target map(always, to : v)
  v.data[v.length] = 40, v.length = 2;
#pragma omp target update from(v)
  EXPECT(v.length == 2 && v.data == data && data[3] == 4);
#pragma omp target exit data map(from : v, v.data[1 : 3])
  EXPECT(v.data == data && data[3] == 40 && !PRESENT(&v) && !PRESENT(&data[1]));
}

static void a_pointer_is_not_left_mapped() {
  int data[2] = {1, 2};
  global_pointer = data;
#pragma omp target map(tofrom : global_pointer[0 : 2])
  global_pointer[1] += 10;
  EXPECT(data[1] == 12 && !PRESENT(data) && !PRESENT(&global_pointer));
}

static void mappers_count_references() {
  int first[2] = {1, 2};
  int second[2] = {3, 4};
  Owner owners[2] = {{2, first}, {2, second}};
  Owner one = owners[0];
#pragma omp target map(tofrom : owners[0 : 2])
  owners[1].data[1] += owners[0].data[0];
  EXPECT(second[1] == 5 && owners[1].data == second && !PRESENT(owners) && !PRESENT(second));

#pragma omp target data map(tofrom : one)
  {
#pragma omp target map(tofrom : one)
    one.data[0] = 10, one.length = 2;
    EXPECT(first[0] == 1);
#pragma omp target update from(one)
    EXPECT(first[0] == 10 && one.data == first);
  }
  EXPECT(!PRESENT(&one) && !PRESENT(first));

#pragma omp target enter data map(to : one)
#pragma omp target enter data map(to : one)
#pragma omp target exit data map(delete : one)
  EXPECT(!PRESENT(&one) && !PRESENT(first));
}

static void lambdas_refer_to_device_copies() {
  int x = 1;
  auto add = [&x](int amount) { x += amount; };
#pragma omp target data map(tofrom : x)
  {
#pragma omp target map(to : add) map(tofrom : x)
    add(2);
    EXPECT(x == 1);
  }
  EXPECT(x == 3);
}

static void strided_updates() {
  int a[4][8] = {};
#pragma omp target data map(to : a)
  {
#pragma omp target
    for (int i = 0; i < 32; ++i)
      a[i / 8][i % 8] = 1;
#pragma omp target update from(a[0 : 2 : 2][1 : 3 : 2])
#pragma omp target update from(a[3 : 1 : 1][4 : 2 : 1])
  }
  for (int row = 0; row < 4; ++row)
    for (int column = 0; column < 8; ++column)
      EXPECT(a[row][column] ==
             (row == 3 ? column == 4 || column == 5 : row != 1 && column % 2 == 1 && column < 7));
}

static void strided_updates_use_the_mapper() {
  int data[3] = {0, 0, 0};
  Owner owners[3] = {{1, &data[0]}, {1, &data[1]}, {1, &data[2]}};
#pragma omp target data map(to : owners[0 : 3])
  {
#pragma omp target map(alloc : data[0 : 1])
    data[0] = 1;
#pragma omp target map(alloc : data[1 : 1])
    data[1] = 1;
#pragma omp target update from(owners[0 : 2 : 2])
  }
  EXPECT(data[0] == 1 && data[1] == 0 && owners[0].data == data);
}

static void declared_variables() {
  EXPECT(PRESENT(&resident) && !PRESENT(linked));
  resident = 0;
#pragma omp target update from(resident)
  EXPECT(resident == 7);
#pragma omp target map(tofrom : linked, resident)
  linked[1] += ++resident;
#pragma omp target exit data map(delete : resident)
  EXPECT(linked[1] == 10 && resident == 7 && PRESENT(&resident) && !PRESENT(linked));
}

int main() {
  declared_variables();
  members_keep_their_alignment();
  copies_leave_attached_pointers_alone();
  a_pointer_is_not_left_mapped();
  mappers_count_references();
  lambdas_refer_to_device_copies();
  strided_updates();
  if (__clang_major__ >= 22)  // Older ones drop the stride.
    strided_updates_use_the_mapper();
}
// NOLINTEND(readability-simplify-boolean-expr)
