// Whatever a checkpoint holds, loading it either throws InvalidState or gives an object that works.
#include <cstdint>

#include "contracts/subjects.hpp"
#include "pairstream/errors.hpp"
#include "state/envelope.hpp"

namespace {

using namespace pairstream;

template <class T>
void load_and_use(const std::string& kind, const Bytes& checkpoint) {
  static const std::string own_kind = checkpoint_kind(testing::Subject<T>::blank().save());
  if (kind != own_kind) return;
  T object = T::load(checkpoint);
  try {
    testing::feed_rows(object, 3000, 3070);  // Enough to close a batch.
  } catch (const InvalidInput&) {
    return;  // It is sound, but for other rows than these.
  }
  std::ignore = object.save();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ByteView bytes = std::as_bytes(std::span(data, size));
  try {
    // The body is framed anew, or the checksum would stop nearly every input at the door.
    const std::string kind = checkpoint_kind(bytes);
    const Bytes checkpoint = state::wrap(kind, state::unchecked_body(bytes));
    [&]<class... T>(std::tuple<T...>* /*list*/) {
      (load_and_use<T>(kind, checkpoint), ...);
    }(static_cast<testing::Subjects*>(nullptr));
  } catch (const InvalidState&) {
    return 0;
  }
  return 0;
}
