#include "output/score_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fields/text.hpp"

namespace pairstream::cli {
namespace {

[[gnu::noinline]] std::string list_cell(const std::vector<std::size_t>& positions,
                                        std::span<const std::string> sensors) {
  std::vector<std::string_view> names;
  names.reserve(positions.size());
  for (const std::size_t j : positions) names.push_back(sensors[j]);
  return fmt::to_string(fmt::join(names, ";"));
}

[[gnu::noinline]] std::string list_cell(const std::vector<double>& shares,
                                        std::span<const std::string> sensors) {
  std::vector<std::string> named;
  named.reserve(shares.size());
  for (std::size_t j = 0; j < shares.size(); ++j) {
    named.push_back(fmt::format("{}={:.6g}", sensors[j], shares[j]));
  }
  return fmt::to_string(fmt::join(named, ";"));
}

}  // namespace

bool asks_for(const std::vector<std::string>& with, std::string_view output) {
  return std::ranges::any_of(with, [&](const std::string& list) {
    std::vector<std::string> names;
    parse_named("--with", list, names);
    return std::ranges::count(names, output) > 0;
  });
}

PipelineOptions giving(const std::vector<std::string>& with, PipelineOptions options) {
  options.answers.reasons = asks_for(with, "reasons") || asks_for(with, "shares");
  const bool has_lives = options.learning == Learning::failures;
  if (asks_for(with, "time_left") && !has_lives) {
    throw InvalidOptions("--with time_left needs a model that learns from --status");
  }
  if (asks_for(with, "probability") && has_lives && !options.answers.within) {
    throw InvalidOptions("--with probability needs --within T: it is that of a failure within T");
  }
  return options;
}

ScoreLines::ScoreLines(Output& output, const std::vector<std::string>& first,
                       const LabelOptions& labels, const std::vector<std::string>& with,
                       bool shows_header)
    : output_(output, labels.output, shows_header), labels_(&labels) {
  for (const std::string& name : first) {
    if (const auto field = StepOutput::named(name)) first_.push_back(*field);
    output_.text(name);
  }
  write_labels(output_, labels);
  std::vector<std::string> names;
  for (const std::string& list : with) {
    parse_named("--with", list, names);
    if (std::ranges::count(names, "time_left") > 0) {
      // The interval always comes too, since a median alone looks more certain than it is.
      std::erase_if(names, [](const std::string& name) {
        return name == "time_left_lower" || name == "time_left_upper";
      });
      names.insert(std::ranges::find(names, "time_left") + 1,
                   {"time_left_lower", "time_left_upper"});
    }
    for (const std::string& name : names) {
      if (!later_.emplace_back(StepOutput::named(name))) column_names_.push_back(name);
      output_.text(name);
    }
  }
  output_.end_row();
}

PassedColumns ScoreLines::find_columns(Reader& reader) const {
  std::vector<Column> columns;
  for (const std::string& name : column_names_) {
    if (!labels_->tag.empty()) {
      throw InvalidOptions("--with: " + name +
                           " is no output, and rows made from tags have no cells to pass on");
    }
    columns.push_back(reader.find_all("--with", {&name, 1}).at(0));
  }
  return PassedColumns(std::move(columns));
}

std::span<const std::string_view> PassedColumns::cells(const Reader& reader) {
  cells_.clear();
  for (const Column column : columns_) {
    cells_.push_back(reader.malformed() ? "" : reader.text(column));
  }
  return cells_;
}

void ScoreLines::write(const Step& step, const Observation& row,
                       std::span<const std::string_view> passed,
                       std::span<const std::string> sensors) {
  for (const StepOutput field : first_) write_output(field, step, sensors);
  write_labels(output_, *labels_, row.time, row.key);
  auto cell = passed.begin();
  for (const auto& field : later_) {
    if (field) {
      write_output(*field, step, sensors);
    } else {
      output_.text(*cell++);
    }
  }
  output_.end_row();
}

// Flattened, so that the search for the field becomes a few comparisons.
[[gnu::flatten]] void ScoreLines::write_output(StepOutput field, const Step& step,
                                               std::span<const std::string> sensors) {
  field.visit(step, [&]<class T>(const T& value) {
    if constexpr (std::floating_point<T>) {
      output_.number(value);
    } else if constexpr (std::integral<T>) {
      output_.count(value);
    } else if constexpr (requires { value.front(); }) {
      output_.text(list_cell(value, sensors));
    } else {
      output_.text(value ? std::string_view(sensors[*value]) : "");
    }
  });
}

}  // namespace pairstream::cli
