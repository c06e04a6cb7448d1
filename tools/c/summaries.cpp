#include "boundary.hpp"
#include "pairstream/json.hpp"

using namespace pairstream;
using namespace pairstream::c;

namespace {

template <class Describe>
pairstream_status describe(const pairstream_stream* stream, char** json, pairstream_error* error,
                           const Describe& text_for) {
  return guarded(error, [&] {
    char*& text = cleared(json, "json");
    text = hand_over(text_for(stream_of(stream)));
  });
}

}  // namespace

size_t pairstream_dimension(const pairstream_stream* stream) {
  return stream == nullptr ? 0 : stream_of(stream).dimension();
}

const char* pairstream_column(const pairstream_stream* stream, size_t index) {
  if (index >= pairstream_dimension(stream)) return nullptr;
  return stream_of(stream).schema().columns[index].c_str();
}

pairstream_status pairstream_summary(const pairstream_stream* stream, char** json,
                                     pairstream_error* error) {
  return describe(stream, json, error, [](const Stream& held) { return to_json(held); });
}

pairstream_status pairstream_key_summary(const pairstream_stream* stream, const char* key,
                                         char** json, pairstream_error* error) {
  return describe(stream, json, error,
                  [&](const Stream& held) { return to_json(held.key_summary(text_of(key))); });
}

pairstream_status pairstream_top(const pairstream_stream* stream, size_t count, bool lowest,
                                 char** json, pairstream_error* error) {
  return describe(stream, json, error, [&](const Stream& held) {
    std::string lines;
    for (const KeySummary& key : held.top({count, lowest})) lines += to_json(key) + '\n';
    return lines;
  });
}
