// Uses exceptions as programs do, and so has something for `uncoil throws` to show.
#include <map>
#include <stdexcept>
#include <string>

static const std::map<std::string, int> prices = {{"tea", 3}, {"cake", 5}};

static int parse_quantity(const std::string &text) {
  return std::stoi(text);
}

static int price_of(const std::string &item) {
  return prices.at(item);
}

static int take_order(const std::string &item, const std::string &quantity) {
  try {
    return parse_quantity(quantity) * price_of(item);
  } catch (const std::invalid_argument &) {
    return 0;
  }
}

int main() {
  int takings = 0;
  for (int i = 0; i < 100000; i++) {
    try {
      takings += take_order(i % 50 == 1 ? "coffee" : "tea", i % 4 == 0 ? "two" : "2");
    } catch (const std::out_of_range &) {
      takings--;
    }
  }
  return takings > 0 ? 0 : 1;
}
