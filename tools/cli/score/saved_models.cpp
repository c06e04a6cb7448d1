#include "score/saved_models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "errors.hpp"
#include "input/text.hpp"
#include "pipeline/answer/reasons.hpp"

namespace pairstream::cli {

SavedModels::SavedModels(ByteView checkpoint) {
  if (checkpoint_kind(checkpoint) == "ranker") {
    model_ = std::make_shared<Ranker>(Ranker::load(checkpoint));
    return;
  }
  follower_ = std::make_unique<pipeline::Follower>(checkpoint);
  columns_ = follower_->saved().schema.columns;
  shape_ = follower_->saved().options.shape;
  if (columns_.empty()) throw InvalidState("the checkpoint has had no readings to learn from");
}

void SavedModels::configure(const PipelineOptions& wanted, bool watches) {
  wanted.validate();
  explains_ = wanted.answers.reasons;
  if (follower_) follower_->configure(wanted.answers, wanted.history, watches);
}

ShapedRows SavedModels::rows(Reader& reader, const ColumnSettings& settings) const {
  if (columns_.empty()) {
    ShapedRows rows(reader, settings);
    rows.fix_columns();
    if (rows.columns().size() == model_->dimension()) return rows;
    throw InvalidState(
        fmt::format("the checkpoint is for other columns: it has {}, and the input has {}",
                    model_->dimension(), quote_all(rows.columns())));
  }
  if (settings.shape.categories != shape_.categories) {
    throw InvalidState("--categories conflicts with the checkpoint's " + quote_all(columns_));
  }
  Shaper shaper(columns_, settings.shape);
  shaper.freeze();
  ShapedRows rows(reader, settings, std::move(shaper));
  if (rows.features() != nullptr) require_agreement(reader, settings, *rows.features());
  return rows;
}

void SavedModels::answer(const Observation& row, Step& step) {
  if (follower_) {
    follower_->pass(row, step);
  } else if (!row.readings.empty() && row.status != Status::stopped) {
    step.score = model_->score(row.readings);
    step.rank = model_->rank_of_score(step.score);
    if (explains_) pipeline::explain_alone(*model_, {row.readings}, step);
  }
}

void SavedModels::require_agreement(Reader& reader, const ColumnSettings& settings,
                                    const Features& features) const {
  const auto used = [&](Column column) { return features.uses(column); };
  std::vector<Column> named = reader.find_all("--features", settings.features.features);
  std::erase_if(named, [&](Column column) { return reader.is_claimed(column); });
  if (std::ranges::any_of(reader.find_all("--ignore", settings.features.ignore), used) ||
      (!named.empty() &&
       (named.size() != features.names().size() || !std::ranges::all_of(named, used)))) {
    throw InvalidState(fmt::format("--features or --ignore conflicts with the checkpoint's {}",
                                   quote_all(columns_)));
  }
}

}  // namespace pairstream::cli
