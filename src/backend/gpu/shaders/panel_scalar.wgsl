// The elements of a panel, which are real or complex.

alias Real = ${Real};

#if complex
alias Scalar = vec2<Real>;

fn from_real(a: Real) -> Scalar { return Scalar(a, 0); }
fn real_part(a: Scalar) -> Real { return a.x; }
fn imag_part(a: Scalar) -> Real { return a.y; }
fn conjugate(a: Scalar) -> Scalar { return Scalar(a.x, -a.y); }
fn times(a: Scalar, b: Scalar) -> Scalar { return Scalar(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// Scaled first, so that the squares neither overflow nor vanish.
fn over(a: Scalar, b: Scalar) -> Scalar {
  let unit = b / max(abs(b.x), abs(b.y));
  return times(a, conjugate(unit)) / (b.x * unit.x + b.y * unit.y);
}
#else
alias Scalar = Real;

fn from_real(a: Real) -> Scalar { return a; }
fn real_part(a: Scalar) -> Real { return a; }
fn imag_part(a: Scalar) -> Real { return 0; }
fn conjugate(a: Scalar) -> Scalar { return a; }
fn times(a: Scalar, b: Scalar) -> Scalar { return a * b; }

// A GPU's quotient may be off in its last places. One correction makes that of equal rows exact,
// so that they cancel.
fn over(a: Scalar, b: Scalar) -> Scalar {
  let rough = a / b;
  return rough + fma(-rough, b, a) / b;
}
#end
