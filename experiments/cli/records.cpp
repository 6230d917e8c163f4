#include "experiments/cli/records.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
constexpr int record_version = 1;

std::string fresh_name(const Json& record) {
  std::string time = record["finished"];
  std::erase_if(time, [](char c) { return c == '-' || c == ':' || c == 'Z'; });
  // Jobs that end in the same second must not overwrite each other's records.
  const uint64_t unique = hash_of(random_key(getpid(), host_name().data()),
                                  std::chrono::system_clock::now().time_since_epoch().count());
  return fmt::format("{}-{}-{:08x}.json", record["command"].get<std::string>(), time, unique >> 32);
}

bool is_record_file(const std::string& path) { return get_suffix(path) == ".json"; }

}  // namespace

std::string get_record_directory(const std::string& path) {
  if (!is_record_file(path)) return path;
  return fs::path(path).has_parent_path() ? fs::path(path).parent_path() : ".";
}

HostName host_name() {
  HostName host{};
  gethostname(host.data(), host.size() - 1);
  return host;
}

Json record_of(const Invocation& invocation, const std::string& command, const Json& results,
               double seconds) {
  std::set<std::string> hosts;
  for (const auto& name : invocation.comm.all_gather(host_name())) hosts.insert(name.data());
  Json record{{"record_version", record_version},
              {"version", LOCKSTEP_VERSION},
              {"command", command},
              {"finished", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
              {"seed", to_integer(invocation.settings.text_or("seed", "0")).value_or(0)},
              {"options", invocation.settings.values()},
              {"hosts", hosts},
              {"ranks", invocation.comm.size()},
              {"threads", thread_count()},
              {"seconds", seconds},
              {"cpu_seconds", invocation.comm.sum(static_cast<double>(std::clock()) / CLOCKS_PER_SEC)}};
  if (record["options"].erase("run-fingerprint") > 0)
    record["fingerprint"] = invocation.settings.text("run-fingerprint");
  if (!invocation.failure.empty()) record["failure"] = invocation.failure;
  if (!results.is_null()) record.update({{"seed", invocation.seed()}, {"results", results}});
  return record;
}

std::vector<std::string> list_record_paths(const std::string& path, const Settings& /*settings*/) {
  if (!is_record_file(path)) return {path + "/"};
  return {get_record_directory(path) + "/", path};
}

void save_record(const Communicator& comm, const Json& record, const std::string& path) {
  write_file(comm, is_record_file(path) ? fs::path(path) : fs::path(path) / fresh_name(record),
             json_text(record, 2) + "\n");
}

std::optional<Json> read_record(const InputFile& file) {
  Json record = parse_json(FileBytes(file).view(), file.label());
  if (!record.contains("record_version")) return std::nullopt;
  if (record["record_version"] != record_version) {
    throw InputError("{} has record_version {}, and this lockstep reads {}", file.label(),
                     in_quotes(json_text(record["record_version"])), record_version);
  }
  if (!record["command"].is_string() || !record["options"].is_object() ||
      !(record.contains("results") ? record["results"].is_object() : record["failure"].is_string()))
    throw InputError("the record {} lacks its command, options or results", file.label());
  return record;
}

}  // namespace lockstep
