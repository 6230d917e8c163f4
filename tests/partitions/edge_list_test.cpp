// The edge-list reader accepts only tables that it fully accounts for, and its advice leads to the right
// graph.
#include "graph_files.hpp"
#include "partitions/graph/name_spellings.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

std::string describe_edge_list(const std::string& content, const ReadOptions& options = {}) {
  return describe_file("edges.txt", content, options);
}

TEST(EdgeList, DelimitersInsideQuotesAndBracesDoNotSplit) {
  EXPECT_EQ(describe_edge_list("from to span\nx y \"(1, 2)\"\ny z \"(3, 4)\"\n"), "x-y y-z");
  EXPECT_EQ(describe_edge_list("x,\"y;z\"\nx,\"v;w\"\n"), "v;w-x x-y;z");
  EXPECT_EQ(describe_edge_list("source,target,tags\nx,y,p;q\ny,z,r;s\n"), "x-y y-z");
  EXPECT_EQ(describe_edge_list("x y {'weight': 2, 'kind': 'a, b'}\ny z {'kind': 'c', 'weight': 3}\n"),
            "x-y:2 y-z:3");
  EXPECT_EQ(describe_edge_list("x,y,{'weight': 2, 'kind': 'a'}\ny,z,{}\n"), "x-y:2 y-z:1");
  EXPECT_EQ(describe_edge_list("x y 1,5\ny z 2,5\n"), "x-y:1.5 y-z:2.5");
}

TEST(EdgeList, CountLinesAreVerifiedAndDeclareIsolatedNodes) {
  EXPECT_EQ(describe_edge_list("2\n5 6\n6 7\n"), "5-6 6-7");
  EXPECT_EQ(describe_edge_list("3\n5 6\n6 7\n"), "5-6 6-7");
  EXPECT_EQ(describe_edge_list("4 2\n0 1 9\n1 2 8\n"), "0-1:9 1-2:8 3");
  EXPECT_EQ(describe_edge_list("4\n3\n1 2\n2 3\n1 3\n"), "1-2 1-3 2-3 4");
  EXPECT_EQ(describe_edge_list("4 4 2\n1 2\n2 4\n"), "1-2 2-4 3");
  EXPECT_THAT(describe_edge_list("5\n0 1\n1 2\n"), is_refusal("line 1: the lone number 5"));
  EXPECT_THAT(describe_edge_list("4 7\n0 1 9\n1 2 8\n"), is_refusal("7 is not their count, 2"));
  EXPECT_THAT(describe_edge_list("2 2\n0 1 9\n1 2 8\n"), is_refusal("declares 2 nodes but holds 3"));
}

TEST(EdgeList, AFirstRowThatMayHoldCountsNeedsTheHeaderOption) {
  const std::string content = "5 3\n0 1\n1 2\n2 3\n";
  EXPECT_THAT(describe_edge_list(content), is_refusal("--header yes for counts"));
  EXPECT_EQ(describe_edge_list(content, {.header = true}), "0-1 1-2 2-3 4");
  EXPECT_EQ(describe_edge_list(content, {.header = false}), "0-1 1-2 2-3 3-5");
  EXPECT_EQ(describe_edge_list("5 2\n0 1\n1 2\n2 3\n"), "0-1 1-2 2-3 2-5");
  EXPECT_THAT(describe_edge_list("3 3 2\n1 2 7\n2 3 8\n"), is_refusal("--header"));
}

