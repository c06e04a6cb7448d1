#include "monitor/drift/share_watch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pairstream::drift {
namespace {

/// Longer windows than the second scale's would show only changes that are too small to report.
constexpr std::size_t share_scales = 2;

/// Sheppard's formula, which holds for Gaussian swings.
double correlation_of(double agreement) { return std::sin(std::numbers::pi / 2 * agreement); }

multiscale::Strictness share_rule(std::span<const Source> sources, const Context& context) {
  if (sources.empty()) return {};
  const Constants& constants = *context.constants;
  const float each_sensor =
      static_cast<float>(sources.size()) / static_cast<float>(sources.back().other + 1);
  multiscale::Strictness rule =
      context.strictness(constants.share_surprise + std::log(each_sensor));
  rule.floor = sources.front().aspect == Aspect::relation ? constants.smallest_agreement_change
                                                          : constants.smallest_gap_change;
  return rule;
}

}  // namespace

ShareWatch::ShareWatch(std::vector<Source> sources, std::size_t rows_a_block,
                       const Context& context)
    : sources_(std::move(sources)),
      rules_{share_rule(sources_, context)},
      screen_(multiscale::screen_for(rules_[0], rows_a_block)),
      regimes_(sources_.size(), std::array{multiscale::Layout{rows_a_block, share_scales}}) {
  suspects_.reserve(std::min<std::size_t>(sources_.size(), 64));
}

void ShareWatch::end_block(const Context& context, News& news) {
  if (sources_.empty()) return;
  const std::size_t rows_a_block = regimes_[0].layout().block_length;
  suspects_.clear();
  regimes_[0].advance(context.row / rows_a_block, context.learning(rows_a_block), screen_,
                      suspects_);

  for (std::size_t i = regimes_.departures().size(); i-- > 0;) {
    const std::size_t lane = regimes_.departures()[i].lane;
    if (regimes_.is_due(regimes_.departures()[i]) && regimes_.weigh_return(lane, {}))
      go_home(lane, news);
  }
  if (context.known_good) return;
  for (const std::size_t lane : suspects_) {
    const Alarm alarm = regimes_.strongest(lane, share_scales, rules_);
    if (alarm.excess > 1) accept(lane, alarm, context, news);
  }
}

void ShareWatch::accept(std::size_t lane, const Alarm& alarm, const Context& context, News& news) {
  const multiscale::Series series = regimes_.series(lane, 0);
  const multiscale::Stretch stretch = series.changed_stretch(alarm.stretch);
  const float before = series.reference(alarm.stretch).mean;
  const float after = series.mean(stretch);
  if (regimes_.leads_home(lane, after, {})) {
    go_home(lane, news);
    return;
  }
  const bool of_pair = sources_[lane].aspect == Aspect::relation;
  if (!of_pair && after < before && regimes_.departure(lane) == nullptr) {
    regimes_.restart(lane);  // Fewer gaps than at first is not a fault.
    return;
  }
  Finding finding{.source = sources_[lane],
                  .kind = of_pair ? DriftKind::relation : DriftKind::gaps,
                  .strength = alarm.excess,
                  .onset = onset_of(static_cast<double>(series.length(stretch)), context.row),
                  .before = of_pair ? correlation_of(before) : before,
                  .after = of_pair ? correlation_of(after) : after,
                  .place = {false, after, std::abs(after - before) / 3}};
  finding.severity = std::abs(finding.after - finding.before);
  regimes_.leave(lane, 0, before, after, rules_);
  regimes_.restart(lane);
  news.findings.push_back(finding);
}

void ShareWatch::go_home(std::size_t lane, News& news) {
  regimes_.go_home(lane);
  news.returns.push_back(sources_[lane]);
}

void ShareWatch::inherit(const ShareWatch& old, ColumnMap columns) {
  for (std::size_t lane = 0; lane < sources_.size(); ++lane) {
    const auto first = columns[sources_[lane].sensor];
    const auto second = columns[sources_[lane].other];
    if (!first || !second) continue;
    const Source source(sources_[lane].aspect, std::min(*first, *second),
                        std::max(*first, *second));
    const auto found = std::ranges::equal_range(old.sources_, source);
    if (!found.empty()) regimes_.inherit(lane, old.regimes_, found.begin() - old.sources_.begin());
  }
}

}  // namespace pairstream::drift
