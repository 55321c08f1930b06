#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/archive.hpp"
#include "core/error.hpp"

namespace eofcast::seasonal {

/// A list, as children named 0, 1, ...
template <class Item, class Save>
Archive save_each(const std::vector<Item>& items, Save save) {
  Archive archive;
  archive.put_count("count", items.size());
  for (size_t i = 0; i < items.size(); ++i) archive.put_child(std::to_string(i), std::invoke(save, items[i]));
  return archive;
}

template <class Load>
auto load_each(const Archive& archive, Load load) {
  std::vector<decltype(load(archive))> items;
  for (size_t i = 0; i < archive.count("count"); ++i) items.push_back(load(archive.child(std::to_string(i))));
  return items;
}

}  // namespace eofcast::seasonal
