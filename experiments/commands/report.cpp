#include "experiments/cli/option_paths.hpp"
#include "experiments/cli/records.hpp"
#include "experiments/report/page.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

/// Without a "<", no name can end the script element that holds the text.
std::string as_script_text(const Json& value) {
  std::string text;
  for (const char c : json_text(value)) c == '<' ? text += "\\u003c" : text += c;
  return text;
}

Json write_page(const std::string& source, const std::string& title, const std::string& path) {
  OutputFile page({}, path);
  page.write_once(report_page::before_records);
  page.write_once(fmt::format(R"({{"title":{},"records":[)", as_script_text(title)));
  const std::vector<InputFile> files = list_files(source);
  std::map<std::string, int64_t> by_command;
  int64_t records = 0;
  for (const InputFile& file : files) {
    if (files.size() > 1 && !file.plain_name().ends_with(".json")) continue;
    const std::optional<Json> record = read_record(file);
    if (!record) {
      log_note(fmt::format("{} is not a record, and is left out", file.label()));
      continue;
    }
    ++by_command[record->at("command")];
    page.write_once((records++ > 0 ? "," : "") + as_script_text(*record));
  }
  if (records == 0)
    throw InputError("{} holds no record; `--record DIR` and `experiment` write them", source);
  page.write_once("]}");
  page.write_once(report_page::after_records);
  page.commit();
  return {{"records", records}, {"commands", by_command}, {"output", path}};
}

Json report(Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!report_page::has_vega) {
    throw InputError(
        "this lockstep was built without Vega, which draws the charts; install libjs-vega, or set "
        "LOCKSTEP_VEGA_DIR to a folder with vega.min.js, and build again");
  }
  std::string result;
  invocation.comm.on_root([&] {
    result = json_text(write_page(settings.text("path"), settings.text_or("title", "lockstep report"),
                                  settings.text_or("output", "report.html")));
  });
  invocation.comm.broadcast(result);
  return parse_json(result, "the report's summary");
}

const Register<Command> report_command(
    {"report",
     "Draw records as one HTML page that needs no network",
     "lockstep run bfs --graph grid:rows=6,cols=8 --replay --record results\n"
     "lockstep report results --output report.html",
     make_input_option({"path", "PATH", "a record, or a folder or an archive of them"},
                       [](const std::string& path, const Settings& /*settings*/) {
                         return list_files_with_suffix(path, ".json");
                       }),
     {make_output_file_option("output", ".html .htm", "the page (report.html)"),
      {"title", "TEXT", "its heading"}},
     report});

}  // namespace
}  // namespace lockstep
