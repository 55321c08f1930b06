#include "study/search/search.hpp"

#include "core/error.hpp"

namespace eofcast {

Winner search_model(const Task&, const Settings&, const StudyOptions&, Monitor&) {
  throw Error("this build cannot run a search");
}

void serve_search(const Task&, const Settings&, Ranks&, Monitor&) { throw Error("this build cannot run a search"); }

}  // namespace eofcast
