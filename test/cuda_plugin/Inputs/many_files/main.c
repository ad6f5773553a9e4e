int width(void), height(void);
#pragma omp declare target
int scaled(int);
#pragma omp end declare target

int main(void) {
  int w = width(), h = height(), area = 0;
#pragma omp target map(from : area)
  area = scaled(w * h);
  return area != 24;
}
