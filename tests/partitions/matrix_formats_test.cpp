// Adjacency matrices as text, Matrix Market's variants, and NumPy and SciPy files.
#include "graph_files.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

/// The files were written by fixtures/make_arrays.py.
std::string get_array_path(const std::string& name) { return LOCKSTEP_FIXTURES "/arrays/" + name; }

TEST(AdjacencyMatrix, WithoutNames) {
  EXPECT_EQ(describe_file("m.csv", "0,1,0\n1,0,0\n0,0,0\n"), "0-1 2");
  EXPECT_EQ(
      describe_file("m.txt", "0.0e+00 2.5e+00 0.0e+00\n0.0e+00 0.0e+00 0.0e+00\n1.0e+00 0.0e+00 0.0e+00\n"),
      "0>1:2.5 2>0:1");
  EXPECT_EQ(describe_file("m.csv", "0,1,2,3\n1,0,0,0\n2,0,0,0\n3,0,0,0\n"), "0-1:1 0-2:2 0-3:3");
  EXPECT_EQ(describe_file("m.txt", "3\n0 4 0\n4 0 2\n0 2 0\n"), "0-1:4 1-2:2");
  EXPECT_EQ(describe_file("triangle.txt", "0 1 5\n1 2 3\n0 2 9\n"), "0-1:5 0-2:9 1-2:3");

  EXPECT_THAT(describe_file("m.csv", "0,1,0,\n1,0,1,\n0,1,0,\n1,0,0,\n"),
              is_refusal("only 0 and 1 as nodes"));

  const std::string with_diagonal = "9 2 0 0\n2 9 0 0\n0 0 9 3\n0 0 3 9\n";
  EXPECT_THAT(describe_file("m.txt", with_diagonal), is_refusal("--format adjacency-matrix"));
  EXPECT_EQ(describe_file("m.txt", with_diagonal, {.format = "adjacency-matrix"}), "0-1:2 2-3:3");
}

TEST(AdjacencyMatrix, WithNames) {
  for (const char* const content : {
           ",y,x,z\ny,0,2,0\nx,2,0,0\nz,0,0,0\n",
           "name;y;x;z\ny;;2;\nx;2;;\nz;;;\n",
           ",y,x,z\nz,0,0,0\ny,0,2,0\nx,2,0,0\n",
           "\"y\" \"x\" \"z\"\n\"y\" 0 2 0\n\"x\" 2 0 0\n\"z\" 0 0 0\n",
           "y x z\ny 0 2 0\nx 2 0 0\nz 0 0 0\n",
           "y,x,z\n0,2,0\n2,0,0\n0,0,0\n",
       }) {
    EXPECT_EQ(describe_file("m.csv", content), "x-y:2 z") << content;
  }
  EXPECT_EQ(describe_file("m.csv", ",20,3\n20,False,True\n3,False,False\n"), "20>3");
  EXPECT_EQ(describe_file("m.csv", "5,6,7\n0,1,0\n1,0,0\n0,0,0\n"), "5-6 7");
  EXPECT_THAT(describe_file("m.csv", ",x,y,z\nx,0,1,0\ny,1,0,0\n"), is_refusal("2 rows and 3 columns"));
  EXPECT_THAT(describe_file("m.csv", ",x,y,z\nx,0,1,0\ny,1,0,0\nz,0\n"), is_refusal("line 4"));
}

TEST(AdjacencyMatrix, LargerThanTheSample) {
  constexpr int size = 210;
  std::string content;
  std::string expected;
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) content += column == (row + 1) % size ? "1 " : "0 ";
    content += "\n";
    expected += fmt::format("{}>{} ", row, (row + 1) % size);
  }
  EXPECT_EQ(describe_file("m.txt", content), trimmed(expected));
  EXPECT_THAT(describe_file("m.txt", content.substr(0, content.size() - (2 * size + 1))),
              is_refusal("209 rows"));
}

