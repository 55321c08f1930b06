#pragma once

#include "app/operate.hpp"
#include "app/stored_model.hpp"

namespace eofcast::app {

/// Gives each file of the request to the tables of the recipe that it is for.
void share_out_data(const StoredModel& model, const ModelRequest& request, Recipe& recipe, Monitor& monitor);

}  // namespace eofcast::app
