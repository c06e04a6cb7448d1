// Whatever a checkpoint holds, loading it either throws InvalidState or gives an object that works.
#include <cstdint>
#include <nlohmann/json.hpp>

#include "contracts/subjects.hpp"
#include "core/random.hpp"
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

template <class T, std::size_t Count>
T one_of(const std::array<T, Count>& choices, Random& random) {
  return choices.at(random.below(Count));
}

double odd_number(double value, Random& random) {
  return one_of(std::array{0.0, -value, 2 * value, 1e-320, 1e30, 1e300, HUGE_VAL, missing}, random);
}

std::uint64_t odd_integer(std::uint64_t value, Random& random) {
  return one_of(
      std::array<std::uint64_t, 8>{0, 1, value - 1, value + 1, 2 * value, random.below(4096),
                                   std::uint64_t{1} << random.below(64), UINT64_MAX},
      random);
}

/// Overwrites one element of an array of T, or all of them.
template <class T>
void overwrite(std::vector<std::uint8_t>& bytes, T value, Random& random) {
  const std::size_t count = bytes.size() / sizeof(T);
  const bool all = random.below(4) == 0;
  for (std::size_t i = all ? 0 : random.below(count); i < count; i += all ? 1 : count) {
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
}

void mutate(nlohmann::json& field, Random& random) {
  if (field.is_number_float()) field = odd_number(field, random);
  if (field.is_number_unsigned()) field = odd_integer(field, random);
  if (field.is_string()) field = one_of(std::array{"", "x1", "even", "hinge", "squared"}, random);
  if (!field.is_binary()) return;
  auto& bytes = field.get_binary();
  switch (random.below(6)) {
    case 0:
      bytes.resize(8 * random.below(bytes.size() / 4 + 2));
      break;
    case 1:
      overwrite(bytes, odd_number(1, random), random);
      break;
    case 2:
      overwrite(bytes, static_cast<float>(odd_number(1, random)), random);
      break;
    case 3:
      overwrite(bytes, odd_integer(3, random), random);
      break;
    case 4:
      overwrite(bytes, static_cast<std::uint32_t>(odd_integer(3, random)), random);
      break;
    default:
      overwrite(bytes, static_cast<std::uint8_t>(random()), random);
      break;
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Most bytes are array elements, so blind changes seldom reach a size or an index. This changes a
/// field.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  Random random(seed);
  const ByteView bytes = std::as_bytes(std::span(data, size));
  try {
    const std::string kind = checkpoint_kind(bytes);
    const state::Archive flat(state::wrap(kind, state::unchecked_body(bytes)),
                              kind);  // Or it throws.
    auto fields = nlohmann::json::from_cbor(state::unchecked_body(bytes));
    if (!fields.empty() && random.below(8) != 0) {
      mutate(*std::next(fields.begin(), random.below(fields.size())), random);
      const auto body = nlohmann::json::to_cbor(fields);
      const Bytes mutated = state::wrap(kind, std::as_bytes(std::span(body)));
      size = std::min(mutated.size(), max_size);
      std::memcpy(data, mutated.data(), size);
      return size;
    }
  } catch (const InvalidState&) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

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
// NOLINTEND(readability-identifier-naming)
