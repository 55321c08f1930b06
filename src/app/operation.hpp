#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/operate.hpp"
#include "app/stored_model.hpp"
#include "study/study.hpp"

namespace eofcast::app {

/// A stored model with the data that it is to work on.
class Operation {
 public:
  Operation(const ModelRequest& request, Monitor& monitor);

  const StoredModel& model() const { return model_; }
  Forecaster& forecaster() const { return *forecaster_; }
  /// With the files as the user names them.
  const Recipe& recipe() const { return recipe_; }
  /// With the files as they are on this machine.
  const Recipe& local() const { return local_; }
  const std::vector<std::string>& files() const { return files_; }
  /// What fetching and reading had to say.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Only the last rows of a gridded target, if `rows` is not 0.
  Task read(size_t rows);
  Provenance provenance(const std::string& command, const Task& task) const;

 private:
  const ModelRequest& request_;
  Monitor& monitor_;
  StoredModel model_;
  Recipe recipe_, local_;
  std::unique_ptr<Forecaster> forecaster_;
  std::vector<std::string> files_, notes_;
};

}  // namespace eofcast::app
