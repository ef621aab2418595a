#include "kernels/window.h"

namespace torchlet::kernels {

size_t find_covered_lines(const WindowAxes& axes, size_t window_line, CoveredLine* lines) {
  const auto& [depth, height, width] = axes;
  const size_t plane = window_line / height.output;
  const size_t sample = plane / depth.output;
  const Taps planes = depth.taps(static_cast<int32_t>(plane - (sample * depth.output)));
  const Taps rows = height.taps(static_cast<int32_t>(window_line - (plane * height.output)));

  size_t count = 0;
  for (size_t z = 0; z < planes.count; ++z) {
    const size_t first_line = ((sample * depth.input) + planes.position + (z * depth.dilation)) * height.input;
    for (size_t y = 0; y < rows.count; ++y) {
      lines[count++] = {.line = first_line + rows.position + (y * height.dilation),
                        .tap = (((planes.first + z) * height.kernel) + rows.first + y) * width.kernel};
    }
  }
  return count;
}

}  // namespace torchlet::kernels
