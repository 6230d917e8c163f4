#include <filesystem>

#include "fuzz/parsers.hpp"
#include "partitions/formats/graph_format.hpp"
#include "partitions/generators/generator.hpp"
#include "partitions/io/npy.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

struct Case {
  std::string name;
  std::string content;
  std::string expected;  // the graph, or a part of the message
  ReadOptions options = {};
};

const std::vector<Case>& readable_files() {
  static const std::vector<Case> cases{
      {"snap.txt", "# FromNodeId\tToNodeId\r\n10\t2\r\n2\t10\r\n2\t2\r\n7\t10\r\n", "2-10 7-10"},
      {"arcs.txt", "1 2\n2 1\n2 3", "1>2 2>1 2>3", {.directed = true}},
      {"least.txt", "1 2 5\n2 1 3.5\n", "1-2:3.5"},
      {"sparse.txt", "9000000000000000000 -5\n-5 12\n", "-5-12 -5-9000000000000000000"},
      {"padded.txt", "7 8\n8 9\n007 7\n", "007-7 7-8 8-9"},
      {"networkx.edgelist", "0 1 {'weight': 2.5}\n1 2 {}\n", "0-1:2.5 1-2:1"},
      {"out.konect", "% asym posweighted\n% 2 3 3\n1 2 4 1700000\n3 1 1 1700001\n", "1>2:4 3>1:1"},
      {"out.sides", "% bip unweighted\n1 1\n2 1\n", "1-3 2-3"},
      {"list.adjlist", "a b c\nb c\nd\n", "a-b a-c b-c d"},
      {"ragged", "1 2 3 4\n2 3\n5\n", "1-2 1-3 1-4 2-3 5"},
      {"plain.graph", "% comment\n4 2\n2\n% another\n 1 3\n2\n\n", "1-2 2-3 4"},
      {"full.graph", "3 2 111 2\n9 1 1 2 7\n9 1 1 1 7 3 8\n9 1 1 2 8", "1-2:7 2-3:8"},
      {"sizes.graph", "2 1 10\n5 2\n6 1\n", "1-2"},
      {"road.gr", "c both ways\np sp 3 2\na 1 2 4\na 2 1 4\n", "1-2:4 3"},
      {"oneway", "p sp 2 1\na 2 1 4\n", "2>1:4"},
      {"merged.gr", "p sp 2 1\na 2 1 4\n", "1-2:4", {.undirected = true}},
      {"twice.col", "p edge 3 1 2\ne 1 2\ne 2 1\n", "1-2 3"},
      {"sym.txt", "%%MatrixMarket matrix coordinate pattern symmetric\n%\n3 3 2\n2 1\n3 3\n", "1-2 3"},
      {"general.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 -1.5e1\n", "2>1:-15"},
      {"wide.mtx", "%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 2\n", "1-3 2"},
      {"doc.xml",
       "<?xml version='1.0'?><graphml><key id='d' for='edge' attr.name='Weight'><default>2</default></key>"
       "<graph edgedefault='directed'><node id='a&amp;b'/><node id='c'/><node id='z'/><edge source='c' "
       "target='a&amp;b'/>"
       "<edge source='a&amp;b' target='c'><data key='d'>7</data></edge></graph></graphml>",
       "a&b>c:7 c>a&b:2 z"},
      {"nested.graphml",
       "<graphml><graph><node id='a'><graph><node id='b'/><edge source='b' target='c'/></graph></node><node "
       "id='c'/></graph></graphml>",
       "b-c a"},
      {"doc.gml",
       "Creator \"x [\"\ngraph\n[ directed 1\n node [ id 5 graphics [ x 1 ] ] node [ id 3 ]\n edge [ source "
       "5 target 3 value 2 ] ]",
       "5>3:2"},
      {"doc.gexf",
       "<gexf><graph><nodes><node id='1'/><node id='2'/></nodes><edges><edge source='1' target='2' "
       "weight='3'/></edges></graph></gexf>",
       "1-2:3"},
      {"doc.json", R"({"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 1, "target": 2}]})", "1-2"},
      {"doc.net", "*Vertices 3\n1 \"a\"\n*Arcs\n1 2 4\n", "a>2:4 3"},
      {"matrix.csv", ",a,b\na,0,2\nb,2,0\n", "a-b:2"},
      {"two.g6", ">>graph6<<Bw\r\nA?\n", "0-1 0-2 1-2 3 4"},
  };
  return cases;
}

TEST(Formats, ReadEveryKindOfFile) {
  const Folder folder;
  for (const Case& file : readable_files()) {
    EXPECT_EQ(describe(read_graph(world(), {folder.write(file.name, file.content)}, file.options)),
              file.expected)
        << file.name;
  }
}

TEST(Formats, GraphalyticsTakesItsNodesFromTheOtherFile) {
  const Folder folder;
  folder.write("g.v", "1\n2\n9 extra\n");
  EXPECT_EQ(describe(read_graph(world(), {folder.write("g.e", "2 1 0.5\n")}, {})), "1-2:0.5 9");
  EXPECT_THAT(error_of([&] { read_graph(world(), {folder.write("g.e", "2 3\n")}, {}); }),
              HasSubstr("does not list"));
}