TEST(EdgeList, HeaderlessTablesOfOtherShapesNeedAnOption) {
  EXPECT_THAT(describe_edge_list("0 0 1 2 3\n1 2 2 3 4\n"), is_refusal("must be transposed"));

  const std::string timed = "1,2,5,1700000000\n2,3,6,1700000001\n";
  EXPECT_THAT(describe_edge_list(timed), is_refusal("more than 3 columns"));
  EXPECT_EQ(describe_edge_list(timed, {.columns = {"1", "2", "3"}}), "1-2:5 2-3:6");

  const std::string indexed = "0,4,5\n1,5,6\n2,4,6\n";
  EXPECT_THAT(describe_edge_list(indexed), is_refusal("row index"));
  EXPECT_EQ(describe_edge_list(indexed, {.columns = {"2", "3"}}), "4-5 4-6 5-6");
  EXPECT_EQ(describe_edge_list("0 1 2\n1 2 3\n2 0 1\n"), "0-1:2 0-2:1 1-2:3");

  const std::string triples = "7\tbinds\t8\n8\tinhibits\t9\n";
  EXPECT_THAT(describe_edge_list(triples), is_refusal("one column of text beside two of numbers"));
  EXPECT_THAT(describe_edge_list("e 1 2\ne 2 3\n"), is_refusal("one column of text beside two of numbers"));
  EXPECT_THAT(describe_edge_list("5: 6\n6: 7\n"), is_refusal("a colon after the first field"));
  EXPECT_THAT(describe_edge_list("p q\nx y 2\ny z 3\n"), is_refusal("a title or an incomplete row"));
  EXPECT_EQ(describe_file("g.sif", triples), "7-8 8-9");
  EXPECT_THAT(describe_file("g.sif", "x pp y z\ny pp z w\n"), is_refusal("line 1: 'x pp y z' has 4 fields"));
  EXPECT_EQ(describe_edge_list(triples, {.columns = {"1", "3"}}), "7-8 8-9");

  const std::string neighbors = "1,2,3,4\n2,3\n3,1,4\n5\n";
  EXPECT_THAT(describe_edge_list(neighbors), is_refusal("--format adjacency-list"));
  EXPECT_EQ(describe_edge_list(neighbors, {.format = "adjacency-list"}), "1-2 1-3 1-4 2-3 3-4 5");

  EXPECT_THAT(describe_edge_list("node,friends\n1,\"[2, 3]\"\n2,[3]\n"), is_refusal("lists of neighbours"));
  EXPECT_THAT(describe_edge_list("0.25 0.5\n0.75 0.5\n"), is_refusal("'0.25' is not a whole number"));
  EXPECT_EQ(describe_edge_list("1 2 # first edge\n2 3 # next edge\n"), "1-2 2-3");
}

TEST(EdgeList, DataFrameHeadersAreNotEdges) {
  const std::string numbered = "0,1,2\n70,71,5\n71,72,6\n";
  EXPECT_THAT(describe_edge_list(numbered), is_refusal("--header yes"));
  EXPECT_EQ(describe_edge_list(numbered, {.header = true}), "70-71:5 71-72:6");
  EXPECT_EQ(describe_edge_list(numbered, {.header = true, .columns = {"1", "2", "3"}}), "70-71:5 71-72:6");
  EXPECT_EQ(describe_edge_list(",0,1,2\n0,70,71,5\n1,71,72,6\n"), "70-71:5 71-72:6");
  EXPECT_EQ(describe_edge_list("0,1\n2,3\n"), "0-1 2-3");
  EXPECT_THAT(describe_edge_list("0,1\n0,1\n1,2\n"), is_refusal("--header yes"));
  EXPECT_THAT(describe_edge_list("0,1,2\n0,2,1.0\n1,2,0.5\n2,3,4.0\n"), is_refusal("--header yes"));

  EXPECT_EQ(describe_edge_list("\"p\" \"q\"\n\"4\" 70 71\n\"9\" 71 72\n"), "70-71 71-72");
  EXPECT_EQ(describe_edge_list("from\tto\tweight\n1\tx\ty\t5\n2\ty\tz\t6\n"), "x-y:5 y-z:6");
  EXPECT_THAT(describe_edge_list("from,to\n1,2,5\n2,3,6\n"), is_refusal("line 2"));
}

TEST(EdgeList, FirstRowsThatStartWithAHashAreData) {
  EXPECT_EQ(describe_edge_list("#go,kim,4\n#c,lee,1\nkim,lee,2\n"), "#c-lee:1 #go-kim:4 kim-lee:2");
  EXPECT_EQ(describe_edge_list("#go kim\nkim lee\n"), "#go-kim kim-lee");
  EXPECT_THAT(describe_edge_list("#my graph\nkim lee\nlee max\n"), is_refusal("is a comment or data"));
  EXPECT_EQ(describe_edge_list("#Nodes: 3\n1 2\n2 3\n"), "1-2 2-3");
}

