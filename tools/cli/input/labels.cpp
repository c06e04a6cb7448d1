#include "input/labels.hpp"

#include "pairstream/errors.hpp"

namespace pairstream::cli {

Labels::Labels(Reader& reader, const LabelOptions& options)
    : reader_(&reader), date_format_(options.date_format) {
  if (!options.time.empty()) time_ = reader.find_all("--time", {&options.time, 1});
  for (const Column column : time_) reader.claim(column);
  key_ = reader.claim("--key", options.key);
}

std::string_view Labels::required_key() const {
  if (key_ && key().empty()) reader_->reject(*key_, "but each row needs a key");
  return key();
}

double Labels::clock() {
  if (time_.empty() || reader_->is_missing(time_[0])) return missing;
  const Profile& seen = reader_->profile(time_[0]);
  if (date_format_.empty() && time_.size() == 1 && seen.numbers() > seen.words()) {
    return reader_->number(time_[0]);
  }
  if (!dates_) dates_.emplace(date_format_, seen.examples());
  if (const auto seconds = dates_->seconds(time())) return *seconds;
  reader_->reject(time_[0], "which is not a date that is known; see --date-format");
}

std::string_view Labels::joined_time() {
  joined_.clear();
  for (const Column column : time_) {
    if (!joined_.empty()) joined_ += ' ';
    joined_ += reader_->text(column);
  }
  return joined_;
}

}  // namespace pairstream::cli
