// The benchmark formats that hold nothing but numbers.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/placement/readers.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

/// Reads blank-separated numbers from some of a file's text.
class NumberStream {
 public:
  NumberStream(const std::string& name, std::string_view whole, std::string_view part)
      : name_(name), whole_(whole), rest_(part), last_(part.substr(0, 0)) {}

  [[nodiscard]] Place place() const { return {name_, 1 + count_lines(whole_.substr(0, last_.data() - whole_.data()))}; }
  [[nodiscard]] bool at_end() const { return trim(rest_).empty(); }

  double amount(std::string_view what) {
    take_while(rest_, is_blank);
    if (rest_.empty()) throw InputError(place(), "the numbers end too soon; expected {}", what);
    last_ = take_while(rest_, [](char c) { return !is_blank(c); });
    const std::optional<double> number = parse_number(last_);
    const std::string_view fault = number ? fault_of_amount(*number) : "is not a finite number";
    if (!number || !fault.empty()) throw InputError(place(), "expected {}, but {} {}", what, quote(last_), fault);
    return *number;
  }

  std::size_t count(std::string_view what, std::size_t least = 0, std::size_t most = INT32_MAX) {
    const double number = amount(what);
    if (number != std::floor(number) || number < static_cast<double>(least) || number > static_cast<double>(most)) {
      throw InputError(place(), "expected {} from {} to {}, not {}", what, least, most, quote(last_));
    }
    return static_cast<std::size_t>(number);
  }

  void fill(std::span<double> cells, std::string_view what) {
    for (double& cell : cells) cell = amount(what);
  }

  Matrix matrix(std::size_t rows, std::size_t columns, std::string_view what) {
    Matrix cells(rows, columns);
    for (std::size_t row = 0; row < rows; ++row) fill(cells[row], what);
    return cells;
  }

  /// The numbers left on this line.
  NumberStream line() {
    take_while(rest_, is_blank);
    return {name_, whole_, take_until(rest_, '\n')};
  }

  void expect_end() {
    if (at_end()) return;
    last_ = line().rest_;
    throw InputError(place(), "there are more numbers than the sizes at the top call for: {}", quote(trim(last_)));
  }

 private:
  const std::string& name_;
  std::string_view whole_;
  std::string_view rest_;
  std::string_view last_;
};

/// The file's lines with only blanks between its numbers, decimal points in them, and no `#` comments.
std::string read_numbers_text(Input& input) {
  std::string whole = with_plain_blanks(input.read_all());
  const auto has = [&](char c) { return whole.find(c) != std::string::npos; };
  if (!has(',') && !has(';') && !has('"') && !has('#')) return whole;
  std::vector<std::string_view> lines;
  for (std::string_view rest = whole; !rest.empty();) lines.push_back(take_until(rest, '\n'));
  const auto is_comment = [](std::string_view line) {
    return line.starts_with("# ") || line.starts_with('%') || line.starts_with("sep=");
  };
  // The sizes at the top are whole, so a comma among them parts cells.
  const auto top = std::ranges::find_if(lines, [&](auto line) { return !trim(line).empty() && !is_comment(line); });
  const char* gaps = top != lines.end() && top->find(',') != std::string_view::npos ? " \t;\"," : " \t;\"";
  const auto words_of = [&](std::string_view line) { return split(is_comment(line) ? "" : line, gaps); };
  CsvNumbers numbers(std::string_view(gaps).ends_with(',') || !has(',') ? ',' : ' ');
  for (const std::string_view line : lines)
    std::ranges::for_each(words_of(line), [&](auto word) { numbers.learn_from(word); });
  std::string text;
  std::string scratch;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    try {
      if (lines[line].starts_with('%')) text += '%';
      for (const std::string_view word : words_of(lines[line])) text.append(numbers.plain(word, scratch)) += ' ';
      text += '\n';
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), line + 1}, "{}", fault.what());
    }
  }
  return text;
}

AllocationProblem sized(std::size_t modules, std::size_t processors, const Place& place) {
  check_placement_size(modules, processors, true, place);
  return {.modules = {modules}, .processors = {processors}, .distance = Matrix::uniform(processors, 0, 1)};
}

