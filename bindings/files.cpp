// Loading and saving, for `web/reading.ts` and `web/checkpoints.ts`. A file's bytes stay in JavaScript, which lends
// them for one call and copies ranges on request, so that they never take wasm memory twice.
#include <emscripten/em_js.h>

#include "bindings/files.gen.h"
#include "bindings/wire.h"
#include "graph/exported_program.h"
#include "io/checkpoint.h"
#include "io/safetensors.h"
#include "nn/loading.h"

// clang-format off
EM_JS(int, read_lent_file, (int file, double offset, void* destination, size_t count),
      { return Module['read_lent_file'](file, offset, destination >>> 0, count >>> 0); });
EM_JS(void, write_lent_bytes, (double offset, const void* source, size_t count),
      { Module['write_lent_bytes'](offset, source >>> 0, count >>> 0); });
// clang-format on

namespace torchlet::bindings {
namespace {

class LentFile final : public io::File {
 public:
  LentFile(int position, int64_t size) : File(size), position_(position) {}

 private:
  bool copy(int64_t offset, void* destination, size_t count) override {
    return read_lent_file(position_, static_cast<double>(offset), destination, count) != 0;
  }

  int position_;
};

// An `ErrorSubject` that owns its text.
struct NamedErrors {
  explicit NamedErrors(std::string_view text) : name(text) {}

  std::string name;
  ErrorSubject subject{name.c_str()};
};

Value open_lent_files(ValueList sizes) {
  Vector<Ref<io::File>> files;
  for (const Value& size : sizes) files.emplace_back(make_ref<LentFile>(files.size(), size.to_int()));
  return io::open_checkpoint(files);
}

Value to_list(const std::vector<std::string>& keys) {
  Values items;
  for (const std::string& key : keys) items.push_back(Value(key));
  return Value(std::move(items));
}

}  // namespace

// Each of the next five is given the sizes of the lent files, and the subject of its errors.
TORCHLET_OP("_shard_names(str subject, Any[] sizes) -> str[]")
Value shard_names(std::string_view subject, ValueList sizes) {
  const NamedErrors named(subject);
  return Value(io::shard_names(*make_ref<LentFile>(0, sizes[0].to_int())));
}

TORCHLET_OP("_load(str subject, Any[] sizes) -> Any")
Value load(std::string_view subject, ValueList sizes) {
  const NamedErrors named(subject);
  return io::read_tensors(open_lent_files(sizes));
}

/// Gives the module's handle.
TORCHLET_OP("_load_program(str subject, Any[] sizes) -> int")
int64_t load_program(std::string_view subject, ValueList sizes) {
  const NamedErrors named(subject);
  return export_module(graph::ExportedProgram::load(make_ref<LentFile>(0, sizes[0].to_int())));
}

TORCHLET_OP("_describe_program(str subject, Any[] sizes) -> Dict")
Value describe_program(std::string_view subject, ValueList sizes) {
  const NamedErrors named(subject);
  return graph::ExportedProgram::describe(make_ref<LentFile>(0, sizes[0].to_int()));
}

TORCHLET_OP("_load_module(str subject, Any[] sizes, Module module, bool strict, str? prefix) -> Dict")
Value load_module(std::string_view subject, ValueList sizes, nn::Module& module, bool strict,
                  std::optional<std::string_view> prefix) {
  const NamedErrors named(subject);
  return load_state_dict(module, open_lent_files(sizes), strict, prefix);
}

TORCHLET_OP(
    "load_state_dict(Module module, Dict state_dict, bool strict=True, bool assign=False, *, str? prefix=None) -> Dict")
Value load_state_dict(nn::Module& module, const Value& state_dict, bool strict,
                      std::optional<std::string_view> prefix) {
  nn::WeightUpdate update;
  const auto [missing, unexpected] =
      nn::prepare_load(module, state_dict, {strict, std::optional<std::string>(prefix)}, update);
  Value keys(Entries{{"missing_keys", to_list(missing)}, {"unexpected_keys", to_list(unexpected)}});
  // Once the weights have changed, nothing may fail.
  reserve_reply(keys);
  update.commit();
  return keys;
}

/// Gives the file's size, and writes it into the lent bytes if there are any.
TORCHLET_OP("save(Dict obj, bool has_bytes) -> int")
int64_t save(const Value& obj, bool has_bytes) {
  const io::SafetensorsWriter writer(obj);
  if (has_bytes) {
    writer.write([](int64_t offset, std::span<const std::byte> piece) {
      write_lent_bytes(static_cast<double>(offset), piece.data(), piece.size());
    });
  }
  return writer.size();
}

}  // namespace torchlet::bindings
