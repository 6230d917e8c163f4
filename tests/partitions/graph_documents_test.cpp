// Formats that declare their nodes: GraphML, GML, GEXF, Pajek and node-link JSON.
#include "graph_files.hpp"

namespace lockstep::test {
namespace {

/// The arc 2 -> 1 with two attributes, in each format that has attributes, by file name.
std::map<std::string, std::string> make_attributed_documents(const std::string& name,
                                                             const std::string& value) {
  return {
      {"g.graphml",
       fmt::format("<graphml><key id='d0' for='edge' attr.name='{}'/><key id='d1' for='node' "
                   "attr.name='lanes'/><graph edgedefault='directed'><node id='1'/><node id='2'/><edge "
                   "source='2' target='1'><data key='d0'>{}</data><data key='d1'>3</data></edge></graph>"
                   "</graphml>",
                   name, value)},
      {"g.gml",
       fmt::format("graph [ node [ id 1 ] node [ id 2 ] edge [ {} \"{}\" lanes 3 source 2 target 1 ] "
                   "directed 1 ]",
                   name, value)},
      {"g.gexf",
       fmt::format("<gexf><graph defaultedgetype='directed'><attributes class='edge'><attribute id='0' "
                   "title='{}'/><attribute id='1' title='lanes'><default>3</default></attribute></attributes>"
                   "<nodes><node id='1'/><node id='2'/></nodes><edges><edge source='2' target='1'><attvalues>"
                   "<attvalue for='0' value='{}'/></attvalues></edge></edges></graph></gexf>",
                   name, value)},
      {"g.json", fmt::format(R"({{"directed": true, "nodes": [{{"id": 1}}, {{"id": 2}}],
                                 "edges": [{{"source": 2, "target": 1, "{}": "{}", "lanes": 3}}]}})",
                             name, value)}};
}

TEST(GraphDocuments, AllSelectTheWeightByTheSameRule) {
  for (const auto& [file, content] : make_attributed_documents("length", "2.5")) {
    SCOPED_TRACE(file);
    EXPECT_EQ(describe_file(file, content), "2>1:2.5");
    EXPECT_EQ(describe_file("no-suffix", content), "2>1:2.5");
    EXPECT_EQ(describe_file(file, content, {.columns = {"lanes"}}), "2>1:3");
    EXPECT_EQ(describe_file(file, content, {.columns = {"source", "target", "lanes"}}), "2>1:3");
    EXPECT_EQ(describe_file(file, content, {.undirected = true, .columns = {"source", "target"}}), "1-2");
    EXPECT_THAT(describe_file(file, content, {.columns = {"lane"}}), is_refusal("did you mean 'lanes'?"));
    EXPECT_THAT(describe_file(file, content, {.columns = {"a", "b"}}), is_refusal("--columns"));
  }
  for (const auto& [file, content] : make_attributed_documents("km", "2.5"))
    EXPECT_THAT(describe_file(file, content), has_unresolved_weights("2>1", "km, lanes")) << file;
  for (const auto& [file, content] : make_attributed_documents("weight", "2,5"))
    EXPECT_THAT(describe_file(file, content), is_refusal("'2,5', which is not a finite number")) << file;
}

TEST(GraphDocuments, AMissingWeightIsOneButAMissingLengthIsUnknown) {
  const auto describe_with = [](const std::string& attribute) {
    return describe_file(
        "g.gml", "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 " + attribute +
                     " 4 ] edge [ source 2 target 3 ] ]");
  };
  EXPECT_EQ(describe_with("weight"), "1-2:4 2-3:1");
  EXPECT_THAT(describe_with("length"), is_refusal("the edge from '2' to '3' has no 'length'"));
}

TEST(Gml, UniqueLabelsNameTheNodes) {
  const auto describe_with = [](const std::string& creator, const std::string& first,
                                const std::string& second) {
    return describe_file("g.gml",
                         fmt::format("Creator \"{}\" graph [ directed 1 node [ id 0 {} ] node [ id 1 {} ] "
                                     "edge [ source 0 target 1 ] ]",
                                     creator, first, second));
  };
  EXPECT_EQ(describe_with("", "label \"1\"", "label \"0\""), "1>0");
  EXPECT_EQ(describe_with("", "label \"Zo&#235; &amp; <Al>\"", "label \"R&D\""), "Zoë & <Al>>R&D");
  EXPECT_EQ(describe_with("", "label \"x\"", "label \"x\""), "0>1");
  EXPECT_EQ(describe_with("", "label \"x\"", ""), "0>1");
  EXPECT_EQ(describe_with("", "label \"x\" name \"p\"", "label \"y\" name \"q\""), "x>y");
  EXPECT_EQ(describe_with("igraph version 1", "label \"x\" name \"p\"", "label \"y\" name \"q\""), "p>q");
}

TEST(Graphml, NamesReplaceOnlyGeneratedIds) {
  const auto describe_with = [](const std::string& prefix) {
    return describe_file(
        "g.graphml",
        fmt::format("<graphml><key id='k' for='node' attr.name='name'/><graph><node id='{0}0'><data "
                    "key='k'>x</data></node><node id='{0}1'><data key='k'>y</data></node><edge "
                    "source='{0}0' target='{0}1'/></graph></graphml>",
                    prefix));
  };
  EXPECT_EQ(describe_with("n"), "x-y");
  EXPECT_EQ(describe_with("7"), "70-71");
}