TEST(Formats, RefusalsNameTheCause) {
  const std::vector<Case> cases{
      {"a.txt", "0 1\n1 2\n2\n3 4\n", "a.txt, line 3: '2' does not name two nodes"},
      {"a.txt", "0 1\n1 2\n2 x\n", "line 3: the node 'x' is not a whole number"},
      {"a.txt", "0 1\n1 2\n2 3 4 5\n", "line 3: '2 3 4 5' has 4 fields"},
      {"a.txt", "7\n0 1\n1 2\n", "line 1"},
      {"a.txt", "0 1 1\n1 2 nan\n", "line 2: the weight 'nan' is not a finite number"},
      {"a.txt", "0 1 1\n1 2 2\n2 3\n", "line 3: the weight is missing"},
      {"a.txt", "", "holds no edges"},
      {"a.txt", std::string("1\0 \0", 4), "not UTF-8"},
      {"out.cut", "% sym unweighted\n% 3 4 4\n1 2\n", "declares 3 edges but holds 1"},
      {"a.graph", "3 2\n2\n1 4\n2\n", "line 3: the neighbour 4 is out of the range 1..3"},
      {"a.graph", "4 2\n2\n1\n", "declares 4 nodes but holds 2"},
      {"a.graph", "2 5\n2\n1\n", "declares 5 edges but holds 1"},
      {"a.graph", "3 1\n2\n3\n\n", "not symmetric"},
      {"a.graph", "900000000000 1\n", "GB of memory"},
      {"a.gr", "p sp 2 900000000000\na 1 2 1\n", "GB of memory"},
      {"a.gr", "p sp 2 2\na 1 2 1\n", "truncated"},
      {"a.gr", "p sp 2 1\na 0 2 1\n", "line 2: the node 0 is below 1"},
      {"a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 inf\n", "line 3"},
      {"a.mtx", "%%MatrixMarket vector array real general\n2\n", "unknown keyword 'vector'"},
      {"a.graphml", "<graphml>\n<graph>\n<node id='a'>", "line 3"},
      {"a.graphml", "<graphml><graph><node id='a'/><edge source='a' target='b'/></graph></graphml>",
       "'b', which is not a declared node"},
      {"a.gml", "graph [\nnode [ id 1 ]\nnode [ id", "truncated"},
      {"a.gml", "graph [ node [ id 1 \u00a0label 2 ] ]", "no-break space"},
      {"a.g6", "Bw\nD?\n", "line 2: 5 nodes need 2 characters"},
      {"a.lsg", "LSGRAPH\n\x01", "damaged or truncated"},
      {"a.graph", "2 1\n2\n1\n", "--columns is for tables", {.columns = {"2", "1"}}},
  };
  const Folder folder;
  for (const Case& file : cases) {
    EXPECT_THAT(error_of([&] { read_graph(world(), {folder.write(file.name, file.content)}, file.options); }),
                HasSubstr(file.expected));
  }
  EXPECT_THAT(error_of([&] { read_graph(world(), {folder.path("absent.txt")}, {}); }),
              HasSubstr("absent.txt: No such file"));
  EXPECT_THAT(error_of([&] { read_graph(world(), {folder.path("a.txt.")}, {}); }),
              HasSubstr("did you mean 'a.txt'?"));
}

void write_graph(const Graph& graph, const std::string& path) { output_format(path, "").write(graph, path); }

TEST(Formats, SeededGraphsSurviveARoundTrip) {
  const Folder folder;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const bool directed = seed % 3 == 2;
    const std::string weights = std::array{"", ",weights=1..9", ",weights=-1.5..1e9"}.at(seed % 3);
    const Graph graph =
        generate_graph(world(), fmt::format("gnp:n={},p=0.05{}", 20 + 15 * seed, weights), seed, directed);
    for (const std::string name :
         {"g.txt", "g.csv.gz", "g.tsv", "g.graphml", "g.lsg", "g.mtx.xz", "g.graph", "g.g6"}) {
      if ((name == "g.graph" && directed) || (name == "g.g6" && !weights.empty())) continue;
      write_graph(graph, folder.path(name));
      Graph again = read_graph(world(), {folder.path(name)}, {});
      if (again.names.counts_from() == 1) again.names = graph.names;  // these formats count from 1
      EXPECT_EQ(describe(again), describe(graph)) << name << ", seed " << seed;
    }
  }
}

TEST(Formats, AwkwardNamesStayText) {
  const Folder folder;
  const Graph graph = read_graph(
      world(),
      {folder.write("in.csv",
                    "source,target\n\"a,b\",\"say \"\"hi\"\"\"\n#tag,<b>&\n=1+2,Zoë K\n007,source\n")},
      {});
  EXPECT_EQ(describe(graph), "#tag-<b>& 007-source =1+2-Zoë K a,b-say \"hi\"");
  for (const char* const name : {"out.csv", "out.txt", "out.graphml", "out.lsg"}) {
    write_graph(graph, folder.path(name));
    EXPECT_EQ(describe(read_graph(world(), {folder.path(name)}, {})), describe(graph)) << name;
  }
  EXPECT_THAT(folder.read("out.csv"), HasSubstr("\n'=1+2,"));
}

