package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.Requirement.Operator;
import dev.berth.kube.resources.Selector;
import dev.berth.kube.resources.SubmitterSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the selectors that give access. One that is unclear is refused, never read widely. */
public final class NamespaceSelectors {
  private static final String LABEL_VALUE = "([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?";
  private static final Map<String, Operator> OPERATORS =
      Map.of(
          "In",
          Operator.IN,
          "NotIn",
          Operator.NOT_IN,
          "Exists",
          Operator.EXISTS,
          "DoesNotExist",
          Operator.DOES_NOT_EXIST);

  private NamespaceSelectors() {}

  public static LabelSelector read(String field, Selector selector) {
    List<Requirement> requirements = new ArrayList<>();
    if (selector.matchLabels() != null) {
      new TreeMap<>(selector.matchLabels())
          .forEach(
              (key, value) ->
                  requirements.add(Requirement.equalTo(key(field, key), value(field, value))));
    }
    if (selector.matchExpressions() != null) {
      selector.matchExpressions().forEach(test -> requirements.add(requirement(field, test)));
    }
    return new LabelSelector(List.copyOf(requirements));
  }

  static Selector spelledOut(LabelSelector selector) {
    return new Selector(
        null,
        selector.requirements().stream()
            .map(
                test ->
                    new Selector.Expression(
                        test.key(), Specs.nameOf(test.operator(), OPERATORS), test.values()))
            .toList());
  }

  private static Requirement requirement(String field, Selector.@Nullable Expression test) {
    Operator operator =
        test == null ? null : OPERATORS.get(requireNonNullElse(test.operator(), ""));
    if (test == null || operator == null) {
      throw new IllegalArgumentException(
          field + " has an expression whose operator is not In, NotIn, Exists or DoesNotExist");
    }
    String key = key(field, test.key());
    List<String> values = requireNonNullElse(test.values(), List.of());
    if (values.isEmpty() == (operator == Operator.IN || operator == Operator.NOT_IN)) {
      throw new IllegalArgumentException(
          "%s tests %s with %s, which %s"
              .formatted(
                  field,
                  key,
                  test.operator(),
                  values.isEmpty() ? "needs values" : "takes no values"));
    }
    return new Requirement(
        key, operator, values.stream().map(value -> value(field, value)).toList());
  }

  private static String key(String field, @Nullable String key) {
    return AccessSpecs.checked(field, key, SubmitterSettings.LABEL_KEY, "a label's key");
  }

  private static String value(String field, @Nullable String value) {
    return AccessSpecs.checked(field, value, LABEL_VALUE, "a label's value");
  }
}
