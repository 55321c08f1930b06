// A store's metadata, and blocks of its arrays put together from chunks.

#include <netcdf.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/text.hpp"
#include "io/zarr/zarr_array.hpp"

namespace eofcast::io {
namespace {

using Json = nlohmann::json;
using Sizes = std::vector<size_t>;

/// The most that a compressor takes at once.
constexpr double most_chunk_bytes = 2e9;
/// In characters. Texts name stations or give dates.
constexpr size_t longest_text = 1024;

/// Python writes NaN and Infinity bare, which JSON does not allow.
std::string with_quoted_nans(std::string_view text) {
  std::string result;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!quoted)
      for (const std::string_view word : {"NaN", "-Infinity", "Infinity"})
        if (text.substr(at).starts_with(word) && at + word.size() < text.size()) {
          result += fmt::format("\"{}\"", word);
          at += word.size();
        }
    result += text[at];
    if (text[at] == '"') quoted = !quoted;
    if (quoted && text[at] == '\\' && at + 1 < text.size()) result += text[++at];
  }
  return result;
}

std::optional<double> number_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "NaN") return std::nan("");
  if (value == "Infinity" || value == "-Infinity") return value == "Infinity" ? HUGE_VAL : -HUGE_VAL;
  return std::nullopt;
}

/// In Zarr 3, xarray writes a real `_FillValue` as a double in base 64.
double from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::uint64_t bits = 0;
  for (const char digit : text.substr(0, 10)) bits = bits << 6 | digits.find(digit);
  return std::bit_cast<double>(__builtin_bswap64(bits << 4 | digits.find(text[10]) >> 2));
}

void add_codec(const std::string& name, const Json& options, ZarrArray& array) {
  const std::string codec = name.substr(name.rfind('.') + 1);  // as in numcodecs.zlib
  if (codec == "vlen-utf8") return;
  const bool by_item = codec == "shuffle" && options.value("elementsize", array.item_size) == array.item_size;
  if (!by_item && !is_one_of(codec, {"blosc", "zstd", "zlib", "gzip", "lz4", "crc32c"}))
    array.unsupported = "the codec " + excerpt(name);
  array.codecs.insert(array.codecs.begin(), codec);
}

ZarrArray describe_version_2(const Json& metadata) {
  ZarrArray array{.shape = metadata.at("shape"), .chunk = metadata.at("chunks")};
  const std::string type = metadata.at("dtype").is_string() ? metadata.at("dtype").get<std::string>() : "|V";
  array.big_endian = type.starts_with('>');
  array.kind = type.size() > 1 ? type[1] : 'V';
  array.item_size = type.size() > 2 ? to_count(type.substr(2)).value_or(0) * size_t{array.kind == 'U' ? 4U : 1U} : 0;
  array.order.resize(array.shape.size());
  std::iota(array.order.begin(), array.order.end(), 0);
  if (metadata.at("order") == "F") std::ranges::reverse(array.order);
  if (metadata.value("dimension_separator", Json()) == "/") array.key_separator = "/";
  for (const Json& filter : metadata.value("filters", Json())) add_codec(filter.at("id"), filter, array);
  if (const Json& codec = metadata.at("compressor"); !codec.is_null()) add_codec(codec.at("id"), codec, array);
  return array;
}

/// Zarr 3 gives a choice as a name, or as a name with options.
std::pair<std::string, Json> name_and_options(const Json& choice) {
  if (choice.is_string()) return {choice, Json::object()};
  return {choice.at("name"), choice.value("configuration", Json::object())};
}

void add_codecs(const Json& codecs, ZarrArray& array) {
  for (const Json& codec : codecs) {
    const auto [name, options] = name_and_options(codec);
    if (name == "bytes") {
      array.big_endian = options.value("endian", "") == "big";
    } else if (name == "transpose") {
      const Sizes before = std::exchange(array.order, options.at("order").get<Sizes>());
      for (size_t& dimension : array.order) dimension = before.at(dimension);
    } else if (name == "sharding_indexed" && codecs.size() == 1 && array.shard.empty()) {
      array.shard = std::exchange(array.chunk, options.at("chunk_shape").get<Sizes>());
      for (size_t i = 0; i < array.shard.size(); ++i) array.shard[i] /= std::max<size_t>(1, array.chunk.at(i));
      array.index_first = options.value("index_location", "") == "start";
      array.index_checked = options.at("index_codecs").size() > 1;
      if (!array.shard.empty()) add_codecs(options.at("codecs"), array);
    } else {
      add_codec(name, options, array);
    }
  }
}

