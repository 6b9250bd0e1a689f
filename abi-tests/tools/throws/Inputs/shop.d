import std.conv;

void refuse() { throw new Exception("no"); }
int parse(string text) { return to!int(text); }

void main() {
  foreach (i; 0 .. 30) {
    try {
      if (i % 3 == 0) parse("x"); else refuse();
    } catch (Exception) {
    }
  }
}
