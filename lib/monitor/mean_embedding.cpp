#include "pairstream/mean_embedding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/checks.hpp"
#include "core/random.hpp"
#include "fields/monitors.hpp"
#include "monitor/distance.hpp"
#include "monitor/standardised_rows.hpp"
#include "simd/fourier.hpp"
#include "simd/kernel_row.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

/// With the widest row, the feature map then takes 32 MiB.
constexpr std::size_t most_embedding_features = 4096;
/// Keeps every phase finite.
constexpr double largest_embedding_gamma = 1e100;

}  // namespace

void MeanEmbeddingOptions::validate() const {
  require_between("features", static_cast<double>(features), 2, most_embedding_features);
  if (features % 2 != 0) {
    throw InvalidOptions(fmt::format("features is {} but must be even", features));
  }
  if (gamma) {
    require_positive("gamma", *gamma);
    require_between("gamma", *gamma, 0, largest_embedding_gamma);
  }
  if (scaling) scaling->validate();
}

struct MeanEmbedding::Impl {
  std::size_t dimension;
  MeanEmbeddingOptions options;
  simd::Floats frequencies;    ///< In turns per unit of z, column by column.
  simd::Aligned<double> sums;  ///< Of the cosines, then of the sines.
  std::uint64_t rows = 0;
  std::vector<double> centre;
  std::vector<double> inverse_scale;
  std::vector<double> scratch;

  Impl(std::size_t width, MeanEmbeddingOptions given)
      : dimension(require_dimension(width)),
        options(std::move(given)),
        centre(width),
        inverse_scale(width, 1),
        scratch(width) {
    options.validate();
    if (const auto& scaling = options.scaling) {
      if (scaling->centre.size() != width || scaling->scale.size() != width) {
        throw InvalidOptions(fmt::format("scaling needs {} centres and as many scales", width));
      }
      centre = scaling->centre;
      for (std::size_t j = 0; j < width; ++j) inverse_scale[j] = 1 / scaling->scale[j];
    }
    sums.resize(options.features);
    frequencies.resize(options.features / 2 * width);
    Random random(options.seed);
    boost::random::normal_distribution<> spectrum(0, std::sqrt(gamma() / 2) / std::numbers::pi);
    for (float& frequency : frequencies)
      frequency = static_cast<float>(std::clamp(spectrum(random), -1e30, 1e30));
  }

  [[nodiscard]] double gamma() const { return options.gamma.value_or(0.5 / dimension); }
  /// What a vector of cosines and sines is divided by to have length one.
  [[nodiscard]] double wave_length() const { return std::sqrt(options.features / 2.0); }

  void add_waves(Row row, std::span<double> z, std::span<double> total) const {
    simd::standardise(row, {centre.data(), inverse_scale.data()}, z.data());
    simd::add_fourier_features(frequencies, z, total);
  }

  void add(Row row) {
    add_waves(row, scratch, sums);
    ++rows;
  }

  /// The first thing in which the two feature maps differ, if any.
  [[nodiscard]] std::optional<std::string_view> difference(const Impl& other) const {
    if (dimension != other.dimension) return "number of columns";
    if (options.features != other.options.features) return "features";
    if (options.seed != other.options.seed) return "seed";
    if (gamma() != other.gamma()) return "gamma";
    if (centre != other.centre || inverse_scale != other.inverse_scale) return "scaling";
    return std::nullopt;
  }

  void require_same_map(const Impl& other) const {
    if (const auto what = difference(other)) {
      throw InvalidInput(fmt::format(
          "the two embeddings differ in their {}; build both from the same options", *what));
    }
  }

  void persist(state::Archive& archive) {
    archive.field("rows", rows);
    archive.field("sums", std::span(sums));
    archive.require(std::ranges::all_of(sums, [](double sum) { return std::isfinite(sum); }),
                    "sums must be finite");
  }
};

MeanEmbedding::MeanEmbedding(std::size_t dimension, const MeanEmbeddingOptions& options)
    : impl_(std::in_place, dimension, options) {}

void MeanEmbedding::update(Row row) {
  check_row(row, dimension());
  impl_->add(row);
}

void MeanEmbedding::update(Rows rows) {
  check_rows(rows, dimension());
  for (std::size_t i = 0; i < rows.size(); ++i) impl_->add(rows[i]);
}

void add_standardised(MeanEmbedding& embedding, Rows z) {
  auto& self = *detail::Access::impl(embedding);
  simd::add_fourier_features(self.frequencies, z.values(), self.sums);
  self.rows += z.size();
}

double MeanEmbedding::evaluate(Row row) const {
  check_row(row, dimension());
  std::vector<double> z(dimension());
  std::vector<double> waves(options().features);
  impl_->add_waves(row, z, waves);
  const std::vector<double> mu = mean();
  return std::inner_product(mu.begin(), mu.end(), waves.begin(), 0.0) / impl_->wave_length();
}

void MeanEmbedding::merge(const MeanEmbedding& other) {
  impl_->require_same_map(*other.impl_);
  std::ranges::transform(impl_->sums, other.impl_->sums, impl_->sums.begin(), std::plus());
  impl_->rows += other.rows();
}

double MeanEmbedding::mmd(const MeanEmbedding& other) const {
  impl_->require_same_map(*other.impl_);
  if (rows() == 0 || other.rows() == 0) {
    throw InvalidInput("an embedding of no rows has no distribution to compare; update it first");
  }
  return euclidean_distance(mean(), other.mean());
}

std::vector<double> MeanEmbedding::mean() const {
  std::vector<double> mu(impl_->sums.begin(), impl_->sums.end());
  const double divisor = std::max(static_cast<double>(rows()), 1.0) * impl_->wave_length();
  for (double& value : mu) value /= divisor;
  return mu;
}

std::uint64_t MeanEmbedding::rows() const { return impl_->rows; }

void MeanEmbedding::reset() {
  std::ranges::fill(impl_->sums, 0);
  impl_->rows = 0;
}

std::size_t MeanEmbedding::dimension() const { return impl_->dimension; }
const MeanEmbeddingOptions& MeanEmbedding::options() const { return impl_->options; }

Bytes MeanEmbedding::save() const { return state::save(*this); }

MeanEmbedding MeanEmbedding::load(ByteView bytes) { return state::load(bytes, MeanEmbedding(1)); }

void persist(state::Archive& archive, MeanEmbedding& embedding) { archive.configured(embedding); }

}  // namespace pairstream
