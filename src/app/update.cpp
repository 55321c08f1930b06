#include "app/inputs.hpp"
#include "app/operation.hpp"
#include "core/error.hpp"

namespace eofcast::app {

void update(const ModelRequest& request, Monitor& monitor) {
  io::refuse_other_format(request.out, io::Output::netcdf);
  Operation operation(request, monitor);
  const StoredModel& model = operation.model();
  const Task task = operation.read(0);
  const TimeAxis &time = task.target.series.time, &trained = model.inputs.front().time;
  if (time.stamps.back() < trained.stamps.front())
    throw DataError(
        "target: the data end at {}, before the {} that the model has seen; give the whole record, with "
        "the newer steps",
        time.label(time.size() - 1), trained.label(0));
  StoredModel updated{public_recipe_text(operation.recipe()),
                      {},
                      model.indices,
                      operation.forecaster().updated(task, monitor),
                      model.skill};
  for (const Input* input : inputs_of(task)) {
    const PlausibleValues& known = model.inputs[updated.inputs.size()].values;
    updated.inputs.push_back(KnownInput::of(input->series, known.updated(input->series)));
  }
  io::Replacement file(request.out);
  std::move(updated).save(file.draft(), operation.provenance("update", task));
  monitor.check();
  file.commit();
  monitor.say(fmt::format("Wrote {}, trained on data until {}", request.out, time.label(time.size() - 1)));
}

}  // namespace eofcast::app
