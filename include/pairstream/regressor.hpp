#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/kernel.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

/// What an error r in one output costs.
enum class RegressionLoss {
  squared,  ///< r^2, which leads to the conditional mean.
  /// 2 t^2 (sqrt(1 + (r / t)^2) - 1): like r^2 near zero and linear far out, so that an outlier's
  /// influence is bounded. The threshold t follows 1.5 times the output's median |r|.
  huber,
};

[[nodiscard]] std::string_view name(RegressionLoss loss);
/// Throws InvalidOptions, listing the names, unless `name` is "squared" or "huber".
[[nodiscard]] RegressionLoss regression_loss(std::string_view name);

/// The regressor chooses any option that is left empty from the stream.
struct RegressorOptions {
  std::size_t budget = 128;       ///< Most rows in the support set; sets time and memory.
  std::optional<double> gamma{};  ///< The kernel's, on scaled inputs; larger is more local.
  std::optional<double> regularization{};  ///< lambda in lambda |f|^2; larger is smoother.
  std::optional<Scaling> scaling{};        ///< The units of the inputs.
  std::optional<double> half_life{};       ///< Learned rows after which a row counts half.
  Kernel kernel{};
  RegressionLoss loss = RegressionLoss::squared;
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const RegressorOptions&) const = default;
};

struct RegressorSummary {
  std::uint64_t learned = 0;  ///< Rows learned from.
  std::size_t support = 0;    ///< Rows in the support set.
  std::uint64_t rebuilds = 0;
  double gamma = 0;
  double regularization = 0;

  bool operator==(const RegressorSummary&) const = default;
};

/// Predicts a vector of outputs from a row, learning one row at a time in fixed memory.
///
/// For each output it tracks the minimiser of E L(y - b - f(x)) + lambda |f|^2, where b is a
/// constant and f a kernel expansion on at most `budget` rows, which all outputs share.
/// docs/forecasting.md gives the method.
///
/// A missing input counts as its column's centre, and a missing output adds nothing to the loss.
/// Every call throws InvalidInput for a wrong width or an infinite value, and then has changed
/// nothing; a batch is checked whole first. A batch equals the loop over its rows, bit for bit.
/// Const calls may run concurrently, but not alongside a non-const call.
class Regressor {
 public:
  explicit Regressor(std::size_t dimension, std::size_t outputs = 1,
                     const RegressorOptions& options = {});

  /// The exact minimiser over all these rows, on a support set chosen from them. It can go on
  /// learning. Cost: O(n m^2) time and O(n m) memory for n rows.
  [[nodiscard]] static Regressor fit(Rows inputs, Rows outputs,
                                     const RegressorOptions& options = {});

  /// Learns from the row. `prediction`, unless empty, receives what predict() gave just before.
  /// Cost: O(m (d + m + k)) for m support rows, d inputs and k outputs; no allocation between
  /// rebuilds.
  void update(Row input, Row output, std::span<double> prediction = {});
  void update(Rows inputs, Rows outputs, std::span<double> predictions = {});

  /// Writes outputs() values for each row: NaN for an output that has yet to be seen.
  /// Cost: O(m (d + k)); no allocation.
  void predict(Row input, std::span<double> prediction) const;
  void predict(Rows inputs, std::span<double> predictions) const;

  /// Adds, retires or reorders inputs, and keeps what was learned from those that stay.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] std::size_t outputs() const;
  [[nodiscard]] const RegressorOptions& options() const;
  [[nodiscard]] RegressorSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static Regressor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
