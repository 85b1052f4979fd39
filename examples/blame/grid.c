// The centres of n cells that fill the unit interval.
void make_grid(int n, double* x) {
  for (int i = 0; i < n; ++i) x[i] = (i + 0.5) / n;
}