/// Keeps one of the two mentions of each edge. Throws unless both ends list it alike.
std::vector<Traffic> undirected_edges(std::vector<Traffic> arcs, const std::string& name,
                                      const std::vector<std::size_t>& lines) {
  const auto key = [](const Traffic& arc) { return std::tuple(std::minmax(arc.from, arc.to), arc.volume, arc.from); };
  std::ranges::sort(arcs, {}, key);
  std::vector<Traffic> edges;
  for (std::size_t at = 0; at < arcs.size(); at += 2) {
    const Traffic& arc = arcs[at];
    const Traffic back = at + 1 < arcs.size() ? arcs[at + 1] : Traffic();
    if (back.from != arc.to || back.to != arc.from || back.volume != arc.volume || arc.from == arc.to) {
      throw InputError(
          Place{name, lines[arc.from]},
          "the edge from vertex {} to {} must join two vertices, and be listed once by each, with one weight",
          arc.from + 1, arc.to + 1);
    }
    edges.push_back(arc);
  }
  return edges;
}

/// No processor may exceed the mean load by more than the imbalance, unless whole vertices leave no other way.
void set_capacity(ResourceLimit& limit, std::size_t processors, double imbalance, Notices& notices) {
  const double mean = std::accumulate(limit.need.begin(), limit.need.end(), 0.0) / static_cast<double>(processors);
  const double asked = std::floor(with_rounding(mean * (1 + imbalance)));
  const double least = std::max(std::ceil(mean), std::ranges::max(limit.need));
  if (asked < least) {
    notices.push_back(
        fmt::format("whole vertices cannot keep the imbalance to {:g}%, so a processor may hold a {} of {}",
                    100 * imbalance, limit.name, least));
  }
  limit.capacity.assign(processors, std::max(asked, least));
}

/// Each of `kinds` is its sizes, and then how many items have them unless `is_counted` is false.
Packing read_items(NumberStream& numbers, const Matrix& capacity, std::size_t kinds, bool is_counted) {
  const std::size_t dimensions = capacity.columns();
  const std::size_t most = std::min(most_packed_items, most_table_cells / dimensions);
  std::vector<double> sizes;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const Matrix size = numbers.matrix(1, dimensions, "an item's size");
    const std::size_t copies = is_counted ? numbers.count("how many items have that size") : 1;
    if (sizes.size() / dimensions + copies > most) {
      throw InputError(numbers.place(), "there are more than {}", format_count(most, "item"));
    }
    for (std::size_t copy = 0; copy < copies; ++copy) sizes.insert(sizes.end(), size[0].begin(), size[0].end());
  }
  numbers.expect_end();
  const std::size_t items = sizes.size() / dimensions;
  if (items == 0) throw InputError(numbers.place(), "there is no item to pack");
  Packing problem{Matrix(items, dimensions), Matrix(items, dimensions)};
  for (std::size_t item = 0; item < items; ++item) {
    std::copy_n(&sizes[item * dimensions], dimensions, problem.sizes[item].begin());
    std::ranges::copy(capacity[0], problem.room[item].begin());
  }
  return problem;
}

}  // namespace

Packing read_bpp(Input& input) {
  const std::string text = read_numbers_text(input);
  NumberStream numbers(input.name(), text, text);
  const std::size_t items = numbers.count("the number of items", 1, most_packed_items);
  return read_items(numbers, numbers.matrix(1, 1, "the capacity"), items, false);
}

Packing read_vbp(Input& input) {
  const std::string text = read_numbers_text(input);
  NumberStream numbers(input.name(), text, text);
  const std::size_t dimensions = numbers.count("the number of dimensions", 1, most_packed_dimensions);
  const Matrix capacity = numbers.matrix(1, dimensions, "a capacity");
  return read_items(numbers, capacity, numbers.count("the number of kinds of item", 1, most_packed_items), true);
}

AllocationProblem read_etc(Input& input) {
  const std::string text = read_numbers_text(input);
  NumberStream numbers(input.name(), text, text);
  NumberStream header = numbers.line();
  const std::size_t tasks = header.count("the number of tasks");
  AllocationProblem problem = sized(tasks, header.count("the number of machines"), header.place());
  if (!header.at_end()) header.amount("the instance's number");
  header.expect_end();
  problem.execution = numbers.matrix(tasks, problem.processors.count, "a time for each task on each machine");
  problem.objective = Objective::bottleneck;
  numbers.expect_end();
  return problem;
}

