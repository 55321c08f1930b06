#include <cstdio>

#include "app/inputs.hpp"
#include "app/run.hpp"

/// Runs the recipe named first into the folder named second.
int main(int count, char** words) {
  if (count != 3) return 2;
  eofcast::Monitor silent;
  const eofcast::app::Recipe recipe = eofcast::app::recipe_from_paths({words[1]}, {});
  std::puts(eofcast::app::run(recipe, {.out = words[2]}, silent).c_str());
}
