#include "model_note.hpp"

#include <nlohmann/json.hpp>

namespace pairstream::cli {

ModelNote ModelNote::parse(const std::string& text, std::size_t width) {
  try {
    const auto json = nlohmann::json::parse(text);
    const ModelNote note{json.at("columns"), json.at("keyed"), json.at("rows")};
    return note.columns.size() == width ? note : ModelNote();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

std::string ModelNote::text() const {
  return nlohmann::json{{"columns", columns}, {"keyed", keyed}, {"rows", rows}}.dump();
}

}  // namespace pairstream::cli
