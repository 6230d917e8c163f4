#include "experiments/studies/run_folder.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "experiments/cli/records.hpp"
#include "experiments/studies/child_process.hpp"
#include "experiments/studies/placeholders.hpp"
#include "partitions/io/file_identity.hpp"
#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// This process's, without what would make a child take itself for a rank of this job.
std::vector<std::string> child_environment() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto has_prefix = [entry](const char* prefix) {
      return std::string_view(*entry).starts_with(prefix);
    };
    if (std::ranges::none_of(std::array{"OMPI_COMM_WORLD_",
                                        "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID=", "SLURM_STEP_NUM_TASKS="},
                             has_prefix))
      variables.emplace_back(*entry);
  }
  // A study may ask for more ranks than cores, which Open MPI 4 and 5 would refuse.
  for (const auto& [name, value] : {std::pair{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"}}) {
    if (std::getenv(name) == nullptr) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

/// lockstep's own message if there is one; else the signal, or the first that the launcher said.
std::string cause_of(const ChildEnd& end) {
  const std::string own = "lockstep: ";
  std::string others;
  for (const std::string& line : split(end.last_errors, '\n')) {
    if (line.starts_with(own)) return line.substr(own.size());
    const bool is_note = line.starts_with('[') || line.starts_with("---") || trimmed(line).empty();
    if (!is_note && others.size() < 200) others.append(others.empty() ? ": " : " ").append(trimmed(line));
  }
  if (end.status > 128 && end.status < 128 + NSIG)
    return fmt::format("ended by signal {} ({})", end.status - 128, strsignal(end.status - 128));
  return fmt::format("ended with status {} and no record{}", end.status, others);
}

bool means_full_disk(const std::string& cause) {
  return std::ranges::any_of(std::array{ENOSPC, EDQUOT, EFBIG},
                             [&](int error) { return cause.ends_with(std::strerror(error)); });
}

std::string format_fingerprint(uint64_t fingerprint) { return fmt::format("{:016x}", fingerprint); }

Json get_fingerprint(const Json& record) { return record.value("fingerprint", Json(format_fingerprint(0))); }

}  // namespace

std::string Run::name() const {
  const uint64_t hash = random_key(random_key(hash_of(ranks, repeat), outer), shell_line(arguments()));
  return fmt::format("{}-{:016x}", command, hash);
}

std::vector<std::string> Run::arguments() const {
  const std::string& positional = Registry<Command>::get(command).argument.name;
  std::vector<std::string> words{command};
  if (settings.has(positional)) words.push_back(settings.text(positional));
  for (const auto& [key, value] : settings.values()) {
    if (key == positional) continue;
    words.push_back("--" + key + (value.empty() ? "" : "=" + value));
    if (value.empty()) words.emplace_back();
  }
  return words;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_=.,:/+").contains(c);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return joined(quoted, " ");
}

Options launch_options() {
  return {{"launcher", "WORDS", "starts a run's ranks (mpirun -np {ranks}, and nothing for one rank)"},
          {"run-limit", "SECONDS", "end a run that takes longer, and count it as failed"}};
}

RunFolder::RunFolder(const std::string& path, const Settings& settings)
    : path_(fs::absolute(path)), limit_seconds_(settings.real_or("run-limit", INFINITY, 0)) {
  if (!settings.has("launcher")) return;
  launcher_ = settings.text("launcher");
  if (filled_in(*launcher_, {{"ranks", "1"}}) == *launcher_)
    throw InputError("--launcher needs {{ranks}} where the count goes, as in 'srun -n {{ranks}}'");
}

std::optional<Json> RunFolder::read_stored_record(const Run& run) const {
  std::error_code unreadable;
  return fs::exists(record_path(run), unreadable) ? read_record({record_path(run)}) : std::nullopt;
}

std::optional<Json> RunFolder::record(const Run& run) const {
  std::optional<Json> stored = read_stored_record(run);
  if (stored && get_fingerprint(*stored) != format_fingerprint(run.fingerprint)) stored.reset();
  return stored;
}

bool RunFolder::archive_outdated_record(const Run& run) const {
  const std::optional<Json> stored = read_stored_record(run);
  if (!stored || get_fingerprint(*stored) == format_fingerprint(run.fingerprint)) return false;
  make_folder({}, path(".outdated"));
  fs::rename(record_path(run),
             path(fmt::format(".outdated/{}-{:016x}.json", run.name(), hash_file(record_path(run)))));
  return true;
}

bool RunFolder::has_results(const Run& run) const { return record(run).value_or(Json()).contains("results"); }

std::vector<std::string> RunFolder::words(const Run& run, const std::string& usual_launcher) const {
  std::istringstream launcher(
      filled_in(launcher_.value_or(usual_launcher), {{"ranks", std::to_string(run.ranks)}}));
  std::vector<std::string> all(std::istream_iterator<std::string>(launcher), {});
  static const std::string program = fs::read_symlink("/proc/self/exe");
  all.push_back(program);
  append(all, run.arguments());
  all.push_back("--record=" + record_path(run));
  all.push_back("--run-fingerprint=" + format_fingerprint(run.fingerprint));
  return all;
}

Json RunFolder::attempt(const Run& run, int threads) const {
  const Stopwatch stopwatch;
  bool overdue = false;
  const auto signal_to_send = [&] {
    constexpr double patience_seconds = 10;
    overdue = stopwatch.seconds() > limit_seconds_;
    if (overdue) return stopwatch.seconds() > limit_seconds_ + patience_seconds ? SIGKILL : SIGTERM;
    return stop_requested() ? SIGUSR1 : 0;
  };
  std::vector<std::string> line = words(run, run.ranks > 1 ? "mpirun -np {ranks}" : "");
  if (threads > 0 && !run.settings.has("threads")) line.push_back(fmt::format("--threads={}", threads));
  archive_outdated_record(run);
  fs::remove(record_path(run));  // of an earlier error
  const ChildEnd end = run_child(line, child_environment(), signal_to_send);
  if (has_results(run)) return *record(run);
  if (stop_requested()) return {};

  const std::string cause =
      overdue ? fmt::format("took more than --run-limit {:g}", limit_seconds_) : cause_of(end);
  if (means_full_disk(cause)) throw RunError("{}", cause);
  Json failed = record_of({{}, run.settings, cause}, run.command, {}, stopwatch.seconds());
  failed.update(
      {{"ranks", run.ranks}, {"status", end.status}, {"fingerprint", format_fingerprint(run.fingerprint)}});
  for (const char* const of_this_process : {"threads", "cpu_seconds"}) failed.erase(of_this_process);
  save_record({}, failed, record_path(run));
  return failed;
}

}  // namespace lockstep
