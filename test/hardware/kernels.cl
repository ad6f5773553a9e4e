// The kernels of the programs that call the HSA runtime themselves.

kernel void empty(global long* unused) {}

kernel void map4(global long* arrays) {
  for (int i = 0; i < 4; ++i)
    ++arrays[16 * i];
}
