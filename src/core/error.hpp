#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace eofcast {

/// A failure that is neither the recipe's nor the data's, such as a full disk. Exit status 1.
/// A message names the file or key, what was expected, what was found and the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A bad command or recipe. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Data that cannot be read or cannot support the task. Exit status 3.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A network's loss stopped being finite.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// The user asked to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

}  // namespace eofcast
