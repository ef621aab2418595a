#include "io/json.h"

#include <yyjson.h>

#include <memory>
#include <new>

#include "io/limits.h"

namespace torchlet::io {
namespace {

std::string_view text_of(yyjson_val* json) { return {yyjson_get_str(json), yyjson_get_len(json)}; }

Value to_value(yyjson_val* json, int depth) {
  check_nesting(depth);
  if (yyjson_is_str(json)) return text_of(json);
  if (yyjson_is_bool(json)) return yyjson_get_bool(json);
  if (yyjson_is_sint(json) || (yyjson_is_uint(json) && yyjson_get_sint(json) >= 0)) return yyjson_get_sint(json);
  if (yyjson_is_num(json)) return yyjson_get_num(json);

  if (yyjson_is_arr(json)) {
    Values items;
    yyjson_arr_iter rest = yyjson_arr_iter_with(json);
    while (yyjson_val* item = yyjson_arr_iter_next(&rest)) items.push_back(to_value(item, depth + 1));
    return Value(std::move(items));
  }
  if (yyjson_is_obj(json)) {
    Entries entries;
    yyjson_obj_iter rest = yyjson_obj_iter_with(json);
    while (yyjson_val* key = yyjson_obj_iter_next(&rest)) {
      entries.emplace_back(std::string(text_of(key)), to_value(yyjson_obj_iter_get_val(key), depth + 1));
    }
    return Value(std::move(entries));
  }
  return {};
}

}  // namespace

Value parse_json(std::string_view text, const char* what) {
  yyjson_read_err error;
  // Without the flag for working in place, yyjson does not write to the text.
  const std::unique_ptr<yyjson_doc, void (*)(yyjson_doc*)> document(
      yyjson_read_opts(const_cast<char*>(text.data()), text.size(), 0, nullptr, &error), yyjson_doc_free);
  if (!document && error.code == YYJSON_READ_ERROR_MEMORY_ALLOCATION) throw std::bad_alloc();
  TORCHLET_CHECK(document, "the file is {}: {} is not valid JSON: {} at byte {}",
                 error.code == YYJSON_READ_ERROR_UNEXPECTED_END ? "incomplete" : "damaged", what, error.msg, error.pos);

  check_limit(yyjson_doc_get_val_count(document.get()), kMostValues, "values");
  return to_value(yyjson_doc_get_root(document.get()), 0);
}

std::string quote_json(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte != '"' && byte != '\\') {
      quoted += static_cast<char>(byte);
    } else {
      quoted += format("\\u00{}{}", kDigits.substr(byte / 16, 1), kDigits.substr(byte % 16, 1));
    }
  }
  return quoted + '"';
}

}  // namespace torchlet::io
