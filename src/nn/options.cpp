#include "nn/options.h"

#include <algorithm>

namespace torchlet::nn {

Options::Options(const OptionsKind& kind, ValueList arguments) : kind_(&kind), values_(kind.field_count) {
  const ErrorSubject subject(ErrorSubject::current() != nullptr ? ErrorSubject::current() : kind.name);
  bind_arguments(kind.signature(), arguments, values_);
}

Options::~Options() = default;

Options& Options::operator=(const Options& other) {
  if (this == &other) return *this;
  Options previous = *this;
  values_ = other.values_;
  if (watcher_ == nullptr) return *this;
  try {
    watcher_->options_changed(*this, previous);
  } catch (...) {
    values_ = std::move(previous.values_);
    throw;
  }
  return *this;
}

const Value* Options::find(std::string_view name) const {
  for (size_t index = 0; index < values_.size(); ++index) {
    const char* field = kind_->fields[index].name;
    if (field[0] == name[0] && field == name) return &values_[index];
  }
  return nullptr;
}

const Value& Options::operator[](std::string_view name) const {
  const Value* value = name.empty() ? nullptr : find(name);
  if (value == nullptr) fail<ErrorKind::kType>("{} has no field '{}'", kind_->name, name);
  return *value;
}

size_t Options::index_of(std::string_view name) const { return static_cast<size_t>(&(*this)[name] - values_.data()); }

void Options::set(size_t index, const Value& value) { update({{kind_->fields[index].name, value}}); }

void Options::update(const Entries& changes) {
  const ErrorSubject subject(kind_->name);
  Options next = *this;
  for (const auto& [name, value] : changes) next.values_[index_of(name)] = kind_->fields[index_of(name)].convert(value);
  *this = next;
}

Entries Options::entries() const {
  Entries entries;
  for (size_t index = 0; index < values_.size(); ++index)
    entries.emplace_back(kind_->fields[index].name, values_[index]);
  return entries;
}

void Options::release_objects() {
  for (Value& value : values_) {
    if (value.is_tensor() || value.kind() == Value::Kind::kModule) value = {};
  }
}

std::string Options::describe(std::string_view pattern) const {
  std::string text;
  while (!pattern.empty()) {
    std::string_view name = pattern.substr(0, pattern.find(' '));
    pattern.remove_prefix(std::min(name.size() + 1, pattern.size()));
    const bool is_optional = name.starts_with('?');
    const bool is_labelled = is_optional || name.starts_with('=');
    const bool is_quoted = name.ends_with('!');
    name = name.substr(is_labelled ? 1 : 0, name.size() - (is_labelled ? 1 : 0) - (is_quoted ? 1 : 0));

    const Value& value = (*this)[name];
    if (is_optional && value == kind_->fields[index_of(name)].default_value()) continue;
    const std::string shown = value.is_string() && !is_quoted ? std::string(value.to_string()) : value.repr();
    append_item(text, is_labelled ? format("{}={}", name, shown) : shown);
  }
  return text;
}

}  // namespace torchlet::nn
