#include "pipeline/recall/order_check.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream::pipeline {
namespace {

constexpr std::size_t slowest_term = simd::mean_spans.size();
/// A channel is smooth below this ratio of step to spread. For independent rows the ratio is at
/// least 1, and 1.15 if they are Gaussian.
constexpr double smooth_ratio = 0.9;
/// The spread is capped at this many steps, since a larger one would only delay detection.
constexpr double widest_spread = 2;
constexpr double unusual_step = 1.25;
constexpr double order_rows = 16;
/// The shares of the smooth channels that must jump for the verdict to change, either way.
constexpr double disorder_share = 0.7;
constexpr double order_share = 0.2;
/// The smoothest channels are the most informative, and each adds to the cost of a row.
constexpr std::size_t most_smooth_channels = 6;
/// While the steps are of their usual size, testing one row in seven is enough.
constexpr std::uint32_t calm_rows_skipped = 6;
constexpr std::size_t most_order_rows = 1024;

}  // namespace

void OrderCheck::learn(const simd::Matrix& histories, HistoryLayout layout) {
  smooth_.clear();
  const auto consider = [&](std::size_t step_term, std::size_t spread_term) {
    double step = 0;
    double spread = 0;
    double count = 0;
    for (std::size_t i = 0; i < histories.rows(); i += 1 + histories.rows() / most_order_rows) {
      if (std::isnan(histories[i][step_term])) continue;
      step += std::abs(histories[i][step_term]);
      spread += std::abs(histories[i][spread_term]);
      ++count;
    }
    if (step < smooth_ratio * spread) {
      smooth_.push_back({step_term, spread_term, step / count, step / count, spread / count});
    }
  };
  consider(HistoryLayout::score + 1, HistoryLayout::score + slowest_term);
  for (std::size_t j = 0; j < layout.sensors; ++j)
    consider(layout.place(j, 1), layout.place(j, slowest_term));
  std::ranges::stable_sort(smooth_, {}, [](const Channel& c) { return c.step / c.spread; });
  smooth_.resize(std::min(smooth_.size(), most_smooth_channels));
  follows_ = true;
}

bool OrderCheck::judge(History history) {
  double live = 0;
  double jumping = 0;
  double leaping = 0;
  for (Channel& channel : smooth_) {
    const double step = std::abs(history[channel.step_term]);
    if (std::isnan(step)) continue;
    channel.step += (step - channel.step) * (1 / order_rows);
    channel.spread += (std::abs(history[channel.spread_term]) - channel.spread) * (1 / order_rows);
    channel.spread = std::min(channel.spread, widest_spread * channel.step);
    ++live;
    const bool unusual = channel.step > unusual_step * channel.usual_step;
    leaping += static_cast<double>(unusual);
    jumping += static_cast<double>(unusual && channel.step > smooth_ratio * channel.spread);
  }
  follows_ = jumping <= (follows_ ? disorder_share : order_share) * live;
  if (follows_ && leaping <= live / 2) rows_to_skip_ = calm_rows_skipped;
  return follows_;
}

void OrderCheck::change_terms(ColumnMap terms) {
  for (Channel& channel : smooth_) {
    for (std::uint64_t* term : {&channel.step_term, &channel.spread_term}) {
      *term = std::ranges::find(terms, std::optional(*term)) - terms.begin();
    }
  }
  std::erase_if(smooth_, [&](const Channel& channel) {
    return std::max(channel.step_term, channel.spread_term) == terms.size();
  });
}

void OrderCheck::persist(state::Archive& archive, HistoryLayout layout) {
  archive.records("smooth", smooth_, [](Channel& channel, auto visit) {
    visit("step_term", channel.step_term);
    visit("spread_term", channel.spread_term);
    visit("usual_step", channel.usual_step);
    visit("step", channel.step);
    visit("spread", channel.spread);
  });
  archive.field("follows", follows_);
  archive.field("rows_to_skip", rows_to_skip_);
  const auto is_within = [&](const Channel& channel) {
    return std::max(channel.step_term, channel.spread_term) < layout.width();
  };
  archive.require(std::ranges::all_of(smooth_, is_within), "each channel must be within a history");
}

}  // namespace pairstream::pipeline