TEST(EdgeList, SpellingsOfAnIntegerAreOneNode) {
  const std::string mixed = "from,to\n3,4.0\n4e0,1e+05\n100000,3.000000000000000000e+00\n";
  EXPECT_EQ(describe_edge_list(mixed), "3-4 3-100000 4-100000");
  EXPECT_EQ(describe_edge_list(mixed, {.text_names = true}), "3-4 3-100000 4-100000");
  EXPECT_EQ(describe_edge_list("from;to\n3;4,0\n4;5,0\n"), "3-4 4-5");
  EXPECT_EQ(describe_edge_list("from,to\nx,3\ny,3.0\nx,2.0\nx,12e4\ny,120000\n", {.text_names = true}),
            "120000-y 12e4-x 2.0-x 3-x 3-y");
  EXPECT_EQ(describe_file("g.adjlist", "1.0 2.0\n2 3\n"), "1-2 2-3");
  EXPECT_THAT(describe_edge_list("from,to\n1,1.23457E+11\n2,1\n"), is_refusal("lost digits"));
  EXPECT_THAT(describe_edge_list("from,to\n1,9007199254740993.0\n2,1\n"), is_refusal("lost digits"));
  for (const char* const name : {"007", "07.0", "3.5", "1e400", "nan", "1,000", "+3", ""})
    EXPECT_EQ(parse_integer_name(name), std::nullopt) << name;
}

TEST(EdgeList, UnicodeFormsOfANameAreOneNode) {
  EXPECT_EQ(describe_edge_list("from,to\nRen\u00E9,a b\nRene\u0301,c\na\u00A0b,\uFF43\u00A0\n"),
            "Ren\u00E9-a b Ren\u00E9-c a b-c");
  EXPECT_EQ(describe_edge_list("from,to\nx2,x\u00B2\nx2,e\u0301\n"), "e\u0301-x2 x2-x\u00B2");
}

TEST(EdgeList, NodesAreLookedUpInAnySpelling) {
  const Folder directory;
  const std::array<std::string_view, 3> names{"7.0", "5", "7.5"};
  for (const char* const content : {"from,to\n5,7\n", "from,to\n5,7\n7,x\nx,y\ny,z\nz,x\n"}) {
    const Graph graph = read_graph(world(), {directory.write("edges.csv", content)}, {});
    EXPECT_THAT(graph.names.find(world(), names), testing::ElementsAre(1, 0, -1)) << content;
  }
}

TEST(EdgeList, WeightsHaveOneDecimalMark) {
  const std::string header = "from;to;weight\n";
  EXPECT_EQ(describe_edge_list(header + "1;2;1,234\n2;3;0,5\n"), "1-2:1.234 2-3:0.5");
  EXPECT_EQ(describe_edge_list(header + "1;2;1.234\n2;3;0.5\n"), "1-2:1.234 2-3:0.5");
  EXPECT_THAT(describe_edge_list(header + "1;2;7,5\n2;3;3.400\n"), is_refusal("line 3: the weight '3.400'"));
  EXPECT_THAT(describe_edge_list(header + "1;2;750\n2;3;3.400\n"), is_refusal("point in the weight '3.400'"));
}

TEST(EdgeList, ANumericColumnIsTheWeightOrBlocksWeightedAlgorithms) {
  const std::string timed = "id,from,to,minutes\n0,x,y,4\n1,y,z,5\n";
  EXPECT_THAT(describe_edge_list(timed), has_unresolved_weights("x-y y-z", "minutes"));
  EXPECT_EQ(describe_edge_list(timed, {.columns = {"minutes"}}), "x-y:4 y-z:5");
  EXPECT_EQ(describe_edge_list(timed, {.columns = {"from", "to"}}), "x-y y-z");
  EXPECT_EQ(describe_edge_list("from,to,year,Length\nx,y,2020,4\n"), "x-y:4");
  EXPECT_THAT(describe_edge_list("from,to,cost,length\nx,y,3,4\n"),
              has_unresolved_weights("x-y", "cost, length"));
  EXPECT_EQ(describe_edge_list("1 2 {'length': 4.5}\n"), "1-2:4.5");
  EXPECT_THAT(describe_edge_list("1 2 {'km': 4.5}\n"), has_unresolved_weights("1-2", "km"));
  EXPECT_EQ(describe_edge_list("1 2 {'km': 4.5, 'weight': 2}\n", {.columns = {"1", "2", "km"}}), "1-2:4.5");
  EXPECT_THAT(describe_edge_list("1 2 {'length': 4.5}\n2 3 {}\n"), is_refusal("line 2"));

  const Folder directory;
  const std::string graph = " --source x --graph " + directory.write("timed.csv", timed);
  EXPECT_EQ(command("run bfs" + graph)["valid"], true);
  EXPECT_THAT(command_error("run bellman-ford" + graph), HasSubstr("'minutes'; pass --columns"));
  EXPECT_EQ(command("run bellman-ford --columns minutes" + graph)["valid"], true);
}