TEST(MatrixMarket, Variants) {
  const auto describe_matrix = [](const std::string& text) {
    return describe_file("m.mtx", "%%MatrixMarket matrix " + text);
  };
  EXPECT_EQ(describe_matrix("array real general\n2 2\n0\n7\n0\n0\n"), "2>1:7");
  EXPECT_EQ(describe_matrix("array integer general\n2 3\n0\n0\n1\n0\n0\n1\n"), "1-4 2-5 3");
  EXPECT_EQ(describe_matrix("array real symmetric\n3 3\n0\n4\n0\n0\n5\n0\n"), "1-2:4 2-3:5");
  EXPECT_EQ(describe_matrix("array real skew-symmetric\n3 3\n0\n4\n5\n"), "1>3:-4 2>3:-5 3>1:4 3>2:5");
  EXPECT_EQ(describe_matrix("coordinate real skew-symmetric\n2 2 1\n2 1 3\n"), "1>2:-3 2>1:3");
  EXPECT_EQ(describe_matrix("coordinate unsigned-integer symmetric\n2 2 1\n2 1 3\n"), "1-2:3");
  EXPECT_EQ(describe_matrix("coordinate real symmetric\n% 4 4 2\n2 1 3\n3 2 4\n"), "1-2:3 2-3:4 4");
  EXPECT_EQ(describe_matrix("coordinate pattern symmetric\n% 9 9 9\n2 2 1\n2 1\n"), "1-2");
  EXPECT_THAT(describe_matrix("array real general\n2 2\n0\n7\n"),
              is_refusal("declares 4 entries but holds 2"));
  EXPECT_EQ(describe_file("m.mtx", "3 3 1\n1 2 5\n"), "1-2:5 3");
  EXPECT_EQ(describe_file("m.mtx", "3 3 1\n1 2\n"), "1-2 3");
  EXPECT_THAT(describe_file("m.mtx", "%%MatrixMarket\u00A0matrix coordinate real general\n3 3 1\n1 2 5\n"),
              is_refusal("in the banner"));
  EXPECT_THAT(describe_file("m.mtx", "1 2\n2 3\n"), is_refusal("--format edge-list"));
}

TEST(NumpyGraph, EdgesInEitherOrientationAndDenseMatrices) {
  EXPECT_EQ(describe_path(get_array_path("pairs.npy")), "0-1 0-7 1-2 2-7");
  EXPECT_EQ(describe_path(get_array_path("edge_index.npy"), {.directed = true}), "0>1 0>7 1>2 2>7");
  EXPECT_EQ(describe_path(get_array_path("triples.npy")), "0-1:0.5 0-7:4 1-2:2 2-7:3");
  EXPECT_EQ(describe_path(get_array_path("triple_rows.npy")), "0-1:0.5 0-7:4 1-2:2 2-7:3");
  EXPECT_EQ(describe_path(get_array_path("arcs.npy")), "0>1:2.5 2>0:7 2>1:1 3");
  EXPECT_EQ(describe_path(get_array_path("symmetric.npy")), "0-1 0-2 1-2 3");
  EXPECT_THAT(describe_path(get_array_path("two_pairs.npy")), is_refusal("2 x 2"));
  EXPECT_THAT(describe_path(get_array_path("padded.npy")), is_refusal("negative"));
  EXPECT_THAT(describe_path(get_array_path("coordinates.npy")), is_refusal("0.25"));
  EXPECT_THAT(describe_path(get_array_path("features.npy")), is_refusal("5 x 4"));
}

TEST(ScipyGraph, AllCompressedLayouts) {
  for (const char* const name : {"csr.npz", "csc.npz", "coo.npz"})
    EXPECT_EQ(describe_path(get_array_path(name)), "0>1:2.5 2>0:7 2>1:1 3") << name;
  EXPECT_EQ(describe_path(get_array_path("symmetric.npz")), "0-1 0-2 1-2 3");
  EXPECT_EQ(describe_path(get_array_path("rectangular.npz")), "0-4:3 1-2:4 3");
  EXPECT_THAT(describe_path(get_array_path("dia.npz")), is_refusal("tocsr()"));
  EXPECT_THAT(describe_path(get_array_path("duplicates.npz")), is_refusal("sum_duplicates()"));
  EXPECT_THAT(describe_path(get_array_path("out_of_range.npz")), is_refusal("below 2 on axis 1"));
  EXPECT_THAT(describe_path(get_array_path("descending.npz")), is_refusal("does not ascend"));
  EXPECT_EQ(command("info " + get_array_path("csr.npz"))["arcs"], 3);
}

TEST(ZipArchive, MembersMayHaveNonAsciiNames) {
  const std::vector<InputFile> members = list_files(get_array_path("names.zip"));
  ASSERT_EQ(members.size(), 2U);
  EXPECT_EQ(members[0].member, "réseau/ćesty.csv");
  EXPECT_EQ(describe(read_graph(world(), members[0], {})), "3-4");
  EXPECT_EQ(describe(read_graph(world(), members[1], {})), "1-2");
}

}  // namespace
}  // namespace lockstep::test