ZarrArray describe_version_3(const Json& metadata) {
  ZarrArray array{.shape = metadata.at("shape"),
                  .chunk = metadata.at("chunk_grid").at("configuration").at("chunk_shape")};
  const auto [type, type_options] = name_and_options(metadata.at("data_type"));
  const size_t digits = std::min(type.find_first_of("0123456789"), type.size());
  const std::map<std::string, char> kinds = {{"float", 'f'},
                                             {"int", 'i'},
                                             {"uint", 'u'},
                                             {"bool", 'b'},
                                             {"string", 'O'},
                                             {"fixed_length_utf", 'U'},
                                             {"null_terminated_bytes", 'S'}};
  array.kind = kinds.contains(type.substr(0, digits)) ? kinds.at(type.substr(0, digits)) : 'V';
  array.item_size = type_options.value("length_bytes", size_t(to_count(type.substr(digits)).value_or(8) / 8));
  array.order.resize(array.shape.size());
  std::iota(array.order.begin(), array.order.end(), 0);
  const auto [encoding, key_options] = name_and_options(metadata.at("chunk_key_encoding"));
  array.key_prefix = encoding == "v2" ? "" : "c";
  array.key_separator = key_options.value("separator", encoding == "v2" ? "." : "/") == std::string("/") ? "/" : ".";
  add_codecs(metadata.at("codecs"), array);
  if (!metadata.value("storage_transformers", Json()).empty()) array.unsupported = "a storage transformer";
  return array;
}

/// `NC_NAT` if there is none.
nc_type netcdf_type(const ZarrArray& array) {
  if (array.kind == 'O' ||
      (array.item_size > 0 && array.item_size <= 4 * longest_text && (array.kind == 'S' || array.kind == 'U')))
    return NC_STRING;
  const std::map<std::string, nc_type> types = {
      {"f4", NC_FLOAT}, {"f8", NC_DOUBLE}, {"i1", NC_BYTE}, {"i2", NC_SHORT},  {"i4", NC_INT},  {"i8", NC_INT64},
      {"u1", NC_UBYTE}, {"u2", NC_USHORT}, {"u4", NC_UINT}, {"u8", NC_UINT64}, {"b1", NC_UBYTE}};
  const auto found = types.find(array.kind + std::to_string(array.item_size));
  return found == types.end() ? NC_NAT : found->second;
}

bool is_consistent(const ZarrArray& array) {
  const size_t rank = array.shape.size();
  Sizes dimensions(rank);
  std::iota(dimensions.begin(), dimensions.end(), 0);
  const auto within = [&](const Sizes& sides, double size, double most) {
    for (const size_t side : sides) size *= static_cast<double>(side);
    return sides.size() == rank && size > 0 && size <= most;
  };
  return std::ranges::is_permutation(array.order, dimensions) &&
         std::ranges::all_of(array.shape, [](size_t length) { return static_cast<double>(length) <= most_values; }) &&
         within(array.chunk, static_cast<double>(std::max<size_t>(1, array.item_size)), most_chunk_bytes) &&
         (array.shard.empty() || within(array.shard, 1, most_chunk_bytes));
}

/// Calls `visit` with each index from `first` up to `end`, the last dimension running fastest.
template <class Visit>
void for_each_index(const Sizes& first, const Sizes& end, Visit visit) {
  for (Sizes index = first;;) {
    visit(index);
    size_t i = index.size();
    while (i > 0 && ++index[i - 1] >= end[i - 1]) --i, index[i] = first[i];
    if (i == 0) return;
  }
}

class ZarrFile : public ArrayFile {
 public:
  explicit ZarrFile(ZarrStore store) : ArrayFile(store.path), store_(std::move(store)) {
    std::ranges::sort(store_.folders);
    for (const std::string& folder : store_.folders) {
      try {
        add_node(folder);
      } catch (const Json::exception& error) {
        fail_on_metadata(folder, error.what());
      } catch (const std::out_of_range&) {
        fail_on_metadata(folder, "its dimensions do not agree");
      }
    }
  }

  std::string dimension_name(int dimension) const override { return axes_[dimension].name; }
  size_t dimension_length(int dimension) const override { return axes_[dimension].length; }