TEST(EdgeList, AWeightAfterTheSampleIsKept) {
  std::string dicts;
  std::string konect = "% sym positive\n";
  for (int node = 1; node <= 300; ++node) {
    dicts += fmt::format("{} {} {{}}\n", node, node + 1);
    konect += fmt::format("{} {}\n", node, node + 1);
  }
  EXPECT_THAT(describe_edge_list(dicts), testing::StartsWith("1-2 2-3"));
  EXPECT_THAT(describe_edge_list(konect), testing::StartsWith("1-2 2-3"));
  EXPECT_THAT(describe_edge_list(dicts + "1 3 {'weight': 6}\n"), testing::StartsWith("1-2:1 1-3:6"));
  EXPECT_THAT(describe_edge_list(konect + "1 3 6\n"), testing::StartsWith("1-2:1 1-3:6"));
}

TEST(EdgeList, GephiAndNeo4jExportsKeepTheirMeaning) {
  const std::string header = "Source,Target,Type,Weight\n";
  EXPECT_EQ(describe_edge_list(header + "2,1,Directed,5\n"), "2>1:5");
  EXPECT_EQ(describe_edge_list(header + "2,1,Directed,5\n", {.undirected = true}), "1-2:5");
  EXPECT_EQ(describe_edge_list(header + "2,1,Undirected,5\n", {.directed = true}), "1-2:5");
  EXPECT_EQ(describe_edge_list(header + "2,1,Directed,5\n2,3,Undirected,6\n"), "2>1:5 2>3:6 3>2:6");
  EXPECT_EQ(describe_edge_list(header + "2,1,road,5\n"), "1-2:5");
  EXPECT_THAT(describe_edge_list(header + "2,1,Directed,5\n2,3,road,6\n"),
              is_refusal("line 3: the edge type"));
  EXPECT_EQ(describe_edge_list("_id,_labels,_start,_end,_type\n4,:A,,,\n5,:A,,,\n16,:B,,,\n,,4,5,KNOWS\n"),
            "4-5 16");
  EXPECT_EQ(describe_edge_list("head,relation,tail\nx,owns,y\n", {.directed = true}), "x>y");
}

TEST(EdgeList, KonectDeclarationsAreUsed) {
  EXPECT_EQ(describe_file("out.g", "% sym unweighted\n% 1 4 4\n2 3\n"), "2-3 1 4");
  EXPECT_EQ(describe_file("out.g", "% bip unweighted\n% 2 3 2\n1 1\n2 1\n"), "1-4 2-4 3 5");
  EXPECT_EQ(describe_file("out.g", "% asym positive\n2 1\n2 3 7\n3 1 2 1700000000\n"), "2>1:1 2>3:7 3>1:2");
  EXPECT_THAT(describe_file("out.g", "% sym unweighted\n% 2 2 2\n1 2\n2 3\n"),
              is_refusal("declares 2 nodes"));
  EXPECT_THAT(describe_file("out.g", "% asym dynamic\n1 2 1 5\n1 2 -1 6\n"), is_refusal("dynamic KONECT"));
}

