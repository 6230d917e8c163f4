#include "experiments/cli/command.hpp"

#include "experiments/cli/option_paths.hpp"
#include "experiments/cli/records.hpp"

namespace lockstep {
namespace {

constexpr const char* reading_heading = "Reading the input";

}  // namespace

uint64_t Invocation::seed() const { return settings.integer_or("seed", 0, 0); }

PartitionOptions Invocation::partition_options() const {
  return {settings.text_or("partitioner", "metis"), seed(), settings.integer_or("node-cost", -1, 0, 1 << 20)};
}

Dataset Invocation::load(const std::string& option, bool graph_only) const {
  ReadOptions read{.format = settings.text_or("format", ""),
                   .directed = settings.flag("directed"),
                   .undirected = settings.flag("undirected"),
                   .columns = split(settings.text_or("columns", ""), ','),
                   .text_names = settings.flag("text-names")};
  if (read.directed && read.undirected) throw InputError("--directed and --undirected exclude each other");
  if (settings.has("header")) read.header = settings.flag("header");
  return load_dataset({comm, settings.text(option), read, seed(), graph_only,
                       settings.text_or("features", ""), settings.text_or("labels", ""),
                       settings.text_or("key-column", ""), settings.text_or("split", ""),
                       split(settings.text_or("missing-labels", ""), ',')});
}

Json execute_command(const Command& command, Invocation& invocation) {
  const Settings& settings = invocation.settings;
  invocation.comm.on_root([&] { validate_paths(command, settings); });
  if (settings.has("record")) make_folder(invocation.comm, get_record_directory(settings.text("record")));
  return command.run(invocation);
}

Options with_reading_options(const Options& others) {
  Options all = others;
  append(all,
         under_heading(
             reading_heading,
             {
                 {"format", "NAME",
                  "the input's format, if its name and content do not tell; see `list formats`"},
                 {"directed", "", "take edges as arcs, where the format does not decide"},
                 {"undirected", "", "take arcs as edges, whatever the format says"},
                 {"header", "yes|no", "whether a table's first row is a header"},
                 {"columns", "A,B[,W]", "the source, target and weight columns or attributes, or W alone"},
                 {"key-column", "NAME", "the column of node names, in tables with a row per node"},
                 {"text-names", "", "node names are text, although most are numbers"},
             }));
  return all;
}

Options data_set_options() {
  return under_heading(
      reading_heading,
      {{"features", "FILE", "a table of features, by node name"},
       {"labels", "FILE", "a table of labels, by node name"},
       {"missing-labels", "A,B,...", "the labels that mark a missing one, besides blanks and NaN (inferred)"},
       {"split", "NAME", "which of the data set's splits, if it has several"}});
}

int64_t peak_megabytes(const Communicator& comm) {
  return static_cast<int64_t>(comm.sum(peak_memory_bytes()) >> 20);
}

Json ledger_fields(const Ledger& ledger) {
  return {{"rounds", ledger.rounds},
          {"messages", ledger.messages},
          {"bits", ledger.bits},
          {"collectives", ledger.collectives},
          {"max_message_bits", ledger.max_message_bits}};
}

}  // namespace lockstep
