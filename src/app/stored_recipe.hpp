#pragma once

#include "app/operate.hpp"
#include "app/stored_model.hpp"

namespace eofcast::app {

/// The model's recipe without the limits of its run, and with the keys of `--set`.
/// Throws `UsageError` for a key that would make the model stand for something that it was not fitted to.
Recipe recipe_to_operate(const StoredModel& model, const ModelRequest& request, Monitor& monitor);

}  // namespace eofcast::app
