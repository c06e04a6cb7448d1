#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pairstream/ranker.hpp"

namespace pairstream {

/// Which matrices W the model f(x, x') = phi(x)' W phi(x') may use.
enum class PairForm {
  product,        ///< Any matrix. The two rows of a pair may have different roles.
  antisymmetric,  ///< f(a, b) = -f(b, a): preferences, which need not be transitive.
  symmetric,      ///< f(a, b) = f(b, a): similarity.
};

[[nodiscard]] std::string_view name(PairForm form);
/// Throws InvalidOptions, listing the names, if there is no form of this name.
[[nodiscard]] PairForm pair_form(std::string_view name);

/// The most rows in a pair model's support set. A model has the square of that many weights.
inline constexpr std::size_t max_pair_budget = 512;

/// Fields that RankerOptions also has mean the same here.
struct PairModelOptions {
  PairForm form = PairForm::antisymmetric;
  std::size_t budget = 48;
  std::optional<double> gamma{};
  std::optional<double> regularization{};
  double regularization_decay = 0;
  std::optional<Scaling> scaling{};
  std::optional<double> half_life{};
  Kernel kernel{};
  /// If empty, similarity_logistic for the symmetric form and logistic for the others.
  std::optional<Loss> loss{};
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const PairModelOptions&) const = default;
};

/// Learns a function of two rows, online and in fixed memory. Unlike a Ranker's, the function need
/// not be a difference of scores.
///
/// It tracks the minimiser of E L(y - y', f(x, x')) + lambda |f|^2, where phi holds the kernel
/// features of at most `budget` rows. docs/pairs.md gives the method.
///
/// Every call throws InvalidInput for a wrong width or an infinite value, and then has changed
/// nothing; a batch is checked whole first. A batch equals the loop over its rows, bit for bit.
/// Const calls may run concurrently, but not alongside a non-const call.
class PairModel {
 public:
  explicit PairModel(std::size_t dimension, const PairModelOptions& options = {});

  /// Pairs the row with earlier ones and learns from those pairs, unless `outcome` is missing.
  /// Cost: O(m d + m^2) for m support rows in d dimensions; once warm, only a rebuild allocates.
  void update(Row row, double outcome);
  void update(Rows rows, std::span<const double> outcomes);

  /// Learns from one explicit pair, unless `outcome` is missing, and returns compare(a, b) from
  /// before it did. Under LossKind::gap, `outcome` is the value that f should have. Under the other
  /// kinds it is positive for yes (`a` wins, or the two are alike), and zero or negative for no.
  /// One model learns from rows or from pairs; mixing them throws InvalidInput.
  double update_pair(Row a, Row b, double outcome = 1);
  /// `values`, unless empty, receives what the call above returns for each pair.
  void update_pair(Rows a, Rows b, std::span<const double> outcomes, std::span<double> values = {});

  /// f(a, b). Under a logistic loss, the log-odds that `a` wins or that the two are alike.
  /// Cost: O(m d + m^2); no allocation.
  [[nodiscard]] double compare(Row a, Row b) const;
  void compare(Rows a, Rows b, std::span<double> values) const;

  /// A frozen copy, which other threads may use while this model goes on learning.
  [[nodiscard]] std::shared_ptr<const PairModel> snapshot() const;

  /// Adds, retires or reorders sensors, and keeps what was learned from those that stay.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const PairModelOptions& options() const;
  [[nodiscard]] RankerSummary summary() const;

  /// The caller's own text, such as the names of the columns, which is kept with the checkpoint.
  void set_note(std::string note);
  [[nodiscard]] const std::string& note() const;

  [[nodiscard]] Bytes save() const;
  /// A model with a loss of your own needs it again as `own`. Throws InvalidState with the cause.
  [[nodiscard]] static PairModel load(ByteView bytes, const Loss& own = {});

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
