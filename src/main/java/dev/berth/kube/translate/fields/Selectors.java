package dev.berth.kube.translate.fields;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Requirement;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Label and node selectors. Requirements from a map are sorted, so that equal ones are equal. */
public final class Selectors {
  private static final Pattern LABEL_VALUE =
      Pattern.compile("([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?");

  private Selectors() {}

  /** A missing selector matches nothing, and an empty one everything. */
  public static LabelSelector labels(
      io.fabric8.kubernetes.api.model.@Nullable LabelSelector selector) {
    if (selector == null) {
      return LabelSelector.NOTHING;
    }
    List<Requirement> requirements =
        new ArrayList<>(exactly(Fields.orEmpty(selector.getMatchLabels())).requirements());
    Fields.orEmpty(selector.getMatchExpressions())
        .forEach(
            test ->
                requirements.add(requirement(test.getKey(), test.getOperator(), test.getValues())));
    return new LabelSelector(List.copyOf(requirements));
  }

  public static LabelSelector exactly(Map<String, String> labels) {
    return new LabelSelector(
        new TreeMap<>(labels)
            .entrySet().stream()
                .map(label -> Requirement.equalTo(label.getKey(), label.getValue()))
                .toList());
  }

  /** Adds a test against the pod's own value for each of {@code keys}, unless it has that test. */
  public static LabelSelector withOwnLabels(
      LabelSelector selector,
      @Nullable List<String> keys,
      Requirement.Operator operator,
      Map<String, String> own) {
    if (selector.equals(LabelSelector.NOTHING)) {
      return selector;
    }
    List<Requirement> requirements = new ArrayList<>(selector.requirements());
    for (String key : Fields.orEmpty(keys)) {
      String value = own.get(key);
      Requirement test = value == null ? null : new Requirement(key, operator, List.of(value));
      if (test != null && !requirements.contains(test)) {
        requirements.add(test);
      }
    }
    return new LabelSelector(List.copyOf(requirements));
  }

  public static NodeSelector nodes(io.fabric8.kubernetes.api.model.NodeSelector selector) {
    return new NodeSelector(
        Fields.orEmpty(selector.getNodeSelectorTerms()).stream().map(Selectors::term).toList());
  }

  public static NodeSelector.Term term(NodeSelectorTerm term) {
    return new NodeSelector.Term(
        new LabelSelector(
            requirements(term.getMatchExpressions()).stream().map(Selectors::ifValid).toList()),
        requirements(term.getMatchFields()));
  }

  /**
   * Before 1.33 the API server takes a value that no label could have, such as {@code -1}. For
   * kube-scheduler its term then matches no node, whatever the operator.
   */
  private static Requirement ifValid(Requirement test) {
    return test.values().stream().allMatch(LABEL_VALUE.asMatchPredicate())
        ? test
        : new Requirement(test.key(), Requirement.Operator.IN, List.of());
  }

  private static List<Requirement> requirements(@Nullable List<NodeSelectorRequirement> tests) {
    return Fields.orEmpty(tests).stream()
        .map(test -> requirement(test.getKey(), test.getOperator(), test.getValues()))
        .toList();
  }

  private static Requirement requirement(
      String key, String operator, @Nullable List<String> values) {
    List<String> operands = List.copyOf(Fields.orEmpty(values));
    return switch (operator) {
      case "In" -> new Requirement(key, Requirement.Operator.IN, operands);
      case "NotIn" -> new Requirement(key, Requirement.Operator.NOT_IN, operands);
      case "Exists" -> new Requirement(key, Requirement.Operator.EXISTS, operands);
      case "DoesNotExist" -> new Requirement(key, Requirement.Operator.DOES_NOT_EXIST, operands);
      case "Gt" -> new Requirement(key, Requirement.Operator.GREATER_THAN, operands);
      case "Lt" -> new Requirement(key, Requirement.Operator.LESS_THAN, operands);
      // As in Kubernetes, a test that cannot be understood matches nothing.
      default -> new Requirement(key, Requirement.Operator.IN, List.of());
    };
  }
}
