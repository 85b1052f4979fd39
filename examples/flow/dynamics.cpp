// Sadourny's energy-conserving scheme on a C grid with unit spacing, and three-stage Runge-Kutta.
#include <math.h>

#include "flow.h"

namespace {

constexpr Real kTimeStep = 0.14;
constexpr Real kCoriolis = 0.05;
constexpr Real kCoupling = 0.01;
constexpr Real kDiffusion = 0.15;
constexpr Real kEvaporation = 0.02;
constexpr Real kSaturation = 0.0105;
constexpr Real kWave = 6.283185307179586 / kSize;
constexpr Real kHalf = 0.5;

void fill_halo(Field& f) {
  for (int j = 1; j <= kSize; ++j) {
    f[j][0] = f[j][kSize];
    f[j][kSize + 1] = f[j][1];
  }
  for (int i = 0; i <= kSize + 1; ++i) {
    f[0][i] = f[kSize][i];
    f[kSize + 1][i] = f[1][i];
  }
}

template <class Formula>
void assign(Field& f, Formula formula) {
  for (int j = 1; j <= kSize; ++j) {
    for (int i = 1; i <= kSize; ++i) f[j][i] = formula(j, i);
  }
  fill_halo(f);
}

inline Real laplacian(const Field& f, int j, int i) {
  return f[j][i - 1] + f[j][i + 1] + f[j - 1][i] + f[j + 1][i] - 4 * f[j][i];
}

// `next` is `start`, moved for the time `dt` at the rates that `now` has.
void stage(const Model& m, const Layer& start, const Layer& now, const Layer& other, Real dt,
           Layer& next) {
  const auto& u = now.u;
  const auto& v = now.v;
  const auto& h = now.h;
  const auto& q = now.q;
  Field flux_x, flux_y, pv, head;
  assign(flux_x, [&](int j, int i) { return kHalf * (h[j][i - 1] + h[j][i]) * u[j][i]; });
  assign(flux_y, [&](int j, int i) { return kHalf * (h[j - 1][i] + h[j][i]) * v[j][i]; });
  assign(pv, [&](int j, int i) {
    const Real vorticity = v[j][i] - v[j][i - 1] - u[j][i] + u[j - 1][i];
    return (kCoriolis + vorticity) / (h[j][i] + h[j][i - 1] + h[j - 1][i] + h[j - 1][i - 1]);
  });
  assign(head, [&](int j, int i) {
    const Real squares = u[j][i] * u[j][i] + u[j][i + 1] * u[j][i + 1] + v[j][i] * v[j][i] +
                         v[j + 1][i] * v[j + 1][i];
    return m.gravity * (h[j][i] + m.hills[j][i]) + squares / 4;
  });
  assign(next.u, [&](int j, int i) {
    const Real turning = pv[j][i] * (flux_y[j][i - 1] + flux_y[j][i]) +
                         pv[j + 1][i] * (flux_y[j + 1][i - 1] + flux_y[j + 1][i]);
    const Real friction = m.viscosity * laplacian(u, j, i) - m.drag * u[j][i];
    const Real drive = m.forcing * m.jets[j] + kCoupling * (other.u[j][i] - u[j][i]);
    return start.u[j][i] + dt * (turning - (head[j][i] - head[j][i - 1]) + friction + drive);
  });
  assign(next.v, [&](int j, int i) {
    const Real turning = pv[j][i] * (flux_x[j - 1][i] + flux_x[j][i]) +
                         pv[j][i + 1] * (flux_x[j - 1][i + 1] + flux_x[j][i + 1]);
    const Real friction = m.viscosity * laplacian(v, j, i) - m.drag * v[j][i];
    const Real drive = kCoupling * (other.v[j][i] - v[j][i]);
    return start.v[j][i] + dt * (-turning - (head[j][i] - head[j - 1][i]) + friction + drive);
  });
  assign(next.h, [&](int j, int i) {
    const Real outflow = flux_x[j][i + 1] - flux_x[j][i] + flux_y[j + 1][i] - flux_y[j][i];
    return start.h[j][i] - dt * outflow;
  });
  assign(next.q, [&](int j, int i) {
    const Real east = u[j][i] * (q[j][i] - q[j][i - 1]) + u[j][i + 1] * (q[j][i + 1] - q[j][i]);
    const Real north = v[j][i] * (q[j][i] - q[j - 1][i]) + v[j + 1][i] * (q[j + 1][i] - q[j][i]);
    const Real source = kEvaporation * (Real(0.01) + m.hills[j][i] / 10 - q[j][i]) - rain(q[j][i]);
    return start.q[j][i] + dt * (source - kHalf * (east + north) + kDiffusion * laplacian(q, j, i));
  });
}

Real wave(int number, int index, Real phase) { return sin(kWave * Real(number * index) + phase); }

}  // namespace

Real rain(Real q) { return (q - kSaturation + fabs(q - kSaturation)) / 10; }

void initialise(Model& model) {
  for (int j = 1; j <= kSize; ++j) model.jets[j] = wave(3, j, 0);
  assign(model.hills, [](int j, int i) { return wave(1, j, 1) * wave(2, i, 2) / 12; });
  for (int k = 0; k < kLevels; ++k) {
    Layer& layer = model.layers[k];
    assign(layer.u, [&](int j, int) { return wave(3, j, 0) + wave(1, j, Real(k)) / 3; });
    assign(layer.v, [&](int, int i) { return wave(2, i, Real(k)) / 2 + wave(1, i, 3) / 3; });
    assign(layer.h, [&](int j, int i) { return 1 - model.hills[j][i]; });
    assign(layer.q, [&](int j, int i) { return (9 + wave(1, i + j, Real(k))) / 1000; });
  }
}

void advance(Model& model) {
  Layer(&state)[kLevels] = model.layers;
  for (Layer& layer : state) {
    fill_halo(layer.u);
    fill_halo(layer.v);
    fill_halo(layer.h);
    fill_halo(layer.q);
  }
  Layer first[kLevels], second[kLevels];
  for (int step = 0; step < kStepsPerOutput; ++step) {
    for (int k = 0; k < kLevels; ++k)
      stage(model, state[k], state[k], state[1 - k], kTimeStep / 3, first[k]);
    for (int k = 0; k < kLevels; ++k)
      stage(model, state[k], first[k], first[1 - k], kTimeStep / 2, second[k]);
    for (int k = 0; k < kLevels; ++k)
      stage(model, state[k], second[k], second[1 - k], kTimeStep, first[k]);
    for (int k = 0; k < kLevels; ++k) state[k] = first[k];
  }
}

Real energy(const Model& model) {
  Real sum = 0;
  for (const Layer& layer : model.layers) {
    for (int j = 1; j <= kSize; ++j) {
      for (int i = 1; i <= kSize; ++i)
        sum += layer.h[j][i] * (layer.u[j][i] * layer.u[j][i] + layer.v[j][i] * layer.v[j][i]);
    }
  }
  return sum / (2 * kLevels * kSize * kSize);
}
