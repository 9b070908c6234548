package dev.berth.importer.yarn;

import dev.berth.importer.InvalidImport;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One property of a Hadoop configuration file.
 *
 * @param raw its value untrimmed, since the spaces of an ACL have a meaning
 */
record Setting(String file, int line, String key, String raw) {
  static final String NUMBER = "[-+]?(?:[0-9]{1,18}(?:\\.[0-9]{0,20})?|\\.[0-9]{1,20})";
  private static final Pattern DECIMAL = Pattern.compile(NUMBER + "([eE]-?[0-9])?");

  String text() {
    return raw.strip();
  }

  List<String> items() {
    return items(raw);
  }

  static List<String> items(String list) {
    return Arrays.stream(list.split("[,\n]", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  BigDecimal number(long least, long most) {
    if (DECIMAL.matcher(text()).matches()) {
      BigDecimal number = new BigDecimal(text());
      if (number.compareTo(BigDecimal.valueOf(least)) >= 0
          && number.compareTo(BigDecimal.valueOf(most)) <= 0) {
        return number;
      }
    }
    throw invalid("expected a number from %d to %d".formatted(least, most));
  }

  int whole(int least) {
    BigDecimal number = number(least, Integer.MAX_VALUE);
    if (number.stripTrailingZeros().scale() > 0) {
      throw invalid("expected a whole number");
    }
    return number.intValue();
  }

  boolean isTrue() {
    return oneOf("true", "false").equals("true");
  }

  String oneOf(String... choices) {
    return Arrays.stream(choices)
        .filter(text()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> invalid("expected " + String.join(" or ", choices)));
  }

  InvalidImport invalid(String problem) {
    String shown = text().length() > 200 ? text().substring(0, 200) + "..." : text();
    return new InvalidImport(
        "%s:%d: %s is \"%s\": %s".formatted(file, line, key, shown.replace('\n', ' '), problem));
  }
}
