#pragma once

#include <functional>

#include "core/archive.hpp"

namespace eofcast {

/// Stores each item, as `save` gives it, under its position.
template <class Items, class Save>
void put_list(Archive& archive, const std::string& name, const Items& items, Save save) {
  Archive list;
  for (size_t i = 0; i < items.size(); ++i) list.put_child(std::to_string(i), std::invoke(save, items[i]));
  archive.put_child(name, std::move(list));
}

template <class Load>
auto load_list(const Archive& archive, const std::string& name, Load load) {
  const Archive& list = archive.child(name);
  std::vector<decltype(load(list))> items;
  for (size_t i = 0; i < list.children().size(); ++i) items.push_back(load(list.child(std::to_string(i))));
  return items;
}

}  // namespace eofcast
