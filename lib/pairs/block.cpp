#include "pairs/block.hpp"

#include <algorithm>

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
  matched_ = false;
  left_ = &left;
  right_ = &right;
  right_transposed_.reset(0, 0);
  simd::outer_gap(std::span(left.outcomes).first(left.size()), right.outcomes, gaps);
  weights.reset(left.size(), right.size());
  for (std::size_t i = 0; i < left.size(); ++i) {
    simd::add(weights[i], factor * left.weights[i], right.weights);
  }
}

void PairBlock::match(const Side& left, const Side& right) {
  matched_ = true;
  left_ = &left;
  right_ = &right;
  gaps.reset(1, left.size());
  weights.reset(1, left.size());
  std::ranges::copy(left.outcomes, gaps[0].begin());
  std::ranges::copy(left.weights, weights[0].begin());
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
  simd::multiply(a, model, partial_);
  if (matched_) {
    out.reset(1, a.rows());
    for (std::size_t i = 0; i < a.rows(); ++i) out[0][i] = simd::dot(partial_[i], b[i]);
    return;
  }
  if (right_transposed_.rows() == 0) simd::transpose(b, right_transposed_);
  simd::multiply(partial_, right_transposed_, out);
}

void PairBlock::differentiate(const Loss& loss, Bend bend) {
  if (slopes.rows() != gaps.rows() || slopes.columns() != gaps.columns()) {
    slopes.reset(gaps.rows(), gaps.columns());
    curvatures.reset(gaps.rows(), gaps.columns());
  }
  if (bend == Bend::exact) {
    loss->derivatives(gaps.values(), values.values(), slopes.values(), curvatures.values());
  } else {
    loss->step_derivatives(gaps.values(), values.values(), slopes.values(), curvatures.values());
  }
  simd::multiply_entries(slopes.values(), weights.values());
  simd::multiply_entries(curvatures.values(), weights.values());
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
    partial_.reset(b.rows(), b.columns());
    for (std::size_t i = 0; i < b.rows(); ++i) simd::add(partial_[i], coefficients[0][i], b[i]);
  } else {
    simd::multiply(coefficients, b, partial_);
  }
  simd::add_transposed_product(a, partial_, gradient);
}

void PairBlock::credit(const Dense& entries, std::span<double> left_sums,
                       std::span<double> right_sums) {
  sum_by_member(entries);
  for (std::size_t i = 0; i < left_->size(); ++i) left_sums[left_->first + i] += by_left_[i];
  for (std::size_t j = 0; j < right_->size(); ++j) right_sums[right_->first + j] += by_right_[j];
}

}  // namespace pairstream::pairs
