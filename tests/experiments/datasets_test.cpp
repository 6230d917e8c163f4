#include <cmath>

#include "partitions/io/npy.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

template <class T>
Array<T> whole(const Table<T>& table) {
  return world().gather_everywhere(table.values);
}

Dataset load(const std::string& source) { return load_dataset({.comm = world(), .source = source}); }

void write_all(const Folder& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, content] : files) folder.write(name, content);
}

TEST(DataSets, OgbCollection) {
  const Folder folder;
  write_all(folder, {{"raw/edge.csv", "0,1\n1,0\n1,2\n"},
                     {"raw/num-node-list.csv", "2\n3\n"},
                     {"raw/num-edge-list.csv", "1\n2\n"},
                     {"raw/node-feat.csv", "0\n1\n2\n1\n0\n"},
                     {"raw/edge-feat.csv", "3\n4\n5\n"},
                     {"raw/graph-label.csv", "1,\n0,1\n"},
                     {"split/a/train.csv", "1\n"},
                     {"split/a/valid.csv", ""},
                     {"split/a/test.csv", "0\n"}});
  const Dataset data = load(folder.path());
  EXPECT_EQ(describe(data.graph), "0-1:0 2-3:1 3-4:2");  // the weights number the edges' features
  EXPECT_THAT(whole(data.graph.graph_of), ElementsAre(0, 0, 1, 1, 1));
  EXPECT_THAT(whole(data.edge_features.categories), ElementsAre(3, 4, 5));
  EXPECT_THAT(whole(data.labels), ElementsAre(1, IsNan(), 0, 1));
  EXPECT_THAT(whole(data.split), ElementsAre(Role::test, Role::train));
  EXPECT_EQ(command("run bfs --graph " + folder.path())["reached"], 2);

  folder.write("raw/edge.csv", "0,2\n1,0\n1,2\n");
  EXPECT_THAT(error_of([&] { load(folder.path()); }), HasSubstr("edge.csv, row 1: graph 0 has no node 2"));
  folder.write("raw/edge.csv", "0,1\n1,0\n");
  EXPECT_THAT(error_of([&] { load(folder.path()); }), HasSubstr("has 2 rows, but there are 3 edges"));
}

TEST(DataSets, TuCollection) {
  const Folder folder;
  write_all(folder, {{"X_A.txt", "1, 2\n2, 1\n3, 4\n4, 3\n"},
                     {"X_graph_indicator.txt", "1\n1\n2\n2\n2\n"},
                     {"X_graph_labels.txt", "-1\n1\n"},
                     {"X_node_attributes.txt", "0.5\n1\n2\n3\n4\n"}});
  const Dataset data = load(folder.path());
  EXPECT_EQ(describe(data.graph), "1-2 3-4 5");
  EXPECT_EQ(data.graph.merged_duplicates, 0);
  EXPECT_THAT(whole(data.labels), ElementsAre(-1, 1));
  folder.write("X_A.txt", "2, 3\n");
  EXPECT_THAT(error_of([&] { load(folder.path()); }), HasSubstr("joins two graphs"));
}

TEST(DataSets, OwnTablesAreJoinedByName) {
  const Folder folder;
  write_all(folder,
            {{"edges.csv", "From;To\r\nbo;\"Zoë\"\r\n"},
             {"features.csv", "Measured in May\nage,Name,note,height\n3,Zoë,tall,1.5\n1,al,,0.5\n2,bo,x,1\n"},
             {"labels.csv", "node,split,label\nbo,Test,red\nZoë,train,blue\nal,,\n"}});
  const Dataset data = load(folder.path());
  EXPECT_EQ(describe(data.graph), "Zoë-bo al");
  EXPECT_THAT(whole(data.node_features.numbers), ElementsAre(3, 1.5, 1, 0.5, 2, 1));
  EXPECT_THAT(whole(data.labels), ElementsAre(0, IsNan(), 1));
  EXPECT_THAT(data.class_names, ElementsAre("blue", "red"));
  EXPECT_THAT(whole(data.split), ElementsAre(Role::train, Role::none, Role::test));

  for (const auto& [features, message] : std::map<std::string, std::string>{
           {"node,x\nbo,1\nal,2\n", "no row for node 'Zoë'"},
           {"node,x\nbo,1\nal,2\nZoë,3\nbo,4\n", "more than one row for node 'bo'"},
           {"node;x\nbo;1,5\nal;1.250\nZoë;3\n", "'1.250' has another decimal mark than '1,5'"},
           {"node,x\nbo,1\nal,two\nZoë,3\n", "line 3: the value 'two'"}}) {
    folder.write("features.csv", features);
    EXPECT_THAT(error_of([&] { load(folder.path()); }), HasSubstr(message));
  }
}

TEST(DataSets, OwnTablesAreNotMisjoined) {
  const Folder folder;
  const auto with = [&](const std::string& features, const std::string& labels, const std::string& key = "") {
    return load_dataset({.comm = world(),
                         .source = folder.write("e.csv", "0,1\n1,2\n"),
                         .features_file = folder.write("f.csv", features),
                         .labels_file = folder.write("l.csv", labels),
                         .key_column = key});
  };
  const std::string numbered = "user,0,1\n0,.5,1\n1,.2,1\n2,.1,0\n";
  const std::string indexed = ",user,y\n0,2,5\n1,1,6\n2,0,7\n";
  EXPECT_THAT(whole(with(numbered, ",0\n0,4\n1,5\n2,6\n").labels), ElementsAre(4, 5, 6));
  EXPECT_THAT(error_of([&] { with(numbered, indexed); }), HasSubstr("--key-column"));
  EXPECT_THAT(whole(with(numbered, indexed, "user").labels), ElementsAre(7, 6, 5));
  EXPECT_THAT(whole(with("node,a,y\n0,7,0\n1,8,1\n2,9,0\n", "node,y\n0,0\n1,1\n2,0\n").node_features.numbers),
              ElementsAre(7, 8, 9));
  EXPECT_THAT(with(numbered, "node,role\n0,admin\n1,guest\n").class_names, ElementsAre("admin", "guest"));
  EXPECT_THAT(error_of([&] { with(numbered, "node,y\n7,0\n8,1\n"); }), HasSubstr("none of the nodes in"));
}

