package dev.berth.core.model;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Matches labels that meet every requirement. With none it matches everything. */
public record LabelSelector(List<Requirement> requirements) {
  public static final LabelSelector EVERYTHING = new LabelSelector(List.of());

  /** What Kubernetes means by a null selector. */
  public static final LabelSelector NOTHING =
      new LabelSelector(List.of(new Requirement("", Requirement.Operator.IN, List.of())));

  public static LabelSelector of(String key, String value) {
    return new LabelSelector(List.of(Requirement.equalTo(key, value)));
  }

  int size() {
    int size = 0;
    for (Requirement requirement : requirements) {
      size += requirement.size();
    }
    return size;
  }

  public boolean matches(Map<String, String> labels) {
    for (Requirement requirement : requirements) {
      if (!requirement.accepts(labels.get(requirement.key()))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return requirements.stream().map(Requirement::toString).collect(Collectors.joining(","));
  }
}
