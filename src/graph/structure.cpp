#include "graph/structure.h"

#include "graph/fields.h"
#include "io/json.h"

namespace torchlet::graph {
namespace {

// A dict's context lists its keys, and so does that of most classes that libraries register, such as a dataclass or a
// Hugging Face output; some put the list first among other things.
std::span<const Value> find_keys(const Value& context, size_t count) {
  if (context.is_dict() && context.find("dict_context") != nullptr)
    return find_keys(*context.find("dict_context"), count);
  if (!context.is_list()) return {};
  const std::span<const Value> items = context.items();
  if (!items.empty() && items[0].is_list()) return find_keys(items[0], count);
  return items.size() == count ? items : std::span<const Value>();
}

Structure read(const Value& spec) {
  const Value& type = field(spec, "type");
  Structure structure;
  if (type.is_none()) return structure;
  for (const Value& child : field(spec, "children_spec").items()) structure.children.push_back(read(child));

  Value context = field(spec, "context");
  if (context.is_string()) {
    context = context.to_string().starts_with('[') ? io::parse_json(context.to_string(), "a dict's keys") : Value();
  }
  const std::span<const Value> keys = find_keys(context, structure.children.size());
  for (size_t at = 0; at < keys.size(); ++at) {
    structure.children[at].key = keys[at].is_string() ? keys[at].to_string() : keys[at].repr();
  }
  const bool is_dict = !keys.empty() || (structure.children.empty() && context.is_list());
  structure.kind = is_dict ? Structure::Kind::kDict : Structure::Kind::kList;
  return structure;
}

}  // namespace

Structure Structure::parse(std::string_view text) {
  const Value versioned = io::parse_json(text, "the nesting of inputs or outputs");
  io::check_intact(versioned.is_list() && versioned.items().size() == 2,
                   "the nesting of inputs or outputs is malformed");
  return read(versioned.items()[1]);
}

void Structure::name_from(std::string own_path) {
  path = std::move(own_path);
  for (size_t at = 0; at < children.size(); ++at) {
    children[at].name_from(kind == Kind::kDict ? format("{}['{}']", path, children[at].key)
                                               : format("{}[{}]", path, at));
  }
}

void Structure::list_paths(std::vector<std::string>& paths) const {
  if (kind == Kind::kLeaf) paths.push_back(path);
  for (const Structure& child : children) child.list_paths(paths);
}

void Structure::flatten(const Value& value, Values& leaves) const {
  if (kind == Kind::kLeaf) {
    leaves.push_back(value);
    return;
  }

  bool fits = kind == Kind::kList ? value.is_list() && value.items().size() == children.size()
                                  : value.is_dict() && value.entries().size() == children.size();
  for (size_t at = 0; fits && at < children.size(); ++at) {
    const Value* item = kind == Kind::kList ? &value.items()[at] : value.find(children[at].key);
    fits = item != nullptr;
    if (fits) children[at].flatten(*item, leaves);
  }
  if (fits) return;

  std::string keys;
  for (const Structure& child : children) append_item(keys, child.key);
  fail<ErrorKind::kType>("argument '{}' must be {}, got {}", path,
                         kind == Kind::kList ? format("an array of {} items", children.size())
                                             : format("an object with exactly the keys ({})", keys),
                         value.describe());
}

Value Structure::nest(Value*& next_leaf) const {
  if (kind == Kind::kLeaf) return std::move(*next_leaf++);
  if (kind == Kind::kList) {
    Values items;
    items.reserve(children.size());
    for (const Structure& child : children) items.push_back(child.nest(next_leaf));
    return Value(std::move(items));
  }
  Entries entries;
  for (const Structure& child : children) entries.emplace_back(child.key, child.nest(next_leaf));
  return Value(std::move(entries));
}

}  // namespace torchlet::graph