AllocationProblem read_qaplib(Input& input) {
  const std::string text = read_numbers_text(input);
  NumberStream numbers(input.name(), text, text);
  const std::size_t size = numbers.count("the size");
  AllocationProblem problem = sized(size, size, numbers.place());
  Notices none;
  problem.traffic = traffic_of(numbers.matrix(size, size, "an entry of the first matrix"), true, none);
  problem.distance = numbers.matrix(size, size, "an entry of the second matrix");
  problem.limits.push_back({"modules", std::vector<double>(size, 1), std::vector<double>(size, 1)});
  numbers.expect_end();
  return problem;
}

AllocationProblem read_ctap(Input& input) {
  const std::string text = read_numbers_text(input);
  NumberStream numbers(input.name(), text, text);
  const std::size_t tasks = numbers.count("the number of tasks");
  const std::size_t processors = numbers.count("the number of processors");
  AllocationProblem problem = sized(tasks, processors, numbers.place());
  problem.execution = numbers.matrix(processors, tasks, "an execution cost").transposed();
  for (std::int32_t from = 0; std::cmp_less(from, tasks); ++from) {
    for (std::int32_t to = from + 1; std::cmp_less(to, tasks); ++to) {
      const double volume = numbers.amount("a communication cost");
      if (volume > 0) problem.traffic.push_back({from, to, volume});
    }
  }
  problem.limits.push_back({"memory", std::vector<double>(tasks), std::vector<double>(processors)});
  numbers.fill(problem.limits[0].need, "a task's memory");
  numbers.fill(problem.limits[0].capacity, "a processor's memory");
  numbers.expect_end();
  return problem;
}

AllocationProblem read_metis(Input& input, Matrix distance, double imbalance, Notices& notices) {
  const std::string text = read_numbers_text(input);
  std::string_view rest = text;
  std::size_t line = 0;
  const auto next_line = [&] {
    for (++line; rest.starts_with('%'); ++line) take_until(rest, '\n');
    return NumberStream(input.name(), text, take_until(rest, '\n'));
  };
  NumberStream header = next_line();
  const std::size_t vertices = header.count("the number of vertices");
  const std::size_t edges = header.count("the number of edges");
  const std::size_t code = header.at_end() ? 0 : header.count("a format code", 0, 111);
  const bool has_weights = code / 10 % 10 != 0;
  const std::size_t weights = header.at_end() || !has_weights ? 1 : header.count("the number of weights", 1, 16);
  check_placement_size(vertices, distance.rows(), false, header.place());
  if (code >= 100) notices.emplace_back("vertex sizes are not used: traffic is the weight of the edges");

  AllocationProblem problem{.modules = {vertices}, .processors = {distance.rows()}, .distance = std::move(distance)};
  for (std::size_t k = 0; k < weights; ++k) problem.limits.push_back({k == 0 ? "load" : fmt::format("load {}", k + 1)});
  std::vector<Traffic> arcs;
  std::vector<std::size_t> lines;
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
    // The empty line of a last vertex without edges is easily lost.
    if (rest.empty() && (vertex + 1 < vertices || arcs.size() != 2 * edges)) {
      throw InputError(Place{input.name(), line}, "the file ends after {} of its {} vertices", vertex, vertices);
    }
    NumberStream numbers = next_line();
    lines.push_back(line);
    if (code >= 100) numbers.amount("a vertex size");
    for (ResourceLimit& limit : problem.limits) {
      limit.need.push_back(has_weights ? static_cast<double>(numbers.count("a vertex weight")) : 1);
    }
    while (!numbers.at_end()) {
      const auto neighbour = static_cast<std::int32_t>(numbers.count("a vertex", 1, vertices) - 1);
      arcs.push_back(
          {static_cast<std::int32_t>(vertex), neighbour, code % 10 != 0 ? numbers.amount("an edge weight") : 1});
    }
  }
  while (!rest.empty()) next_line().expect_end();
  problem.traffic = undirected_edges(std::move(arcs), input.name(), lines);
  if (problem.traffic.size() != edges) {
    throw InputError(header.place(), "the header says {} edges, but there are {}", edges, problem.traffic.size());
  }
  for (ResourceLimit& limit : problem.limits) set_capacity(limit, problem.processors.count, imbalance, notices);
  return problem;
}

}  // namespace gridwright
