#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "input/shaped_rows.hpp"
#include "pairstream/stream.hpp"
#include "pipeline/answer/follower.hpp"

namespace pairstream::cli {

/// What `score` scores with: a checkpoint's one model, or each key's own.
class SavedModels {
 public:
  /// Throws InvalidState with the cause.
  explicit SavedModels(ByteView checkpoint);

  [[nodiscard]] bool per_key() const {
    return follower_ && follower_->saved().learn.shared_model() == nullptr;
  }
  [[nodiscard]] PipelineOptions options() const {
    return follower_ ? follower_->saved().options : PipelineOptions();
  }
  [[nodiscard]] const ShaperOptions& shape() const { return shape_; }
  [[nodiscard]] std::uint64_t unordered_rows() const {
    return follower_ ? follower_->unordered_rows() : 0;
  }
  /// Only if it `watches` do rows get their anomaly scores.
  void configure(const PipelineOptions& wanted, bool watches);

  /// Rows of the model's own columns. A bare Ranker has no names, so it takes the features.
  [[nodiscard]] ShapedRows rows(Reader& reader, const ColumnSettings& settings) const;
  /// Throws InvalidInput if the key has no model.
  void answer(const Observation& row, Step& step);

 private:
  void require_agreement(Reader& reader, const ColumnSettings& settings,
                         const Features& features) const;

  std::vector<std::string> columns_;
  ShaperOptions shape_;
  std::unique_ptr<pipeline::Follower> follower_;
  std::shared_ptr<const Ranker> model_;
  bool explains_ = false;
};

}  // namespace pairstream::cli
