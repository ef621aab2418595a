// Mutates the inside of a file and rebuilds what is around it. Changed at random, nearly every ZIP archive would be
// refused for its checksum, every safetensors file for its header's length, and all JSON for its syntax.
#include <algorithm>
#include <cstring>
#include <random>

#include "io/zip.h"
#include "ops/schema.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace torchlet {
namespace {

constexpr size_t kMostGrowth = 256;
constexpr auto kAwkwardValues = std::to_array<const char*>({"0",
                                                            "1",
                                                            "2",
                                                            "3",
                                                            "4",
                                                            "5",
                                                            "7",
                                                            "13",
                                                            "-1",
                                                            "-2",
                                                            "-5",
                                                            "0.5",
                                                            "1e308",
                                                            "65536",
                                                            "2147483647",
                                                            "2147483648",
                                                            "4294967296",
                                                            "4294967297",
                                                            "9223372036854775807",
                                                            "-9223372036854775808",
                                                            "null",
                                                            "true",
                                                            "false",
                                                            "[]",
                                                            "{}",
                                                            "\"\""});

std::minstd_rand generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): libFuzzer gives a seed for each mutation.

size_t below(size_t limit) { return generator() % limit; }

void mutate_bytes(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + kMostGrowth);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

struct JsonValue {
  std::string_view text;
  /// Its own key, or that of the list that it is in.
  std::string_view key;
  bool is_item;
};

// Every value in the text, at any depth. This needs only their extents, so it takes broken JSON too.
std::vector<JsonValue> json_values(std::string_view json) {
  std::vector<JsonValue> values;
  std::vector<JsonValue> open;
  std::string_view key;
  for (size_t at = 0; at < json.size();) {
    const char first = json[at];
    const bool is_item = !open.empty() && open.back().text[0] == '[';
    if (is_item) key = open.back().key;
    size_t end = at + 1;
    if (first == '[' || first == '{') {
      open.push_back({json.substr(at), key, is_item});
    } else if ((first == ']' || first == '}') && !open.empty()) {
      open.back().text.remove_suffix(json.size() - end);
      values.push_back(open.back());
      open.pop_back();
    } else if (std::strchr(",: ", first) == nullptr) {
      while (end < json.size() && std::strchr(first == '"' ? "\"" : ",]}", json[end]) == nullptr) {
        end += json[end] == '\\' ? 2 : 1;
      }
      end = std::min(end + (first == '"' ? 1 : 0), json.size());
      if (json.substr(end).starts_with(':')) {
        key = json.substr(at, end - at);
      } else {
        values.push_back({json.substr(at, end - at), key, is_item});
      }
    }
    at = end;
  }
  return values;
}

std::string replacement_for(const JsonValue& chosen, std::vector<JsonValue>& values) {
  std::string text(chosen.text);
  if (chosen.key == "\"target\"" && below(2) == 0) {
    const std::span<const Function> functions = ops::function_table();
    return format("\"torch.ops.aten.{}.default\"", functions[below(functions.size())].name);
  }
  switch (below(5)) {
    case 0: return kAwkwardValues[below(kAwkwardValues.size())];
    case 1: mutate_bytes(text); return text;
    case 2: return chosen.is_item ? format("{},{}", text, text) : std::string(values[below(values.size())].text);
    default:
      // One that stands in the same sort of place is the likeliest to make sense.
      std::erase_if(values, [&](const JsonValue& other) { return other.key != chosen.key; });
      return std::string(values[below(values.size())].text);
  }
}

void mutate_json(std::string& json) {
  std::vector<JsonValue> values = json_values(json);
  if (values.empty()) return;
  const JsonValue chosen = values[below(values.size())];
  const size_t start = chosen.text.data() - json.data();
  if (chosen.is_item && json[start + chosen.text.size()] == ',' && below(4) == 0) {
    json.erase(start, chosen.text.size() + 1);
  } else {
    json.replace(start, chosen.text.size(), replacement_for(chosen, values));
  }
}

std::string little_endian(uint64_t value, size_t bytes) { return {reinterpret_cast<const char*>(&value), bytes}; }

std::string mutated_safetensors(const std::string& file) {
  constexpr size_t kLengthBytes = 8;
  uint32_t length = 0;
  std::memcpy(&length, file.data(), sizeof(length));
  std::string header = file.substr(kLengthBytes, length);
  const std::string data = file.substr(kLengthBytes + header.size());
  mutate_json(header);
  return little_endian(header.size(), kLengthBytes) + header + data;
}

// Mostly the pickle or the program, which is what we parse.
size_t choose_entry(std::span<const io::Region> entries) {
  const auto parsed = std::ranges::find_if(entries, [](const io::Region& entry) {
    return entry.name.ends_with("data.pkl") || entry.name.ends_with("model.json");
  });
  return parsed != entries.end() && below(5) != 0 ? parsed - entries.begin() : below(entries.size());
}

// The entries are stored as they are, with the checksum 0, which is how PyTorch says that it computed none.
std::string mutated_zip(const std::string& file) {
  const io::Zip archive(io::File::owning(file));
  TORCHLET_CHECK(!archive.entries().empty(), "nothing to mutate");
  const io::Region* chosen = &archive.entries()[choose_entry(archive.entries())];

  const auto zeros = [](size_t count) { return std::string(count, '\0'); };
  std::string bodies;
  std::string directory;
  for (const io::Region& entry : archive.entries()) {
    std::string data = entry.read_text();
    if (&entry == chosen) (entry.name.ends_with(".json") ? mutate_json : mutate_bytes)(data);
    const std::string size = little_endian(data.size(), 4);
    const std::string fields = format("{}{}{}{}", zeros(14), size, size, little_endian(entry.name.size(), 4));
    directory += format("PK\1\2{}{}{}{}{}", zeros(2), fields, zeros(10), little_endian(bodies.size(), 4), entry.name);
    bodies += format("PK\3\4{}{}{}", fields, entry.name, data);
  }
  const std::string count = little_endian(archive.entries().size(), 2);
  return format("{}{}PK\5\6{}{}{}{}{}", bodies, directory, zeros(4), count, count, little_endian(directory.size(), 4),
                little_endian(bodies.size(), 6));
}

// Empty if the file is to be mutated as plain bytes, which the wrappers' own readers need now and then.
std::string mutated_inside(const std::string& file) {
  if (file.size() <= sizeof(uint64_t) || below(8) == 0) return {};
  try {
    if (file.starts_with("PK")) return mutated_zip(file);
    return file[sizeof(uint64_t)] == '{' ? mutated_safetensors(file) : std::string();
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  generator.seed(seed);
  const std::string file = mutated_inside({reinterpret_cast<const char*>(data), size});
  if (file.empty() || file.size() > most) return LLVMFuzzerMutate(data, size, most);
  return file.copy(reinterpret_cast<char*>(data), most);
}

}  // namespace torchlet
