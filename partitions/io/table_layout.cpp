#include "partitions/io/table_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

constexpr size_t sample_rows = 200;
constexpr size_t most_title_rows = 12;

using Row = std::vector<std::string>;

struct SampleLine {
  std::string_view text;
  int64_t number;
  Row cells = {};
};

bool surely_comment(std::string_view line) {
  return starts_comment(line) && (line.size() == 1 || is_blank(line[1]) || starts_comment(line.substr(1)));
}

/// The cells, as well as they can be made out. Bad quoting is reported when the row is read.
Row try_split(std::string_view line, char delimiter) {
  try {
    CellSplitter splitter;
    const auto& cells = splitter.split(line, delimiter);
    return {cells.begin(), cells.end()};
  } catch (const BadLine&) {
    std::string unquoted(line);
    std::erase(unquoted, '"');
    return try_split(unquoted, delimiter);
  }
}

/// A comment that is a header, as NumPy writes them, counts as a line.
std::vector<SampleLine> sample_lines(Lines head, bool (*is_header)(const Row&)) {
  std::vector<SampleLine> lines;
  while (!head.empty() && lines.size() < sample_rows) {
    std::string_view line = head.next();
    if (lines.empty() && line.starts_with("# ")) {
      for (const char delimiter : {',', '\t', blanks}) {
        const Row cells = try_split(line.substr(2), delimiter);
        const bool fits = cells.size() > 2 && try_split(Lines(head).next(), delimiter).size() == cells.size();
        if (fits && is_header(cells) && line.starts_with('#') && !starts_comment(Lines(head).next()))
          line.remove_prefix(2);
      }
    }
    const bool blank = line.find_first_not_of(" \t\r,;|\"") == std::string_view::npos;
    if (!blank && !surely_comment(trimmed(line))) lines.push_back({line, head.number - 1});
  }
  return lines;
}

/// `line` without the text inside quotes and braces, where no character is a delimiter.
std::string mask_enclosed_text(std::string_view line) {
  std::string masked;
  for (size_t offset = 0; offset < line.size(); ++offset) {
    const bool starts_cell = offset == 0 || std::string_view(" \t,;|\"").contains(line[offset - 1]);
    size_t end = std::string_view::npos;
    if (starts_cell && line[offset] == '"') end = line.find('"', offset + 1);
    if (starts_cell && line[offset] == '{' && line.ends_with('}')) end = line.size() - 1;
    masked.push_back(end == std::string_view::npos ? line[offset] : 'x');
    if (end != std::string_view::npos) offset = end;
  }
  return masked;
}

bool is_split_by(std::string_view line, char delimiter) {
  const Row cells = try_split(mask_enclosed_text(line), delimiter);
  if (cells.size() < 2) return false;
  // In "1 2 0,5", "a b 0,5" or "1 2<tab>3" it is the blanks that separate.
  const auto has_several_numbers = [](const std::string& cell) {
    Words words(cell);
    return looks_numeric(words.next()) && looks_numeric(words.next());
  };
  if (delimiter == ',' && cells.size() == 2) {
    const Row words = try_split(line, blanks);
    if (words.size() == 3 && words[2].contains(',') && looks_numeric(words[2])) return false;
  }
  return !has_several_numbers(cells[0]) && !has_several_numbers(cells[1]);
}

/// The delimiter under which a known header fits the next line, or else the first that splits most lines.
/// Whether `line` is one cell followed by empty ones, such as an unlabelled node's "7,".
bool has_only_first_cell(std::string_view line, char delimiter) {
  return line.ends_with(delimiter) && try_split(line, delimiter).size() == 1;
}

