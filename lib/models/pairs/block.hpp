#pragma once

#include "models/pairs/decompose.hpp"
#include "pairstream/loss.hpp"

namespace pairstream::pairs {

/// How a model's value for a pair comes from its weights and the members' features a and b:
/// w . (a - b) for a difference, and a' W b for the others.
enum class Form { product, antisymmetric, symmetric, difference };

[[nodiscard]] Dense zero_weights(Form form, std::size_t width);
/// The orthogonal projection on to the weights that `form` allows.
void restrict_to(Form form, Dense& weights);

/// The rows on one side of some pairs.
struct Side {
  Dense features;
  Doubles outcomes;  ///< Padded, as are the weights, with zeros.
  Doubles weights;
  std::size_t first = 0;  ///< Where the rows begin in the set that they come from.

  [[nodiscard]] std::size_t size() const { return features.rows(); }
  /// Zero outcomes and weights for the rows of `features`.
  void clear_labels();
};

/// Which curvature a loss is asked for.
enum class Bend { exact, step };

/// Some thousands of pairs, with one entry each in matrices of a common shape. Every sum over pairs
/// is made of these, as products of matrices. It keeps its room, so that reuse allocates nothing.
class PairBlock {
 public:
  explicit PairBlock(Form form) : form_(form) {}

  /// Pairs each row of `left` with each of `right`, weighted by `factor` times both their weights.
  /// A row's pair with itself takes no factor. Both sides must outlive their use.
  void cross(const Side& left, const Side& right, double factor);
  /// Pairs row i of `left` with row i of `right`. The left row has the pair's gap and weight.
  void match(const Side& left, const Side& right);

  /// Each pair's value under these weights.
  void evaluate(const Dense& model, Dense& out);
  /// Each pair's difference of outcomes.
  [[nodiscard]] const Dense& gaps();
  /// Sets `values` to zero.
  void clear_values();
  /// Sets `slopes` and `curvatures` to the loss's derivatives at `values`, with no weights.
  void differentiate(const Loss& loss, Bend bend);
  /// Multiplies each pair's entry by its weight, which is zero in the padding.
  void weigh(Dense& entries) const;
  /// gradient += the sum of each pair's coefficient times its features, before restrict_to.
  void accumulate(const Dense& coefficients, Dense& gradient);
  /// Adds each pair's entry to both its members, in arrays that are indexed as Side::first is.
  void credit(const Dense& entries, std::span<double> left_sums, std::span<double> right_sums);

  [[nodiscard]] const Side& left() const { return *left_; }
  [[nodiscard]] const Side& right() const { return *right_; }

  Dense values;
  Dense slopes;
  Dense curvatures;

 private:
  void sum_by_member(const Dense& entries);

  Form form_;
  bool matched_ = false;
  const Side* left_ = nullptr;
  const Side* right_ = nullptr;
  double factor_ = 1;
  Dense gaps_;
  bool has_gaps_ = false;
  Doubles by_left_;
  Doubles by_right_;
  Doubles ones_;
  Dense partial_;
  Dense right_transposed_;  ///< Empty until it is first needed.
};

}  // namespace pairstream::pairs