TEST(EdgeList, GraphalyticsPropertiesAreUsed) {
  const Folder directory;
  directory.write("road.v", "1\n2\n3\n");
  const std::string edges = directory.write("road.e", "2 1 1999 0.5\n");
  const auto describe_with = [&](const std::string& properties) {
    directory.write("road.properties", "graph.road.edge-properties.names = year, km\n" + properties);
    return describe_path(edges);
  };
  EXPECT_THAT(describe_with("graph.road.directed = false\n"), has_unresolved_weights("1-2 3", "year, km"));
  EXPECT_THAT(describe_with("graph.road.meta.edges = 2\n"), is_refusal("declares 2 edges but holds 1"));
  EXPECT_THAT(describe_with("graph.road.meta.vertices = 4\n"), is_refusal("declares 4 nodes but holds 3"));
  EXPECT_EQ(describe_with("graph.road.directed = true\ngraph.road.sssp.weight-property = km\n"), "2>1:0.5 3");
  EXPECT_EQ(command("info " + directory.path())["directed"], true);
}

TEST(EdgeList, AWrittenWeightedListIsNeverAmbiguous) {
  const Folder directory;
  const Graph graph = graph_of(world(), 4, {0, 3, 1, 3, 2, 3}, {3, 1, 2});
  output_format("g.txt", "").write(graph, directory.path("g.txt"));
  EXPECT_EQ(describe_path(directory.path("g.txt")), "0-3:3 1-3:1 2-3:2");
}

TEST(AdjacencyList, SeparatorsAndHeaders) {
  EXPECT_EQ(describe_file("g.adj", "1: 2, 3\n4:\n"), "1-2 1-3 4");
  EXPECT_EQ(describe_file("g.adj", "New York;Boston;\"a;b\"\n"), "Boston-New York New York-a;b");
  EXPECT_THAT(describe_file("g.adj", "1: [2, 3]\n"), is_refusal("'[2' is not a node name"));
  EXPECT_THAT(describe_file("g.adj", "node friends\n1 2 3\n"), is_refusal("--header yes"));
  EXPECT_EQ(describe_file("g.adj", "node friends\n1 2 3\n", {.header = true}), "1-2 1-3");
}

TEST(UnsupportedFormats, AreRefusedByContentAndBySuffix) {
  for (const auto& [name, suffix, content] : std::initializer_list<std::array<std::string, 3>>{
           {"DOT", ".gv", "// plant\nstrict graph \"a b\" {\ngraph [rankdir=LR];\nx -- y\n}\n"},
           {"GDF", ".gdf", "nodedef>name VARCHAR\nx\ny\nedgedef>node1 VARCHAR,node2 VARCHAR\nx,y\n"},
           {"UCINET DL", ".dl", "dl n=3 format=edgelist1\nDATA:\n1 2\n"},
           {"LGL", ".lgl", "# 1\n2 5\n3 6\n# 2\n3 7\n"},
           {"TGF", ".tgf", "1 x\n2 y\n#\n1 2\n"},
           {"Parquet", ".parquet", std::string("PAR1\x15\x04\0", 7)},
           {"sparse6", ".s6", ">>sparse6<<:Fa@x^\n"},
           {"multiline", ".adjlist", "# comment\nx 0\ny 1\nz {'weight': 2}\nz 0\n"},
           {"XML", ".xgmml", "<?xml version='1.0'?>\n<graph label='x'>\n</graph>\n"}}) {
    EXPECT_THAT(describe_edge_list(content, {.text_names = true}), is_refusal(name));
    EXPECT_THAT(describe_file("g" + suffix, content), is_refusal(name));
  }
  EXPECT_EQ(describe_edge_list("# friends\n1 2\n# family\n3 4\n"), "1-2 3-4");
  EXPECT_EQ(describe_edge_list("graph tree {}\ndl tree {}\n"), "dl-tree graph-tree");
}

TEST(GraphDirectory, JsonAndArraysDoNotHideATable) {
  const Folder directory;
  directory.write("README", "text");
  directory.write("g.dot", "graph {}");
  EXPECT_THAT(command_error("info " + directory.path()), HasSubstr("Graphviz DOT"));
  directory.write("g.json", R"({"nodes": [1, 2, 3], "links": []})");
  EXPECT_EQ(command("info " + directory.path())["nodes"], 3);
  directory.write("g.csv", "1,2\n");
  EXPECT_EQ(command("info " + directory.path())["nodes"], 2);
}

}  // namespace
}  // namespace lockstep::test
