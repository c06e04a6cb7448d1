#include "models/pairs/block.hpp"

#include <algorithm>
#include <utility>

namespace pairstream::pairs {

Dense zero_weights(Form form, std::size_t width) {
  return {form == Form::difference ? 1 : width, width};
}

void restrict_to(Form form, Dense& weights) {
  if (form != Form::antisymmetric && form != Form::symmetric) return;
  const double sign = form == Form::symmetric ? 1 : -1;
  for (std::size_t i = 0; i < weights.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double mean = (weights[i][j] + sign * weights[j][i]) / 2;
      weights[j][i] = sign * mean;
      weights[i][j] = mean;
    }
  }
}

void Side::clear_labels() {
  outcomes.assign(simd::padded(size()), 0);
  weights.assign(simd::padded(size()), 0);
}

void PairBlock::cross(const Side& left, const Side& right, double factor) {
  matched_ = has_gaps_ = false;
  left_ = &left;
  right_ = &right;
  factor_ = factor;
  right_transposed_.reset(0, 0);
}

void PairBlock::match(const Side& left, const Side& right) {
  cross(left, right, 1);
  matched_ = true;
}

const Dense& PairBlock::gaps() {
  if (std::exchange(has_gaps_, true)) return gaps_;
  if (matched_) {
    simd::reshape(gaps_, 1, left_->size());
    std::ranges::copy(left_->outcomes, gaps_[0].begin());
  } else {
    simd::outer_gap(std::span(left_->outcomes).first(left_->size()), right_->outcomes, gaps_);
  }
  return gaps_;
}

void PairBlock::clear_values() { values.reset(gaps().rows(), gaps().columns()); }

void PairBlock::weigh(Dense& entries) const {
  if (matched_) {
    simd::multiply_entries(entries[0], left_->weights);
    return;
  }
  simd::scale_outer(entries, factor_, left_->weights, right_->weights);
  if (left_ != right_) return;
  for (std::size_t i = 0; i < entries.rows(); ++i) entries[i][i] /= factor_;
}

void PairBlock::evaluate(const Dense& model, Dense& out) {
  const Dense& a = left_->features;
  const Dense& b = right_->features;
  if (form_ == Form::difference) {
    by_left_.assign(simd::padded(a.rows()), 0);
    by_right_.assign(simd::padded(b.rows()), 0);
    simd::dot_rows(a, model[0], by_left_);
    simd::dot_rows(b, model[0], by_right_);
    if (matched_) {
      out.reset(1, a.rows());
      std::ranges::transform(by_left_, by_right_, out[0].begin(), std::minus());
    } else {
      simd::outer_gap(std::span(by_left_).first(a.rows()), by_right_, out);
    }
    return;
  }
  if (matched_) {
    simd::multiply(a, model, partial_);
    out.reset(1, a.rows());
    for (std::size_t i = 0; i < a.rows(); ++i) out[0][i] = simd::dot(partial_[i], b[i]);
    return;
  }
  // The right side is the shorter, so it is the one that meets the square matrix.
  if (right_transposed_.rows() == 0) simd::transpose(b, right_transposed_);
  simd::multiply(model, right_transposed_, partial_);
  simd::multiply(a, partial_, out);
}

void PairBlock::differentiate(const Loss& loss, Bend bend) {
  simd::reshape(slopes, values.rows(), values.columns());
  simd::reshape(curvatures, values.rows(), values.columns());
  if (bend == Bend::exact) {
    loss->derivatives(gaps().values(), values.values(), slopes.values(), curvatures.values());
  } else {
    loss->step_derivatives(gaps().values(), values.values(), slopes.values(), curvatures.values());
  }
}

void PairBlock::sum_by_member(const Dense& entries) {
  if (matched_) {
    by_left_.assign(entries[0].begin(), entries[0].end());
    by_right_ = by_left_;
    return;
  }
  ones_.resize(std::max({ones_.size(), entries.rows(), entries.columns()}), 1);
  by_left_.assign(simd::padded(entries.rows()), 0);
  by_right_.assign(entries.columns(), 0);
  simd::dot_rows(entries, ones_, by_left_);
  simd::add_rows(entries, ones_, by_right_);
}

void PairBlock::accumulate(const Dense& coefficients, Dense& gradient) {
  const Dense& a = left_->features;
  const Dense& b = right_->features;
  if (form_ == Form::difference) {
    sum_by_member(coefficients);
    for (double& sum : by_right_) sum = -sum;
    if (left_ == right_) {
      simd::add(by_left_, 1, by_right_);
    } else {
      simd::add_rows(b, by_right_, gradient[0]);
    }
    simd::add_rows(a, by_left_, gradient[0]);
    return;
  }
  if (matched_) {
    partial_ = a;
    ones_.resize(std::max(ones_.size(), a.columns()), 1);
    simd::scale_outer(partial_, 1, coefficients[0], std::span(ones_).first(a.columns()));
  } else {
    partial_.reset(b.rows(), a.columns());
    simd::add_transposed_product(coefficients, a, partial_);
  }
  simd::add_transposed_product(partial_, b, gradient);
}

void PairBlock::credit(const Dense& entries, std::span<double> left_sums,
                       std::span<double> right_sums) {
  sum_by_member(entries);
  for (std::size_t i = 0; i < left_->size(); ++i) left_sums[left_->first + i] += by_left_[i];
  for (std::size_t j = 0; j < right_->size(); ++j) right_sums[right_->first + j] += by_right_[j];
}

}  // namespace pairstream::pairs
