#pragma once

#include <gtest/gtest.h>

#include <string>

namespace eofcast::testing {

/// Passes if `action` throws an `Expected` whose message contains `fragment`.
template <class Expected, class Action>
::testing::AssertionResult fails_with(const std::string& fragment, Action action) {
  try {
    action();
  } catch (const Expected& error) {
    if (std::string(error.what()).find(fragment) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the message lacks '" << fragment << "': " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace eofcast::testing
