package dev.berth.core.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One test of a label, as in a label selector or a node selector term. */
public record Requirement(String key, Operator operator, List<String> values) {
  public enum Operator {
    IN,
    NOT_IN,
    EXISTS,
    DOES_NOT_EXIST,
    GREATER_THAN,
    LESS_THAN
  }

  static final int VALUES_PER_TEST = 8;

  int size() {
    return 1 + values.size() / VALUES_PER_TEST;
  }

  public static Requirement equalTo(String key, String value) {
    return new Requirement(key, Operator.IN, List.of(value));
  }

  /** Tests the label's value, which is null where the label is absent. */
  public boolean accepts(@Nullable String value) {
    return switch (operator) {
      case IN -> value != null && values.contains(value);
      case NOT_IN -> value == null || !values.contains(value);
      case EXISTS -> value != null;
      case DOES_NOT_EXIST -> value == null;
      case GREATER_THAN -> compareAsNumbers(value) > 0;
      case LESS_THAN -> compareAsNumbers(value) < 0;
    };
  }

  private int compareAsNumbers(@Nullable String value) {
    try {
      return value == null || values.size() != 1
          ? 0
          : Long.compare(Long.parseLong(value), Long.parseLong(values.get(0)));
    } catch (NumberFormatException notANumber) {
      // Kubernetes lets neither comparison match such a value.
      return 0;
    }
  }

  /** As kubectl writes it. */
  @Override
  public String toString() {
    String listed = String.join(",", values);
    return switch (operator) {
      case IN -> values.size() == 1 ? key + "=" + listed : key + " in (" + listed + ")";
      case NOT_IN -> values.size() == 1 ? key + "!=" + listed : key + " notin (" + listed + ")";
      case EXISTS -> key;
      case DOES_NOT_EXIST -> "!" + key;
      case GREATER_THAN -> key + ">" + listed;
      case LESS_THAN -> key + "<" + listed;
    };
  }
}
