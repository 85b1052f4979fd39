#include "report/layer_section.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/error_entry.h"
#include "report/phrases.h"

namespace repdiff {

bool has_many_layers(const FileResult& file) { return ordered_layers(file).size() >= 8; }

void write_layer_headline(Page& page, const FileResult& file) {
  constexpr std::string_view kLead = "rel-diff by layer  ";
  page.gap();
  if (const std::optional<Jump> entry = error_entry(file))
    page.paragraph({}, {entry_text(*entry), TextStyle::bold});
  if (file.verdict == Verdict::identical || !has_many_layers(file)) return;
  const Slices layers = slices_of_layers(file);
  const std::vector<Bin> bins =
      bins_of(layers, std::clamp<std::size_t>(page.style().width, 40, 120) - kLead.size());
  page.paragraph({std::string(kLead), TextStyle::faint}, {growth_sparkline(bins)});
  if (!layers.first_failing) return;
  const auto entry = std::ranges::lower_bound(bins, *layers.first_failing, {}, &Bin::last);
  page.verbatim(kLead.size() + (entry - bins.begin()), "^");
}

FoldedLayers::FoldedLayers(const FileResult& file, const Style& style) {
  // Enough to show what the noise was.
  constexpr std::ptrdiff_t kShownBefore = 6;
  const std::optional<Jump> entry = error_entry(file);
  if (!entry || style.verbose || !has_many_layers(file)) return;
  const Layers layers = ordered_layers(file);
  const std::vector<Jump> jumps = jumps_in(file);
  const VariableResult* first_failing = first_beyond_tolerance(file);
  const auto culprit = std::ranges::find(layers, entry->layer);
  for (auto layer = layers.begin(); layer != layers.end(); ++layer) {
    if (std::ranges::count(jumps, *layer, &Jump::layer) > 0 || *layer == first_failing) continue;
    if (layer > culprit) later_.push_back(*layer);
    if (culprit - layer > kShownBefore && (*layer)->judgement.verdict == Verdict::close)
      earlier_.push_back(*layer);
  }
  hidden_.insert(earlier_.begin(), earlier_.end());
  hidden_.insert(later_.begin(), later_.end());
}

void FoldedLayers::write(Page& page, const Layers& layers, std::string_view when) {
  if (layers.empty()) return;
  double greatest = 0;
  std::size_t failing = 0;
  for (const VariableResult* layer : layers) {
    greatest = std::max(greatest, layer->judgement.statistics.rel_diff);
    failing += layer->judgement.passed() ? 0 : 1;
  }
  page.paragraph({}, {fmt::format("{}: {} failing, rel-diff up to {} (-v lists them)",
                                  count_text(layers.size(), fmt::format("{} layer", when)),
                                  failing > 0 ? count_text(failing) : "none", scientific(greatest)),
                      TextStyle::faint});
}

}  // namespace repdiff