TEST(Formats, LargeFilesKeepTheirLineNumbers) {
  const Folder folder;
  std::string text;
  for (int node = 0; node < 300'000; ++node) text += fmt::format("{} {}\n", node, node + 1);
  for (const std::string name : {"long.txt", "long.txt.gz"}) {
    write_file(world(), folder.path(name), fmt::format("{0}oops\n{0}", text));
    EXPECT_THAT(error_of([&] { read_graph(world(), {folder.path(name)}, {}); }), HasSubstr("line 300001:"));
  }
  const std::string cut = folder.write("cut.txt.gz", folder.read("long.txt.gz").substr(0, 900'000));
  EXPECT_THAT(error_of([&] { read_graph(world(), {cut}, {}); }), HasSubstr("damaged or truncated"));
}

TEST(Formats, GzipIsCheckedAndMayComeInSeveralStreams) {
  const Folder folder;
  const auto packed = [&](const std::string& text) {
    write_file(world(), folder.path("packed.gz"), text);
    return folder.read("packed.gz");
  };
  const auto read = [&](const std::string& bytes) {
    return describe(read_graph(world(), {folder.write("g.txt.gz", bytes)}, {}));
  };
  std::string bytes = packed("1 2\n");
  EXPECT_EQ(read(bytes + packed("2 3\n") + std::string(9, '\0')), "1-2 2-3");
  EXPECT_THAT(error_of([&] { read(bytes + "3 4\n"); }), HasSubstr("damaged"));
  EXPECT_THAT(error_of([&] { read(bytes.substr(0, bytes.size() - 1)); }), HasSubstr("unexpected end"));
  bytes[bytes.size() - 8] ^= 1;
  EXPECT_THAT(error_of([&] { read(bytes); }), HasSubstr("incorrect data check"));
}

TEST(Formats, ADamagedBinaryGraphIsRefused) {
  const Folder folder;
  write_graph(generate_graph(world(), "ring:n=9,weights=1..5", 0), folder.path("g.lsg"));
  std::string bytes = folder.read("g.lsg");
  bytes[bytes.size() - 2] ^= 1;
  EXPECT_THAT(error_of([&] { read_graph(world(), {folder.write("g.lsg", bytes)}, {}); }),
              HasSubstr("checksum"));
  bytes[8] = 2;
  EXPECT_THAT(error_of([&] { read_graph(world(), {folder.write("g.lsg", bytes)}, {}); }),
              HasSubstr("format version 2"));
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
  const Folder folder;
  folder.write("kept", "before");
  OutputFile(world(), folder.path("kept")).write_once("abandoned");
  world().barrier();
  EXPECT_EQ(folder.read("kept"), "before");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT(error_of([&] { require_writable(world(), folder.path("absent/file")); }),
              HasSubstr("cannot write"));
  EXPECT_THAT(error_of([] { OutputFile(world(), "/dev/full").write_once("x"); }, 1),
              HasSubstr("No space left"));
}

TEST(Npy, SurvivesARoundTripAlongEitherAxis) {
  const Folder folder;
  const Ranges rows = Ranges::even(world(), 4);
  Table<float> table{rows, 2, Array<float>(2 * rows.count())};
  std::iota(table.values.begin(), table.values.end(), static_cast<float>(2 * rows.begin()));
  write_npy(world(), folder.path("a.npy"), table);
  EXPECT_EQ(read_npy<float>(world(), {folder.path("a.npy")}).values, table.values);
  EXPECT_THAT(world().gather_everywhere(read_npy<int64_t>(world(), {folder.path("a.npy")}, 1).values),
              testing::ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
  const std::string longer = folder.write("b.npy", folder.read("a.npy") + "more");
  EXPECT_THAT(error_of([&] { read_npy<float>(world(), {longer}); }), HasSubstr("longer than its shape"));
}

TEST(Parsers, MutatedFilesAreReadOrRefused) {
  if (world().size() > 1) GTEST_SKIP() << "the parsers are driven on one rank";
  const Folder folder;
  Coins coins(3, 0);
  size_t accepted = 0;
  size_t refused = 0;
  for (const Case& file : readable_files()) {
    for (int trial = 0; trial < 12; ++trial) {
      std::string text = file.content;
      constexpr std::string_view noise = "0 9\n-,\"[]%e~";
      text.replace(coins.below(text.size()), coins.below(3), coins.below(3),
                   noise[coins.below(noise.size())]);
      const std::string path = folder.write(file.name, text);
      for (const std::string& parser : parser_names()) ++(parse_as(parser, path) ? accepted : refused);
    }
  }
  EXPECT_GT(accepted, 100U);
  EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace lockstep::test