char choose_delimiter(const std::vector<SampleLine>& lines, bool (*is_header)(const Row&)) {
  for (size_t index = 0; index + 1 < std::min(lines.size(), most_title_rows); ++index) {
    for (const char delimiter : {'\t', ';', ',', '|', blanks}) {
      const Row cells = try_split(lines[index].text, delimiter);
      if (cells.size() < 2) continue;
      if (cells.size() == try_split(lines[index + 1].text, delimiter).size() && is_header(cells) &&
          (delimiter != blanks || !lines[index + 1].text.contains('\t')) &&
          cells.size() == try_split(lines.back().text, delimiter).size())
        return delimiter;
      break;
    }
  }
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    const auto is_full_row = [delimiter](const SampleLine& line) {
      return is_split_by(line.text, delimiter);
    };
    if (std::ranges::none_of(lines, is_full_row)) continue;
    const auto is_split = [&](const SampleLine& line) {
      return is_full_row(line) || has_only_first_cell(line.text, delimiter);
    };
    const auto count = static_cast<size_t>(std::ranges::count_if(lines, is_split));
    if (2 * count > lines.size() || (count > 0 && 2 * count == lines.size() && is_split(lines.back()))) {
      return delimiter;
    }
  }
  return blanks;
}

/// The commonest number of cells; of equally common ones, the largest.
size_t usual_width(const std::vector<SampleLine>& lines) {
  std::map<size_t, size_t> counts;
  for (const SampleLine& line : lines) {
    const bool has_empty_values =
        line.cells.size() == 1 && std::string_view(",;|\t").contains(line.text.back());
    counts[line.cells.size()] += has_empty_values ? 0 : 1;
  }
  return std::max_element(counts.rbegin(), counts.rend(), [](auto a, auto b) { return a.second < b.second; })
      ->first;
}

/// Whether one of a row's first two cells comes again further down, as a node's name does and a heading
/// does not.
bool recurs(const SampleLine& row, Lines head, char delimiter) {
  const auto leading = [](const Row& cells) {
    return std::span(cells).first(std::min<size_t>(2, cells.size()));
  };
  while (!head.empty()) {
    const std::string_view line = head.next();
    if (head.number - 1 <= row.number) continue;
    const auto mentions = [&](const std::string& cell) {
      if (cell.empty() || (looks_numeric(cell) && !looks_numeric(row.cells[0])) ||
          line.find(cell.substr(0, cell.find('"'))) == std::string_view::npos)
        return false;
      const Row cells = try_split(line, delimiter);
      return cells != row.cells && std::ranges::contains(leading(cells), cell);
    };
    if (std::ranges::any_of(leading(row.cells), mentions)) return true;
  }
  return false;
}

/// Finds where the titles and the header end.
class HeaderSearch {
 public:
  HeaderSearch(const TextFile& text, const std::vector<SampleLine>& lines, char delimiter)
      : text_(text), lines_(lines), delimiter_(delimiter), width_(usual_width(lines)) {
    for (size_t column = 0; column < lines.back().cells.size(); ++column) {
      const auto numeric = std::ranges::count_if(lines, [column](const SampleLine& line) {
        return column < line.cells.size() && looks_numeric(line.cells[column]);
      });
      const auto count = static_cast<size_t>(numeric);
      has_numbers_ |= 2 * count > lines.size() ||
                      (lines.size() <= most_title_rows && looks_numeric(lines.back().cells[column]));
    }
  }

  /// The number of sample lines before the data.
  size_t rows_above_data(bool (*is_header)(const Row&), std::optional<bool> has_header) const {
    if (has_header == false) return 0;
    size_t above = 0;
    for (; above < std::min(lines_.size(), most_title_rows); ++above) {
      const SampleLine& line = lines_[above];
      if (surely_header(line.cells) || (is_header(line.cells) && !recurs(line, text_.head(), delimiter_)))
        return above + 1;
      if (!is_title(line) && !is_wordy(line)) break;
    }
    if (has_numbers_) {
      // A lone word above numbers is a title. A lone number is a broken row.
      size_t wordy = 0;
      while (wordy < above && (is_wordy(lines_[wordy]) || starts_comment(lines_[wordy].text))) ++wordy;
      return wordy == 0 && has_header == true ? 1 : wordy;
    }
    if (above == lines_.size()) return 0;
    if (has_header == true) return above + 1;
    if (lines_.size() == 1 || recurs(lines_[above], text_.head(), delimiter_)) return 0;
    throw InputError("{}, line {}: cannot tell whether {} is a {} or data; pass --header yes or --header no",
                     text_.label(), lines_[above].number, in_quotes(lines_[above].text),
                     starts_comment(lines_[above].text) ? "comment" : "header");
  }

