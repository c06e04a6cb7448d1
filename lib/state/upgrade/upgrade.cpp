#include "state/upgrade/upgrade.hpp"

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <string>
#include <vector>

#include "pairstream/errors.hpp"
#include "state/upgrade/drift.hpp"
#include "state/upgrade/forecaster.hpp"

namespace pairstream::state {
namespace {

/// Format 1 numbered each choice.
void spell_out(FieldMap& fields, const std::string& name,
               std::initializer_list<std::string_view> words) {
  const auto number = fields.take<std::uint64_t>(name);
  require_sound(number < words.size(), name);
  fields.put(name, std::data(words)[number]);
}

struct StructMember {
  const char* name;
  std::size_t size;
};

/// Format 1 saved arrays of structs as they lay in memory, none with padding.
void split_structs(FieldMap& fields, const std::string& name,
                   std::initializer_list<StructMember> members) {
  const auto structs = fields.take<ByteView>(name);
  std::size_t stride = 0;
  for (const StructMember& member : members) stride += member.size;
  std::size_t offset = 0;
  for (const StructMember& member : members) {
    require_sound(stride > 0 && structs.size() % stride == 0, name);
    Bytes column;
    for (std::size_t at = offset; at < structs.size(); at += stride) {
      column.insert(column.end(), &structs[at], structs.data() + at + member.size);
    }
    fields.put(name + "." + member.name, column);
    offset += member.size;
  }
}

void split_all(FieldMap& fields, const std::string& ending,
               std::initializer_list<StructMember> members) {
  for (const std::string& prefix : fields.prefixes_of(ending)) {
    split_structs(fields, prefix + ending, members);
  }
}

/// Format 1 nested the options, and format 2 flattens them.
void upgrade_options(FieldMap& fields) {
  fields.rename_all("options.ranker", "options");
  fields.rename_all("options.regressor", "options");
  for (const std::string& at : fields.prefixes_of("kernel.shape")) {
    fields.rename(at + "kernel.shape", at + "kernel");
    fields.rename(at + "kernel.linear", at + "linear");
    spell_out(fields, at + "kernel", {"gaussian", "laplacian"});
    const bool of_regressor = !fields.contains(at + "regularization_decay");
    if (of_regressor) spell_out(fields, at + "loss", {"squared", "huber"});
  }
  for (const std::string& at : fields.prefixes_of("own_loss")) {
    spell_out(fields, at + "form", {"product", "antisymmetric", "symmetric"});
    const auto given = fields.take<std::uint64_t>(at + "own_loss");
    const Value loss = fields.take(at + "loss");
    fields.put(at + "loss.present", given);
    if (given != 0) fields.put(at + "loss.value", loss);
  }
}

void upgrade_monitors(FieldMap& fields) {
  for (const std::string& at : fields.prefixes_of("rows_until_check")) {
    spell_out(fields, at + "state", {"undecided", "converging", "not_converging"});
  }
  for (const std::string& at : fields.prefixes_of("block_weight")) {
    fields.rename(at + "false_alarm_rows", at + "options.false_alarm_rows");
  }
  for (const std::string& at : fields.prefixes_of("tails")) {
    fields.rename(at + "top", at + "options.top");
    split_structs(fields, at + "tails", {{"peaks", 64}, {"threshold", 8}});
  }
  split_all(fields, "concordance.recent", {{"score", 8}, {"outcome", 8}, {"censored", 8}});
}

/// Format 1 kept no age for a life, but the first row that it held of one shows when it began.
void recover_age(FieldMap& fields, const std::string& key) {
  const ByteView ages =
      fields.read<ByteView>(key + "machine.history.rows.stamps.age").value_or(ByteView());
  if (ages.empty()) return;
  double first = 0;
  std::memcpy(&first, ages.data(), sizeof first);
  const double now = fields.read<double>(key + "machine.age").value_or(first);
  const bool clocked = fields.read<std::uint64_t>(key + "machine.clocked").value_or(0) != 0;
  // Without a clock, the first row after the upgrade adds nothing, so it is counted here.
  fields.put(key + "answers.recall.age", std::clamp(now - first + (clocked ? 0 : 1), 0.0, 1e30));
  if (!clocked) return;
  fields.put(key + "answers.recall.last_clock", now);
  fields.put(key + "answers.recall.interval", 0.0);
}

void upgrade_stream(FieldMap& fields) {
  spell_out(fields, "options.learning", {"outcomes", "failures", "none"});
  const auto failures = fields.read<std::uint64_t>("counts.failures");
  if (failures && fields.read<std::string_view>("options.learning") != "failures") {
    fields.put("counts.unlearned_failures", *failures);
  }
  upgrade_sequences(fields);
  split_all(fields, "stamps", {{"row", 8}, {"score", 8}, {"age", 8}});
  split_all(fields, "knots", {{"count", 8}, {"row", 8}});
  split_structs(fields, "waiting.early", {{"name", 8}, {"value", 8}, {"censored", 8}});
  const auto length = [&](const char* name) {
    return fields.read<ByteView>(name).value_or(ByteView()).size() / 8;
  };
  fields.put("waiting.next_early", std::uint64_t{length("waiting.early.name")});
  fields.put("waiting_slots", std::uint64_t{length("waiting.names")});
  for (const std::string& key : fields.prefixes_of("machine.score")) {
    spell_out(fields, key + "status", {"running", "stopped", "failed", "removed"});
    const auto status = fields.read<std::string_view>(key + "status");
    if (fields.contains("options.model_per_key") && (status == "failed" || status == "removed")) {
      fields.put(key + "ended_row", fields.read<std::uint64_t>(key + "last_row").value_or(0));
    }
    recover_age(fields, key);
    for (const char* part : {"score", "rank", "last_time"}) {
      fields.rename(key + "machine." + part, key + part);
    }
    for (const char* part : {"age", "clocked"}) {
      fields.rename(key + "machine." + part, key + "unlabelled." + part);
    }
  }
  fields.rename_all("machine.delayed", "unlabelled.delayed");
  fields.rename_all("machine.history", "unlabelled.life");
  fields.rename_all("machine", "watch");
}

}  // namespace

void require_sound(bool holds, const std::string& name) {
  if (!holds) throw InvalidState("the checkpoint is corrupt at " + name);
}

void upgrade(FieldMap& fields, std::string_view kind, std::uint32_t version) {
  if (version >= 2) return;
  upgrade_options(fields);
  upgrade_monitors(fields);
  upgrade_drift_monitors(fields);
  upgrade_concept_monitors(fields);
  fields.rename_all("tracker.input_watch", "tracker.range_watch");
  if (kind == "forecaster") upgrade_forecaster(fields);
  if (kind == "pipeline" || kind == "fleet") upgrade_stream(fields);
}

}  // namespace pairstream::state