  std::string text(int variable, const std::string& attribute) const override {
    const Json& value = find(variable, attribute);
    return value.is_string() && !number_of(value) ? value.get<std::string>() : "";
  }
  std::vector<double> numbers(int variable, const std::string& attribute) const override {
    std::vector<double> numbers;
    for (const Json& item : find(variable, attribute))
      if (const auto number = number_of(item)) numbers.push_back(*number);
    return numbers;
  }
  int attribute_type(int variable, const std::string& attribute) const override {
    const Json& value = find(variable, attribute);
    if (value.empty()) return NC_NAT;
    return value.front().is_number_integer() ? NC_INT64 : number_of(value.front()) ? NC_DOUBLE : NC_CHAR;
  }

  std::vector<size_t> chunks(int variable) const override { return arrays_[variable].chunk; }
  void read(int variable, const size_t* start, const size_t* count, std::span<float> values) const override {
    read_numbers(variable, start, count, values);
  }
  void read(int variable, const size_t* start, const size_t* count, std::span<double> values) const override {
    read_numbers(variable, start, count, values);
  }

  std::vector<std::string> strings(int variable) const override {
    const ZarrArray& array = arrays_[variable];
    double size = 1;
    for (const size_t length : array.shape) size *= static_cast<double>(length);
    require_memory(size * static_cast<double>(sizeof(std::string) + array.item_size), path());
    std::vector<std::string> texts(static_cast<size_t>(size)), chunk;
    assemble(
        array, Sizes(array.shape.size()).data(), array.shape.data(), std::span(texts),
        std::string(), [&](const Sizes& position) -> const auto& {
          const auto bytes = array.load(store_, position);
          return chunk = bytes ? array.texts(*bytes) : std::vector<std::string>();
        });
    return texts;
  }

 private:
  struct NamedLength {
    std::string name, group;
    size_t length;
  };

  [[noreturn]] void fail_on_metadata(const std::string& folder, std::string_view cause) const {
    throw DataError("{}: the metadata of /{} are damaged ({}); write the store again", path(), folder, cause);
  }

  Json parse(const std::string& key) const {
    const auto size = store_.size(key);
    if (!size) return {};
    constexpr double memory_per_byte = 30;
    require_memory(memory_per_byte * static_cast<double>(*size), path());
    constexpr int deepest = 32;  // copies of a tree recurse
    return Json::parse(with_quoted_nans(store_.read(key, 0, *size)),
                       [](int depth, Json::parse_event_t, Json&) { return depth <= deepest; });
  }

  const Json& find(int variable, const std::string& attribute) const {
    static const Json absent;
    const Json& all = variable == global ? own_attributes_ : attributes_[variable];
    const auto found = all.find(attribute);
    return found == all.end() ? absent : *found;
  }

  void add_node(const std::string& folder) {
    const Json current = parse(folder + "zarr.json"),
               metadata = current.is_null() ? parse(folder + ".zarray") : current;
    const bool version_2 = current.is_null();
    Json attributes = version_2 ? parse(folder + ".zattrs") : current.value("attributes", Json());
    if (!attributes.is_object()) attributes = Json::object();
    if (folder.empty()) own_attributes_ = attributes;
    if (!metadata.contains("shape")) return;
    if (folder.empty()) throw DataError("{}: this is one array of a Zarr store; give the store's own folder", path());

    ZarrArray array = version_2 ? describe_version_2(metadata) : describe_version_3(metadata);
    array.folder = folder;
    if (array.kind == 'O') array.item_size = longest_text;
    if (!is_consistent(array)) fail_on_metadata(folder, "its chunks do not fit its shape, or are over 2 GB");
    nc_type type = netcdf_type(array);
    if (type == NC_NAT) std::tie(type, array.unsupported) = std::pair(NC_DOUBLE, "its type of data");
    const Json fill = metadata.value("fill_value", Json());
    if (!number_of(fill) && fill.is_string() && array.kind == 'f') array.fill = std::nan("");  // in hexadecimal
    array.fill = number_of(fill).value_or(fill == true ? 1 : array.fill);

    const size_t slash = folder.size() < 2 ? folder.npos : folder.rfind('/', folder.size() - 2);
    Declaration variable{folder.substr(slash + 1, folder.size() - slash - 2), "/" + folder.substr(0, slash + 1), type};
    const Json names =
        version_2 ? attributes.value("_ARRAY_DIMENSIONS", Json()) : metadata.value("dimension_names", Json());
    for (size_t i = 0; i < array.shape.size(); ++i) {
      const bool named = names.is_array() && i < names.size() && names[i].is_string();
      variable.dimensions.push_back(dimension_for(
          {named ? names[i].get<std::string>() : fmt::format("dim_{}", i), variable.group, array.shape[i]}));
    }
    // In Zarr 2 the fill also marks missing values. But 0 is its default, and an axis has none that is missing.
    const bool is_axis = array.shape.size() == 1 && axes_[variable.dimensions[0]].name == variable.name;
    if (version_2 && number_of(fill) && !(is_axis && array.fill == 0)) attributes.emplace("_FillValue", fill);
    if (const Json mark = attributes.value("_FillValue", Json()); mark.is_string())
      if (const std::string digits = mark; digits.size() == 12 && digits.ends_with('='))
        attributes["_FillValue"] = from_base64(digits);
    declare(std::move(variable));
    arrays_.push_back(std::move(array));
    attributes_.push_back(std::move(attributes));
  }