 private:
  /// Among them what data frames write: no heading over the index, or columns that are numbered from 0.
  bool surely_header(const Row& cells) const {
    if (cells.size() < 2 || (cells[0].empty() && cells.size() < width_)) return false;
    const bool numbered = cells.size() > 2 && cells[1] == "0" && cells[2] == "1" &&
                          !looks_numeric(cells[0]) && looks_numeric(lines_.back().cells[0]);
    return cells[0].empty() || numbered || (find_column(cells, {"target"}) && find_column(cells, {"source"}));
  }

  bool is_title(const SampleLine& line) const {
    const auto filled =
        std::ranges::count_if(line.cells, [](const std::string& cell) { return !cell.empty(); });
    if (line.cells.size() >= 2 && looks_numeric(line.cells[0])) return false;
    // Like a later row, one that starts with # is data unless blank-separated numbers follow.
    return filled < 2 || line.cells.size() != width_ ||
           (starts_comment(line.text) && is_blank(delimiter_) && looks_numeric(lines_.back().cells[0]));
  }

  /// Words where the rows below have numbers.
  bool is_wordy(const SampleLine& line) const {
    if (!has_numbers_) return false;
    if (line.cells.size() != width_) {
      return (line.cells.empty() || !looks_numeric(line.cells[0])) && !recurs_as_name(line);
    }
    return std::ranges::none_of(line.cells, looks_numeric) && !recurs_as_name(line);
  }

  bool recurs_as_name(const SampleLine& line) const {
    return !looks_numeric(lines_.back().cells[0]) && recurs(line, text_.head(), delimiter_);
  }

  const TextFile& text_;
  const std::vector<SampleLine>& lines_;
  char delimiter_;
  size_t width_;
  bool has_numbers_ = false;
};

/// For a line among the data that starts with # or %, as a hashtag or a spreadsheet's #N/A does too.
bool is_comment(const TableLayout& layout, std::string_view line, bool numeric_names) {
  const size_t cells = try_split(line, layout.delimiter).size();
  if (is_blank(layout.delimiter))
    return numeric_names || surely_comment(line) || cells < 2 || cells > layout.columns;
  if (cells < 2 || !surely_comment(line)) return cells < 2;
  if (numeric_names || cells != layout.columns) return true;
  throw BadLine("{} could be a comment or a row; remove it, or put its first cell in quotes",
                in_quotes(line));
}

/// R's write.table starts each row with a distinct name that has no heading. It is quoted, or the row number.
bool has_unheaded_row_names(const TableLayout& layout, const std::vector<SampleLine>& lines) {
  std::set<std::string_view> names;
  for (const Row& row : layout.sample) {
    if (row.size() != layout.header.size() + 1 || !names.insert(row[0]).second) return false;
  }
  return !layout.header.empty() && !names.empty() &&
         (layout.has_row_index() ||
          std::ranges::all_of(lines, [](const SampleLine& line) { return line.text.starts_with('"'); }));
}

std::string column_key(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  return key;
}

}  // namespace

