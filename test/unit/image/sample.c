#include <stdio.h>

__attribute__((visibility("default"))) int answer = 42;
__attribute__((visibility("default"))) int zeroed[100];
__attribute__((visibility("default"))) int greet(void) { return puts("hello"); }
