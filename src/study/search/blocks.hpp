#pragma once

#include <cstddef>
#include <vector>

namespace eofcast::search {

/// Consecutive rows on which a fold is judged. It trains on all the rows before them.
struct Block {
  std::size_t start = 0, end = 0;
};

/// The last 45% of the training rows in equal blocks, the earliest first.
inline std::vector<Block> blocks_of(std::size_t rows, std::size_t folds) {
  const std::size_t judged = rows * 45 / 100, first = rows - judged;
  std::vector<Block> blocks(folds);
  for (std::size_t fold = 0; fold < folds; ++fold)
    blocks[fold] = {first + judged * fold / folds, first + judged * (fold + 1) / folds};
  return blocks;
}

}  // namespace eofcast::search