TEST(DataSets, Linqs) {
  const Folder folder;
  write_all(folder, {{"c.cites", "35\t7\n"}, {"c.content", "35\t1\t0\tTheory\n7\t0\t1\tRules\n"}});
  const Dataset data = load_dataset({.comm = world(), .source = folder.path(), .read = {.directed = true}});
  EXPECT_EQ(describe(data.graph), "7>35");
  EXPECT_THAT(whole(data.node_features.numbers), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(whole(data.labels), ElementsAre(0, 1));
}

/// The fixtures were written by NumPy: fixtures/make_npz.py.
TEST(DataSets, BothKindsOfNpz) {
  for (const char* const name : {"geometric.npz", "csr.npz", "csr-in-a-folder.zip"}) {
    const Dataset data = load(fmt::format("{}/{}", LOCKSTEP_FIXTURES, name));
    EXPECT_EQ(describe(data.graph), "0-1 1-2 3") << name;
    EXPECT_THAT(whole(data.node_features.numbers), ElementsAre(1, 0, 0, 2, 0, 0, 3, 4)) << name;
    EXPECT_THAT(whole(data.labels), ElementsAre(0, 1, 1, 0)) << name;
  }
  EXPECT_THAT(whole(load(LOCKSTEP_FIXTURES "/geometric.npz").split),
              ElementsAre(Role::train, Role::train, Role::valid, Role::test));
}

TEST(DataSets, RefuseOptionsThatTheyWouldIgnore) {
  const Folder folder;
  const std::string table = folder.write("e.csv", "0,1\n");
  EXPECT_THAT(command_error("info communities --labels " + table), HasSubstr("communities is generated"));
  EXPECT_THAT(command_error("info --split a " + table), HasSubstr("has no splits"));
  EXPECT_THAT(command_error("info --split 1 " LOCKSTEP_FIXTURES "/geometric.npz"), HasSubstr("from 0 to 0"));
  EXPECT_THAT(command_error("info four-cycle"), HasSubstr("did you mean 'four-cycles'"));
}

TEST(DataSets, FingerprintsCoverEdgeFeatures) {
  const Folder folder;
  write_all(folder,
            {{"X_A.txt", "1, 2\n"}, {"X_graph_indicator.txt", "1\n1\n"}, {"X_edge_labels.txt", "0\n"}});
  const uint64_t before = fingerprint_of(load(folder.path()));
  EXPECT_EQ(fingerprint_of(load_dataset({.source = folder.path()})), before);
  world().barrier();
  folder.write("X_edge_labels.txt", "1\n");
  EXPECT_NE(fingerprint_of(load(folder.path())), before);
}

TEST(Run, NamesNodesAsTheFileDoes) {
  const Folder folder;
  const std::string graph = " --graph " + folder.write("g.csv", "source,target\n\"a,1\",b\nb,=c\nx,y\n") +
                            " --output " + folder.path("out.csv");
  EXPECT_EQ(command("run bfs --source b" + graph)["rounds"], 2);
  EXPECT_EQ(folder.read("out.csv"), "node,value\n'=c,1\n\"a,1\",1\nb,0\nx,inf\ny,inf\n");
  command("run label-propagation --iterations 1" + graph);
  EXPECT_THAT(folder.read("out.csv"), HasSubstr("\nx,y\ny,x\n"));
  EXPECT_THAT(command_error("run bfs --source B" + graph),
              HasSubstr("the source node 'B' is not in the graph"));

  command("run bfs --graph path:n=3 --output " + folder.path("out.npy"));
  EXPECT_THAT(whole(read_npy<int64_t>(world(), {folder.path("out.npy")})), ElementsAre(0, 1, 2));
  EXPECT_EQ(command("run wl --graph ring:n=4 --inputs " +
                    folder.write("in.csv", "node,value\n0,7\n1,1\n2,1\n3,1\n"))["classes"],
            3);
}

TEST(Config, GivesOptionsUnlessTheCommandLineDoes) {
  const Folder folder;
  const std::string config =
      " --config " +
      folder.write("c.toml",
                   "seed = 3\n[run]\nalgorithm = 'bfs'\ngraph = 'path:n=9'\nsource = 4\n[train]\nlr = 0.1\n");
  EXPECT_EQ(command("run" + config)["rounds"], 5);
  EXPECT_EQ(command("run --source 0" + config)["rounds"], 9);
  EXPECT_THAT(command_error("run bfs --config " + folder.write("c.toml", "\nsorce = 1\n")),
              HasSubstr("line 2: unknown key 'sorce' for run; did you mean 'source'?"));
  EXPECT_THAT(command_error("run bfs --config " + folder.write("c.toml", "source = \n")),
              HasSubstr("c.toml, line 1"));
}

}  // namespace
}  // namespace lockstep::test
