// Tables of edges as people save and type them.
#include "partitions/formats/graph_format.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

std::string table(const std::string& content, const ReadOptions& options = {}) {
  const Folder folder;
  std::string graph;
  const std::string error =
      error_of([&] { graph = describe(read_graph(world(), {folder.write("edges.csv", content)}, options)); });
  return graph.empty() ? error : graph;
}

TEST(Tables, VariantsWithNamesReadAsTheCleanOne) {
  for (const char* const content : {
           "source,target,weight\nAna,Zoë,1.5\nZoë,Bo Li,2\n",
           "\xEF\xBB\xBFSource;Target;Weight\r\nAna;Zoë;1,5\r\nZoë;Bo Li;2\r\n",
           "Friends of 2026,,\n,,\nFROM,TO,COST\n\"Ana\",\"Zoë\",\"1.5\"\n\n Zoë , Bo Li , 2 \n,,\n",
           "sep=;\nnote;weight;target;source\nold, dear;1.5;Zoë;Ana\n;2;Bo Li;Zoë",
           ",person,friend,weight\n0,Ana,Zoë,1.5\n1,Zoë,Bo Li,2\n",
           "Ana\tZoë\t1.5\rZoë\tBo Li\t2\r",
           "person|friend|weight\nAna|Zoë|1.5\nperson|friend|weight\nZoë|Bo Li|2\n",
       }) {
    EXPECT_EQ(table(content), "Ana-Zoë:1.5 Bo Li-Zoë:2") << content;
  }
}

TEST(Tables, VariantsWithNumbersReadAsTheCleanOne) {
  for (const char* const content :
       {"1,2\n2,3\n", "node_1,node_2\n1,2\n2,3\n", "My own graph\nleft right\n1 2\n2  3 \n",
        "Exported edges\n\na;b\n1;2\n2;3\n", "id,From Node,To Node,kind\n7,1,2,road\n8,2,3,\n", "1\t2\n2 3\n",
        "#comment\n1,2,\n2,3,\n"}) {
    EXPECT_EQ(table(content), "1-2 2-3") << content;
  }
}

TEST(Tables, AFirstRowWhoseNamesRecurIsAnEdge) {
  EXPECT_EQ(table("u,v\nv,w\n"), "u-v v-w");
  EXPECT_EQ(table("ann bob\nbob cy\n"), "ann-bob bob-cy");
}

TEST(Tables, AmbiguityIsAnErrorThatAnOptionSettles) {
  const std::string pairs = "person,friend\nann,bob\n";
  EXPECT_THAT(table(pairs), HasSubstr("line 1: cannot tell whether 'person,friend' is a header"));
  EXPECT_EQ(table(pairs, {.header = true}), "ann-bob");
  EXPECT_EQ(table(pairs, {.header = false}), "ann-bob friend-person");

  const std::string columns = "year,buyer,seller\n2020,1,2\n";
  EXPECT_THAT(table(columns), HasSubstr("pass --columns"));
  EXPECT_EQ(table(columns, {.columns = {"Buyer", "3", "year"}}), "1-2:2020");

  EXPECT_THAT(table("source;target;weight\n1;2;1,234\n"),
              HasSubstr("line 2: the comma in the weight '1,234'"));
  EXPECT_THAT(table("1,2\n2,3\n3,A4\n"), HasSubstr("--text-names"));
  EXPECT_EQ(table("1,2\n2,3\n3,A4\n", {.text_names = true}), "1-2 2-3 3-A4");
}

TEST(Tables, OfAnotherKindAreRefused) {
  EXPECT_THAT(table("a -> b\nb -> c\n"), HasSubstr("text in column 3"));
  EXPECT_EQ(table("a -> b\nb -> c\n", {.columns = {"1", "3"}}), "a-b b-c");
  EXPECT_THAT(table("(1, 2)\n(2, 3)\n", {.header = false}), HasSubstr("inside brackets"));
}

TEST(Tables, OfPythonLibrariesAreRead) {
  EXPECT_EQ(table("# id source target\n1 5 6\n2 6 7\n"), "5-6 6-7");
  EXPECT_EQ(table("1 2 {'weight': np.float64(3.0)}\n2 3 {\"weight\": 4}\n"), "1-2:3 2-3:4");
  EXPECT_EQ(table("source,target\n1,a\n2,b\n\xEF\xBB\xBFSource,Target\n3,a\n"), "1-a 2-b 3-a");
}

TEST(Tables, ABadRowIsNeverSkipped) {
  EXPECT_EQ(table("source,target,note\n#ai,#ml,\n#ml,x,hi\n"), "#ai-#ml #ml-x");
  EXPECT_THAT(table("source,target\n1,2\n#N/A,3\n2,3\n"), HasSubstr("line 3"));
  EXPECT_THAT(table("source,target\na,b\n# of users,c\n"), HasSubstr("line 3"));
  EXPECT_THAT(table("source,target\nann,bob\ncy,\n"), HasSubstr("line 3"));
  EXPECT_THAT(table("source,target\nann,\"bob\n"), HasSubstr("line 2: a quote is not closed"));
  EXPECT_THAT(table("source,target\nann,Smith, Bob\n"), HasSubstr("line 2"));
  EXPECT_THAT(table("1,x\n1,2\n2,3\n"), HasSubstr("line 1"));
  EXPECT_THAT(table("1,2\n2,3\nTotal,2\n"), HasSubstr("line 3"));
}

}  // namespace
}  // namespace lockstep::test
