// Adds n terms that are each too small to change `start`. Kahan's summation keeps them,
// unless the compiler may simplify the correction to zero.
double add_up(double start, int n, const double* terms) {
  double sum = start;
  double lost = 0;
  for (int i = 0; i < n; ++i) {
    const double term = terms[i] - lost;
    const double next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}
