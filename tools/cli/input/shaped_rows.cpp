#include "input/shaped_rows.hpp"

#include <fmt/format.h>

#include <utility>

#include "errors.hpp"
#include "output/console.hpp"

namespace pairstream::cli {

ShapedRows::ShapedRows(Reader& reader, const ColumnSettings& settings)
    : reader_(&reader), settings_(settings), follows_features_(!settings.has_tags()) {
  if (settings.has_tags()) {
    tags_ = std::make_unique<TagLines>(reader, settings);
    shaper_ = Shaper(tags_->schema().columns, tags_->shape());
  } else {
    wide_ = std::make_unique<Observations>(reader, settings);
    shaper_ = Shaper(wide_->features().names(), settings.shape);
  }
}

ShapedRows::ShapedRows(Reader& reader, ColumnSettings settings, Shaper shaper)
    : reader_(&reader), settings_(std::move(settings)), shaper_(std::move(shaper)) {
  settings_.shape = shaper_.options();
  if (settings_.has_tags()) {
    tags_ = std::make_unique<TagLines>(reader, settings_, shaper_.sensors());
    shaper_.name_tags(tags_->shape().target_tag, tags_->shape().status_tag);
  } else {
    wide_ = std::make_unique<Observations>(reader, settings_,
                                           [&](Reader& same, const FeatureOptions& /*options*/) {
                                             return Features::of_model(same, shaper_.sensors());
                                           });
  }
}

std::size_t ShapedRows::rehearse() {
  std::size_t rows = 0;
  const Use count = [&](const Observation& /*row*/) { ++rows; };
  while (reader_->next()) {
    try {
      take(count);
    } catch (const InvalidInput&) {
      continue;  // The bad line is reported when it is read again for use.
    }
  }
  finish(count, /*keep_unfinished=*/!reader_->saw_everything());
  return rows;
}

InputOptions ShapedRows::patient(InputOptions input, const ColumnSettings& settings) {
  input.is_enough = [settings = settings](Reader& lines) mutable {
    settings.features.may_come_later = true;
    ShapedRows rows(lines, settings);
    return rows.rehearse() > 0 && !rows.columns().empty();
  };
  return input;
}

void ShapedRows::fix_columns() {
  follows_features_ = false;
  if (tags_ || !settings_.shape.categories.empty()) {
    Reader lines = reader_->sample();
    ShapedRows rows(lines, settings_, shaper_);
    rows.rehearse();
    shaper_.change_columns(rows.columns());
  }
  if (columns().empty()) throw UnreadableInput("the first lines have no reading that is a number");
  shaper_.freeze();
}

void ShapedRows::take_reading(const Reading& reading, const Use& use) {
  shaper_.update(reading);
  while (const ShapedRow* row = shaper_.next()) use(row->observation);
}

void ShapedRows::take(const Use& use, const Admit& admit) {
  if (tags_) {
    tags_->take(
        [&](const Reading& reading, std::uint64_t /*line*/) { take_reading(reading, use); });
    return;
  }
  if (follows_features_ && !reader_->malformed() && wide_->features().follow()) {
    shaper_.change_columns(wide_->features().names());
  }
  const Observation row = wide_->read();
  if (!admit || admit(row)) use(shaper_.update(row, row.words).observation);
}

void ShapedRows::finish(const Use& use, bool keep_unfinished) {
  if (!tags_) return;
  tags_->finish([&](const Reading& reading, std::uint64_t line) {
    try {
      take_reading(reading, use);
    } catch (const InvalidInput& error) {
      reader_->note(fmt::format("line {}: {}", line, error.what()));
    }
  });
  if (keep_unfinished) return;
  shaper_.finish();
  while (const ShapedRow* row = shaper_.next()) use(row->observation);
}

Schema ShapedRows::schema() const {
  Schema schema = tags_ ? tags_->schema() : wide_->schema();
  schema.columns = columns();
  return schema;
}

std::vector<std::string> reading_lines(const ShaperSummary& summary) {
  if (summary.readings == 0) return {};
  std::vector<std::string> lines{fmt::format("made {} from {}", count_of(summary.rows, "row"),
                                             count_of(summary.readings, "reading"))};
  const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) lines.push_back(fmt::format("{} {}", count_of(count, noun), what));
  };
  add(summary.waiting, "unfinished row",
      summary.waiting == 1 ? "waits in the checkpoint" : "wait in the checkpoint");
  add(summary.replayed, "replayed reading", "skipped");
  add(summary.words, "reading", "of text taken as missing");
  add(summary.replaced, "reading",
      "replaced by another of the same tag and time; if they are of several machines, add --key");
  add(summary.late, "late reading", "taken into a later row");
  add(summary.dropped, "reading",
      "dropped as too late for any row; sort the input by time, or raise --wait-rows");
  return lines;
}

}  // namespace pairstream::cli
