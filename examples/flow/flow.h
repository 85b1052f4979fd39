// A small chaotic flow: two layers of shallow water on a periodic grid, driven by jets over hills,
// carrying moisture that rains out. Compile with -DREAL=float or -DREAL=double.
#pragma once

using Real = REAL;

constexpr int kSize = 24;
constexpr int kLevels = 2;
constexpr int kStepsPerOutput = 150;

// Rows and columns 1 to kSize are the domain; around them is a halo.
using Field = Real[kSize + 2][kSize + 2];

struct Layer {
  Field u;  // on the cells' west faces
  Field v;  // on their south faces
  Field h;
  Field q;
};

struct Model {
  Real gravity = 9.81;
  Real viscosity = 0.014;
  Real drag = 0.004;
  Real forcing = 0.06;

  Layer layers[kLevels] = {};
  Field hills = {};
  Real jets[kSize + 2] = {};
};

void initialise(Model& model);
void advance(Model& model);
Real rain(Real q);
Real energy(const Model& model);