TEST(Gexf, MixedNestedAndDynamicGraphs) {
  const auto describe_with = [](const std::string& edges) {
    return describe_file("g.gexf",
                         "<gexf><graph><nodes><node id='a' label='A'><nodes><node id='b'/></nodes></node>"
                         "<node id='c'/></nodes><edges>" +
                             edges + "</edges></graph></gexf>");
  };
  EXPECT_EQ(describe_with("<edge source='b' target='a' weight='2'/>"), "a-b:2 c");
  EXPECT_EQ(describe_with(
                "<edge source='b' target='a' type='directed'/><edge source='b' target='c' type='mutual'/>"),
            "b>a b>c c>b");
  EXPECT_THAT(describe_with("<edge source='b' target='a' end='3'/>"), is_refusal("dynamic GEXF"));
  EXPECT_THAT(describe_with("<edge source='b' target='z'/>"),
              is_refusal("'z', which is not a declared node"));
  EXPECT_THAT(describe_with("<edge source='b' target='a' type='arc'/>"), is_refusal("the edge type 'arc'"));
}

TEST(Pajek, AllSections) {
  EXPECT_EQ(describe_file("g.net", "*Vertices 4\n*Arcs\n*Edges\n2 1\n2 3 c Blue\n"), "1-2 2-3 4");
  EXPECT_EQ(
      describe_file("g.txt", "% note\n*Network n\n*vertices 3\n1 \"a b\" 0.1 0.2 box\n2 c\n*arcs\n2 1 2.5\n"),
      "c>a b:2.5 3");
  EXPECT_EQ(describe_file("g.net", "*Vertices 3\n*Arcslist\n1 2 3\n*Edgeslist\n2 3\n"), "1>2 1>3 2>3 3>2");
  EXPECT_EQ(describe_file("g.net", "*Vertices 2\n*Matrix\n0 0\n3 0\n"), "2>1:3");
  EXPECT_EQ(describe_file("g.net", "*Vertices 3 1\n*Matrix\n0 1\n"), "1-3 2");
  EXPECT_EQ(describe_file("g.net", "*Vertices 2\r*Arcs\r2 1\r"), "2>1");
  EXPECT_EQ(describe_file("plain.net", "1 2\n"), "1-2");
  EXPECT_THAT(describe_file("g.net", "*Vertices 2\n*Edges\n1 3\n"),
              is_refusal("line 3: the vertex 3 is out of"));
  EXPECT_THAT(describe_file("g.net", "*Vertices 2\n*Matrix\n0 1\n"), is_refusal("declares 2 matrix rows"));
  EXPECT_THAT(describe_file("g.net", "*Vertices 2\n*Edges\n1 2 0,5\n"), is_refusal("'0,5'"));
  EXPECT_THAT(describe_file("g.net", "*Vertices 2\n*Partition p\n"), is_refusal("unexpected section"));
  EXPECT_THAT(describe_file("g.net", "*Vertices 900000000000\n"), is_refusal("GB of memory"));
}

TEST(NodeLink, ConventionsOfNetworkxAndD3) {
  const std::string by_id = R"({"nodes": [{"id": "x"}, {"id": [0, 1]}, {"id": "z"}],
                                "links": [{"source": "x", "target": [0, 1], "value": 2}]})";
  EXPECT_EQ(describe_file("g.json", by_id), "[0,1]-x:2 z");
  EXPECT_EQ(describe_file("g.json", by_id, {.directed = true}), "x>[0,1]:2 z");
  EXPECT_EQ(describe_file("g.json", R"({"nodes": [{"name": "y"}, {"name": "x"}],
                                        "links": [{"source": 0, "target": 1, "data": {"weight": 4}}]})"),
            "x-y:4");
  const std::string other_keys = R"({"nodes": [{"id": 5}, {"id": 6}], "edges": [{"from": 5, "to": 6.0}]})";
  EXPECT_THAT(describe_file("g.json", other_keys), is_refusal("--columns SOURCE,TARGET"));
  EXPECT_EQ(describe_file("g.json", other_keys, {.columns = {"from", "to"}}), "5-6");
  EXPECT_THAT(describe_file("g.txt", "[[1, 2],\n[2, 3]]"), is_refusal("not node-link JSON"));
  EXPECT_THAT(
      describe_file("g.json", R"({"nodes": [1, 2], "links": [{"source": 1, "target": 2, "weight": null}]})"),
      is_refusal("not a finite number"));
  EXPECT_THAT(describe_file("g.json", R"({"nodes": [)"), is_refusal("not valid JSON"));
  EXPECT_THAT(describe_file("g.json", R"({"nodes": [1, 1], "links": []})"), is_refusal("declared twice"));
  const std::string nested = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_THAT(describe_file("g.json", R"({"links": [], "nodes": [{"id": )" + nested + "}]}"),
              is_refusal("nests too deeply"));
  EXPECT_THAT(describe_file("g.json", R"({"links": [], "nodes": [{"id": [[1]]}]})"), is_refusal("has no id"));
}

}  // namespace
}  // namespace lockstep::test