  /// A group shares the dimensions of those above it.
  int dimension_for(const NamedLength& wanted) {
    const auto found = std::ranges::find_if(axes_, [&](const NamedLength& axis) {
      return axis.name == wanted.name && axis.length == wanted.length &&
             (wanted.group.starts_with(axis.group) || axis.group.starts_with(wanted.group));
    });
    const auto dimension = static_cast<int>(found - axes_.begin());
    if (found == axes_.end()) axes_.push_back(wanted);
    return dimension;
  }

  template <class T>
  void read_numbers(int variable, const size_t* start, const size_t* count, std::span<T> values) const {
    const ZarrArray& array = arrays_[variable];
    assemble(
        array, start, count, values, static_cast<T>(array.fill), [&](const Sizes& position) -> const auto& {
          // A chunk too large for one slab is read in several.
          if (loaded_at_ != std::pair(variable, position)) {
            const auto bytes = array.load(store_, position);
            loaded_ = bytes ? array.numbers(*bytes) : std::vector<double>();
            loaded_at_ = {variable, position};
          }
          return loaded_;
        });
  }

  /// `load` gives the values of the chunk at a position, or none.
  template <class T, class Load>
  void assemble(const ZarrArray& array, const size_t* start, const size_t* count, std::span<T> out, const T& fill,
                Load load) const {
    if (!array.unsupported.empty())
      throw DataError("{}: eofcast cannot read /{} because of {}; write the store with xarray's defaults", path(),
                      array.folder, array.unsupported);
    if (out.empty()) return;
    const size_t rank = array.shape.size();
    Sizes first(rank), end(rank), in_stride(rank), out_stride(rank);
    for (size_t i = rank, in_step = 1, out_step = 1; i-- > 0;) {
      first[i] = start[i] / array.chunk[i];
      end[i] = (start[i] + count[i] - 1) / array.chunk[i] + 1;
      in_stride[array.order[i]] = std::exchange(in_step, in_step * array.chunk[array.order[i]]);
      out_stride[i] = std::exchange(out_step, out_step * count[i]);
    }
    for_each_index(first, end, [&](const Sizes& position) {
      const auto& chunk = load(position);
      Sizes from(rank), to(rank);
      for (size_t i = 0; i < rank; ++i) {
        from[i] = std::max(start[i], position[i] * array.chunk[i]);
        to[i] = std::min(start[i] + count[i], (position[i] + 1) * array.chunk[i]);
      }
      // The last dimension is copied in runs.
      const size_t run = rank == 0 ? 1 : std::exchange(to.back(), from.back() + 1) - from.back();
      const size_t stride = rank == 0 ? 0 : in_stride.back();
      for_each_index(from, to, [&](const Sizes& index) {
        size_t in = 0, at = 0;
        for (size_t i = 0; i < rank; ++i) {
          in += index[i] % array.chunk[i] * in_stride[i];
          at += (index[i] - start[i]) * out_stride[i];
        }
        for (size_t i = 0; i < run; ++i) out[at + i] = chunk.empty() ? fill : static_cast<T>(chunk[in + i * stride]);
      });
    });
  }

  ZarrStore store_;
  std::vector<ZarrArray> arrays_;
  std::vector<Json> attributes_;
  Json own_attributes_;
  std::vector<NamedLength> axes_;
  mutable std::pair<int, Sizes> loaded_at_{global, {}};
  mutable std::vector<double> loaded_;
};

}  // namespace

std::unique_ptr<ArrayFile> open_zarr(ZarrStore store) { return std::make_unique<ZarrFile>(std::move(store)); }

}  // namespace eofcast::io
