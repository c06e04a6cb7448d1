#include "simd/losses.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/losses.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/sign-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Beyond this argument exp(-x) is lost beside 1, and tanh is constant, in double precision.
constexpr double saturation = 50;

struct Job {
  const LossShape& shape;
  bool majorise;
  const double* u;
  const double* t;
  double* slope;
  double* curvature;
};

template <class D>
struct Derivatives {
  hn::Vec<D> slope;
  hn::Vec<D> curvature;
};

template <class D>
HWY_INLINE hn::Vec<D> saturated(D tag, hn::Vec<D> x) {
  return hn::Clamp(x, hn::Set(tag, -saturation), hn::Set(tag, saturation));
}

template <class D>
HWY_INLINE hn::Vec<D> direction(D tag, const LossShape& shape, hn::Vec<D> u) {
  if (shape.direction == LossDirection::sign) return sign(tag, u);
  const auto width = hn::Set(tag, shape.width);
  if (shape.direction == LossDirection::tanh) {
    return hn::CallTanh(tag, saturated(tag, hn::Div(u, width)));
  }
  return hn::IfThenElse(hn::Le(hn::Abs(u), width), hn::Set(tag, 1), hn::Set(tag, -1));
}

template <LossCurve Curve, class D>
HWY_INLINE Derivatives<D> of_margin(D tag, hn::Vec<D> order, hn::Vec<D> t) {
  const auto margin = saturated(tag, hn::Mul(order, t));
  const auto one = hn::Set(tag, 1);
  if constexpr (Curve == LossCurve::logistic) {
    const auto odds = hn::Exp(tag, margin);
    const auto pull = hn::Div(order, hn::Add(one, odds));
    return {hn::Neg(pull), hn::Mul(hn::Mul(pull, pull), odds)};
  } else if constexpr (Curve == LossCurve::hinge) {
    return {hn::IfThenElseZero(hn::Lt(margin, one), hn::Neg(order)), hn::Zero(tag)};
  } else {
    const auto pull = hn::Mul(order, hn::Exp(tag, hn::Neg(margin)));
    return {hn::Neg(pull), hn::Mul(order, pull)};
  }
}

template <LossCurve Curve, class D>
HWY_INLINE Derivatives<D> of_residual(D tag, const Job& job, hn::Vec<D> residual) {
  const auto one = hn::Set(tag, 1);
  const auto rate = hn::Set(tag, 1 / job.shape.width);
  const auto z = hn::Mul(residual, rate);
  if constexpr (Curve == LossCurve::squared) {
    return {hn::Mul(residual, hn::Set(tag, -2)), hn::Set(tag, 2)};
  } else if constexpr (Curve == LossCurve::log_cosh) {
    const auto pull = hn::Tanh(tag, saturated(tag, z));
    const auto bend = job.majorise ? hn::IfThenElse(hn::Eq(z, hn::Zero(tag)), one, hn::Div(pull, z))
                                   : hn::NegMulAdd(pull, pull, one);
    return {hn::Neg(pull), hn::Mul(bend, rate)};
  } else {
    const auto near = saturated(tag, z);
    const auto exponent = saturated(tag, hn::Mul(hn::Mul(near, near), hn::Set(tag, -0.5)));
    const auto bell = hn::Mul(hn::Exp(tag, exponent), rate);
    const auto bend = job.majorise ? one : hn::NegMulAdd(near, near, one);
    return {hn::Neg(hn::Mul(near, bell)), hn::Mul(hn::Mul(bend, bell), rate)};
  }
}

template <class D>
HWY_INLINE void store(D tag, const Derivatives<D>& result, const Job& job, std::size_t j) {
  hn::StoreU(result.slope, tag, job.slope + j);
  hn::StoreU(result.curvature, tag, job.curvature + j);
}

template <LossCurve Curve, class D>
HWY_INLINE void differentiate_at(D tag, const Job& job, std::size_t j) {
  const auto u = hn::LoadU(tag, job.u + j);
  const auto t = hn::LoadU(tag, job.t + j);
  if constexpr (Curve < LossCurve::squared) {
    store(tag, of_margin<Curve>(tag, direction(tag, job.shape, u), t), job, j);
  } else {
    store(tag, of_residual<Curve>(tag, job, hn::Sub(u, t)), job, j);
  }
}

template <LossCurve Curve>
HWY_INLINE void differentiate(const Job& job, std::size_t count) {
  const hn::ScalableTag<double> tag;
  std::size_t j = 0;
  for (; j + hn::Lanes(tag) <= count; j += hn::Lanes(tag)) differentiate_at<Curve>(tag, job, j);
  for (; j < count; ++j) differentiate_at<Curve>(hn::CappedTag<double, 1>(), job, j);
}

void loss_derivatives(const LossShape& shape, bool majorise, std::span<const double> u,
                      const double* t, std::span<double> slope, std::span<double> curvature) {
  const Job job{shape, majorise, u.data(), t, slope.data(), curvature.data()};
  switch (shape.curve) {
    case LossCurve::logistic:
      differentiate<LossCurve::logistic>(job, u.size());
      break;
    case LossCurve::hinge:
      differentiate<LossCurve::hinge>(job, u.size());
      break;
    case LossCurve::exponential:
      differentiate<LossCurve::exponential>(job, u.size());
      break;
    case LossCurve::squared:
      differentiate<LossCurve::squared>(job, u.size());
      break;
    case LossCurve::log_cosh:
      differentiate<LossCurve::log_cosh>(job, u.size());
      break;
    case LossCurve::error_entropy:
      differentiate<LossCurve::error_entropy>(job, u.size());
      break;
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(loss_derivatives);

void loss_derivatives(const LossShape& shape, bool majorise, std::span<const double> u,
                      std::span<const double> t, std::span<double> slope,
                      std::span<double> curvature) {
  HWY_DYNAMIC_DISPATCH(loss_derivatives)(shape, majorise, u, t.data(), slope, curvature);
}

}  // namespace pairstream::simd
#endif
