#pragma once

#include <string_view>
#include <utility>
#include <vector>

namespace lockstep {

/// The keys and values in a dict that ends a line of a NetworkX edge list: {'weight': np.float64(2.5)}.
/// Values are stripped of quotes and of NumPy's type. Throws BadLine if `cell` is not in braces.
std::vector<std::pair<std::string_view, std::string_view>> parse_attribute_dict(std::string_view cell);

}  // namespace lockstep
