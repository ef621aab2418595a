#include "io/shards.h"

#include "io/json.h"
#include "io/name_index.h"
#include "io/region.h"

namespace torchlet::io {
namespace {

// An index must not be able to send us to another host, or elsewhere on the disk.
bool stays_in_folder(std::string_view name) {
  constexpr size_t kNowhere = std::string_view::npos;
  const std::string path = format("/{}/", name);
  return path.find_first_of(":\\") == kNowhere && path.find("//") == kNowhere && path.find("/../") == kNowhere;
}

}  // namespace

ShardIndex::ShardIndex(File& file) {
  // Starting at the brace passes over any byte order mark.
  const std::string text = Region::of(Ref<File>(&file), 0, file.size()).read_text();
  const Value index = parse_json(std::string_view(text).substr(text.find('{')), "the index");
  const Value* weight_map = index.find("weight_map");
  constexpr size_t kCharactersShown = 200;
  TORCHLET_CHECK(weight_map != nullptr && weight_map->is_dict(),
                 "this is JSON with no weight_map, so it is neither weights nor an index of shards: {}",
                 std::string_view(text).substr(0, kCharactersShown));
  weight_map_ = *weight_map;

  NameIndex seen;
  for (const auto& [key, name] : weight_map_.entries()) {
    TORCHLET_CHECK(name.is_string() && stays_in_folder(name.to_string()),
                   "a shard must be a file in the index's folder, but '{}' is in {}", key, name.repr());
    if (!seen.has(name.to_string())) names_.push_back(name);
    seen.set(name.to_string(), 0);
  }
  TORCHLET_CHECK(!names_.empty(), "the index lists no shards");
}

Value ShardIndex::merge(std::span<const Value> shards) const {
  NameIndex listed;
  for (size_t at = 0; at < weight_map_.entries().size(); ++at) listed.set(weight_map_.entries()[at].first, at);

  // The index decides between shards that have the same key. A key that it omits, such as a tie's, is kept too.
  Entries merged;
  NameIndex found;
  for (size_t shard = 0; shard < shards.size(); ++shard) {
    TORCHLET_CHECK(shards[shard].is_dict(), "the shard {} does not hold a dict", names_[shard].repr());
    for (const auto& [key, value] : shards[shard].entries()) {
      const size_t position = listed.find(key);
      if (position != NameIndex::kAbsent && weight_map_.entries()[position].second != names_[shard]) continue;
      found.set(key, 0);
      merged.emplace_back(std::string(key), Value(value));
    }
  }
  for (const auto& [key, name] : weight_map_.entries()) {
    TORCHLET_CHECK(found.has(key), "the index puts '{}' in {}, which does not have it", key, name.repr());
  }
  return Value(std::move(merged));
}

}  // namespace torchlet::io