TableLayout TableLayout::of(const TextFile& text, bool (*is_header)(const Row&),
                            std::optional<bool> has_header) {
  std::vector<SampleLine> lines = sample_lines(text.head(), is_header);
  TableLayout layout;
  if (lines.empty()) return layout;
  layout.delimiter = choose_delimiter(lines, is_header);
  for (SampleLine& line : lines) line.cells = try_split(line.text, layout.delimiter);
  const size_t above = HeaderSearch(text, lines, layout.delimiter).rows_above_data(is_header, has_header);
  layout.first_row = lines.front().number;
  if (above > 0) {
    const SampleLine& last = lines[above - 1];
    const bool heads_columns =
        is_header(last.cells) || (!starts_comment(last.text) && last.cells.size() >= 2 &&
                                  (layout.delimiter != blanks || last.cells.size() == usual_width(lines) ||
                                   last.text.starts_with('"')));
    // Above rows of text names, a line of two words may be a row that lacks its other fields.
    if (!heads_columns && !has_header && last.cells.size() >= 2 && last.cells.size() < usual_width(lines) &&
        !starts_comment(last.text) && !lines.back().cells.empty() && !looks_numeric(lines.back().cells[0])) {
      throw InputError(
          "{}, line {}: {} could be a title or an incomplete row; pass --header yes if it is a title",
          text.label(), last.number, in_quotes(last.text));
    }
    if (heads_columns) layout.header = last.cells;
    std::ranges::replace(layout.header, "Unnamed: 0", "");  // an index that pandas read and wrote again
    layout.first_row = last.number + 1;
    if (!is_header(last.cells) && !starts_comment(last.text)) {
      log_note(fmt::format("{}: line {}, {}, is taken as a {}", text.label(), last.number,
                           in_quotes(last.text), heads_columns ? "header" : "title"));
    }
    lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(above));
  }
  layout.columns = layout.header.size();
  if (layout.header.empty() && !lines.empty()) {
    // Of two equally common widths the first is taken, so that the error names the row that departs from it.
    const auto count_of = [&](size_t width) {
      return std::ranges::count(lines, width, [](const SampleLine& line) { return line.cells.size(); });
    };
    const size_t first = lines.front().cells.size();
    layout.columns =
        first >= 2 && count_of(first) == count_of(usual_width(lines)) ? first : usual_width(lines);
  }
  for (SampleLine& line : lines) {
    layout.sample.push_back(std::move(line.cells));
    layout.sample_line_numbers.push_back(line.number);
  }
  if (has_unheaded_row_names(layout, lines)) {
    layout.header.emplace(layout.header.begin());
    ++layout.columns;
  }
  return layout;
}

void TableLayout::remove_first_row() {
  first_row = sample_line_numbers.front() + 1;
  sample.erase(sample.begin());
  sample_line_numbers.erase(sample_line_numbers.begin());
}

bool TableLayout::has_row_index() const {
  const size_t first_index = !sample.empty() && !sample[0].empty() && sample[0][0] == "0" ? 0 : 1;
  size_t successor_count = 0;
  for (size_t row = 0; row < sample.size(); ++row) {
    if (sample[row].size() < 2 || sample[row][0] != std::to_string(first_index + row)) return false;
    successor_count += sample[row][1] == std::to_string(first_index + row + 1) ? 1 : 0;
  }
  return successor_count + 1 < sample.size();
}

DecimalFormat TableLayout::detect_decimal_format(size_t begin, size_t end) const {
  std::vector<std::string_view> cells;
  for (const Row& row : sample) {
    for (size_t column = begin; column < std::min(end, row.size()); ++column) cells.emplace_back(row[column]);
  }
  return {cells, delimiter};
}

double TableLayout::share_of(size_t column, bool (*test)(std::string_view)) const {
  const auto passing =
      std::ranges::count_if(sample, [&](const Row& row) { return column < row.size() && test(row[column]); });
  return sample.empty() ? 1 : static_cast<double>(passing) / static_cast<double>(sample.size());
}

const CellSplitter::Cells& TableLayout::cells_of(std::string_view line, CellSplitter& splitter,
                                                 bool numeric_names) const {
  line = without_byte_order_mark(line);
  const std::string_view text = trimmed(line);
  const bool comment = starts_comment(text) && is_comment(*this, text, numeric_names);
  const auto& cells = splitter.split(comment ? "" : line, delimiter);
  if (cells.size() > columns) {
    throw BadLine("{} has {} fields, where the table has {}", in_quotes(text), cells.size(), columns);
  }
  // Tables that were joined end to end repeat their header.
  const bool header_again =
      !header.empty() && std::ranges::equal(cells, header, [](std::string_view a, std::string_view b) {
        return std::ranges::equal(
            a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
      });
  return header_again ? splitter.split("", delimiter) : cells;
}

std::optional<size_t> find_column(const std::vector<std::string>& header, const ColumnNames& names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header, column_key(name), column_key);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

}  // namespace lockstep
