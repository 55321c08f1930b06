#include <algorithm>
#include <cmath>

#include "core/archive.hpp"
#include "core/error.hpp"
#include "core/linalg.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "support/expect.hpp"

namespace eofcast {
namespace {

Matrix<float> noise(size_t rows, size_t columns, Random random) {
  Matrix<float> values(rows, columns);
  for (float& value : values.flat()) value = static_cast<float>(random.normal());
  return values;
}

TEST(Linalg, BlockedProductsAreRightAndTheSameAtAnyThreadCount) {
  const Matrix<float> a = noise(300, 70, Random(1)), b = noise(280, 70, Random(2));
  Matrix<float> one, two;
  with_threads(1, [&] { one = linalg::multiply(a, b, {.transpose_b = true}); });
  with_threads(2, [&] { two = linalg::multiply(a, b, {.transpose_b = true}); });
  EXPECT_TRUE(std::ranges::equal(one.flat(), two.flat()));
  const Matrix<float> gram = linalg::gram(a, true);
  double product = 0, symmetric = 0;
  for (size_t k = 0; k < 70; ++k) {
    product += a(299, k) * b(5, k);
    symmetric += a(3, k) * a(290, k);
  }
  EXPECT_NEAR(one(299, 5), product, 1e-4);
  EXPECT_NEAR(gram(3, 290), symmetric, 1e-4);
  EXPECT_EQ(gram(3, 290), gram(290, 3));
}

TEST(Linalg, ASingularSystemGetsTheSolutionOfLeastNorm) {
  const Matrix<double> solution = linalg::solve_symmetric(Matrix<double>(2, 2, 1.0), Matrix<double>(2, 1, 4.0));
  EXPECT_NEAR(solution(0, 0), 2, 1e-12);
  EXPECT_NEAR(solution(1, 0), 2, 1e-12);
}

TEST(Linalg, SpectralRadiusSeesComplexEigenvalues) {
  EXPECT_NEAR(linalg::spectral_radius({2, 2, {0.3, -0.4, 0.4, 0.3}}), 0.5, 1e-12);
}

TEST(Random, ForksDependOnTheirKeyAlone) {
  const Random root(7);
  EXPECT_EQ(root.fork("a").bits(), Random(7).fork("a").bits());
  EXPECT_NE(root.fork("a").bits(), root.fork("b").bits());
  EXPECT_NE(root.fork(1).fork(2).bits(), root.fork(2).fork(1).bits());
}

TEST(Archive, NamesAnEntryThatIsAbsentOrOfAnotherType) {
  Archive archive;
  archive.put("rate", 0.5);
  EXPECT_TRUE(testing::fails_with<DataError>("'rate'", [&] { archive.count("rate"); }));
  EXPECT_TRUE(testing::fails_with<DataError>("'basis'", [&] { archive.child("basis"); }));
}

}  // namespace
}  // namespace eofcast
