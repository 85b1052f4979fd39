#include "model/text.h"
#include "report/histogram.h"
#include "report/phrases.h"

namespace repdiff {

std::string stats_table(const std::vector<VariableStats>& variables, const Style& style) {
  std::vector<std::vector<Cell>> rows;
  for (const VariableStats& variable : variables) {
    const bool has_both = !variable.file.empty() && !variable.name.empty();
    std::vector<Cell>& cells =
        rows.emplace_back(1, Cell{variable.file + (has_both ? ": " : "") + variable.name});
    if (!variable.error.empty()) {
      cells.push_back({"ERROR", TextStyle::bad});
      continue;
    }
    cells.push_back({type_text(variable.dtype, variable.step), TextStyle::faint});
    cells.push_back({shape_text(variable.shape), TextStyle::faint});
    if (variable.dtype == DType::text) continue;
    cells.push_back({share_text(variable.valid, element_count(variable.shape))});
    if (variable.valid == 0) continue;
    for (const double extreme : {variable.min, variable.max})
      cells.push_back({style.verbose ? exact_text(extreme) : number_text(extreme, 7)});
    cells.push_back({exact_text(variable.norm)});
  }
  Page page(style);
  page.table({{.title = "variable", .may_overflow = true},
              {"type"},
              {"shape"},
              {.title = "valid", .right_aligned = true, .drop_order = 1},
              {"min", true},
              {"max", true},
              {"norm"}},
             std::move(rows));
  return page.take();
}

}  // namespace repdiff
