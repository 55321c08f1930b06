#include "io/join/catalogue.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace eofcast::io {

void for_each_dataset(std::span<const std::string> paths, const Source& source, Monitor& monitor,
                      const std::function<void(const Dataset&, const std::string& path)>& visit) {
  const bool many = paths.size() > 200;
  if (many) monitor.stage("Opening " + counted(paths.size(), "file"), static_cast<double>(paths.size()));
  for (const std::string& path : paths) {
    monitor.check();
    visit(*open_dataset(path, source), path);
    if (many) monitor.advance(1);
  }
}

void Catalogue::add(std::span<const std::string> paths, Monitor& monitor) {
  for_each_dataset(paths, source_, monitor, [&](const Dataset& dataset, const std::string& path) {
    const std::vector<Offer> offers = dataset.offers();
    // With `until`, the record is meant to end early.
    if (!add_file(dataset, offers, path) && source_.until.empty()) remember_others(dataset, offers);
  });
}

void Catalogue::add_or_remember(const Dataset& dataset, const std::vector<Offer>& offers, const std::string& path) {
  try {
    if (failure_.empty()) add_file(dataset, offers, path);
  } catch (const DataError& error) {
    failure_ = error.what();
  }
}

bool Catalogue::add_file(const Dataset& dataset, const std::vector<Offer>& offers, const std::string& path) {
  if (name_.empty()) {
    name_ = obvious_variable(offers, path, "variable");
    if (offers.size() > 1)
      notes_.push_back(fmt::format("Took {} from the variables {}.", name_, listed(names_of(offers))));
  }
  const Offer* offer = find_offer(offers, name_);
  if (!offer) {
    if (lacking_.empty())
      complaint_ = fmt::format("{} has no variable '{}'; it has {}", path, name_, listed(names_of(offers), 30));
    lacking_.push_back(path);
    return false;
  }
  Part part = dataset.part(offer->variable.name);
  if (!parts_.empty() && same_layout(*part.layout, *parts_.back().layout)) part.layout = parts_.back().layout;
  part.preliminary_signs += preliminary_signs_in(path);
  parts_.push_back(part);
  if (part.open_preliminary) {
    part.open = part.open_preliminary;
    ++part.preliminary_signs;
    parts_.push_back(std::move(part));
  }
  return true;
}

void Catalogue::remember_others(const Dataset& dataset, const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) {
    if (offer.merit < std::ranges::max_element(offers, {}, &Offer::merit)->merit) continue;
    try {
      const Part part = dataset.part(offer.variable.name);
      if (part.times.stamps.empty()) continue;
      const Other other{part.times.stamps.front(), part.path, part.variable};
      Other& known = others_.try_emplace(offer.variable.name, other).first->second;
      if (other.first < known.first) known = other;
    } catch (const DataError&) {
      // What nobody asked for need not be readable.
    }
  }
}

// Skipping such files would end the record early, and so give a stale forecast.
void Catalogue::refuse_renamed() const {
  if (parts_.empty() || others_.empty()) return;
  Instant last = Times::unknown;
  for (const Part& part : parts_)
    for (const Instant stamp : part.times.stamps) last = std::max(last, stamp);
  for (const auto& [name, other] : others_) {
    if (other.first <= last || !find_conversion(other.variable, parts_.front().variable.units)) continue;
    throw DataError(
        "{}: {} ends before this file, which goes on with {}; if it was renamed, set `variable` to \"{}|{}\", and "
        "otherwise leave such files out",
        other.path, name_, name, name_, name);
  }
}

std::vector<Part> Catalogue::parts() const {
  if (parts_.empty() || !failure_.empty()) throw DataError("{}", failure_.empty() ? complaint_ : failure_);
  std::vector<Part> parts = parts_;
  add_notes(parts.front().notes, notes_);
  if (!lacking_.empty())
    parts.front().notes.push_back(
        fmt::format("Skipped {} without {}: {}.", counted(lacking_.size(), "file"), name_, listed(lacking_, 3)));
  return parts;
}

}  // namespace eofcast::io
