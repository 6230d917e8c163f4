#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "partitions/partitioners/partitioner.hpp"

namespace lockstep::test {

using testing::HasSubstr;

inline Communicator world() { return Communicator::world(); }

/// A folder that all ranks see, removed at the end of the test. Its members are collective.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name = "") const { return root_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;

 private:
  std::string root_;
};

/// Collective: the graph as text, such as "a-b:2 b>c lone". Undirected edges have "-", arcs ">".
std::string describe(const Graph& graph);

/// Collective: a generated graph, partitioned.
Share share_of(const Communicator& comm, const std::string& spec, const std::string& partitioner = "hash",
               bool directed = false, uint64_t seed = 1);
/// Collective: the graph of `nodes` nodes whose edges' ends are listed in pairs.
Graph graph_of(const Communicator& comm, int64_t nodes, const std::vector<int64_t>& ends,
               const std::vector<double>& weights = {}, bool directed = false);

/// The message of the error that `work` throws, if it has that exit status.
std::string error_of(const std::function<void()>& work, int status = 2);

/// Runs with another number of threads while it lives.
class Threads {
 public:
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

 private:
  int before_;
};

}  // namespace lockstep::test
